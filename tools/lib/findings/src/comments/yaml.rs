//! The comments of a YAML file: every `#` that the parser leaves outside the scalars.

use std::ops::Range;

use libyaml_safer::{EventData, Parser, ScalarStyle};

use crate::comments::code;
use crate::comments::layout::{Comment, Layout};
use crate::source::Source;

/// The keys of a workflow whose block of text is code with `#` comments of its own.
const KEYS_OF_CODE: [&str; 2] = ["run", "filters"];
/// The parser slows down with depth, and no program accepts a file that is nested deeper.
const MAX_DEPTH: usize = 64;

/// The scalar that the parser gave last. If a value follows, this is its key.
struct Key {
    line: usize,
    holds_code: bool,
}

/// A comment about a key is also about the first line of the key's list, and about all of the
/// key's text if that takes several lines, because no comment can stand inside such text.
///
/// After a syntax error, every `#` counts as a comment.
pub fn layout(source: &Source) -> Layout<'_> {
    let mut parser = Parser::new();
    parser.set_input(source.text().as_bytes());
    let mut layout = Layout::default();
    let mut scanned = 0;
    let mut depth = 0;
    let mut previous: Option<Key> = None;
    while let Ok(event) = parser.parse() {
        let span = event.start_mark.index as usize..event.end_mark.index as usize;
        let line = source.line_at(span.start);
        let key = previous.take();
        match &event.data {
            EventData::Scalar { value, style, .. } => {
                let text = text_of_scalar(source, span, *style);
                add_comments(&mut layout, source, scanned..text.start);
                scanned = text.end;
                let last_line = source.line_at(text.end.saturating_sub(1));
                layout.join(line, last_line);
                let is_code = key.is_some_and(|key| key.holds_code);
                if is_code && *style == ScalarStyle::Literal {
                    let comments = code::comments_in(source, text, &code::EMBEDDED);
                    layout.comments.extend(comments);
                }
                previous = Some(Key {
                    line,
                    holds_code: KEYS_OF_CODE.contains(&value.as_str()),
                });
            }
            EventData::SequenceStart { .. } => {
                depth += 1;
                if let Some(key) = key {
                    layout.join(key.line, line);
                }
            }
            EventData::MappingStart { .. } => depth += 1,
            EventData::SequenceEnd | EventData::MappingEnd => depth -= 1,
            EventData::StreamEnd => break,
            _ => {}
        }
        if depth > MAX_DEPTH {
            break;
        }
    }
    add_comments(&mut layout, source, scanned..source.text().len());
    layout
}

/// The span of a scalar, without the line of its `|` or `>`, which can end in a comment.
fn text_of_scalar(source: &Source, span: Range<usize>, style: ScalarStyle) -> Range<usize> {
    if !matches!(style, ScalarStyle::Literal | ScalarStyle::Folded) {
        return span;
    }
    let bytes = &source.text().as_bytes()[span.clone()];
    match memchr::memchr(b'\n', bytes) {
        Some(header_length) => span.start + header_length + 1..span.end,
        None => span.end..span.end,
    }
}

/// Adds the comments in `range`, which holds no scalar.
fn add_comments<'a>(layout: &mut Layout<'a>, source: &'a Source, range: Range<usize>) {
    let mut offset = range.start;
    while let Some(rest) = source.text().get(offset..range.end)
        && let Some(distance) = rest.find('#')
    {
        let comment = Comment::at(source, offset + distance);
        offset += distance + comment.text.len();
        layout.comments.push(comment);
    }
}
