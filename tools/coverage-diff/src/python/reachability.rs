//! Finds the statements that Python's compiler may drop as unreachable.
//!
//! A report does not list such a statement. In doubt the answer is "may be dropped", which keeps a
//! fresh report from looking stale.
//!
//! Here, code *diverges* if control may never pass its end, as with a `return`, a `while True`, or
//! an `if` and `else` that both raise. Whatever follows it in its block may be dropped.

use gw_python::Statements;

use super::tokens::has_constant_test;

/// Says for each statement whether it may be dropped.
pub(super) fn maybe_dead(statements: &Statements<'_>) -> Vec<bool> {
    let mut walk = Walk {
        statements,
        maybe_dead: Vec::with_capacity(statements.all.len()),
    };
    walk.block(Place {
        depth: 0,
        maybe_dead: false,
    });
    walk.maybe_dead
}

struct Walk<'a, 'b> {
    statements: &'a Statements<'b>,
    /// This has an entry for each statement walked so far, so its length is the walk's position.
    maybe_dead: Vec<bool>,
}

/// What the code around a statement says about it.
#[derive(Clone, Copy)]
struct Place {
    /// The number of blocks that enclose it.
    depth: usize,
    maybe_dead: bool,
}

/// A header with its block, or a simple statement.
struct Clause<'a> {
    /// The first word, not counting `async`.
    keyword: &'a str,
    has_constant_test: bool,
    diverges: bool,
}

impl<'a, 'b> Walk<'a, 'b> {
    /// Returns the tokens of the next statement, unless the block at `depth` has ended.
    fn peek(&self, depth: usize) -> Option<&'a [&'b str]> {
        let next = self.statements.all.get(self.maybe_dead.len())?;
        if next.depth < depth {
            return None;
        }
        Some(self.statements.code(next))
    }

    /// Walks a block and returns whether it diverges. The lexer's limit on indentation bounds the
    /// depth of this recursion.
    fn block(&mut self, mut place: Place) -> bool {
        let mut diverges = false;
        while self.peek(place.depth).is_some() {
            diverges |= self.statement(place);
            place.maybe_dead |= diverges;
        }
        diverges
    }

    /// Walks one statement with all of its clauses and returns whether it diverges.
    fn statement(&mut self, place: Place) -> bool {
        let mut clauses: Vec<Clause<'b>> = Vec::new();
        let mut after_constant_test = false;
        while let Some(code) = self.peek(place.depth) {
            let keyword = keyword_of(code);
            let mut maybe_dead = place.maybe_dead || after_constant_test;
            if let Some(first) = clauses.first() {
                if !continues(first.keyword, keyword) {
                    break;
                }
                // The `else` of a `try` runs only if control passes the end of the `try` block.
                maybe_dead |= keyword == "else" && first.keyword == "try" && first.diverges;
            }
            self.maybe_dead.push(maybe_dead);

            // A constant test may rule out its own block, or else every later clause.
            let has_constant_test = has_constant_test(code);
            after_constant_test |= has_constant_test;
            let block_diverges = self.block(Place {
                depth: place.depth + 1,
                maybe_dead: maybe_dead || has_constant_test,
            });
            clauses.push(Clause {
                keyword,
                has_constant_test,
                diverges: block_diverges || jumps(code),
            });
        }
        statement_diverges(&clauses)
    }
}

fn keyword_of<'a>(code: &[&'a str]) -> &'a str {
    let first = code.iter().copied().find(|word| *word != "async");
    first.unwrap_or_default()
}

/// Whether a clause that starts with `next` belongs to the statement that started with `first`.
fn continues(first: &str, next: &str) -> bool {
    match next {
        "elif" | "else" | "except" | "finally" => true,
        "case" => first == "case",
        _ => false,
    }
}

fn jumps(code: &[&str]) -> bool {
    code.iter()
        .any(|word| matches!(*word, "return" | "raise" | "continue" | "break"))
}

fn statement_diverges(clauses: &[Clause<'_>]) -> bool {
    let Some(first) = clauses.first() else {
        return false;
    };
    match first.keyword {
        // A definition does not run its block here, and a `with` may swallow an exception.
        "def" | "class" | "with" => false,
        "case" => clauses.iter().all(|clause| clause.diverges),
        // The compiler may keep any one of the branches alone.
        "if" if clauses.iter().any(|clause| clause.has_constant_test) => {
            clauses.iter().any(|clause| clause.diverges)
        }
        "if" => has_diverging(clauses, "else") && clauses.iter().all(|clause| clause.diverges),
        "for" | "while" => first.has_constant_test || has_diverging(clauses, "else"),
        "try" => {
            let success_diverges = first.diverges || has_diverging(clauses, "else");
            let handlers_diverge = clauses
                .iter()
                .filter(|clause| clause.keyword == "except")
                .all(|handler| handler.diverges);
            has_diverging(clauses, "finally") || (success_diverges && handlers_diverge)
        }
        // A simple statement with a constant test is one such as `assert False`.
        _ => first.diverges || first.has_constant_test,
    }
}

fn has_diverging(clauses: &[Clause<'_>], keyword: &str) -> bool {
    clauses
        .iter()
        .any(|clause| clause.keyword == keyword && clause.diverges)
}
