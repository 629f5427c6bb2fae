//! Runs `git` in one repository, and looks up its folders and commits.

use std::ffi::OsStr;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, bail};
use bstr::{BStr, BString, ByteSlice};

use crate::change::nul_separated;

/// These go before every git command.
const GLOBAL_OPTIONS: [&str; 5] = [
    // A local `git replace` must not change what a commit holds.
    "--no-replace-objects",
    // Reading must not rewrite the index.
    "--no-optional-locks",
    // A `*` in a file's name is not a wildcard.
    "--literal-pathspecs",
    // A file monitor is a program named in the user's config, and its answer can be stale.
    "-c",
    "core.fsmonitor=false",
];

/// Inside a git hook these name the user's checkout, so git would act on it from any folder.
pub const HOOK_VARIABLES: [&str; 4] = ["GIT_DIR", "GIT_INDEX_FILE", "GIT_WORK_TREE", "GIT_PREFIX"];

#[derive(Debug, Clone)]
pub struct Repo {
    root: PathBuf,
    /// If this is set, git uses it in place of the repository's own index.
    index: Option<PathBuf>,
    /// Whether this is another repository than the one that the user runs the program in.
    is_foreign: bool,
}

impl Repo {
    /// Finds the repository around the current directory. A bare one serves for comparing commits.
    pub fn discover() -> Result<Self> {
        let current_directory =
            std::env::current_dir().context("the current directory is gone; change to another")?;
        Self::containing(&current_directory)
    }

    /// Finds the repository around `folder`.
    pub fn containing(folder: &Path) -> Result<Self> {
        let here = Self::rooted_at(folder.to_owned());
        let output = here
            .run(["rev-parse", "--show-toplevel"])
            .or_else(|_| here.run(["rev-parse", "--absolute-git-dir"]))
            .context("run this inside a git repository, or name one with -C")?;
        // Only git's own line break is dropped, since a folder's name can end in a space.
        let root = output.strip_suffix(b"\n").unwrap_or(&output);
        Ok(Self::rooted_at(root.to_path_lossy().into_owned()))
    }

    fn rooted_at(root: PathBuf) -> Self {
        Self {
            root,
            index: None,
            is_foreign: false,
        }
    }

    /// Another repository than the user's own, such as a submodule.
    pub(crate) fn foreign(root: PathBuf) -> Self {
        Self {
            root,
            index: None,
            is_foreign: true,
        }
    }

    /// Returns the same repository, with the file `index` in place of its own index.
    pub(crate) fn with_index(&self, index: PathBuf) -> Self {
        Self {
            index: Some(index),
            ..self.clone()
        }
    }

