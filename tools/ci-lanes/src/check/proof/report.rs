//! The findings about a gate that may let a fault through.

use gw_findings::{Finding, Severity};
use gw_shell::{HiddenStatus, Hiding};

use super::trial::{How, Leak};
use crate::model::{Fault, FaultKind, Hindrance};
use crate::rules;
use crate::survey::Survey;
use crate::workflow::{Job, Workflow};

const USE_OUR_GATE: &str =
    "judge with `ci-lanes gate --needs \"$NEEDS\"`, where NEEDS is `toJSON(needs)`";

pub struct Report<'r, 'w> {
    pub workflow: &'r Workflow<'w>,
    pub gate: &'r Survey,
}

impl Report<'_, '_> {
    /// The faults of direct needs share one finding for each rule, since one fix covers them all.
    pub fn findings(&self, leaks: &[Leak]) -> Vec<Finding> {
        let mut findings = Vec::new();
        let (mut skips, mut passes, mut unverified) = (Vec::new(), Vec::new(), Vec::new());
        for Leak { fault, how } in leaks {
            match how {
                How::GateIsSkipped { when } => skips.push((*fault, when)),
                How::GatePasses { when } => passes.push((*fault, when)),
                How::Unverified { line } => unverified.push(*line),
                How::LaneIsLost { lane, when } => {
                    findings.push(self.lost_lane(*fault, *lane, when))
                }
                How::Unseen if fault.kind.is_silent() => {}
                How::Unseen => findings.push(unseen_job(self.workflow, self.gate.job, fault.job)),
            }
        }
        if let Some((fault, when)) = skips.first() {
            findings.push(self.skipped(*fault, when));
        }
        if let Some(((fault, when), others)) = passes.split_first() {
            let others: Vec<Fault> = others.iter().map(|(fault, _)| *fault).collect();
            findings.push(self.passes(*fault, when, &others));
        }
        if !unverified.is_empty() && !leaks.iter().any(Leak::is_certain) {
            findings.push(self.unverified(unverified.into_iter().flatten().next()));
        }
        findings
    }

