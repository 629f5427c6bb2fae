//! A range as a patch that `git apply` takes.

use anyhow::{Context, Result};
use bstr::ByteSlice;

use crate::{Head, Range, Repo};

const OPTIONS: [&str; 9] = [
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
    pub fn patch(&self, repo: &Repo) -> Result<Vec<u8>> {
        let scratch =
            tempfile::tempdir().context("cannot make a temporary folder; check TMPDIR")?;
        let mut repo = repo.clone();
        if self.head == Head::WorkingTree {
            // Git shows an untracked file only once an index announces it, and the user's must stay as it is.
            let index = repo
                .root()
                .join(repo.line(["rev-parse", "--git-path", "index"])?);
            let untracked = repo.untracked_files()?;
            let copy = scratch.path().join("index");
            if index.exists() {
                std::fs::copy(&index, &copy).context("cannot copy the index; check TMPDIR")?;
                // Git goes by the index's own timestamp to tell which files it cannot trust to be unchanged.
                std::fs::File::options()
                    .write(true)
                    .open(&copy)?
                    .set_modified(index.metadata()?.modified()?)?;
            }
            repo.index = Some(copy);
            let files = untracked
                .iter()
                .filter(|path| !path.ends_with(b"/"))
                .map(|path| path.as_bytes());
            let add = [
                "add",
                "--intent-to-add",
                "--pathspec-from-file=-",
                "--pathspec-file-nul",
            ];
            repo.run_with_input(add, &bstr::join("\0", files))?;
        }
        // No attribute may hide the lines of a Python file.
        let part = |format, pathspec| {
            let diff = self.diff_command(&[&OPTIONS[..], &[format]].concat());
            repo.run(
                [
                    &[
                        "--no-literal-pathspecs",
                        "-c",
                        "diff.suppressBlankEmpty=false",
                    ],
                    &diff[..],
                    &[pathspec],
                ]
                .concat(),
            )
        };
        Ok([part("--text", "*.py")?, part("--binary", ":(exclude)*.py")?].concat())
    }
}
