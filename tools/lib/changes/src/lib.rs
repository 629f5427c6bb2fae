//! What changed, according to the `git` program: ranges, changed files and their contents.
//!
//! [`Revisions`] holds what the user asked to compare, and resolves to a [`Range`]. A range lists
//! its [`Change`]s, and [`Objects`] reads the files on either side of each.
//!
//! Only git's plumbing commands are used, so that a user's configuration changes no answer. Changes
//! are listed without rename detection, so a renamed file shows under both of its names.

mod base;
mod batch;
mod change;
mod change_set;
mod contents;
mod diff;
mod disk_scan;
mod event;
mod fresh_index;
mod hidden_edits;
mod history;
pub mod hunks;
mod inventory;
mod lfs;
mod objects;
mod patch;
mod path_list;
mod range;
mod repo;
mod revisions;
mod submodules;
mod working_tree;
mod worktree;

pub use change::{Change, Content, Entry, Mode};
pub use change_set::ChangeSet;
pub use contents::{Contents, Stored};
pub use disk_scan::DiskScan;
pub use history::Commit;
pub use lfs::is_lfs_pointer;
pub use objects::{FolderEntry, ObjectId, Objects, ReadError};
pub use path_list::unquote;
pub use range::{Head, Range, Unresolved};
pub use repo::{HOOK_VARIABLES, Repo, path_from_root};
pub use revisions::Revisions;
pub use worktree::Worktree;
