//! What is known about a run of a workflow before it is worked out.

use std::collections::HashMap;

/// The default is that nothing is known.
#[derive(Default)]
pub struct Facts {
    /// For each filter step, its outputs by name in lower case.
    pub step_outputs: Vec<HashMap<String, String>>,
    /// Whether the change is prose-only.
    pub prose_only: Option<bool>,
    /// The `github` context, or a part of it.
    pub github: serde_json::Value,
    /// The jobs that have really ended, by their index in the workflow.
    pub observed: HashMap<usize, EndedJob>,
}

/// One entry of the `needs` context.
#[derive(Clone)]
pub struct EndedJob {
    /// The result as it was given, which need not be one that GitHub knows.
    pub result: String,
    /// The outputs by name in lower case.
    pub outputs: HashMap<String, String>,
}

impl EndedJob {
    pub fn has_result(&self, result: JobResult) -> bool {
        self.result == result.word()
    }
}

/// The values of `needs.JOB.result`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum JobResult {
    Success,
    Failure,
    Cancelled,
    Skipped,
}

impl JobResult {
    pub const ALL: [Self; 4] = [Self::Success, Self::Failure, Self::Cancelled, Self::Skipped];

    pub fn parse(word: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|result| result.word() == word)
    }

    pub fn word(self) -> &'static str {
        match self {
            Self::Success => "success",
            Self::Failure => "failure",
            Self::Cancelled => "cancelled",
            Self::Skipped => "skipped",
        }
    }
}
