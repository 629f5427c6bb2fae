//! Running `git` in one repository.

use std::ffi::OsStr;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, bail};
use bstr::{BStr, ByteSlice};

const NO_GIT: &str = "cannot run git; install it and put it on PATH";

#[derive(Debug, Clone)]
pub struct Repo {
    root: PathBuf,
    /// Stands in for the repository's own index.
    pub(crate) index: Option<PathBuf>,
}

impl Repo {
    /// The repository around the current directory. A bare one serves for comparing commits.
    pub fn discover() -> Result<Self> {
        let here = Self {
            root: std::env::current_dir()
                .context("the current directory is gone; change to another")?,
            index: None,
        };
        let root = here
            .run(["rev-parse", "--show-toplevel"])
            .or_else(|_| here.run(["rev-parse", "--absolute-git-dir"]))
            .context("run this inside a git repository, or name one with -C")?;
        Ok(Self {
            root: root
                .strip_suffix(b"\n")
                .unwrap_or(&root)
                .to_path_lossy()
                .into_owned(),
            index: None,
        })
    }

    /// Where config and paths are relative to, for a command that can work without a repository.
    pub fn root_or_here() -> PathBuf {
        Self::discover().map_or_else(|_| PathBuf::from("."), |repo| repo.root)
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    /// The current directory from the root, ending in `/` unless it is the root.
    pub fn current_folder(&self) -> String {
        let here = std::env::current_dir().unwrap_or_default();
        let parts = here.strip_prefix(&self.root).into_iter().flatten();
        parts.map(|part| format!("{}/", part.display())).collect()
    }

    /// The git directory that all of the repository's worktrees share.
    pub fn common_directory(&self) -> Result<PathBuf> {
        Ok(self
            .root
            .join(self.line(["rev-parse", "--git-common-dir"])?))
    }

    pub fn on_disk(&self, path: &BStr) -> PathBuf {
        self.root.join(path.to_path_lossy())
    }

    pub(crate) fn git(&self) -> Command {
        let mut git = Command::new("git");
        git.current_dir(&self.root)
            .args([
                "--no-replace-objects",
                "--no-optional-locks",
                "--literal-pathspecs",
                "-c",
                "core.fsmonitor=false",
            ])
            // A partial clone would fetch a missing object on demand, and Gatewright never uses the network.
            .env("GIT_ALLOW_PROTOCOL", "file")
            .envs(self.index.iter().map(|index| ("GIT_INDEX_FILE", index)))
            .stdin(Stdio::null());
        git
    }

    pub(crate) fn run<S: AsRef<OsStr>>(
        &self,
        args: impl IntoIterator<Item = S>,
    ) -> Result<Vec<u8>> {
        self.run_with_input(args, &[])
    }

    pub(crate) fn run_with_input<S: AsRef<OsStr>>(
        &self,
        args: impl IntoIterator<Item = S>,
        input: &[u8],
    ) -> Result<Vec<u8>> {
        let mut git = self.git();
        git.args(args)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        let mut child = git.spawn().context(NO_GIT)?;
        let stdin = child.stdin.take();
        let output = std::thread::scope(|scope| {
            // A failed write means that git has exited, and its status says why.
            if let Some(mut stdin) = stdin.filter(|_| !input.is_empty()) {
                scope.spawn(move || stdin.write_all(input));
            }
            child.wait_with_output()
        })?;
        if !output.status.success() {
            bail!("git says: {}", output.stderr.trim().as_bstr());
        }
        Ok(output.stdout)
    }

    pub(crate) fn line<S: AsRef<OsStr>>(
        &self,
        args: impl IntoIterator<Item = S>,
    ) -> Result<String> {
        Ok(self.run(args)?.trim().to_str_lossy().into_owned())
    }

    /// The id of the commit that `revision` names, if this checkout has it.
    pub fn commit(&self, revision: &str) -> Option<String> {
        // Two steps only where needed: `:/text` would take a suffix as part of its text.
        let named = if revision.starts_with(":/") {
            self.verify(revision)?
        } else {
            revision.to_owned()
        };
        self.verify(&format!("{named}^{{commit}}"))
    }

    fn verify(&self, revision: &str) -> Option<String> {
        let id = self
            .line([
                "rev-parse",
                "--quiet",
                "--verify",
                "--end-of-options",
                revision,
            ])
            .ok()?;
        id.bytes()
            .all(|byte| byte.is_ascii_hexdigit())
            .then_some(id)
    }

    /// Read from the commit itself, because a shallow clone hides parents from every other command.
    pub(crate) fn parents(&self, commit: &str) -> Result<Vec<String>> {
        let object = self.run(["cat-file", "commit", commit])?;
        let headers = object.lines().take_while(|line| !line.is_empty());
        Ok(headers
            .filter_map(|line| Some(line.strip_prefix(b"parent ")?.to_str_lossy().into_owned()))
            .collect())
    }
}

/// A file that a flag names, as git spells it. One outside the repository keeps its full path.
pub fn path_from_root(root: &Path, file: &Path) -> String {
    let [root, file] =
        [root, file].map(|path| path.canonicalize().unwrap_or_else(|_| path.to_owned()));
    file.strip_prefix(root)
        .unwrap_or(&file)
        .to_string_lossy()
        .replace(std::path::MAIN_SEPARATOR, "/")
}
