//! The line comments of a programming language, found by stepping over its strings.

use std::ops::Range;

use crate::comments::layout::{Comment, Layout};
use crate::source::Source;

pub struct Language {
    comment_marker: &'static str,
    /// What can hold the marker without starting a comment. The first one that fits is taken.
    literals: &'static [Literal],
}

enum Literal {
    /// A string between two of these quotes on one line, with backslash escapes.
    OneLine(&'static str),
    /// The same, over any number of lines.
    MultiLine(&'static str),
    /// A raw string or a block comment, in which a backslash escapes nothing.
    Raw {
        open: &'static str,
        close: &'static str,
    },
}

const BLOCK_COMMENT: Literal = Literal::Raw {
    open: "/*",
    close: "*/",
};

pub const PYTHON: Language = Language {
    comment_marker: "#",
    literals: &[
        Literal::MultiLine("\"\"\""),
        Literal::MultiLine("'''"),
        Literal::OneLine("\""),
        Literal::OneLine("'"),
    ],
};

/// This is close enough for both kinds of code that a workflow embeds: shell and YAML.
pub const EMBEDDED: Language = Language {
    comment_marker: "#",
    literals: &[Literal::OneLine("\""), Literal::OneLine("'")],
};

pub const JVM: Language = Language {
    comment_marker: "//",
    literals: &[
        BLOCK_COMMENT,
        Literal::MultiLine("\"\"\""),
        Literal::OneLine("\""),
        Literal::OneLine("'"),
    ],
};

pub const JAVASCRIPT: Language = Language {
    comment_marker: "//",
    literals: &[
        BLOCK_COMMENT,
        Literal::MultiLine("`"),
        Literal::OneLine("\""),
        Literal::OneLine("'"),
    ],
};

pub const RUST: Language = Language {
    comment_marker: "//",
    literals: &[
        BLOCK_COMMENT,
        Literal::Raw {
            open: "r##\"",
            close: "\"##",
        },
        Literal::Raw {
            open: "r#\"",
            close: "\"#",
        },
        Literal::Raw {
            open: "r\"",
            close: "\"",
        },
        // A single quote mostly starts a lifetime. Only the character `'"'` could mislead.
        Literal::Raw {
            open: "'\"",
            close: "'",
        },
        Literal::MultiLine("\""),
    ],
};

pub fn layout<'a>(source: &'a Source, language: &Language) -> Layout<'a> {
    let mut layout = Layout::default();
    layout.comments = comments_in(source, 0..source.text().len(), language);
    layout
}

/// The comments that start within `range`, which is a range of byte offsets.
pub fn comments_in<'a>(
    source: &'a Source,
    range: Range<usize>,
    language: &Language,
) -> Vec<Comment<'a>> {
    let bytes = &source.text().as_bytes()[..range.end];
    let mut comments = Vec::new();
    let mut offset = range.start;
    while offset < bytes.len() {
        let rest = &bytes[offset..];
        if rest.starts_with(language.comment_marker.as_bytes()) {
            let comment = Comment::at(source, offset);
            offset += comment.text.len();
            comments.push(comment);
        } else if rest.starts_with(b"\\") {
            // Outside a string this is in a regular expression, where `\/` starts no comment.
            offset += 2;
        } else {
            let mut literals = language.literals.iter();
            offset += literals.find_map(|kind| kind.length_in(rest)).unwrap_or(1);
        }
    }
    comments
}

impl Literal {
    /// The length of this literal, if `text` starts with one.
    ///
    /// A one-line quote that is never closed opens nothing, as in the JavaScript `/^it's$/`.
    fn length_in(&self, text: &[u8]) -> Option<usize> {
        let (open, close) = match *self {
            Self::OneLine(quote) | Self::MultiLine(quote) => (quote, quote),
            Self::Raw { open, close } => (open, close),
        };
        if !text.starts_with(open.as_bytes()) {
            return None;
        }
        let mut offset = open.len();
        while offset < text.len() {
            if text[offset..].starts_with(close.as_bytes()) {
                return Some(offset + close.len());
            }
            match (text[offset], self) {
                (b'\n', Self::OneLine(_)) => return None,
                (b'\\', Self::OneLine(_) | Self::MultiLine(_)) => offset += 2,
                _ => offset += 1,
            }
        }
        Some(text.len())
    }
}
