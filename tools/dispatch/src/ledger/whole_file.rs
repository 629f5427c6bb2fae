//! Creates a file that is either whole or not there, even under `kill -9`. It never replaces a file
//! that exists.

use std::io::{self, Write};
use std::path::Path;

pub fn create(path: &Path, content: &[u8]) -> io::Result<()> {
    let folder = path.parent().unwrap_or(path);
    std::fs::create_dir_all(folder)?;
    #[cfg(target_os = "linux")]
    if create_from_unnamed_file(folder, path, content).is_ok() {
        return Ok(());
    }
    // A kill during this write leaves a temporary file behind, but never half of `path`.
    let mut temporary = tempfile::NamedTempFile::new_in(folder)?;
    temporary.write_all(content)?;
    temporary.persist_noclobber(path)?;
    Ok(())
}

/// Writes a file that has no name until it is whole, so that a kill leaves nothing behind. Not
/// every file system allows this. See `O_TMPFILE` in open(2).
#[cfg(target_os = "linux")]
fn create_from_unnamed_file(folder: &Path, path: &Path, content: &[u8]) -> io::Result<()> {
    use std::os::fd::AsRawFd;

    use rustix::fs::{AtFlags, CWD, Mode, OFlags, linkat, open};

    let flags = OFlags::TMPFILE | OFlags::WRONLY | OFlags::CLOEXEC;
    let mut file = std::fs::File::from(open(folder, flags, Mode::from(0o666))?);
    file.write_all(content)?;
    let descriptor_path = format!("/proc/self/fd/{}", file.as_raw_fd());
    linkat(CWD, descriptor_path, CWD, path, AtFlags::SYMLINK_FOLLOW)?;
    Ok(())
}
