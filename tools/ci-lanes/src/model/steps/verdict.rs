//! What a step, or all the steps of a job, come to.

use std::collections::HashMap;

use gw_shell::HiddenStatus;
use gw_symbolic::{Condition, Doubt, Text, Unknown};

/// What a job's steps come to, given that the job starts.
pub struct Verdict {
    pub fails: Condition,
    /// When a step gives a failing verdict on purpose, even if that is then lost.
    pub rejects: Condition,
    /// When a gate action lets a job fail on purpose, by the job's id.
    pub(super) excused: HashMap<String, Condition>,
    /// The first reason for which a step's verdict does not reach the job.
    pub hindrance: Option<Hindrance>,
    /// Whether a step does something else than to prepare, print or judge.
    pub does_work: bool,
}

#[derive(Clone, Copy)]
pub enum Hindrance {
    ContinuesOnError {
        line: usize,
    },
    /// The step would fail on purpose, but its condition never holds.
    NeverRuns {
        line: usize,
    },
    HiddenStatus(HiddenStatus),
}

/// What one step comes to, given that it runs.
pub(super) struct Effect {
    pub(super) verdict: Verdict,
    /// The outputs that it is known to write, by name in lower case.
    pub(super) outputs: HashMap<String, Text>,
    /// If it has a part that was not read, any other output may be set too.
    pub(super) doubt: Option<Doubt>,
}

impl Verdict {
    /// When the job with this id is allowed to fail on purpose.
    pub fn excuses(&self, id: &str) -> Condition {
        self.excused.get(id).copied().unwrap_or(Condition::FALSE)
    }

    pub(super) fn failing_when(fails: Condition) -> Self {
        Self {
            fails,
            rejects: Condition::FALSE,
            excused: HashMap::new(),
            hindrance: None,
            does_work: false,
        }
    }

    /// Takes in all of a part's verdict but its failure.
    pub(super) fn take_notes_from(&mut self, part: Self, part_runs: Condition) {
        self.rejects |= part_runs & part.rejects;
        self.excused.extend(part.excused);
        self.hindrance = self.hindrance.or(part.hindrance);
        self.does_work |= part.does_work;
    }
}

impl Effect {
    pub(super) fn passing() -> Self {
        Self::rejecting_when(Condition::FALSE)
    }

    pub(super) fn rejecting_when(fails: Condition) -> Self {
        let mut verdict = Verdict::failing_when(fails);
        verdict.rejects = fails;
        Self {
            verdict,
            outputs: HashMap::new(),
            doubt: None,
        }
    }

    pub(super) fn unread(doubt: Doubt, line: usize) -> Self {
        let mut verdict = Verdict::failing_when(Unknown::unread(doubt, Some(line)).holds());
        verdict.does_work = doubt != Doubt::Judge;
        Self {
            verdict,
            outputs: HashMap::new(),
            doubt: Some(doubt),
        }
    }
}
