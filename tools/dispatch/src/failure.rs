//! A call that failed. As in Spec Kitty, that is one JSON object on stderr, with or without `--json`.

use std::fmt::Display;
use std::io::Write;

use serde_json::{Value, json};

pub struct Failure {
    pub body: Value,
    exit_code: i32,
}

impl Failure {
    /// Spec Kitty's errors are all exit 1.
    pub fn of(body: Value) -> Self {
        Self { body, exit_code: 1 }
    }

    pub fn named(error: &str, message: impl Display) -> Self {
        Self::of(json!({"error": error, "message": message.to_string()}))
    }

    pub fn with_warnings(mut self, warnings: &[String]) -> Self {
        if !warnings.is_empty() {
            self.body["warnings"] = warnings.into();
        }
        self
    }

    pub fn exit(self) -> ! {
        let _ = std::io::stderr().write_all(crate::json::line(&self.body).as_bytes());
        std::process::exit(self.exit_code)
    }
}

/// Bad config or input, so that it could not run.
impl From<anyhow::Error> for Failure {
    fn from(error: anyhow::Error) -> Self {
        Self {
            exit_code: 2,
            ..Self::named("bad_input", format!("{error:#}"))
        }
    }
}
