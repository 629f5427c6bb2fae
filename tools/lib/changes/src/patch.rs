//! A range as a patch that `git apply` takes.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::range::{Head, Range};
use crate::repo::Repo;

/// These spell out every choice that a user's git configuration could otherwise make.
const PATCH_OPTIONS: [&str; 9] = [
    "-r",
    "--patch",
    "--unified=3",
    "--no-renames",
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
        let scratch =
            tempfile::tempdir().context("cannot make a temporary folder; check TMPDIR")?;
        let repo = match self.head {
            Head::Commit(_) => repo.clone(),
            Head::WorkingTree => with_untracked_files(repo, scratch.path().join("index"))?,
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
/// files are added to a copy at `scratch_index`.
fn with_untracked_files(repo: &Repo, scratch_index: PathBuf) -> Result<Repo> {
    let index_path = repo.line(["rev-parse", "--git-path", "index"])?;
    let index = repo.root().join(index_path);
    let mut untracked = repo.untracked_files()?;
    // A path that ends in `/` is a nested repository, which has no lines to show.
    untracked.retain(|path| !path.ends_with(b"/"));
    if index.exists() {
        copy_index(&index, &scratch_index)?;
    }

    let view = repo.with_index(scratch_index);
    let add = [
        "add",
        "--intent-to-add",
        "--pathspec-from-file=-",
        "--pathspec-file-nul",
    ];
    view.run_with_input(add, &bstr::join("\0", untracked))?;
    Ok(view)
}

/// Copies an index with its modification time. Git compares that time with each file's to tell
/// which files may have changed just after they were indexed.
fn copy_index(index: &Path, copy: &Path) -> Result<()> {
    fs::copy(index, copy).context("cannot copy the index; check TMPDIR")?;
    let copy = File::options().write(true).open(copy)?;
    copy.set_modified(index.metadata()?.modified()?)?;
    Ok(())
}
