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
}

impl Fault {
    pub fn failure_of(job: usize) -> Self {
        Self {
            job,
            kind: FaultKind::JobFails,
        }
    }

    /// The result that the job ends with.
    pub fn result(self) -> JobResult {
        match self.kind {
            FaultKind::JobFails => JobResult::Failure,
            FaultKind::JobIsCancelled | FaultKind::RunIsCancelled => JobResult::Cancelled,
        }
    }
}
