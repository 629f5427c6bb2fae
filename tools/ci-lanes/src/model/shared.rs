//! What all the runs of a workflow share: the values that no job's result can change.

use biodivine_lib_bdd::Bdd;
use gw_routing::FilterStep;

use crate::model::facts::Facts;
use crate::model::functions;
use crate::model::logic::{Logic, Unknown};
use crate::model::value::{Cases, ListForm, Word};
use crate::workflow::Workflow;

/// Each mention of a context can bring an unknown for a comparison, a call and a truth value.
const UNKNOWNS_PER_REFERENCE: usize = 3;
/// This is room for the unknowns of triggers, and of the items of literal lists.
const SPARE_UNKNOWNS: usize = 256;

pub struct Model<'m> {
    pub workflow: &'m Workflow<'m>,
    pub logic: Logic,
    pub(super) facts: Facts,
    /// The name of the job output that says whether the change is prose-only.
    pub(super) prose_output: &'m str,
}

impl<'m> Model<'m> {
    pub fn new(workflow: &'m Workflow<'m>, facts: Facts, prose_output: &'m str) -> Self {
        let steps = workflow.routing.steps.iter();
        let groups: usize = steps.map(|step| step.filters.groups.len()).sum();
        let references: usize = workflow.jobs.iter().map(|job| job.references.len()).sum();
        let unknowns = groups + UNKNOWNS_PER_REFERENCE * references + SPARE_UNKNOWNS;
        Self {
            workflow,
            logic: Logic::with_room_for(unknowns),
            facts,
            prose_output,
        }
    }

    /// When the change is prose-only.
    pub fn is_prose_only(&self) -> Bdd {
        match self.facts.prose_only {
            Some(known) => self.logic.constant(known),
            None => self.logic.variable(Unknown::Prose),
        }
    }

    /// The value of `github.KEYS`, or `None` if it is not known.
    pub(super) fn github(&self, keys: &[&str]) -> Option<Cases> {
        match keys {
            ["event_name"] => Some(self.event_name()),
            [first, rest @ ..] if !rest.contains(&"*") => {
                let top = self.facts.github.get(first)?.clone().try_into().ok()?;
                Some(Cases::known(&self.logic, functions::property(top, rest)))
            }
            _ => None,
        }
    }

    /// The event is the known one, or else any one of the workflow's triggers.
    fn event_name(&self) -> Cases {
        const SUBJECT: &str = "github.event_name";

        let logic = &self.logic;
        if let Some(name) = self.facts.github["event_name"].as_str() {
            return Cases::text(logic, name);
        }
        let Some((first, others)) = self.workflow.triggers.split_first() else {
            return Cases::opaque(logic, SUBJECT);
        };
        // A called workflow sees its caller's event, which can be any.
        if self.workflow.can_be_called() {
            return Cases::opaque(logic, SUBJECT);
        }
        let mut event = Cases::text(logic, *first);
        for trigger in others {
            let is_this = logic.equals(SUBJECT, trigger);
            event = Cases::choose(logic, &is_this, &Cases::text(logic, *trigger), &event);
        }
        event
    }

    /// The value of `inputs.KEYS`. Unless the workflow is called, only a manual start sets any.
    pub(super) fn input(&self, keys: &[&str]) -> Option<Cases> {
        if self.workflow.can_be_called() {
            return None;
        }
        let logic = &self.logic;
        let is_manual = self.event_name().is_text(logic, "workflow_dispatch");
        let given = Cases::opaque(logic, format!("inputs.{}", keys.join(".")));
        Some(Cases::choose(
            logic,
            &is_manual,
            &given,
            &Cases::null(logic),
        ))
    }

    /// What the filter step with the index `step` writes to the output `name`, if the step runs.
    pub(super) fn filter_output(&self, step: usize, name: &str) -> Option<Cases> {
        let logic = &self.logic;
        if let Some(known_outputs) = self.facts.step_outputs.get(step) {
            return Some(Cases::text(logic, known_outputs.get(name)?));
        }
        let filter = &self.workflow.routing.steps[step];
        if has_group(filter, name) {
            return Some(Cases::boolean(logic, &self.group_matches(step, name)).into_text());
        }
        if name == "changes" {
            let words = filter.filters.groups.iter().map(|group| {
                let text = group.name.to_lowercase();
                let when = self.group_matches(step, &text);
                Word { when, text }
            });
            return Some(Cases::words(logic, words.collect(), ListForm::Text));
        }
        let group = name.strip_suffix("_count")?;
        if !has_group(filter, group) {
            return None;
        }
        // The count 1 stands for any number of matching files.
        let matches = self.group_matches(step, group);
        let (some, none) = (Cases::text(logic, "1"), Cases::text(logic, "0"));
        Some(Cases::choose(logic, &matches, &some, &none))
    }

    fn group_matches(&self, step: usize, name: &str) -> Bdd {
        let name = name.to_owned();
        self.logic.variable(Unknown::Group { step, name })
    }
}

fn has_group(step: &FilterStep, lower_case_name: &str) -> bool {
    // Every lane asks this of every group, so an ASCII name is compared without making a copy.
    step.filters.groups.iter().any(|group| {
        if group.name.is_ascii() {
            group.name.eq_ignore_ascii_case(lower_case_name)
        } else {
            group.name.to_lowercase() == lower_case_name
        }
    })
}
