//! The directive guard: every comment that a tool acts on keeps its exact text and the code that it applies to.

use std::ops::Range;

use gw_python::Token;

use crate::patterns::is_file_wide;
use crate::side::Side;
use crate::verdict::excerpt;
use crate::{Directives, Reason, Refusal};

struct Directive<'a> {
    text: &'a str,
    reason: Reason,
    line: usize,
    /// The index of the first code token after it.
    next_code: usize,
    anchor: Anchor,
}

/// What a directive may apply to, in terms that do not shift when prose is added elsewhere.
#[derive(PartialEq, Eq)]
enum Anchor {
    Trailing {
        line: Occupants,
    },
    FileWide {
        column: usize,
    },
    /// `after_docstring` matters because a docstring ends the header in which some directives must stand.
    OwnLine {
        column: usize,
        after_docstring: bool,
        next_line: Occupants,
    },
}

/// What stands on one line, comments aside.
#[derive(PartialEq, Eq)]
struct Occupants {
    code: Option<Range<usize>>,
    docstring: bool,
}

pub(crate) fn same_and_in_place(
    base: &Side<'_>,
    head: &Side<'_>,
    known: &Directives,
) -> Result<(), Refusal> {
    let (old, new) = (directives(base, known), directives(head, known));
    let same = |(was, is): &(&Directive<'_>, &Directive<'_>)| {
        (was.text, was.next_code, &was.anchor) == (is.text, is.next_code, &is.anchor)
    };
    let kept = old.iter().zip(&new).take_while(same).count();
    let (old, new) = (&old[kept..], &new[kept..]);
    if let Some(added) = first_unmatched(new, old) {
        return Err(Refusal::at(
            added.reason,
            added.line,
            format!("the directive {} is new", excerpt(added.text)),
        ));
    }
    if let Some(gone) = first_unmatched(old, new) {
        let line = head.line_of_code(gone.next_code);
        return Err(Refusal::at(
            gone.reason,
            line,
            format!("the directive {} is gone", excerpt(gone.text)),
        ));
    }
    new.first().map_or(Ok(()), |moved| {
        let message = format!(
            "the directive {} may apply to other code now",
            excerpt(moved.text)
        );
        Err(Refusal::at(Reason::DirectiveMoved, moved.line, message))
    })
}

fn first_unmatched<'a, 'b>(
    these: &'a [Directive<'b>],
    those: &[Directive<'_>],
) -> Option<&'a Directive<'b>> {
    let mut surplus = std::collections::HashMap::<&str, isize>::new();
    these
        .iter()
        .for_each(|it| *surplus.entry(it.text).or_default() += 1);
    those
        .iter()
        .for_each(|it| *surplus.entry(it.text).or_default() -= 1);
    these.iter().find(|it| surplus[it.text] > 0)
}

fn directives<'a>(side: &Side<'a>, known: &Directives) -> Vec<Directive<'a>> {
    let directive = |comment: &Token| {
        let text = comment.text(side.text);
        let reason = known.find(text)?;
        let line = side.lines.line_of(comment.start);
        let next_code = side
            .code
            .partition_point(|token| token.start < comment.start);
        Some(Directive {
            text,
            reason,
            line,
            next_code,
            anchor: anchor(side, comment, line, next_code),
        })
    };
    side.comments.iter().filter_map(directive).collect()
}

fn anchor(side: &Side<'_>, comment: &Token, line: usize, next_code: usize) -> Anchor {
    let column = side.lines.column_of(comment.start);
    if !side.text[comment.start - column..comment.start]
        .trim()
        .is_empty()
    {
        return Anchor::Trailing {
            line: occupants(side, line),
        };
    }
    if is_file_wide(comment.text(side.text)) {
        return Anchor::FileWide { column };
    }
    let last_code = side.code[..next_code].last().map(|token| token.start);
    let parts_before = side
        .docstring_parts
        .partition_point(|part| part.start < comment.start);
    let last_docstring = side.docstring_parts[..parts_before]
        .last()
        .map(|part| part.start);
    Anchor::OwnLine {
        column,
        after_docstring: last_docstring.is_some() && last_docstring >= last_code,
        next_line: occupants(side, line + 1),
    }
}

fn occupants(side: &Side<'_>, line: usize) -> Occupants {
    let touching = |tokens: &[Token]| {
        let first = tokens.partition_point(|token| side.lines.line_of(token.end) < line);
        let end = tokens.partition_point(|token| side.lines.line_of(token.start) <= line);
        // Layout tokens have no text, and sit wherever the next statement or the end of the file is.
        let first = (first..end).find(|&index| !tokens[index].is_layout())?;
        Some(first..(first..end).rfind(|&index| !tokens[index].is_layout())? + 1)
    };
    Occupants {
        code: touching(&side.code),
        docstring: touching(&side.docstring_parts).is_some(),
    }
}
