//! Bytes to text by Python's own rules (PEP 263), with line ends normalised as its tokenizer does.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::bytes::Regex;

use crate::limits::MAX_SOURCE_BYTES;
use crate::{Error, ErrorKind};

const BOM: &[u8] = b"\xef\xbb\xbf";

static COOKIE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?-u)^[ \t\x0c]*#.*?coding[:=][ \t]*([-\w.]+)").expect("a valid pattern")
});

#[derive(Debug)]
pub struct Source<'a> {
    /// No BOM, and every line ends in `\n` alone.
    pub text: Cow<'a, str>,
    /// The declared encoding that Python obeys, as spelled.
    pub declared_encoding: Option<String>,
}

impl<'a> Source<'a> {
    pub fn decode(bytes: &'a [u8]) -> Result<Self, Error> {
        if bytes.len() > MAX_SOURCE_BYTES {
            return Err(Error::at(
                ErrorKind::TooLarge,
                bytes,
                0,
                format!("it is over {} MiB", MAX_SOURCE_BYTES >> 20),
            ));
        }
        if let Some(offset) = memchr::memchr(0, bytes) {
            return Err(Error::at(
                ErrorKind::Syntax,
                bytes,
                offset,
                "it holds a NUL byte, so it is binary or UTF-16",
            ));
        }
        let body = with_unix_line_ends(bytes.strip_prefix(BOM).unwrap_or(bytes));
        let declared = declared_encoding(&body);
        let refuse = |message: String| {
            let line = declared.as_ref().map_or(1, |(line, _)| *line);
            Err(Error {
                kind: ErrorKind::Encoding,
                line,
                message,
            })
        };
        let name = declared.as_ref().map_or("utf-8".into(), |(_, name)| {
            name.to_lowercase().replace('_', "-")
        });
        if bytes.starts_with(BOM) && name != "utf-8" && name != "utf-8-sig" {
            return refuse(format!("it starts with a UTF-8 BOM but declares {name}"));
        }
        let text = match name.as_str() {
            "utf-8" | "utf8" | "utf-8-sig" | "utf-8-unix" | "utf-8-dos" => utf8(body)?,
            "ascii" | "us-ascii" if body.is_ascii() => utf8(body)?,
            "ascii" | "us-ascii" => {
                return refuse("it declares ASCII but holds other bytes".into());
            }
            "latin-1" | "latin1" | "iso-8859-1" | "iso8859-1" | "iso-latin-1" => {
                Cow::Owned(body.iter().copied().map(char::from).collect())
            }
            _ => {
                return refuse(format!(
                    "it declares {name}; only UTF-8, ASCII and latin-1 are read"
                ));
            }
        };
        Ok(Self {
            text,
            declared_encoding: declared.map(|(_, name)| name),
        })
    }

    /// Lines 1 and 2 that look like an encoding declaration, obeyed or not, with their numbers.
    pub fn cookie_lines(&self) -> impl Iterator<Item = (usize, &str)> {
        (1..=2)
            .zip(self.text.split('\n'))
            .filter(|(_, line)| COOKIE.is_match(line.as_bytes()))
    }
}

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

fn declared_encoding(body: &[u8]) -> Option<(usize, String)> {
    for (number, line) in (1..=2).zip(body.split(|&byte| byte == b'\n')) {
        if let Some(found) = COOKIE.captures(line) {
            return Some((number, String::from_utf8_lossy(&found[1]).into_owned()));
        }
        // Python reads on to line 2 only past a blank line or a comment.
        if line
            .trim_ascii_start()
            .first()
            .is_some_and(|&byte| byte != b'#')
        {
            break;
        }
    }
    None
}

fn utf8(body: Cow<'_, [u8]>) -> Result<Cow<'_, str>, Error> {
    let invalid =
        |bytes: &[u8], offset| Error::at(ErrorKind::Syntax, bytes, offset, "it is not valid UTF-8");
    match body {
        Cow::Borrowed(bytes) => str::from_utf8(bytes)
            .map(Cow::Borrowed)
            .map_err(|e| invalid(bytes, e.valid_up_to())),
        Cow::Owned(bytes) => String::from_utf8(bytes)
            .map(Cow::Owned)
            .map_err(|e| invalid(e.as_bytes(), e.utf8_error().valid_up_to())),
    }
}

/// Turns byte offsets into line numbers, counted from 1.
#[derive(Debug)]
pub struct Lines {
    starts: Vec<usize>,
}

impl Lines {
    pub fn new(text: &str) -> Self {
        let later = memchr::memchr_iter(b'\n', text.as_bytes())
            .map(|at| at + 1)
            .filter(|&at| at < text.len());
        Self {
            starts: std::iter::once(0).chain(later).collect(),
        }
    }

    /// One lookup, without indexing the whole text.
    pub fn find(text: &str, offset: usize) -> usize {
        1 + memchr::memchr_iter(
            b'\n',
            &text.as_bytes()[..offset.min(text.len().saturating_sub(1))],
        )
        .count()
    }

    pub fn line_of(&self, offset: usize) -> usize {
        self.starts.partition_point(|&start| start <= offset)
    }

    pub fn column_of(&self, offset: usize) -> usize {
        offset - self.starts[self.line_of(offset) - 1]
    }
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
    fn a_cookie_on_line_two_counts_only_below_a_comment() {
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
