//! Files that only grow, a line at a time, while other processes may be doing the same.

use std::fs::{File, OpenOptions};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::Path;

/// Appends whole lines under a lock, and creates the file if it is missing.
pub fn append(path: &Path, lines: &str) -> io::Result<()> {
    let file = open(path, OpenOptions::new().create(true))?;
    append_to(&file, lines)
}

/// Opens the file for reading and appending, and locks it until it is dropped.
pub fn open(path: &Path, options: &mut OpenOptions) -> io::Result<File> {
    let file = options.read(true).append(true).open(path)?;
    file.lock()?;
    Ok(file)
}

/// Appends either all of `lines` or none of them to a file from [`open`].
///
/// A writer that was killed can leave half a line. That line is ended first, so that it does not
/// run into the new ones.
pub fn append_to(mut file: &File, lines: &str) -> io::Result<()> {
    let old_length = file.metadata()?.len();
    let text = if old_length == 0 || last_byte(file)? == b'\n' {
        lines
    } else {
        &format!("\n{lines}")
    };
    if let Err(error) = file.write_all(text.as_bytes()) {
        // Take back whatever part was written. If that fails too, the first error matters more.
        let _ = file.set_len(old_length);
        return Err(error);
    }
    Ok(())
}

fn last_byte(mut file: &File) -> io::Result<u8> {
    let mut byte = [0];
    file.seek(SeekFrom::End(-1))?;
    file.read_exact(&mut byte)?;
    Ok(byte[0])
}
