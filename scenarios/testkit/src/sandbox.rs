//! A scratch project with its own HOME, in which programs run with a clean environment.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use tempfile::TempDir;

/// The only variables that reach a program from the test's own environment.
const INHERITED: [&str; 3] = ["PATH", "SYSTEMROOT", "LD_LIBRARY_PATH"];

#[derive(Debug)]
pub struct Sandbox {
    _owner: TempDir,
    top: PathBuf,
    variables: BTreeMap<String, OsString>,
}

impl Default for Sandbox {
    fn default() -> Self {
        let owner = TempDir::new().expect("a scratch directory");
        let top = if cfg!(windows) {
            owner.path().to_owned()
        } else {
            owner.path().canonicalize().expect("a real path")
        };
        let mut sandbox = Self {
            _owner: owner,
            top,
            variables: BTreeMap::new(),
        };
        for folder in ["project", "home", "tmp"] {
            fs::create_dir(sandbox.outside(folder)).expect("a scratch directory");
        }
        sandbox.set("HOME", sandbox.outside("home"));
        sandbox.set("TMPDIR", sandbox.outside("tmp"));
        sandbox.set("GIT_CEILING_DIRECTORIES", sandbox.top.clone());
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

    pub fn set(&mut self, variable: &str, value: impl Into<OsString>) {
        self.variables.insert(variable.into(), value.into());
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
        for entry in fs::read_dir(folder)
            .expect("a readable folder")
            .map(|entry| entry.expect("a readable entry"))
        {
            let target = to.as_ref().join(entry.file_name());
            if entry.path().is_dir() {
                self.copy_in(&entry.path(), target);
            } else {
                self.write(target, fs::read(entry.path()).expect("a readable file"));
            }
        }
    }

    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        let inherited = INHERITED
            .into_iter()
            .filter_map(|name| Some((name, std::env::var_os(name)?)));
        command
            .current_dir(self.path(""))
            .env_clear()
            .envs(inherited)
            .envs(&self.variables)
            .stdin(Stdio::null());
        command
    }

    pub fn git(&self, args: &[&str]) -> String {
        Run::of(self.command("git").args(args))
            .exits(0)
            .stdout()
            .trim()
            .to_owned()
    }

    pub fn shell(&self, script: &str) -> String {
        Run::of(self.command("sh").args(["-ec", script]))
            .exits(0)
            .stdout()
    }

    /// Runs a shell script with every program on PATH.
    pub fn script(&self, script: &str) -> Run {
        let programs = crate::PROGRAMS.map(|name| crate::program(name).with_file_name(""));
        let inherited = std::env::var_os("PATH").unwrap_or_default();
        let path = std::env::join_paths(
            programs
                .into_iter()
                .chain(std::env::split_paths(&inherited)),
        );
        Run::of(
            self.command("sh")
                .args(["-ec", script])
                .env("PATH", path.expect("plain paths")),
        )
    }

    /// Commits everything and returns the commit's id.
    pub fn commit(&self) -> String {
        self.git(&["add", "-A"]);
        self.git(&["commit", "-q", "--allow-empty", "-m", "step"]);
        self.git(&["rev-parse", "HEAD"])
    }

    pub fn run(&self, tool: &str, args: &[&str]) -> Run {
        Run::of(self.command(crate::program(tool)).args(args))
    }

    pub fn run_with_input(&self, tool: &str, args: &[&str], input: impl AsRef<[u8]>) -> Run {
        fs::write(self.outside("stdin"), input).expect("a writable file");
        let stdin = fs::File::open(self.outside("stdin")).expect("a readable file");
        Run::of(self.command(crate::program(tool)).args(args).stdin(stdin))
    }
}

/// A finished program. Its checks panic with everything that it printed.
#[derive(Debug, Clone)]
pub struct Run {
    pub code: Option<i32>,
    pub raw_stdout: Vec<u8>,
    pub stderr: String,
}

impl Run {
    pub fn of(command: &mut Command) -> Self {
        let output = command
            .output()
            .unwrap_or_else(|error| panic!("cannot run {command:?}: {error}"));
        let stderr = String::from_utf8_lossy(&output.stderr).into_owned();
        Self {
            code: output.status.code(),
            raw_stdout: output.stdout,
            stderr,
        }
    }

    pub fn stdout(&self) -> String {
        String::from_utf8_lossy(&self.raw_stdout).into_owned()
    }

    pub fn transcript(&self) -> String {
        format!(
            "exit {:?}\n--- stdout\n{}--- stderr\n{}",
            self.code,
            self.stdout(),
            self.stderr
        )
    }

    #[track_caller]
    pub fn exits(&self, code: i32) -> &Self {
        assert_eq!(self.code, Some(code), "{}", self.transcript());
        self
    }

    /// On either stream.
    #[track_caller]
    pub fn says(&self, text: &str) -> &Self {
        assert!(
            self.stdout().contains(text) || self.stderr.contains(text),
            "no {text:?} in {}",
            self.transcript()
        );
        self
    }

    #[track_caller]
    pub fn json(&self) -> serde_json::Value {
        serde_json::from_slice(&self.raw_stdout)
            .unwrap_or_else(|error| panic!("{error} in {}", self.transcript()))
    }
}
