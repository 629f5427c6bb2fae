//! What changed, according to the `git` program: ranges, changed files and their contents.
//!
//! Only plumbing is used, with `-z` and without rename detection, so that a user's configuration changes no answer
//! and a renamed file shows under both of its names.

mod change;
mod event;
mod history;
mod inventory;
mod objects;
mod patch;
mod path_list;
mod range;
mod repo;
mod selection;
mod working_tree;
mod worktree;

pub use change::{Change, Content, Entry, Mode};
pub use history::Commit;
pub use objects::{Objects, ReadError};
pub use path_list::unquote;
pub use range::{Head, Range, Revisions, Unresolved};
pub use repo::{Repo, path_from_root};
pub use selection::ChangeSet;
pub use worktree::Worktree;
