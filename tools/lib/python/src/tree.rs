//! A module's syntax tree, for every program that needs to know the structure of Python.

use std::panic::catch_unwind;

use ruff_python_ast::{ModModule, Stmt};
use ruff_text_size::Ranged;

use crate::complexity::check_complexity;
use crate::error::{Error, ErrorKind};
use crate::limits::{MAX_CHAIN, PARSER_STACK_BYTES};
use crate::lines::Lines;
use crate::ruff;

pub struct Tree<'t> {
    pub text: &'t str,
    module: ModModule,
    lines: Lines,
}

/// Runs `work` with enough stack to recurse through the deepest tree that the limits let through.
/// Inside another such call it costs nothing.
pub fn with_stack_for_trees<T>(work: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(PARSER_STACK_BYTES, 2 * PARSER_STACK_BYTES, work)
}

impl<'t> Tree<'t> {
    /// Reads text decoded by [`crate::Source`]. Accepts Python up to 3.15.
    pub fn parse(text: &'t str) -> Result<Self, Error> {
        // Each link of a chain takes at least a byte.
        if text.len() > MAX_CHAIN {
            check_complexity(text)?;
        }
        let gave_up = |_| Error::at(ErrorKind::Syntax, text.as_bytes(), 0, "the parser gave up");
        let parsed = with_stack_for_trees(|| catch_unwind(|| ruff::parse(text)));
        Ok(Self {
            text,
            module: parsed.map_err(gave_up)??,
            lines: Lines::new(text),
        })
    }

    pub fn body(&self) -> &[Stmt] {
        &self.module.body
    }

    /// The line on which a part of the tree starts, counted from 1.
    pub fn line_of(&self, part: impl Ranged) -> usize {
        self.lines.line_of(part.start().into())
    }

    pub fn last_line_of(&self, part: impl Ranged) -> usize {
        let end = usize::from(part.end());
        self.lines.line_of(end.saturating_sub(1))
    }

    pub fn spelling_of(&self, part: impl Ranged) -> &'t str {
        &self.text[part.range()]
    }
}

impl Drop for Tree<'_> {
    /// Freeing a tree recurses through it.
    fn drop(&mut self) {
        with_stack_for_trees(|| self.module.body.clear());
    }
}
