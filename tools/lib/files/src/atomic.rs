//! Replaces a file in one step, so that a reader or a killed writer never leaves half of it.

use std::io::{self, Write};
use std::path::Path;

/// This also makes the file's folder.
pub fn write(path: &Path, content: &[u8]) -> io::Result<()> {
    let path = std::path::absolute(path)?;
    let folder = path.parent().unwrap_or(&path);
    std::fs::create_dir_all(folder)?;
    #[cfg_attr(not(unix), expect(unused_mut))]
    let mut builder = tempfile::Builder::new();
    // A temporary file is private by default. This mode leaves the choice to the user's umask.
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
    let mut draft = builder.tempfile_in(folder)?;
    draft.write_all(content)?;
    draft.persist(&path)?;
    Ok(())
}