    fn job(&self) -> &Job<'_> {
        &self.workflow.jobs[self.gate.job]
    }

    fn describe(&self, fault: Fault) -> String {
        fault.kind.describe(self.workflow.jobs[fault.job].id)
    }

    fn skipped(&self, fault: Fault, when: &str) -> Finding {
        let (cause, gate) = (self.describe(fault), self.job());
        let problem = format!(
            "if {cause}{when}, `{}` is skipped, which GitHub counts as passing",
            gate.id
        );
        let finding = self
            .workflow
            .finding(rules::GATE_CAN_SKIP, gate.condition_line(), problem);
        if self.gate.always_fails {
            return finding.with_fix("give it `if: always()`, and let its step fail only on a `failure` or `cancelled` in `needs.*.result`");
        }
        if self.gate.never_fails {
            return finding.with_fix(format!("give it `if: always()`, and {USE_OUR_GATE}"));
        }
        finding.with_fix("give it `if: always()`")
    }

    pub fn skipped_with_the_run(&self, job: usize) -> Finding {
        let kind = FaultKind::RunIsCancelled;
        self.skipped(Fault { job, kind }, "")
            .with_severity(Severity::Warning)
    }

    fn passes(&self, fault: Fault, when: &str, others: &[Fault]) -> Finding {
        if self.gate.never_fails {
            return self.cannot_fail();
        }
        let gate = self.job();
        let mut problem = format!("if {}{when}, `{}` is green", self.describe(fault), gate.id);
        let mut other_jobs = Vec::new();
        for other in others.iter().filter(|other| other.kind == fault.kind) {
            other_jobs.push(format!("`{}`", self.workflow.jobs[other.job].id));
        }
        if !other_jobs.is_empty() {
            problem += &format!(", and likewise for {}", other_jobs.join(", "));
        }
        let fix = match fault.kind {
            FaultKind::JobIsCancelled => {
                "fail on `cancelled` too, which is the result of a job that times out"
            }
            _ => "fail unless each needed job's result is `success` or an intended `skipped`",
        };
        self.workflow
            .finding(rules::GATE_PASSES_FAILURE, gate.line, problem)
            .with_fix(fix)
    }

    fn cannot_fail(&self) -> Finding {
        let (line, cause, fix) = match self.gate.hindrance {
            Some(Hindrance::ContinuesOnError { line }) => {
                (line, "this step has `continue-on-error`", "remove that")
            }
            Some(Hindrance::NeverRuns { line }) => (
                line,
                "this step does not run when a job fails",
                "test `needs.*.result` in its `if`, since `failure()` there sees only earlier steps",
            ),
            Some(Hindrance::HiddenStatus(HiddenStatus { line, by })) => match by {
                Hiding::Or => (line, "`||` hides this command's status", "remove that"),
                Hiding::Pipe => (
                    line,
                    "a pipe hides this command's status",
                    "give the step `shell: bash`",
                ),
            },
            None => (
                self.job().line,
                "none of its steps fails by a result",
                USE_OUR_GATE,
            ),
        };
        let problem = format!(
            "`{}` is green whatever fails, because {cause}",
            self.job().id
        );
        self.workflow
            .finding(rules::GATE_CANNOT_FAIL, line, problem)
            .with_fix(fix)
    }

    pub fn needs_nothing(&self) -> Finding {
        let problem = format!(
            "`{}` is green whatever fails, because it needs no job",
            self.job().id
        );
        let finding = self
            .workflow
            .finding(rules::GATE_CANNOT_FAIL, self.job().line, problem);
        finding.with_fix("list the lanes under its `needs`")
    }

    fn lost_lane(&self, fault: Fault, lane: usize, when: &str) -> Finding {
        let jobs = &self.workflow.jobs;
        let (cause, lane) = (self.describe(fault), jobs[lane].id);
        let problem = format!("if {cause}{when}, `{lane}` is skipped and the gate is green");
        if fault.kind.is_silent() {
            let owner = match fault.kind {
                FaultKind::FilterStepFails => "that step",
                _ => "that job",
            };
            let finding =
                self.workflow
                    .finding(rules::GATE_PASSES_FAILURE, jobs[fault.job].line, problem);
            return finding.with_fix(format!("remove `continue-on-error` from {owner}"));
        }
        missed_job(self.workflow, self.gate.job, fault.job, problem)
    }

    pub fn too_hard(&self) -> Finding {
        self.unverified(None)
    }

    fn unverified(&self, line: Option<usize>) -> Finding {
        let gate = self.job();
        let cause = match line {
            Some(_) => "this line cannot be evaluated",
            None => "it depends on a value that cannot be worked out",
        };
        let problem = format!(
            "`{}` is not proved to fail when a job does, because {cause}",
            gate.id
        );
        let finding =
            self.workflow
                .finding(rules::GATE_UNVERIFIED, line.unwrap_or(gate.line), problem);
        finding.with_fix(USE_OUR_GATE)
    }
}

/// The warning that nothing makes the gate red if a job fails.
pub fn unseen_job(workflow: &Workflow<'_>, gate: usize, job: usize) -> Finding {
    let problem = format!(
        "the gate does not see the result of `{}`",
        workflow.jobs[job].id
    );
    missed_job(workflow, gate, job, problem).with_severity(Severity::Warning)
}

fn missed_job(workflow: &Workflow<'_>, gate: usize, job: usize, problem: String) -> Finding {
    let (gate, job) = (&workflow.jobs[gate], &workflow.jobs[job]);
    let finding = workflow.finding(rules::GATE_MISSES_JOB, gate.needs_line(), problem);
    finding.with_fix(format!("add `{}` to the needs of `{}`", job.id, gate.id))
}
