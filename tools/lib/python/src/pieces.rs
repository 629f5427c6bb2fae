//! Parses a module one definition at a time, and caches the results.
//!
//! Parsing is most of what a proof costs, and two versions of a file share nearly all of their
//! definitions. The grammar is context-free, so a module parses if each of its pieces does.

use std::cell::RefCell;
use std::collections::hash_map::{Entry, HashMap};

use crate::lexer::Lexer;
use crate::scope::Scope;
use crate::token::TokenKind;

/// The cache is emptied once it holds more than this much source text.
const MAX_CACHED_BYTES: usize = 8 << 20;
/// A method is indented, so it parses alone only under a line that opens a block.
const BLOCK_OPENER: &str = "if 1:\n";

#[derive(Default)]
struct Cache {
    scopes_by_text: HashMap<Box<str>, Vec<Scope>>,
    bytes: usize,
}

// Each thread has its own cache, so parallel proofs never wait for a lock.
thread_local!(static CACHE: RefCell<Cache> = RefCell::default());

/// Lists the scopes of `text`, calling `parse` for each piece that is not cached. Returns `None` if
/// the text cannot be lexed, or if `parse` refuses a piece.
pub(crate) fn scopes(text: &str, parse: impl Fn(&str) -> Option<Vec<Scope>>) -> Option<Vec<Scope>> {
    let starts = piece_starts(text)?;
    CACHE.with_borrow_mut(|cache| {
        if cache.bytes > MAX_CACHED_BYTES {
            *cache = Cache::default();
        }
        let mut all = Vec::new();
        for (index, &start) in starts.iter().enumerate() {
            let end = starts.get(index + 1).copied().unwrap_or(text.len());
            let piece = &text[start..end];
            if start == 0 {
                // An indented first piece is an error, so it must not share an entry with a method
                // of the same text. No source holds a NUL, so this key is never a later piece's.
                let key = format!("\0{piece}");
                all.extend_from_slice(cache.get_or_parse(&key, || parse(piece))?);
                continue;
            }
            let is_indented = piece.starts_with([' ', '\t']);
            let opener = if is_indented { BLOCK_OPENER } else { "" };
            let scopes = cache.get_or_parse(piece, || parse(&format!("{opener}{piece}")))?;
            // Every parse begins with a module scope, and only the first piece's is real.
            for scope in scopes.iter().skip(1) {
                all.push(scope.shifted(start - opener.len()));
            }
        }
        Some(all)
    })
}

impl Cache {
    fn get_or_parse(
        &mut self,
        key: &str,
        parse: impl FnOnce() -> Option<Vec<Scope>>,
    ) -> Option<&[Scope]> {
        match self.scopes_by_text.entry(key.into()) {
            Entry::Occupied(entry) => Some(entry.into_mut()),
            Entry::Vacant(entry) => {
                self.bytes += key.len();
                Some(entry.insert(parse()?))
            }
        }
    }
}

/// Returns the offset of each piece. A piece starts at each top-level definition, at each method of
/// a top-level class, and at whatever follows such a class.
fn piece_starts(text: &str) -> Option<Vec<usize>> {
    let mut starts = vec![0];
    let mut block_depth = 0_usize;
    // Whether the latest top-level statement is a class.
    let mut in_class = false;
    let mut starts_line = true;
    // A decorator stays with what it decorates, and a header with the first statement of its block.
    let mut tied_to_previous = true;

    for token in Lexer::new(text) {
        let token = token.ok()?;
        match token.kind {
            TokenKind::Comment => continue,
            TokenKind::Indent => {
                block_depth += 1;
                tied_to_previous = true;
            }
            TokenKind::Dedent => block_depth = block_depth.saturating_sub(1),
            TokenKind::Newline => {}
            _ if starts_line => {
                let first_word = token.text(text);
                let is_definition = matches!(first_word, "def" | "class" | "async" | "@");
                let may_start_piece = match block_depth {
                    0 => is_definition || in_class,
                    1 => is_definition && in_class,
                    _ => false,
                };
                if may_start_piece && !tied_to_previous {
                    starts.push(start_of_line(text, token.start));
                }
                if block_depth == 0 {
                    in_class = first_word == "class";
                }
                tied_to_previous = first_word == "@";
            }
            _ => {}
        }
        starts_line = token.is_layout();
    }
    Some(starts)
}

fn start_of_line(text: &str, offset: usize) -> usize {
    match text[..offset].rfind('\n') {
        Some(line_break) => line_break + 1,
        None => 0,
    }
}
