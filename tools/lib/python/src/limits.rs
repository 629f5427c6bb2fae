//! The limits past which a file is refused, so that no input can exhaust the stack or the memory.

pub const MAX_SOURCE_BYTES: usize = 16 << 20;
/// How deep brackets may nest. This is CPython's own limit.
pub const MAX_BRACKETS: usize = 200;
/// How deep blocks may nest. This is CPython's own limit.
pub const MAX_INDENTS: usize = 99;
/// How long a decimal number may be. This is CPython's own limit for integers.
pub const MAX_DECIMAL_DIGITS: usize = 4300;
/// How many tokens an expression may have with no comma between them, how many branches one `if`
/// may have, and how many bytes a field of an f-string. Each of those can deepen a parser's tree.
pub const MAX_CHAIN: usize = 10_000;
/// How many tokens a file may have. A parser needs a few hundred bytes for each.
pub const MAX_TOKENS: usize = 1_000_000;

/// This is enough for the deepest tree that the limits let through, even in an unoptimised build.
/// The pages that are never touched cost nothing.
pub(crate) const PARSER_STACK_BYTES: usize = 32 << 20;
