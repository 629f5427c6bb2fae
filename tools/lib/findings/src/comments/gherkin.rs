//! The comments of a feature file. Gherkin allows one alone on a line, or after tags.

use crate::comments::layout::{Comment, Layout, Placement};
use crate::source::Source;

const DOC_STRING_FENCES: [&str; 2] = ["\"\"\"", "```"];

/// A doc string whose closing fence has not been seen yet.
struct OpenDocString {
    line: usize,
    fence: &'static str,
}

/// A comment about a line of tags is also about the heading that the tags belong to, and one
/// about the opening fence of a doc string is about all of the doc string.
pub fn layout(source: &Source) -> Layout<'_> {
    let mut layout = Layout::default();
    let mut doc_string: Option<OpenDocString> = None;
    let mut tag_lines = Vec::new();
    for (number, line) in (1..).zip(source.text().lines()) {
        let line = line.trim();
        if let Some(open) = &doc_string {
            if line.starts_with(open.fence) {
                layout.join(open.line, number);
                doc_string = None;
            }
            continue;
        }
        if let Some(comment) = comment_on(number, line) {
            layout.comments.push(comment);
        }
        if line.starts_with('@') {
            tag_lines.push(number);
        } else if !line.is_empty() && !line.starts_with('#') {
            for tag_line in tag_lines.drain(..) {
                layout.join(tag_line, number);
            }
            doc_string = doc_string_opened_by(number, line);
        }
    }
    layout
}

fn doc_string_opened_by(number: usize, line: &str) -> Option<OpenDocString> {
    let mut fences = DOC_STRING_FENCES.into_iter();
    let fence = fences.find(|fence| line.starts_with(fence))?;
    Some(OpenDocString {
        line: number,
        fence,
    })
}

fn comment_on(number: usize, line: &str) -> Option<Comment<'_>> {
    let text = &line[line.find('#')?..];
    let placement = if line.starts_with('#') {
        Placement::Alone
    } else if line.starts_with('@') {
        Placement::Trailing
    } else if line.ends_with(']') {
        // This is a step's or a heading's own text, but its author may have meant a suppression.
        Placement::NotAllowed
    } else {
        return None;
    };
    Some(Comment {
        line: number,
        text,
        placement,
    })
}
