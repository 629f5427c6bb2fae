//! Decodes a file's bytes by Python's own rules (PEP 263), and normalises its line ends as Python's
//! tokenizer does.

use std::borrow::Cow;
use std::str::Utf8Error;
use std::sync::LazyLock;

use regex::bytes::Regex;

use crate::error::{Error, ErrorKind};
use crate::limits::MAX_SOURCE_BYTES;

const BOM: &[u8] = b"\xef\xbb\xbf";

/// Matches an encoding declaration such as `# -*- coding: utf-8 -*-`. The pattern is PEP 263's.
static DECLARATION: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?-u)^[ \t\x0c]*#.*?coding[:=][ \t]*([-\w.]+)").expect("a valid pattern")
});

#[derive(Debug)]
pub struct Source<'a> {
    /// The text has no byte order mark, and every line ends in `\n` alone.
    pub text: Cow<'a, str>,
    /// The name in the encoding declaration that Python obeys, as it is spelled there.
    pub declared_encoding: Option<String>,
}

impl<'a> Source<'a> {
    /// Decodes UTF-8, ASCII or latin-1. Any other encoding is an error, because in some of them the
    /// bytes of a comment can decode to a line break and code.
    pub fn decode(bytes: &'a [u8]) -> Result<Self, Error> {
        if bytes.len() > MAX_SOURCE_BYTES {
            let message = format!("it is over {} MiB", MAX_SOURCE_BYTES >> 20);
            return Err(Error::at(ErrorKind::TooLarge, bytes, 0, message));
        }
        if let Some(offset) = memchr::memchr(0, bytes) {
            let message = "it holds a NUL byte, so it is binary or UTF-16";
            return Err(Error::at(ErrorKind::Syntax, bytes, offset, message));
        }
        let body = with_unix_line_ends(bytes.strip_prefix(BOM).unwrap_or(bytes));
        let Some(declaration) = Declaration::find(&body) else {
            return Ok(Self {
                text: decode_utf8(body)?,
                declared_encoding: None,
            });
        };
        if bytes.starts_with(BOM) {
            declaration.check_agrees_with_bom()?;
        }
        Ok(Self {
            text: declaration.decode(body)?,
            declared_encoding: Some(declaration.name),
        })
    }

    /// Yields the number and text of each of the first two lines that looks like an encoding
    /// declaration, whether Python obeys it or not.
    pub fn declaration_lines(&self) -> impl Iterator<Item = (usize, &str)> {
        (1..=2)
            .zip(self.text.split('\n'))
            .filter(|(_, line)| DECLARATION.is_match(line.as_bytes()))
    }
}

/// The encoding declaration that Python obeys.
struct Declaration {
    line: usize,
    name: String,
}

impl Declaration {
    fn find(body: &[u8]) -> Option<Self> {
        for (line, text) in (1..=2).zip(body.split(|&byte| byte == b'\n')) {
            if let Some(captures) = DECLARATION.captures(text) {
                let name = String::from_utf8_lossy(&captures[1]).into_owned();
                return Some(Self { line, name });
            }
            // Python reads on to line 2 only past a blank line or a comment.
            if !matches!(text.trim_ascii_start(), [] | [b'#', ..]) {
                break;
            }
        }
        None
    }

    fn normal_name(&self) -> String {
        self.name.to_lowercase().replace('_', "-")
    }

    fn check_agrees_with_bom(&self) -> Result<(), Error> {
        match self.normal_name().as_str() {
            "utf-8" | "utf-8-sig" => Ok(()),
            name => Err(self.error(format!("it starts with a UTF-8 BOM but declares {name}"))),
        }
    }

    fn decode<'a>(&self, body: Cow<'a, [u8]>) -> Result<Cow<'a, str>, Error> {
        match self.normal_name().as_str() {
            "utf-8" | "utf8" | "utf-8-sig" | "utf-8-unix" | "utf-8-dos" => decode_utf8(body),
            "ascii" | "us-ascii" if body.is_ascii() => decode_utf8(body),
            "ascii" | "us-ascii" => Err(self.error("it declares ASCII but holds other bytes")),
            // In latin-1, each byte is the character with the same number.
            "latin-1" | "latin1" | "iso-8859-1" | "iso8859-1" | "iso-latin-1" => {
                Ok(Cow::Owned(body.iter().copied().map(char::from).collect()))
            }
            name => Err(self.error(format!(
                "it declares {name}; only UTF-8, ASCII and latin-1 are read"
            ))),
        }
    }

    fn error(&self, message: impl Into<String>) -> Error {
        Error {
            kind: ErrorKind::Encoding,
            line: self.line,
            message: message.into(),
        }
    }
}

/// Turns each `\r\n`, and each `\r` alone, into `\n`. Most files have neither, and are not copied.
fn with_unix_line_ends(bytes: &[u8]) -> Cow<'_, [u8]> {
    if memchr::memchr(b'\r', bytes).is_none() {
        return Cow::Borrowed(bytes);
    }
    let mut pieces = bytes.split(|&byte| byte == b'\r');
    let mut joined = pieces.next().unwrap_or_default().to_vec();
    for piece in pieces {
        joined.push(b'\n');
        joined.extend_from_slice(piece.strip_prefix(b"\n").unwrap_or(piece));
    }
    Cow::Owned(joined)
}

/// Checks that the bytes are UTF-8, without copying them.
fn decode_utf8(body: Cow<'_, [u8]>) -> Result<Cow<'_, str>, Error> {
    match body {
        Cow::Borrowed(bytes) => match str::from_utf8(bytes) {
            Ok(text) => Ok(Cow::Borrowed(text)),
            Err(error) => Err(invalid_utf8(bytes, error)),
        },
        Cow::Owned(bytes) => match String::from_utf8(bytes) {
            Ok(text) => Ok(Cow::Owned(text)),
            Err(error) => Err(invalid_utf8(error.as_bytes(), error.utf8_error())),
        },
    }
}

fn invalid_utf8(bytes: &[u8], error: Utf8Error) -> Error {
    let offset = error.valid_up_to();
    Error::at(ErrorKind::Syntax, bytes, offset, "it is not valid UTF-8")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bom_and_every_line_end_read_as_clean() {
        assert_eq!(
            Source::decode(b"\xef\xbb\xbfa\r\nb\rc\r\r\n").unwrap().text,
            "a\nb\nc\n\n"
        );
    }

    #[test]
    fn a_declaration_on_line_two_counts_only_below_a_comment() {
        assert_eq!(
            Source::decode(b"#\n# coding: Latin_1\n'\xe9'")
                .unwrap()
                .text,
            "#\n# coding: Latin_1\n'é'"
        );
        assert_eq!(
            Source::decode(b"x\n# coding: latin-1\n'\xe9'")
                .unwrap_err()
                .line,
            3
        );
    }

    #[test]
    fn other_encodings_and_contradictions_are_refused() {
        for bytes in [
            &b"# coding: utf-7\n"[..],
            b"\xef\xbb\xbf# coding: latin-1\n",
            b"# coding: ascii\n# \xc3\xa9",
        ] {
            assert_eq!(Source::decode(bytes).unwrap_err().kind, ErrorKind::Encoding);
        }
    }
}
