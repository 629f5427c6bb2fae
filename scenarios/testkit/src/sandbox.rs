//! A scratch project with its own HOME, in which programs run with a clean environment.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use tempfile::TempDir;

use crate::locate::{PROGRAMS, program};
use crate::run::Run;

/// The only variables that reach a program from the test's own environment.
const INHERITED: [&str; 3] = ["PATH", "SYSTEMROOT", "LD_LIBRARY_PATH"];

#[derive(Debug)]
pub struct Sandbox {
    /// Dropping this deletes the scratch directory.
    _scratch: TempDir,
    /// The scratch directory, which holds `project`, `home` and `tmp`.
    top: PathBuf,
    variables: BTreeMap<String, OsString>,
}

impl Default for Sandbox {
    fn default() -> Self {
        let scratch = TempDir::new().expect("a scratch directory");
        // Git prints real paths. On Windows a canonical path has a prefix that git does not print.
        let top = if cfg!(windows) {
            scratch.path().to_owned()
        } else {
            dunce::canonicalize(scratch.path()).expect("a real path")
        };
        let mut sandbox = Self {
            _scratch: scratch,
            top,
            variables: BTreeMap::new(),
        };
        for folder in ["project", "home", "tmp"] {
            fs::create_dir(sandbox.outside(folder)).expect("a scratch directory");
        }
        sandbox.set("HOME", sandbox.outside("home"));
        sandbox.set("TMPDIR", sandbox.outside("tmp"));
        // Git ignores a ceiling that it starts in, and a test may start it in the top folder.
        let ceiling = sandbox.top.parent().expect("a parent").to_owned();
        sandbox.set("GIT_CEILING_DIRECTORIES", ceiling);
        sandbox.set("GIT_CONFIG_NOSYSTEM", "1");
        for role in ["AUTHOR", "COMMITTER"] {
            sandbox.set(&format!("GIT_{role}_NAME"), "Test");
            sandbox.set(&format!("GIT_{role}_EMAIL"), "test@example.invalid");
        }
        sandbox
    }
}

impl Sandbox {
    /// An empty repository on `main`.
    pub fn repository() -> Self {
        let sandbox = Self::default();
        sandbox.git(&["init", "-q", "-b", "main"]);
        sandbox
    }

    pub fn path(&self, in_project: impl AsRef<Path>) -> PathBuf {
        self.outside("project").join(in_project)
    }

    /// A path beside the project, which git does not see.
    pub fn outside(&self, name: &str) -> PathBuf {
        self.top.join(name)
    }

    /// Sets an environment variable for every later command.
    pub fn set(&mut self, variable: &str, value: impl Into<OsString>) {
        self.variables.insert(variable.into(), value.into());
    }

    /// Makes every later command look for programs in `folder` first.
    pub fn put_first_on_path(&mut self, folder: PathBuf) {
        let path = self.path_with([folder]);
        self.set("PATH", path);
    }

    fn path_with(&self, first: impl IntoIterator<Item = PathBuf>) -> OsString {
        let current = self.variables.get("PATH").cloned();
        let current = current
            .or_else(|| std::env::var_os("PATH"))
            .unwrap_or_default();
        let folders = first.into_iter().chain(std::env::split_paths(&current));
        std::env::join_paths(folders).expect("plain paths")
    }

    pub fn write(&self, path: impl AsRef<Path>, content: impl AsRef<[u8]>) {
        let file = self.path(path);
        fs::create_dir_all(file.parent().expect("a parent folder")).expect("a writable folder");
        fs::write(file, content).expect("a writable file");
    }

    pub fn read(&self, path: impl AsRef<Path>) -> String {
        let file = self.path(path);
        fs::read_to_string(&file).unwrap_or_else(|error| panic!("{}: {error}", file.display()))
    }

    /// Copies a folder's content into the project.
    pub fn copy_in(&self, folder: &Path, to: impl AsRef<Path>) {
        for entry in fs::read_dir(folder).expect("a readable folder") {
            let entry = entry.expect("a readable entry");
            let target = to.as_ref().join(entry.file_name());
            if entry.path().is_dir() {
                self.copy_in(&entry.path(), target);
            } else {
                self.write(target, fs::read(entry.path()).expect("a readable file"));
            }
        }
    }

    /// Prepares a command that runs in the project, with no input and a clean environment.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command.env_clear();
        for name in INHERITED {
            if let Some(value) = std::env::var_os(name) {
                command.env(name, value);
            }
        }
        command
            .envs(&self.variables)
            .current_dir(self.path(""))
            .stdin(Stdio::null());
        command
    }

    /// Runs git, checks that it succeeds, and returns its trimmed output.
    pub fn git(&self, args: &[&str]) -> String {
        Run::of(self.command("git").args(args))
            .exits(0)
            .stdout()
            .trim()
            .to_owned()
    }

    /// Runs a shell script, checks that it succeeds, and returns its output.
    pub fn shell(&self, script: &str) -> String {
        Run::of(self.command("sh").args(["-ec", script]))
            .exits(0)
            .stdout()
    }

    /// Runs a shell script with every program on PATH.
    pub fn script(&self, script: &str) -> Run {
        let path = self.path_with(PROGRAMS.map(|name| program(name).with_file_name("")));
        Run::of(self.command("sh").args(["-ec", script]).env("PATH", path))
    }

    /// Commits everything and returns the commit's id.
    pub fn commit(&self) -> String {
        self.git(&["add", "-A"]);
        self.git(&["commit", "-q", "--allow-empty", "-m", "step"]);
        self.git(&["rev-parse", "HEAD"])
    }

    /// Runs one of the built tools.
    pub fn run(&self, tool: &str, args: &[&str]) -> Run {
        Run::of(self.command(program(tool)).args(args))
    }

    pub fn run_with_input(&self, tool: &str, args: &[&str], input: impl AsRef<[u8]>) -> Run {
        fs::write(self.outside("stdin"), input).expect("a writable file");
        let stdin = fs::File::open(self.outside("stdin")).expect("a readable file");
        Run::of(self.command(program(tool)).args(args).stdin(stdin))
    }
}
