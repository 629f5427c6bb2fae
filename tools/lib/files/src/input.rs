//! Reads whole files, up to a limit on their size.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use anyhow::{Context, Result, bail};

/// The limit for input that a program makes, such as a diff.
const MAX_BYTES: u64 = 512 << 20;
/// The limit for a file that a person writes.
const MAX_TEXT_BYTES: u64 = 1 << 20;

/// Reads a UTF-8 file that a person writes, such as a config, and drops its byte order mark.
pub fn text(path: &Path) -> Result<String> {
    let name = path.display();
    let bytes = File::open(path)
        .and_then(|file| read_just_past(MAX_TEXT_BYTES, file))
        .with_context(|| format!("cannot read {name}; check the path"))?;
    if bytes.len() as u64 > MAX_TEXT_BYTES {
        let mebibytes = MAX_TEXT_BYTES >> 20;
        bail!("{name} is over the limit of {mebibytes} MiB; split it");
    }
    let text =
        str::from_utf8(without_bom(&bytes)).with_context(|| format!("save {name} as UTF-8"))?;
    Ok(text.to_owned())
}

/// Reads `file`, or standard input if it is `-`. An error names `flag` as the place to correct it.
pub fn file_or_stdin(file: &Path, flag: &str) -> Result<Vec<u8>> {
    let content = if file == Path::new("-") {
        read_just_past(MAX_BYTES, io::stdin())
    } else {
        File::open(file).and_then(|opened| read_just_past(MAX_BYTES, opened))
    };
    let bytes = content.with_context(|| format!("cannot read {}; check {flag}", file.display()))?;
    if bytes.len() as u64 > MAX_BYTES {
        let mebibytes = MAX_BYTES >> 20;
        bail!("{flag} is over the limit of {mebibytes} MiB; split the change");
    }
    Ok(bytes)
}

/// Reads at most one byte more than `limit`, which is enough to tell that the source is over it.
fn read_just_past(limit: u64, source: impl Read) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    source.take(limit + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// Does what [`without_bom`] does, for text.
pub fn text_without_bom(text: &str) -> &str {
    &text[text.len() - without_bom(text.as_bytes()).len()..]
}

/// Drops the byte order mark that Windows editors put at the start of UTF-8.
pub fn without_bom(bytes: &[u8]) -> &[u8] {
    bytes.strip_prefix(b"\xef\xbb\xbf").unwrap_or(bytes)
}
