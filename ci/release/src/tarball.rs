//! Packs files so that the same files give the same bytes.

use std::collections::BTreeMap;

use anyhow::Result;
use flate2::Compression;
use flate2::write::GzEncoder;

use crate::packed::VERSION;

/// An archive's content by path, in the order in which it is packed.
pub type Files = BTreeMap<String, Vec<u8>>;

/// Everything lies in one folder that is named after the version.
pub fn tar_gz(files: &Files) -> Result<Vec<u8>> {
    /// The start of 2000. Some tools take a time of zero for a missing file.
    const MODIFIED: u64 = 946_684_800;
    let mut tar = tar::Builder::new(GzEncoder::new(Vec::new(), Compression::best()));
    for (path, content) in files {
        let mut header = tar::Header::new_ustar();
        header.set_size(content.len() as u64);
        let is_program = path.starts_with("bin/");
        header.set_mode(if is_program { 0o755 } else { 0o644 });
        header.set_mtime(MODIFIED);
        header.set_uid(0);
        header.set_gid(0);
        tar.append_data(
            &mut header,
            format!("gatewright-{VERSION}/{path}"),
            &content[..],
        )?;
    }
    Ok(tar.into_inner()?.finish()?)
}
