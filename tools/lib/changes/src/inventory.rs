//! Which files a repository has, whether they changed or not.

use anyhow::Result;
use bstr::BString;

use crate::range::Head;
use crate::repo::Repo;

impl Repo {
    /// Lists every file of a commit. For the working tree, it lists those in the index.
    pub fn tracked_files(&self, head: &Head) -> Result<Vec<BString>> {
        match head {
            Head::Commit(id) => self.fields(&["ls-tree", "-r", "-z", "--name-only", id]),
            Head::WorkingTree => self.fields(&["ls-files", "-z", "--cached"]),
        }
    }

    /// Lists the files on disk that git neither tracks nor ignores. A repository nested in this one
    /// is listed as its folder, with a final `/`.
    pub fn untracked_files(&self) -> Result<Vec<BString>> {
        self.fields(&["ls-files", "-z", "--others", "--exclude-standard"])
    }

    /// Lists what git ignores on disk. A folder that is ignored whole is one entry, with a final `/`.
    pub fn ignored_entries(&self) -> Result<Vec<BString>> {
        self.fields(&[
            "ls-files",
            "-z",
            "--others",
            "--ignored",
            "--exclude-standard",
            "--directory",
        ])
    }
}
