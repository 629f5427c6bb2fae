//! Lists of paths, as `git diff --name-only` or a person writes them.

use std::collections::HashSet;

use anyhow::{Result, bail};
use bstr::{BString, ByteSlice};

use crate::change::nul_separated;

/// Reads paths that are separated by NUL bytes, as `git diff -z` prints them.
pub(crate) fn parse_nul_separated(list: &[u8]) -> Result<Vec<BString>> {
    if list.contains(&b'\n') && !list.contains(&0) {
        bail!("the path list has lines but no NUL byte; drop -z, or make it with `git diff -z`");
    }
    Ok(distinct_paths(nul_separated(list)))
}

/// Reads one path from each line that is not blank. A path may be in git's C-style quotes.
pub(crate) fn parse_lines(list: &[u8]) -> Result<Vec<BString>> {
    if list.contains(&0) {
        bail!("the path list holds NUL bytes; pass -z, or if it is UTF-16 save it as UTF-8");
    }
    let mut paths = Vec::new();
    for line in gw_files::input::without_bom(list).split(|byte| matches!(byte, b'\r' | b'\n')) {
        let line = line.trim_ascii();
        if line.is_empty() {
            continue;
        }
        match unquote(line) {
            Some((path, b"")) => paths.push(path),
            _ => paths.push(line.to_vec()),
        }
    }
    Ok(distinct_paths(paths.iter().map(Vec::as_slice)))
}

/// Drops a leading `./` from each path, and keeps only the first mention of each.
fn distinct_paths<'a>(paths: impl Iterator<Item = &'a [u8]>) -> Vec<BString> {
    let mut seen = HashSet::new();
    let mut distinct = Vec::new();
    for path in paths {
        let path = path.strip_prefix(b"./").unwrap_or(path);
        if seen.insert(path) {
            distinct.push(path.as_bstr().to_owned());
        }
    }
    distinct
}

/// Reads a path in git's C-style quotes from the start of `text`. Returns the path and the text
/// after the closing quote, or `None` if `text` does not start with a well-quoted path.
pub fn unquote(text: &[u8]) -> Option<(Vec<u8>, &[u8])> {
    let mut rest = text.strip_prefix(b"\"")?;
    let mut path = Vec::new();
    loop {
        match rest {
            [] => return None,
            [b'"', after @ ..] => return Some((path, after)),
            // Three octal digits spell one byte, as in `\303`.
            [
                b'\\',
                high @ b'0'..=b'3',
                middle @ b'0'..=b'7',
                low @ b'0'..=b'7',
                after @ ..,
            ] => {
                path.push((high - b'0') * 64 + (middle - b'0') * 8 + (low - b'0'));
                rest = after;
            }
            [b'\\', letter, after @ ..] => {
                path.push(escaped_byte(*letter)?);
                rest = after;
            }
            [byte, after @ ..] => {
                path.push(*byte);
                rest = after;
            }
        }
    }
}

/// Returns the byte that a backslash and `letter` stand for. These are the escapes of C, which
/// git's manual refers to under `core.quotePath`.
fn escaped_byte(letter: u8) -> Option<u8> {
    match letter {
        b'a' => Some(0x07),
        b'b' => Some(0x08),
        b't' => Some(b'\t'),
        b'n' => Some(b'\n'),
        b'v' => Some(0x0b),
        b'f' => Some(0x0c),
        b'r' => Some(b'\r'),
        b'"' | b'\\' => Some(letter),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_saved_list_reads_like_a_clean_one() {
        let list = b"\xef\xbb\xbf./a b.py \r\n\r\n\"caf\\303\\251\\t.py\"\r\na b.py";
        assert_eq!(parse_lines(list).unwrap(), ["a b.py", "café\t.py"]);
    }

    #[test]
    fn the_wrong_separator_is_an_error_and_not_one_odd_path() {
        assert!(parse_lines(b"a.py\0b.py\0").is_err());
        assert!(parse_nul_separated(b"a.py\nb.py\n").is_err());
        assert_eq!(parse_nul_separated(b"a\nb.py\0").unwrap(), ["a\nb.py"]);
    }
}
