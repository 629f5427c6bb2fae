//! Reading files, within limits.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, ensure};

const MAX_BYTES: u64 = 512 << 20;
const MAX_TEXT_BYTES: u64 = 1 << 20;

/// A file that a person writes, such as config, without its BOM.
pub fn text(path: &Path) -> Result<String> {
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(MAX_TEXT_BYTES + 1).read_to_end(&mut bytes))
        .with_context(|| format!("cannot read {}; check the path", path.display()))?;
    let fits = bytes.len() as u64 <= MAX_TEXT_BYTES;
    ensure!(
        fits,
        "{} is over the limit of {} MiB; split it",
        path.display(),
        MAX_TEXT_BYTES >> 20
    );
    Ok(str::from_utf8(without_bom(&bytes))
        .with_context(|| format!("save {} as UTF-8", path.display()))?
        .to_owned())
}

/// The content of `file`, or of stdin for `-`. `flag` is for the message.
pub fn file_or_stdin(file: &Path, flag: &str) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let mut read = |source: &mut dyn Read| source.take(MAX_BYTES + 1).read_to_end(&mut bytes);
    if file == Path::new("-") {
        read(&mut std::io::stdin())
    } else {
        File::open(file).and_then(|mut it| read(&mut it))
    }
    .with_context(|| format!("cannot read {}; check {flag}", file.display()))?;
    ensure!(
        bytes.len() as u64 <= MAX_BYTES,
        "{flag} is over the limit of {} MiB; split the change",
        MAX_BYTES >> 20
    );
    Ok(bytes)
}

/// Without the mark that Windows editors put at the start of UTF-8.
pub fn without_bom(bytes: &[u8]) -> &[u8] {
    bytes.strip_prefix(b"\xef\xbb\xbf").unwrap_or(bytes)
}
