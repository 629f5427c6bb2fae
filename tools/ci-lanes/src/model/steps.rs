//! Evaluates the steps of a job, to learn when it fails.
//!
//! `sequence` follows the steps in their order. `script` evaluates a `run`, `action` a `uses`, and
//! `judges` holds what the well-known gate actions do.

mod action;
mod command_file;
mod judges;
mod script;
mod sequence;
mod setting;
mod verdict;

use gw_shell::Workspace;
use gw_symbolic::Condition;
use sequence::Sequence;
pub use verdict::{Hindrance, Verdict};

use crate::model::run::{Level, Run};

impl Run<'_> {
    pub fn verdict(&self, index: usize) -> Verdict {
        let job = &self.workflow.jobs[index];
        if let Some(called) = self.called_by(index) {
            return called.verdict_of_all_jobs();
        }
        let scope = self.scope(index, Level::Outputs);
        let mut workspace = Workspace::default();
        let mut sequence = Sequence::new(&scope, &mut workspace);
        if job.calls_an_unread_workflow() {
            return sequence.action(job.body, Condition::TRUE).verdict;
        }
        for variables in [self.workflow.tree.get("env"), job.body.get("env")] {
            sequence.set_variables(variables);
        }
        sequence.evaluate(&job.steps)
    }

    /// A job that calls a workflow fails if any job of that workflow does.
    fn verdict_of_all_jobs(&self) -> Verdict {
        let mut whole = Verdict::failing_when(Condition::FALSE);
        for (index, job) in self.workflow.jobs.iter().enumerate() {
            let starts = self.starts(index);
            if starts.is_possible() && !job.is_allowed_to_fail() {
                let part = self.verdict(index);
                whole.fails |= starts & part.fails;
                whole.take_notes_from(part, starts);
            }
        }
        whole
    }
}
