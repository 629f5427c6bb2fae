//! Lists of paths, as `git diff --name-only` or a person writes them.

use std::collections::HashSet;

use anyhow::{Result, ensure};
use bstr::{BString, ByteSlice};

use crate::change::nul_separated;

pub(crate) fn parse(list: &[u8], nul: bool) -> Result<Vec<BString>> {
    let paths: Vec<Vec<u8>> = if nul {
        let unterminated_lines = !list.contains(&0) && list.contains(&b'\n');
        ensure!(
            !unterminated_lines,
            "the path list has lines but no NUL byte; drop -z, or make it with `git diff -z`"
        );
        nul_separated(list).map(<[u8]>::to_vec).collect()
    } else {
        ensure!(
            !list.contains(&0),
            "the path list holds NUL bytes; pass -z, or if it is UTF-16 save it as UTF-8"
        );
        let lines = gw_files::input::without_bom(list).split(|byte| b"\r\n".contains(byte));
        let lines = lines
            .map(<[u8]>::trim_ascii)
            .filter(|line| !line.is_empty());
        lines
            .map(|line| {
                unquote(line)
                    .filter(|(_, rest)| rest.is_empty())
                    .map_or_else(|| line.to_vec(), |it| it.0)
            })
            .collect()
    };
    let mut seen = HashSet::new();
    let relative = paths
        .iter()
        .map(|path| path.strip_prefix(b"./").unwrap_or(path));
    Ok(relative
        .filter(|path| seen.insert(*path))
        .map(|path| path.as_bstr().to_owned())
        .collect())
}

/// Reads a path in git's C-style quotes from the start of `text`, and returns it with what follows.
pub fn unquote(text: &[u8]) -> Option<(Vec<u8>, &[u8])> {
    let mut rest = text.strip_prefix(b"\"")?;
    let mut path = Vec::new();
    loop {
        let (byte, used) = match rest {
            [b'"', after @ ..] => return Some((path, after)),
            [
                b'\\',
                high @ b'0'..=b'3',
                middle @ b'0'..=b'7',
                low @ b'0'..=b'7',
                ..,
            ] => ((high - b'0') << 6 | (middle - b'0') << 3 | (low - b'0'), 4),
            [b'\\', letter, ..] => (
                b"\x07\x08\t\n\x0b\x0c\r\"\\"[b"abtnvfr\"\\".find_byte(*letter)?],
                2,
            ),
            [byte, ..] => (*byte, 1),
            [] => return None,
        };
        path.push(byte);
        rest = &rest[used..];
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_saved_list_reads_like_a_clean_one() {
        let list = b"\xef\xbb\xbf./a b.py \r\n\r\n\"caf\\303\\251\\t.py\"\r\na b.py";
        assert_eq!(parse(list, false).unwrap(), ["a b.py", "café\t.py"]);
    }

    #[test]
    fn the_wrong_separator_is_an_error_and_not_one_odd_path() {
        assert!(parse(b"a.py\0b.py\0", false).is_err());
        assert!(parse(b"a.py\nb.py\n", true).is_err());
        assert_eq!(parse(b"a\nb.py\0", true).unwrap(), ["a\nb.py"]);
    }
}
