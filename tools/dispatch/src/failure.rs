//! A call that failed. As in Spec Kitty, a failure is one JSON object on stderr, with or without
//! `--json`.

use std::fmt::Display;
use std::io::Write;

use serde_json::{Value, json};

pub struct Failure {
    pub body: Value,
    exit_code: i32,
}

impl Failure {
    /// Makes one of Spec Kitty's own errors, all of which exit with 1.
    pub fn of(body: Value) -> Self {
        Self { body, exit_code: 1 }
    }

    /// Makes an error of the usual shape, with the code `error` and a message.
    pub fn named(error: &str, message: impl Display) -> Self {
        Self::of(json!({"error": error, "message": message.to_string()}))
    }

    /// Puts warnings inside the object, so that stderr stays one piece of JSON.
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

/// Any other error means that bad config or input kept the program from running, and exits with 2.
impl From<anyhow::Error> for Failure {
    fn from(error: anyhow::Error) -> Self {
        Self {
            exit_code: 2,
            ..Self::named("bad_input", format!("{error:#}"))
        }
    }
}
