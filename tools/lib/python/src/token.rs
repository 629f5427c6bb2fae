//! One token, as a kind and a place in the source.

/// A range of byte offsets into [`crate::Source::text`].
pub type Span = std::ops::Range<usize>;

// The kind takes a whole word, because copying a token with padding in it stalls the processor.
#[repr(usize)]
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum TokenKind {
    /// An identifier or a keyword.
    Name,
    Number,
    /// A plain or raw `str` literal.
    String,
    Bytes,
    /// An f-string or a t-string.
    Interpolated,
    Operator,
    Comment,
    /// The end of a logical line.
    Newline,
    /// The start of a block.
    Indent,
    /// The end of a block.
    Dedent,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Token {
    pub kind: TokenKind,
    pub start: usize,
    pub end: usize,
}

impl Token {
    pub fn span(&self) -> Span {
        self.start..self.end
    }

    /// Returns the token's spelling. `source` must be the text that the token was read from.
    pub fn text<'a>(&self, source: &'a str) -> &'a str {
        &source[self.span()]
    }

    /// Whether this token only marks the end of a line or the edge of a block. It then has no text.
    pub fn is_layout(&self) -> bool {
        matches!(
            self.kind,
            TokenKind::Newline | TokenKind::Indent | TokenKind::Dedent
        )
    }
}
