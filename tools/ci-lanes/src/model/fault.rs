//! The one thing that goes wrong in a run. The rules inject each in turn, to see what follows.

use crate::model::facts::JobResult;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Fault {
    /// The index of the job that it happens to, provided that the job starts.
    pub job: usize,
    pub kind: FaultKind,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum FaultKind {
    JobFails,
    /// The job alone is cancelled, as by its timeout, and the run goes on.
    JobIsCancelled,
    /// The whole run is cancelled while the job is running.
    RunIsCancelled,
    /// A filter step with `continue-on-error` fails. It sets no output, and its job succeeds.
    FilterStepFails,
    /// A job with `continue-on-error` fails. It may set no output, and later jobs see a success.
    ToleratedJobFails,
}

impl FaultKind {
    /// The result that the job ends with.
    pub fn result(self) -> JobResult {
        match self {
            Self::JobFails => JobResult::Failure,
            Self::JobIsCancelled | Self::RunIsCancelled => JobResult::Cancelled,
            Self::FilterStepFails | Self::ToleratedJobFails => JobResult::Success,
        }
    }

    /// No result shows such a fault, so it does harm only if it skips a lane.
    pub fn is_silent(self) -> bool {
        self.result() == JobResult::Success
    }

    /// Says what happens to the job with this id.
    pub fn describe(self, id: &str) -> String {
        match self {
            Self::JobFails | Self::ToleratedJobFails => format!("`{id}` fails"),
            Self::JobIsCancelled => format!("`{id}` is cancelled"),
            Self::RunIsCancelled => format!("the run is cancelled during `{id}`"),
            Self::FilterStepFails => format!("the filter step of `{id}` fails"),
        }
    }
}
