//! Git's id for the content of each file, which is the same in every clone.

use std::collections::BTreeMap;
use std::thread;

use anyhow::Result;
use bstr::{BStr, BString, ByteSlice, ByteVec};

use crate::change::Mode;
use crate::range::Head;
use crate::repo::Repo;
use crate::working_tree::{mode_on_disk, quoted_line};

pub type Contents = BTreeMap<BString, Stored>;

/// What git has, or would store, at one path.
#[derive(Debug, Clone)]
pub struct Stored {
    /// The mode and the object id, such as `100644 e69de29…`. It is `None` for a submodule that
    /// differs from its commit.
    pub id: Option<String>,
    /// This is false for what a sparse checkout leaves out, and for an empty submodule.
    pub is_checked_out: bool,
}

const SYMLINK_MODE: &str = "120000";
const SUBMODULE_MODE: &str = "160000";

impl Stored {
    fn new(mode: &str, id: impl std::fmt::Display) -> Self {
        Self {
            id: Some(format!("{mode} {id}")),
            is_checked_out: true,
        }
    }

    pub fn is_symlink(&self) -> bool {
        let id = self.id.as_deref();
        id.is_some_and(|id| id.starts_with(SYMLINK_MODE))
    }

    pub fn is_submodule(&self) -> bool {
        let id = self.id.as_deref();
        id.is_none_or(|id| id.starts_with(SUBMODULE_MODE))
    }
}

impl Repo {
    /// For the working tree, this takes in the untracked files and leaves out the ignored ones.
    pub fn contents(&self, head: &Head) -> Result<Contents> {
        let Head::Commit(id) = head else {
            return self.contents_on_disk();
        };
        let mut contents = Contents::new();
        for entry in self.fields(&["ls-tree", "-r", "-z", id])? {
            if let Some(([mode, _kind, id], path)) = split_entry(&entry) {
                let mut stored = Stored::new(mode, id);
                // A fresh checkout gets only the submodules that the user's own has.
                stored.is_checked_out = !self.is_empty_submodule(path, &stored);
                contents.insert(path.into(), stored);
            }
        }
        Ok(contents)
    }

    fn is_empty_submodule(&self, path: &BStr, stored: &Stored) -> bool {
        stored.is_submodule() && !self.on_disk(path).join(".git").exists()
    }

    fn contents_on_disk(&self) -> Result<Contents> {
        let (index, touched, untracked) = thread::scope(|scope| {
            let touched = scope.spawn(|| {
                self.fields(&[
                    "diff-files",
                    "-z",
                    "--name-only",
                    "--ignore-submodules=none",
                ])
            });
            let untracked = scope.spawn(|| self.untracked_files());
            let index = self.fields(&["ls-files", "-z", "--stage", "-v"]);
            (index, joined(touched), joined(untracked))
        });
        let mut to_hash = [touched?, untracked?].concat();
        let mut contents = Contents::new();
        for entry in index? {
            let Some(([tag, mode, id, _stage], path)) = split_entry(&entry) else {
                continue;
            };
            let mut stored = Stored::new(mode, id);
            stored.is_checked_out = !self.is_empty_submodule(path, &stored);
            // Any other tag than `H` marks a file whose edits git has been told to overlook.
            if tag != "H" {
                match self.on_disk(path).symlink_metadata() {
                    Ok(metadata) if metadata.is_dir() => {}
                    Ok(_) => to_hash.push(path.into()),
                    Err(_) => stored.is_checked_out = false,
                }
            }
            contents.insert(path.into(), stored);
        }
        self.hash_into(&mut contents, &to_hash)?;
        Ok(contents)
    }

    fn hash_into(&self, contents: &mut Contents, paths: &[BString]) -> Result<()> {
        let mut files = Vec::new();
        for listed in paths {
            let path = listed.strip_suffix(b"/").unwrap_or(listed).as_bstr();
            if self.on_disk(path).symlink_metadata().is_err() {
                contents.remove(path);
                continue;
            }
            match mode_on_disk(self, path) {
                Mode::File => files.push((path, "100644")),
                Mode::Executable => files.push((path, "100755")),
                Mode::Submodule => {
                    let differing = Stored {
                        id: None,
                        is_checked_out: true,
                    };
                    contents.insert(path.into(), differing);
                }
                Mode::Symlink => {
                    let target = std::fs::read_link(self.on_disk(path))?;
                    let id = self.run_with_input(
                        ["hash-object", "--stdin"],
                        &Vec::from_path_lossy(&target),
                    )?;
                    contents.insert(path.into(), Stored::new(SYMLINK_MODE, id.trim().as_bstr()));
                }
            }
        }
        if files.is_empty() {
            return Ok(());
        }
        let list: Vec<u8> = files
            .iter()
            .flat_map(|(path, _)| quoted_line(path))
            .collect();
        let ids = self.run_with_input(["hash-object", "--stdin-paths"], &list)?;
        for ((path, mode), id) in files.into_iter().zip(ids.lines()) {
            contents.insert(path.into(), Stored::new(mode, id.as_bstr()));
        }
        Ok(())
    }
}

fn joined<T>(thread: thread::ScopedJoinHandle<'_, T>) -> T {
    thread
        .join()
        .unwrap_or_else(|cause| std::panic::resume_unwind(cause))
}

/// Splits a line of `ls-tree` or `ls-files` into its words, and the path after the tab.
fn split_entry<const WORDS: usize>(entry: &[u8]) -> Option<([&str; WORDS], &BStr)> {
    let (words, path) = entry.split_once_str("\t")?;
    let words: Vec<&str> = words.to_str().ok()?.split(' ').collect();
    Some((words.try_into().ok()?, path.as_bstr()))
}
