//! The outcome of one test.

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    Passed,
    /// The test passed, after failing earlier in the same run.
    Flaky,
    Skipped,
    Failed,
    /// The case stands for a whole file that could not be loaded, so its tests never ran.
    FailedToLoad,
}

impl Status {
    pub fn is_failure(self) -> bool {
        matches!(self, Self::Failed | Self::FailedToLoad)
    }

    pub fn is_pass(self) -> bool {
        matches!(self, Self::Passed | Self::Flaky)
    }
}

/// One `<testcase>` element.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Case {
    /// The id is `classname.name`, or the name alone if there is no class.
    pub id: String,
    /// The names of the enclosing suites, joined by `/`. Some of node's tests differ only in this.
    pub suite: String,
    pub file: Option<String>,
    pub status: Status,
    /// Whether the test failed with an `<error>` and not with a `<failure>`.
    pub is_error: bool,
    /// The first line of the failure's message. It is empty if the test did not fail.
    pub message: String,
    pub seconds: f64,
}

impl Case {
    /// Whether the test's body never ran. Only pytest's reports tell that.
    pub fn failed_in_setup(&self) -> bool {
        self.is_error && self.message.starts_with("failed on setup")
    }
}
