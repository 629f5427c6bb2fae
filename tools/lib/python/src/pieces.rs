//! Parses a module one definition at a time and remembers the results, because two versions of a file share nearly
//! all of their definitions and parsing is most of what a proof costs.
//!
//! The grammar is context-free, so a module parses if each of its pieces does.

use std::cell::RefCell;
use std::collections::hash_map::{Entry, HashMap};

use crate::{Lexer, Scope, Span, TokenKind};

const MAX_REMEMBERED_BYTES: usize = 8 << 20;
/// Gives the members of a class a block to stand in.
const OPENER: &str = "if 1:\n";

#[derive(Default)]
struct Memo {
    scopes: HashMap<Box<str>, Vec<Scope>>,
    bytes: usize,
}

thread_local!(static MEMO: RefCell<Memo> = RefCell::default());

/// `None` if `parse` refuses any piece.
pub(crate) fn scopes(text: &str, parse: impl Fn(&str) -> Option<Vec<Scope>>) -> Option<Vec<Scope>> {
    let starts = starts(text)?;
    let ends = starts.iter().skip(1).copied().chain([text.len()]);
    MEMO.with_borrow_mut(|memo| {
        if memo.bytes > MAX_REMEMBERED_BYTES {
            *memo = Memo::default();
        }
        let mut all = Vec::new();
        for (start, end) in starts.iter().copied().zip(ends) {
            let piece = &text[start..end];
            let opener = if start > 0 && piece.starts_with([' ', '\t']) {
                OPENER
            } else {
                ""
            };
            // The first piece is a module in its own right, which an indented one never is.
            let key = if start == 0 {
                &format!("\0{piece}")
            } else {
                piece
            };
            let found = match memo.scopes.entry(key.into()) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(unknown) => {
                    memo.bytes += key.len();
                    unknown.insert(parse(&format!("{opener}{piece}"))?)
                }
            };
            // Every parse begins with a module scope, and only the first piece's is real.
            all.extend(
                found
                    .iter()
                    .skip(usize::from(start > 0))
                    .map(|scope| moved(scope, start - opener.len())),
            );
        }
        Some(all)
    })
}

fn moved(scope: &Scope, by: usize) -> Scope {
    let mut scope = scope.clone();
    let docstring = scope
        .docstring
        .as_mut()
        .map(|docstring| &mut docstring.span);
    for span in scope
        .decorators
        .iter_mut()
        .chain(&mut scope.bases)
        .chain(docstring)
    {
        *span = Span {
            start: span.start + by,
            end: span.end + by,
        };
    }
    scope
}

/// Where each top-level definition starts, each method of a top-level class, and whatever follows such a class.
fn starts(text: &str) -> Option<Vec<usize>> {
    let mut starts = vec![0];
    let (mut depth, mut in_class, mut starts_line) = (0_usize, false, true);
    // A decorator stays with what it decorates, and a header with the first statement of its block.
    let mut tied_to_previous = true;
    for token in Lexer::new(text) {
        let token = token.ok()?;
        match token.kind {
            TokenKind::Comment => continue,
            TokenKind::Indent => (depth, tied_to_previous) = (depth + 1, true),
            TokenKind::Dedent => depth = depth.saturating_sub(1),
            TokenKind::Newline => {}
            _ if starts_line => {
                let word = token.text(text);
                let defines = matches!(word, "def" | "class" | "async" | "@");
                let splits = if depth == 0 {
                    defines || in_class
                } else {
                    depth == 1 && defines && in_class
                };
                if splits && !tied_to_previous {
                    starts.push(text[..token.start].rfind('\n').map_or(0, |end| end + 1));
                }
                in_class = if depth == 0 {
                    word == "class"
                } else {
                    in_class
                };
                tied_to_previous = word == "@";
            }
            _ => {}
        }
        starts_line = token.is_layout();
    }
    Some(starts)
}
