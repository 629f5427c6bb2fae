//! Files that only grow, a line at a time, while other processes may be doing the same.

use std::fs::{File, OpenOptions};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::Path;

pub fn append(path: &Path, lines: &str) -> io::Result<()> {
    append_to(&open(path, OpenOptions::new().create(true))?, lines)
}

/// Opens the file for appending, and locks it until it is dropped.
pub fn open(path: &Path, options: &mut OpenOptions) -> io::Result<File> {
    let file = options.read(true).append(true).open(path)?;
    file.lock()?;
    Ok(file)
}

/// All of `lines` or none. A torn last line is ended first, so that it does not swallow the next.
pub fn append_to(mut file: &File, lines: &str) -> io::Result<()> {
    let (length, mut last) = (file.metadata()?.len(), [b'\n']);
    if length > 0 {
        file.seek(SeekFrom::End(-1))?;
        file.read_exact(&mut last)?;
    }
    let text = if last == [b'\n'] {
        lines
    } else {
        &format!("\n{lines}")
    };
    file.write_all(text.as_bytes())
        .inspect_err(|_| drop(file.set_len(length)))
}
