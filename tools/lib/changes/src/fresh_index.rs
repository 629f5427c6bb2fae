//! Spares git from reading every file of a fresh checkout.
//!
//! Git compares timestamps in whole seconds. A file from the second in which the index was written
//! may have been edited unnoticed, so git hashes it on every call ("racy git"). In CI that is most
//! of the checkout. The file system's finer timestamps leave only the last few files in doubt.

use std::fs::{self, File, Metadata};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use anyhow::Result;
use bstr::{BStr, BString, ByteSlice};
use gw_files::scratch::{self, TempDir};

use crate::repo::Repo;

const ONE_DAY: Duration = Duration::from_secs(24 * 60 * 60);

/// A copy of the index that is dated so late that git trusts every timestamp in it.
pub(crate) struct PostdatedIndex {
    /// The repository, with the copy in place of its index.
    pub view: Repo,
    /// When the real index was written.
    written: SystemTime,
    _folder: TempDir,
}

impl PostdatedIndex {
    pub fn of(repo: &Repo) -> Result<Self> {
        let index = repo.index_file()?;
        let written = index.metadata()?.modified()?;
        let folder = scratch::folder("gatewright-index-")?;
        let copy = folder.path().join("index");
        fs::copy(index, &copy)?;
        let file = File::options().write(true).open(&copy)?;
        file.set_modified(written + ONE_DAY)?;
        Ok(Self {
            view: repo.with_index(copy),
            written,
            _folder: folder,
        })
    }

    /// The files that git would have hashed, and that were touched no earlier than the index.
    ///
    /// An edit from before then is in the index already: whenever git writes one, it checks the
    /// entries that were in doubt, and marks those that differ.
    pub fn in_doubt<'f>(&self, files: &'f [FileTimes]) -> Vec<&'f BStr> {
        let mut doubtful = Vec::new();
        for file in files {
            if second(file.modified) >= second(self.written) && file.touched >= self.written {
                doubtful.push(file.path.as_bstr());
            }
        }
        doubtful
    }
}

pub(crate) struct FileTimes {
    path: BString,
    modified: SystemTime,
    /// The last change of any kind. A program cannot set this time back, as it can the other.
    touched: SystemTime,
}

impl FileTimes {
    /// A file that is gone is left out, since git notices that without any timestamp.
    pub fn of_all(repo: &Repo, paths: Vec<BString>) -> Vec<Self> {
        let mut files = Vec::with_capacity(paths.len());
        for path in paths {
            if let Ok(metadata) = repo.on_disk(path.as_bstr()).symlink_metadata()
                && let Ok(modified) = metadata.modified()
            {
                files.push(Self {
                    path,
                    modified,
                    touched: modified.max(status_changed(&metadata)),
                });
            }
        }
        files
    }
}

#[cfg(unix)]
fn status_changed(metadata: &Metadata) -> SystemTime {
    use std::os::unix::fs::MetadataExt;
    let seconds = Duration::from_secs(metadata.ctime().unsigned_abs());
    UNIX_EPOCH + seconds + Duration::from_nanos(metadata.ctime_nsec().unsigned_abs())
}

#[cfg(not(unix))]
fn status_changed(_: &Metadata) -> SystemTime {
    UNIX_EPOCH
}

fn second(time: SystemTime) -> u64 {
    let since_1970 = time.duration_since(UNIX_EPOCH).unwrap_or_default();
    since_1970.as_secs()
}
