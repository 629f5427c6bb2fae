//! Guards for changed docstrings: doctests, switches that tools read, and escapes that Python objects to.

use std::collections::HashMap;

use gw_python::{Docstring, Scope, invalid_escapes};

use crate::side::Side;
use crate::verdict::excerpt;
use crate::{Directives, Reason, Refusal};

/// A docstring that was added, removed or respelled.
pub(crate) struct Edit<'a> {
    /// As it is in the head.
    pub scope: &'a Scope,
    pub old: Option<&'a Docstring>,
    /// The first line of the head that differs.
    pub line: usize,
}

impl Edit<'_> {
    pub fn values(&self) -> impl Iterator<Item = &str> {
        self.old
            .into_iter()
            .chain(&self.scope.docstring)
            .map(|docstring| docstring.value.as_str())
    }
}

/// The code is the same on both sides, so their scopes pair up in order.
pub(crate) fn edits<'a>(
    base: &Side<'_>,
    head: &Side<'_>,
    scopes: [&'a [Scope]; 2],
) -> Vec<Edit<'a>> {
    let edit = |(old, new): (&'a Scope, &'a Scope)| {
        let (was, is) = (
            spelling(base, old.docstring.as_ref()),
            spelling(head, new.docstring.as_ref()),
        );
        if was == is {
            return None;
        }
        let line = match &new.docstring {
            Some(docstring) => {
                let shared = was
                    .bytes()
                    .zip(is.bytes())
                    .take_while(|(one, other)| one == other)
                    .count();
                head.lines.line_of(docstring.span.start + shared)
            }
            None => {
                let start = old.docstring.as_ref()?.span.start;
                head.line_of_code(base.code.partition_point(|token| token.start <= start))
            }
        };
        Some(Edit {
            scope: new,
            old: old.docstring.as_ref(),
            line,
        })
    };
    scopes[0].iter().zip(scopes[1]).filter_map(edit).collect()
}

pub(crate) fn only_prose_edited(
    base: &Side<'_>,
    head: &Side<'_>,
    edits: &[Edit<'_>],
    known: &Directives,
) -> Result<(), Refusal> {
    for edit in edits {
        if edit.values().any(|value| value.contains(">>>")) {
            return Err(Refusal::at(
                Reason::Doctest,
                edit.line,
                "a docstring with a `>>>` example changed",
            ));
        }
        // Some tools read the source line and some the value, so look at both.
        let spellings = [
            spelling(base, edit.old),
            spelling(head, edit.scope.docstring.as_ref()),
        ];
        let is_switch =
            |line: &&str| line.contains("PYTEST_DONT_REWRITE") || known.acts_in_a_string(line);
        if let Some(switch) = spellings
            .into_iter()
            .chain(edit.values())
            .flat_map(str::lines)
            .find(is_switch)
        {
            let message = format!(
                "a changed docstring holds a directive: {}",
                excerpt(switch.trim())
            );
            return Err(Refusal::at(Reason::DocstringDirective, edit.line, message));
        }
        no_new_invalid_escape(base, head, edit)?;
    }
    Ok(())
}

fn no_new_invalid_escape(base: &Side<'_>, head: &Side<'_>, edit: &Edit<'_>) -> Result<(), Refusal> {
    let mut already_there = HashMap::<&str, usize>::new();
    for (_, escape) in escapes(base, edit.old) {
        *already_there.entry(escape).or_default() += 1;
    }
    for (offset, escape) in escapes(head, edit.scope.docstring.as_ref()) {
        let left = already_there.entry(escape).or_default();
        *left = left.checked_sub(1).ok_or_else(|| {
            let message = format!(
                "{} is a new invalid escape; use a raw docstring",
                excerpt(escape)
            );
            Refusal::at(Reason::InvalidEscape, head.lines.line_of(offset), message)
        })?;
    }
    Ok(())
}

fn escapes<'a>(side: &Side<'a>, docstring: Option<&Docstring>) -> Vec<(usize, &'a str)> {
    let span = docstring
        .map(|docstring| docstring.span.clone())
        .unwrap_or_default();
    let first = side
        .docstring_parts
        .partition_point(|part| part.start < span.start);
    let parts = side.docstring_parts[first..]
        .iter()
        .take_while(|part| part.start < span.end);
    parts
        .flat_map(|part| {
            invalid_escapes(part.text(side.text))
                .into_iter()
                .map(|(at, text)| (part.start + at, text))
        })
        .collect()
}

fn spelling<'a>(side: &Side<'a>, docstring: Option<&Docstring>) -> &'a str {
    docstring
        .and_then(|docstring| side.text.get(docstring.span.clone()))
        .unwrap_or_default()
}
