//! The guard for directives, which are comments that a tool acts on, such as `# noqa`. Each must
//! keep its exact text, and the code that it applies to.

use std::collections::HashMap;
use std::ops::Range;

use gw_python::Token;

use crate::notebooks::Notebook;
use crate::patterns::{Directives, is_file_wide};
use crate::side::Side;
use crate::verdict::{Reason, Refusal, excerpt};

struct Directive<'a> {
    text: &'a str,
    /// The reason to give if this directive is added or removed.
    reason: Reason,
    line: usize,
    /// The index of the first code token after it.
    next_code: usize,
    placement: Placement,
}

impl Directive<'_> {
    /// Lines are not compared, since prose that is added above a directive changes its line.
    fn has_same_effect(&self, other: &Directive<'_>) -> bool {
        self.text == other.text
            && self.next_code == other.next_code
            && self.placement == other.placement
    }
}

/// What a directive may apply to, in terms that do not shift when prose is added elsewhere.
#[derive(PartialEq, Eq)]
enum Placement {
    /// It ends a line that holds something else, and applies to that.
    Trailing { line: LineContents },
    /// It stands alone, and is of a kind that applies to the whole file.
    FileWide { column: usize },
    /// It stands alone, and may apply to the next line, to its block or to the whole file.
    OwnLine {
        column: usize,
        /// Some directives count only in the file's header, which a docstring ends.
        after_docstring: bool,
        next_line: LineContents,
    },
}

/// What stands on one line, comments aside.
#[derive(PartialEq, Eq)]
struct LineContents {
    /// The indices of the code tokens, if there are any.
    code: Option<Range<usize>>,
    has_docstring: bool,
}

pub(crate) fn same_and_in_place(
    base: &Side<'_>,
    head: &Side<'_>,
    known: &Directives,
) -> Result<(), Refusal> {
    let old = find_directives(base, known);
    let new = find_directives(head, known);
    let unchanged = old
        .iter()
        .zip(&new)
        .take_while(|(old, new)| old.has_same_effect(new))
        .count();
    let old = &old[unchanged..];
    let new = &new[unchanged..];

    // Anything that is left is a refusal, and the rest of this function only picks its reason.
    if let Some(added) = first_in_excess(new, old) {
        let message = format!("the directive {} is new", excerpt(added.text));
        return Err(Refusal::at(added.reason, added.line, message));
    }
    if let Some(removed) = first_in_excess(old, new) {
        let line = head.line_of_code(removed.next_code);
        let message = format!("the directive {} is gone", excerpt(removed.text));
        return Err(Refusal::at(removed.reason, line, message));
    }
    if let Some(moved) = new.first() {
        let text = excerpt(moved.text);
        let message = format!("the directive {text} may apply to other code now");
        return Err(Refusal::at(Reason::DirectiveMoved, moved.line, message));
    }
    Ok(())
}

/// Finds the first of `directives` whose text occurs more often among them than among `others`.
fn first_in_excess<'a, 'b>(
    directives: &'a [Directive<'b>],
    others: &[Directive<'_>],
) -> Option<&'a Directive<'b>> {
    let mut excess: HashMap<&str, isize> = HashMap::new();
    for directive in directives {
        *excess.entry(directive.text).or_default() += 1;
    }
    for other in others {
        *excess.entry(other.text).or_default() -= 1;
    }
    directives
        .iter()
        .find(|directive| excess[directive.text] > 0)
}

fn find_directives<'a>(side: &Side<'a>, known: &Directives) -> Vec<Directive<'a>> {
    let mut directives = Vec::new();
    let mut notebook = Notebook::of(side.text);
    for comment in &side.comments {
        let text = comment.text(side.text);
        let of_notebook = notebook.acts_on(text).then_some(Reason::ToolDirective);
        let Some(reason) = known.find(text).or(of_notebook) else {
            continue;
        };
        let line = side.lines.line_of(comment.start);
        let code_before = tokens_before(&side.code, comment.start);
        directives.push(Directive {
            text,
            reason,
            line,
            next_code: code_before.len(),
            placement: placement(side, comment, line, code_before.last()),
        });
    }
    directives
}

fn placement(
    side: &Side<'_>,
    comment: &Token,
    line: usize,
    previous_code: Option<&Token>,
) -> Placement {
    let column = side.lines.column_of(comment.start);
    let start_of_line = &side.text[comment.start - column..comment.start];
    if !start_of_line.trim().is_empty() {
        return Placement::Trailing {
            line: line_contents(side, line),
        };
    }
    if is_file_wide(comment.text(side.text)) {
        return Placement::FileWide { column };
    }
    let after_docstring = match tokens_before(&side.docstring_parts, comment.start).last() {
        Some(docstring) => previous_code.is_none_or(|code| code.start <= docstring.start),
        None => false,
    };
    Placement::OwnLine {
        column,
        after_docstring,
        next_line: line_contents(side, line + 1),
    }
}

/// Returns those of `tokens`, which are in source order, that start before `offset`.
fn tokens_before(tokens: &[Token], offset: usize) -> &[Token] {
    &tokens[..tokens.partition_point(|token| token.start < offset)]
}

fn line_contents(side: &Side<'_>, line: usize) -> LineContents {
    LineContents {
        code: indices_on_line(side, &side.code, line),
        has_docstring: indices_on_line(side, &side.docstring_parts, line).is_some(),
    }
}

/// Returns the indices of those of `tokens` that have text on `line`, or `None` if none has.
fn indices_on_line(side: &Side<'_>, tokens: &[Token], line: usize) -> Option<Range<usize>> {
    let start = tokens.partition_point(|token| side.lines.line_of(token.end) < line);
    let end = tokens.partition_point(|token| side.lines.line_of(token.start) <= line);
    // Layout tokens are trimmed from both ends. They have no text, and sit wherever the next
    // statement or the end of the file happens to be.
    let first = (start..end).find(|&index| !tokens[index].is_layout())?;
    let last = (start..end).rfind(|&index| !tokens[index].is_layout())?;
    Some(first..last + 1)
}
