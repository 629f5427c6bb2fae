//! The statements that Python's compiler may drop as dead. Erring towards "may" keeps a fresh report from looking stale.

use gw_python::Statements;

pub(super) fn maybe_dead(statements: &Statements<'_>) -> Vec<bool> {
    let mut walk = Walk {
        statements,
        dead: Vec::with_capacity(statements.all.len()),
    };
    walk.block(0, false);
    walk.dead
}

struct Walk<'a, 'b> {
    statements: &'a Statements<'b>,
    /// One entry for each statement walked so far.
    dead: Vec<bool>,
}

/// A header and its block, or a simple statement.
struct Clause<'a> {
    keyword: &'a str,
    constant: bool,
    /// Control may never pass its end.
    ends: bool,
}

impl<'a, 'b> Walk<'a, 'b> {
    fn next_at(&self, depth: usize) -> Option<&'a [&'b str]> {
        let next = self
            .statements
            .all
            .get(self.dead.len())
            .filter(|it| it.depth >= depth)?;
        Some(self.statements.code(next))
    }

    /// Whether control may never pass the block's end. The lexer bounds the depth of this recursion.
    fn block(&mut self, depth: usize, dead: bool) -> bool {
        let mut ends = false;
        while self.next_at(depth).is_some() {
            ends |= self.statement(depth, dead || ends);
        }
        ends
    }

    fn statement(&mut self, depth: usize, dead: bool) -> bool {
        let mut clauses: Vec<Clause<'b>> = Vec::new();
        let (mut decided, mut cases_end) = (false, true);
        while let Some(code) = self.next_at(depth) {
            let keyword = code
                .iter()
                .copied()
                .find(|word| *word != "async")
                .unwrap_or_default();
            let first = clauses.first();
            if first.is_some_and(|first| {
                !matches!(keyword, "elif" | "else" | "except" | "finally")
                    && (first.keyword, keyword) != ("case", "case")
            }) {
                break;
            }
            let after_ended_try =
                keyword == "else" && first.is_some_and(|it| it.keyword == "try" && it.ends);
            let constant = has_constant_test(code);
            self.dead.push(dead || decided || after_ended_try);
            decided |= constant;
            let body_ends = self.block(depth + 1, dead || decided || after_ended_try);
            let ends = body_ends
                || code
                    .iter()
                    .any(|word| matches!(*word, "return" | "raise" | "continue" | "break"));
            cases_end &= ends;
            clauses.push(Clause {
                keyword,
                constant,
                ends,
            });
        }
        let ended = |keyword| {
            clauses
                .iter()
                .any(|clause| clause.keyword == keyword && clause.ends)
        };
        let Some(first) = clauses.first() else {
            return false;
        };
        match first.keyword {
            "def" | "class" | "with" => false,
            "case" => cases_end,
            "if" if decided => clauses.iter().any(|clause| clause.ends),
            "if" => ended("else") && cases_end,
            "for" | "while" => first.constant || ended("else"),
            "try" => {
                ended("finally")
                    || ((first.ends || ended("else"))
                        && clauses.iter().all(|it| it.keyword != "except" || it.ends))
            }
            _ => first.ends || first.constant,
        }
    }
}

pub(super) fn is_header(code: &[&str]) -> bool {
    const KEYWORDS: [&str; 12] = [
        "if", "elif", "else", "for", "while", "try", "except", "finally", "with", "def", "class",
        "async",
    ];
    code.last() == Some(&":") || code.first().is_some_and(|word| KEYWORDS.contains(word))
}

pub(super) fn outside_brackets<'a>(code: &[&'a str]) -> impl Iterator<Item = (usize, &'a str)> {
    let mut depth = 0;
    code.iter().copied().enumerate().filter(move |(_, token)| {
        depth += i32::from(matches!(*token, "(" | "[" | "{"))
            - i32::from(matches!(*token, ")" | "]" | "}"));
        depth == 0
    })
}

/// Whether the compiler may know the outcome of an `if`, `elif`, `while`, `assert` or guard.
pub(super) fn has_constant_test(code: &[&str]) -> bool {
    let rest = match code {
        ["if" | "elif" | "while" | "assert", rest @ ..] => rest,
        ["case", ..] if let Some(guard) = code.iter().position(|token| *token == "if") => {
            &code[guard + 1..]
        }
        _ => return false,
    };
    let end = outside_brackets(rest)
        .find(|(_, token)| matches!(*token, ":" | "," | ";"))
        .map(|(index, _)| index);
    rest[..end.unwrap_or(rest.len())]
        .split(|token| matches!(*token, "and" | "or"))
        .any(is_constant)
}

/// Literals and arithmetic, which the compiler folds. It leaves comparisons alone.
pub(super) fn is_constant(code: &[&str]) -> bool {
    code.iter().all(|token| match *token {
        "True" | "False" | "None" | "__debug__" | "not" => true,
        "==" | "!=" | "<" | ">" | "<=" | ">=" => false,
        literal => {
            literal.ends_with(['"', '\''])
                || !literal.starts_with(|c: char| c.is_alphabetic() || c == '_')
        }
    })
}
