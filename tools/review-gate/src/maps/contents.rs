//! The fingerprints of the repository's files, by which a map tells what has changed.

use std::collections::BTreeMap;
use std::fs::File;
use std::path::Path;

use anyhow::Result;
use gw_changes::{Head, Repo};
use gw_impact::Content;
use gw_python::Fingerprint;
use sha2::{Digest, Sha256};

/// The content of each file that git lists.
pub type Listed = BTreeMap<String, Content>;

pub fn listed(repo: &Repo, head: &Head) -> Result<Listed> {
    let fingerprint = |id: String| Content::File(Fingerprint::of(id.as_bytes()));
    let contents = repo.contents(head)?.into_iter();
    Ok(contents
        .map(|(path, id)| (path.to_string(), id.map_or(Content::Unsteady, fingerprint)))
        .collect())
}

/// This is for a path that git does not list.
pub fn content_on_disk(path: &Path) -> Content {
    let Ok(metadata) = path.metadata() else {
        return Content::Absent;
    };
    if metadata.is_dir() {
        return Content::Folder;
    }
    let mut hasher = Sha256::new();
    // Reading a pipe or a device could wait for ever.
    if !metadata.is_file()
        || File::open(path)
            .and_then(|mut file| std::io::copy(&mut file, &mut hasher))
            .is_err()
    {
        return Content::Unsteady;
    }
    Content::File(Fingerprint::of(&hasher.finalize()))
}
