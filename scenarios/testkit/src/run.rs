//! What a program did, and checks on that.

use std::process::Command;

/// A finished program. Its checks panic with everything that it printed.
#[derive(Debug, Clone)]
pub struct Run {
    /// This is `None` if a signal ended the program.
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

    /// Checks that `text` is on stdout or stderr.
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
