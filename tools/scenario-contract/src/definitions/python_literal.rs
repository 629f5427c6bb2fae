//! Decodes Python's string literals.

use super::escapes::unescape;
use super::language::Language;
use super::token::Kind;

/// Decodes a whole string token. An f-string gives its pieces of text and the names between them,
/// so that it can be evaluated like a sum. Returns `None` if a field is more than a name.
pub(super) fn parts(token: &str) -> Option<Vec<Kind<'_>>> {
    let (prefix, quoted) = token.split_at(token.find(['"', '\''])?);
    let is_triple = quoted.starts_with("\"\"\"") || quoted.starts_with("'''");
    let quote_length = if is_triple { 3 } else { 1 };
    let mut rest = quoted.get(quote_length..quoted.len() - quote_length)?;

    let is_f_string = prefix.contains(['f', 'F']);
    let mut parts = Vec::new();
    while is_f_string && let Some(at) = rest.find(['{', '}']) {
        let (brace, after_brace) = rest[at..].split_at(1);
        if let Some(after_double) = after_brace.strip_prefix(brace) {
            // A doubled brace is one brace of text.
            parts.push(text(&rest[..=at], prefix));
            rest = after_double;
            continue;
        }
        let (name, after_field) = after_brace.split_once('}')?;
        if !name.chars().all(|c| c.is_alphanumeric() || c == '_') {
            return None;
        }
        parts.push(text(&rest[..at], prefix));
        parts.push(Kind::Word(name));
        rest = after_field;
    }
    parts.push(text(rest, prefix));
    Some(parts)
}

fn text(written: &str, prefix: &str) -> Kind<'static> {
    let is_raw = prefix.contains(['r', 'R']);
    let value = if is_raw {
        written.into()
    } else {
        unescape(written, Language::Python)
    };
    Kind::Text(Some(value))
}
