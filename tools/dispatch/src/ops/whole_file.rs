//! Creates a file that is either whole or not there, even under `kill -9`. It never replaces one.

use std::io::{self, Write};
use std::path::Path;

pub fn create(path: &Path, content: &[u8]) -> io::Result<()> {
    let folder = path.parent().unwrap_or(path);
    std::fs::create_dir_all(folder)?;
    #[cfg(target_os = "linux")]
    if without_a_draft(folder, path, content).is_ok() {
        return Ok(());
    }
    let mut draft = tempfile::NamedTempFile::new_in(folder)?;
    draft.write_all(content)?;
    Ok(draft.persist_noclobber(path).map(drop)?)
}

/// A file that has no name until it is whole leaves nothing behind. Not every file system has them.
#[cfg(target_os = "linux")]
fn without_a_draft(folder: &Path, path: &Path, content: &[u8]) -> io::Result<()> {
    use rustix::fs::{AtFlags, CWD, Mode, OFlags, linkat, open};
    let mut file = std::fs::File::from(open(
        folder,
        OFlags::TMPFILE | OFlags::WRONLY | OFlags::CLOEXEC,
        Mode::from(0o666),
    )?);
    file.write_all(content)?;
    Ok(linkat(
        CWD,
        format!("/proc/self/fd/{}", std::os::fd::AsRawFd::as_raw_fd(&file)),
        CWD,
        path,
        AtFlags::SYMLINK_FOLLOW,
    )?)
}
