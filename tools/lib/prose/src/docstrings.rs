//! The guards for changed docstrings: doctests, directives, and escapes that Python objects to.

use std::collections::HashMap;

use gw_python::{Docstring, Escape, Scope, invalid_escapes};

use crate::patterns::Directives;
use crate::side::Side;
use crate::tokens::common_prefix_bytes;
use crate::verdict::{Reason, Refusal, excerpt};

/// A docstring that was added, removed or respelled.
pub(crate) struct Edit<'a> {
    /// The docstring's owner, as it is in the head.
    pub scope: &'a Scope,
    /// The owner's place among the file's scopes.
    pub position: usize,
    pub old: Option<&'a Docstring>,
    pub new: Option<&'a Docstring>,
    /// The first line of the head that differs.
    pub line: usize,
}

impl Edit<'_> {
    /// Yields the decoded text of the old docstring and of the new, where each exists.
    pub fn values(&self) -> impl Iterator<Item = &str> {
        [self.old, self.new]
            .into_iter()
            .flatten()
            .map(|docstring| docstring.value.as_str())
    }
}

/// Lists the docstrings that differ. Both sides must have the same code, so that their scopes pair
/// up in order.
pub(crate) fn edits<'a>(
    base: &Side<'_>,
    base_scopes: &'a [Scope],
    head: &Side<'_>,
    head_scopes: &'a [Scope],
) -> Vec<Edit<'a>> {
    let mut edits = Vec::new();
    for (position, (old_scope, scope)) in base_scopes.iter().zip(head_scopes).enumerate() {
        let old = old_scope.docstring.as_ref();
        let new = scope.docstring.as_ref();
        let old_spelling = spelling(base, old);
        let new_spelling = spelling(head, new);
        if old_spelling == new_spelling {
            continue;
        }
        let line = match (old, new) {
            (_, Some(new)) => {
                let shared = common_prefix_bytes(old_spelling, new_spelling);
                head.lines.line_of(new.span.start + shared)
            }
            // A docstring that is gone is reported at the code that followed it.
            (Some(old), None) => {
                let next_code = base
                    .code
                    .partition_point(|token| token.start <= old.span.start);
                head.line_of_code(next_code)
            }
            (None, None) => continue,
        };
        edits.push(Edit {
            scope,
            position,
            old,
            new,
            line,
        });
    }
    edits
}

pub(crate) fn only_prose_edited(
    base: &Side<'_>,
    head: &Side<'_>,
    edits: &[Edit<'_>],
    known: &Directives,
) -> Result<(), Refusal> {
    for edit in edits {
        no_doctest(edit)?;
        no_directive(base, head, edit, known)?;
        no_new_invalid_escape(base, head, edit)?;
    }
    Ok(())
}

fn no_doctest(edit: &Edit<'_>) -> Result<(), Refusal> {
    if edit.values().any(|value| value.contains(">>>")) {
        let message = "a docstring with a `>>>` example changed";
        return Err(Refusal::at(Reason::Doctest, edit.line, message));
    }
    Ok(())
}

fn no_directive(
    base: &Side<'_>,
    head: &Side<'_>,
    edit: &Edit<'_>,
    known: &Directives,
) -> Result<(), Refusal> {
    // Some tools read the source's lines and some the docstring's value, so both are searched.
    let spellings = [spelling(base, edit.old), spelling(head, edit.new)];
    for text in spellings.into_iter().chain(edit.values()) {
        for line in text.lines() {
            // pytest leaves a module's asserts alone if its docstring holds this word.
            if line.contains("PYTEST_DONT_REWRITE") || known.acts_in_a_string(line) {
                let directive = excerpt(line.trim());
                let message = format!("a changed docstring holds a directive: {directive}");
                return Err(Refusal::at(Reason::DocstringDirective, edit.line, message));
            }
        }
    }
    Ok(())
}

/// Python warns of an invalid escape, and a project may turn warnings into errors. The new
/// docstring may keep each one as often as the old one had it.
fn no_new_invalid_escape(base: &Side<'_>, head: &Side<'_>, edit: &Edit<'_>) -> Result<(), Refusal> {
    let mut allowed: HashMap<&str, usize> = HashMap::new();
    for escape in invalid_escapes_in(base, edit.old) {
        *allowed.entry(escape.text).or_default() += 1;
    }
    for escape in invalid_escapes_in(head, edit.new) {
        let remaining = allowed.entry(escape.text).or_default();
        if *remaining == 0 {
            let line = head.lines.line_of(escape.offset);
            let text = excerpt(escape.text);
            let message =
                format!("{text} is a new escape that Python may refuse; use a raw docstring");
            return Err(Refusal::at(Reason::InvalidEscape, line, message));
        }
        *remaining -= 1;
    }
    Ok(())
}

/// Lists the invalid escapes in all the strings of a docstring, with their offsets in the file.
fn invalid_escapes_in<'a>(side: &Side<'a>, docstring: Option<&Docstring>) -> Vec<Escape<'a>> {
    let Some(Docstring { span, .. }) = docstring else {
        return Vec::new();
    };
    let parts = &side.docstring_parts;
    let first = parts.partition_point(|part| part.start < span.start);
    let mut escapes = Vec::new();
    for part in parts[first..]
        .iter()
        .take_while(|part| part.start < span.end)
    {
        for escape in invalid_escapes(part.text(side.text)) {
            escapes.push(Escape {
                offset: part.start + escape.offset,
                text: escape.text,
            });
        }
    }
    escapes
}

/// Returns a docstring as the source spells it, with its quotes. A missing one is empty.
fn spelling<'a>(side: &Side<'a>, docstring: Option<&Docstring>) -> &'a str {
    match docstring {
        Some(docstring) => side.text.get(docstring.span.clone()).unwrap_or_default(),
        None => "",
    }
}
