//! A range as a patch that `git apply` takes.

use std::path::Path;

use anyhow::Result;

use crate::hidden_edits::{self, Listing};
use crate::range::{Head, Range};
use crate::repo::Repo;

/// These spell out every choice that a user's git configuration could otherwise make.
const PATCH_OPTIONS: [&str; 10] = [
    "-r",
    "--patch",
    "--unified=3",
    // A file that only moved has no new line, and a reader of the patch must be able to tell.
    "--find-renames",
    "-l5000",
    "--full-index",
    "--no-ext-diff",
    "--no-textconv",
    "--src-prefix=a/",
    "--dst-prefix=b/",
];

impl Range {
    /// Returns the patch, with the Python files first. For the working tree it includes untracked
    /// files.
    pub fn patch(&self, repo: &Repo) -> Result<Vec<u8>> {
        let scratch = gw_files::scratch::folder("gatewright-index-")?;
        let repo = match self.head {
            Head::Commit(_) => repo.clone(),
            Head::WorkingTree => with_untracked_files(repo, scratch.path())?,
        };
        // `--text` keeps a `binary` or `-diff` attribute from hiding the lines of a Python file.
        let mut patch = self.patch_of_paths(&repo, "*.py", "--text")?;
        patch.extend(self.patch_of_paths(&repo, ":(exclude)*.py", "--binary")?);
        Ok(patch)
    }

    fn patch_of_paths(&self, repo: &Repo, pathspec: &str, format_option: &str) -> Result<Vec<u8>> {
        let mut options = PATCH_OPTIONS.to_vec();
        options.push(format_option);

        let mut args = vec![
            "--no-literal-pathspecs",
            "-c",
            "diff.suppressBlankEmpty=false",
        ];
        args.extend(self.diff_command(&options));
        args.push(pathspec);
        repo.run(args)
    }
}

/// Returns a view of `repo` whose diffs also show its untracked files.
///
/// Git shows such a file only once the index lists it. The user's index must stay as it is, so the
/// files are added to a copy in `scratch`.
fn with_untracked_files(repo: &Repo, scratch: &Path) -> Result<Repo> {
    let Listing {
        mut untracked,
        hidden,
        ..
    } = Listing::of(repo)?;
    // A path that ends in `/` is a nested repository, which has no lines to show.
    untracked.retain(|path| !path.ends_with(b"/"));
    let view = hidden_edits::reveal(repo, &hidden, scratch)?;
    let add = [
        "add",
        "--intent-to-add",
        "--pathspec-from-file=-",
        "--pathspec-file-nul",
    ];
    view.run_with_input(add, &bstr::join("\0", untracked))?;
    Ok(view)
}