    /// Returns the repository's root, or `.` outside a repository. A command that works without git
    /// takes its config and its paths from there.
    pub fn root_or_here() -> PathBuf {
        match Self::discover() {
            Ok(repo) => repo.root,
            Err(_) => PathBuf::from("."),
        }
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    /// Returns the current directory relative to the root, with a final `/`. At the root, and
    /// outside it, the result is empty.
    pub fn current_folder(&self) -> String {
        let here = std::env::current_dir().unwrap_or_default();
        let Ok(relative) = here.strip_prefix(&self.root) else {
            return String::new();
        };
        relative
            .iter()
            .map(|folder| format!("{}/", folder.display()))
            .collect()
    }

    /// Returns the git directory that all of the repository's worktrees share.
    pub fn common_directory(&self) -> Result<PathBuf> {
        let directory = self.line(["rev-parse", "--git-common-dir"])?;
        Ok(self.root.join(directory))
    }

    pub(crate) fn index_file(&self) -> Result<PathBuf> {
        Ok(self
            .root
            .join(self.line(["rev-parse", "--git-path", "index"])?))
    }

    /// Turns a path as git spells it into one that can be opened.
    pub fn on_disk(&self, path: &BStr) -> PathBuf {
        self.root.join(path.to_path_lossy())
    }

    /// Returns the id of the commit that `revision` names, if this checkout has it.
    pub fn commit(&self, revision: &str) -> Option<String> {
        // `:/text` searches commit messages, and would take the suffix below as part of its text.
        // Only that form pays for a second look-up.
        let object = if revision.starts_with(":/") {
            self.object_id(revision)?
        } else {
            revision.to_owned()
        };
        self.object_id(&format!("{object}^{{commit}}"))
    }

    fn object_id(&self, revision: &str) -> Option<String> {
        let args = [
            "rev-parse",
            "--quiet",
            "--verify",
            "--end-of-options",
            revision,
        ];
        let id = self.line(args).ok()?;
        // Git also accepts a negated revision such as `^main`, and then prints `^` before the id.
        if id.bytes().all(|byte| byte.is_ascii_hexdigit()) {
            Some(id)
        } else {
            None
        }
    }

    /// Reads a commit's parents from the commit object itself, because a shallow clone hides them
    /// from every other command.
    pub(crate) fn parents(&self, commit: &str) -> Result<Vec<String>> {
        let object = self.run(["cat-file", "commit", commit])?;
        let mut parents = Vec::new();
        for header in object.lines().take_while(|line| !line.is_empty()) {
            if let Some(id) = header.strip_prefix(b"parent ") {
                parents.push(id.to_str_lossy().into_owned());
            }
        }
        Ok(parents)
    }

    /// Prepares a git command in this repository, for a caller that handles the process itself.
    pub(crate) fn git(&self) -> Command {
        let mut git = Command::new("git");
        git.current_dir(&self.root)
            .args(GLOBAL_OPTIONS)
            // A partial clone would fetch a missing object on demand, and Gatewright never uses the
            // network.
            .env("GIT_ALLOW_PROTOCOL", "file")
            // Git LFS would download each of its files in a checkout, by a protocol of its own.
            .env("GIT_LFS_SKIP_SMUDGE", "1")
            .stdin(Stdio::null());
        if self.is_foreign {
            for name in HOOK_VARIABLES {
                git.env_remove(name);
            }
        }
        if let Some(index) = &self.index {
            git.env("GIT_INDEX_FILE", index);
        }
        git
    }

    /// Runs git and returns its output. If git fails, the error holds what it said.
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
        let mut child = self
            .git()
            .args(args)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .context("cannot run git; install it and put it on PATH")?;
        // Input is written on a thread of its own, or git and this process could each wait for the
        // other to empty a full pipe.
        let output = std::thread::scope(|scope| {
            if !input.is_empty()
                && let Some(mut stdin) = child.stdin.take()
            {
                // A failed write means that git has exited, and its status says why.
                scope.spawn(move || stdin.write_all(input));
            }
            child.wait_with_output()
        })?;
        if !output.status.success() {
            bail!("git says: {}", output.stderr.trim().as_bstr());
        }
        Ok(output.stdout)
    }

    /// Runs a git command that prints one line, and returns it trimmed.
    pub(crate) fn line<S: AsRef<OsStr>>(
        &self,
        args: impl IntoIterator<Item = S>,
    ) -> Result<String> {
        Ok(self.run(args)?.trim().to_str_lossy().into_owned())
    }

    /// Runs a git command whose `args` include `-z`, and returns the fields that it prints.
    pub(crate) fn fields(&self, args: &[&str]) -> Result<Vec<BString>> {
        Ok(nul_separated(&self.run(args)?).map(BString::from).collect())
    }
}

/// Spells a file that a flag names as git would: from the root, with `/`. A file outside the
/// repository keeps its full path.
pub fn path_from_root(root: &Path, file: &Path) -> String {
    let real = |path: &Path| gw_files::paths::real(path).unwrap_or_else(|_| path.to_owned());
    let root = real(root);
    let mut target = real(file);
    // A link that leads out of the repository, as each of Bazel's runfiles does, is known by its own name.
    if !target.starts_with(&root)
        && let Some(name) = file.file_name()
    {
        target = real(&Path::new(".").join(file).with_file_name("")).join(name);
    }
    let file = target;
    file.strip_prefix(root)
        .unwrap_or(&file)
        .to_string_lossy()
        .replace(std::path::MAIN_SEPARATOR, "/")
}
