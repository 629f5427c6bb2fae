//! Tries one fault, for every change and every setting at once, and sees if the gate stays green.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use gw_symbolic::{Condition, Doubt, Source, Sources, Statement, Unknown};

use crate::model::{self, Fault, JobResult, Run};
use crate::survey::Survey;

pub struct Trials<'t, 'm> {
    pub clean: &'t Run<'m>,
    pub gate: &'t Survey,
    /// The indices of all the workflow's gates.
    pub gates: &'t [usize],
    /// The settings in which the gate can start at all.
    pub applies: Condition,
}

/// A fault after which the gate may be green.
pub struct Leak {
    pub fault: Fault,
    pub how: How,
}

pub enum How {
    /// The gate does not start. `when` is an example, such as " when no group matches".
    GateIsSkipped {
        when: String,
    },
    GatePasses {
        when: String,
    },
    /// The gate does not see this fault itself, and takes the skip of a lane for a pass.
    LaneIsLost {
        lane: usize,
        when: String,
    },
    /// The gate does not see this fault, but every job that it needs still runs.
    Unseen,
    /// It depends on something that was not read, which is on this line if that is known.
    Unverified {
        line: Option<usize>,
    },
}

impl Leak {
    pub fn is_certain(&self) -> bool {
        !matches!(self.how, How::Unseen | How::Unverified { .. })
    }

    pub fn is_unverified(&self) -> bool {
        matches!(self.how, How::Unverified { .. })
    }
}

impl Trials<'_, '_> {
    /// Gives `None` if the gate is proved to be red after the fault.
    pub fn try_fault(&self, fault: Fault) -> Option<Leak> {
        let jobs = &self.clean.workflow.jobs;
        let gate = self.gate.job;
        let run = self.clean.with_fault(fault, self.gates);
        let verdict = run.verdict(gate);
        let happens =
            self.applies & self.clean.starts(fault.job) & !verdict.excuses(jobs[fault.job].id);
        let is_skipped = happens & !run.starts(gate);
        let mut is_green = is_skipped | (happens & !verdict.fails);
        if !jobs[gate].needs_directly(fault.job) {
            // Another gate that needs this job directly may be the one that is meant to catch it.
            for &other in self
                .gates
                .iter()
                .filter(|&&other| jobs[other].needs_directly(fault.job))
            {
                is_green &= !run.ends(other, JobResult::Failure);
            }
        }
        if is_green.is_false() {
            return None;
        }

        let how = if jobs[gate].needs_directly(fault.job) && !fault.kind.is_silent() {
            match (
                self.counterexample(is_skipped),
                self.counterexample(is_green),
            ) {
                (Some(when), _) => How::GateIsSkipped { when },
                (None, Some(when)) => How::GatePasses { when },
                (None, None) => unverified(is_green),
            }
        } else {
            // The lanes of a gate that this one needs are its own lanes too.
            let inner_gates = self
                .gates
                .iter()
                .filter(|&&other| jobs[gate].needs_directly(other));
            let mut lanes = jobs[gate].needs.clone();
            lanes.extend(inner_gates.flat_map(|&inner| &jobs[inner].needs));
            lanes.retain(|&lane| {
                jobs[lane].comes_after(fault.job) && !jobs[lane].is_allowed_to_fail()
            });
            let losses = lanes.into_iter().map(|lane| {
                (
                    lane,
                    is_green & run.loses(lane) & !verdict.excuses(jobs[lane].id),
                )
            });
            self.first_lost_lane(losses)
        };
        Some(Leak { fault, how })
    }

    /// Each loss is a lane, and when it is skipped while the gate is green.
    fn first_lost_lane(&self, losses: impl Iterator<Item = (usize, Condition)>) -> How {
        let mut how = How::Unseen;
        for (lane, is_lost) in losses {
            if let Some(when) = self.counterexample(is_lost) {
                return How::LaneIsLost { lane, when };
            }
            if is_lost.is_possible() {
                how = unverified(is_lost);
            }
        }
        how
    }

    /// A plausible case in which the condition holds whatever the unread parts do, in words.
    fn counterexample(&self, mut condition: Condition) -> Option<String> {
        // If nothing that we could read judges the results, then any unread step may be the judge.
        let may_assume = self.gate.has_readable_verdict || !self.gate.does_work;
        for statement in condition.statements() {
            if let Source::Unread {
                doubt: Doubt::Chore,
                line,
            } = statement.unknown.source()
                && may_assume
                && line.is_none_or(|line| !self.gate.suspect_lines.contains(&line))
            {
                condition = condition.given(&statement, false);
            }
        }
        let certain = condition.for_all(Sources::UNREAD);
        let plausible = certain & is_plausible(&certain.statements());
        plausible.is_possible().then(|| model::describe(plausible))
    }
}

/// Names the unread part that is most likely to be the gate's verdict.
fn unverified(is_green: Condition) -> How {
    let mut worst = None;
    for statement in is_green.statements() {
        if let Source::Unread {
            doubt,
            line: Some(line),
        } = statement.unknown.source()
        {
            worst = worst.max(Some((doubt, Reverse(line))));
        }
    }
    How::Unverified {
        line: worst.map(|(_, line)| line.0),
    }
}

/// A proof covers every combination of statements, but a counterexample must be one that can occur.
///
/// Two statements about one value, such as "it is `[]`" and "it contains `app`", may contradict
/// each other, so at most one may hold. A value that is compared with `true` or `false` is one of
/// those two.
fn is_plausible(statements: &[Statement]) -> Condition {
    let mut by_origin: BTreeMap<Unknown, Vec<&Statement>> = BTreeMap::new();
    for statement in statements {
        by_origin
            .entry(statement.unknown.origin())
            .or_default()
            .push(statement);
    }
    let mut rules = Vec::new();
    for (origin, family) in by_origin {
        let mut one_holds = Condition::FALSE;
        for statement in &family {
            rules.push(!(one_holds & statement.condition()));
            one_holds |= statement.condition();
        }
        let is_boolean = family
            .iter()
            .any(|each| each.unknown == origin && matches!(&*each.value, "true" | "false"));
        if is_boolean && family.len() > 1 {
            rules.push(origin.equals("true") | origin.equals("false"));
        }
    }
    Condition::all(rules)
}
