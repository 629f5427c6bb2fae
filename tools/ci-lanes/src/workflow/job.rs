//! One job of a workflow, with its expressions parsed.

use fixedbitset::FixedBitSet;
use gw_files::yaml::{Error, Node, Value};

use crate::expression::{Reference, Template};
use crate::workflow::Job;
use crate::workflow::output::DeclaredOutput;
use crate::workflow::step::Step;

impl<'a> Job<'a> {
    /// Leaves `needs` and `ancestors` empty, because they take the whole workflow to know.
    pub(super) fn read(id: &'a Node, body: &'a Node, callers: &str) -> Result<Self, Error> {
        if body.entries().is_empty() {
            return Err(id.error("give this job `steps` or `uses`"));
        }
        let condition = Template::condition_of(body)?;
        let outputs = DeclaredOutput::read_all(body.get("outputs"))?;
        let steps = Step::read_all(body)?;

        let mut references = Vec::new();
        add_references_outside_conditions(body, &mut references)?;
        let step_conditions = steps.iter().filter_map(|step| step.condition.as_ref());
        for condition in condition.iter().chain(step_conditions) {
            references.extend(condition.references());
        }

        Ok(Self {
            id: id.text().unwrap_or_default(),
            path: format!("{callers}{}", id.text().unwrap_or_default()),
            line: id.line,
            body,
            needs: Vec::new(),
            direct_needs: FixedBitSet::new(),
            ancestors: FixedBitSet::new(),
            condition,
            outputs,
            steps,
            called: None,
            references,
        })
    }

    /// The entries of `needs` as they are written.
    pub fn named_needs(&self) -> &'a [Node] {
        self.body.get("needs").map(Node::items).unwrap_or_default()
    }

    /// Whether it needs the job with this index, directly or through others.
    pub fn comes_after(&self, job: usize) -> bool {
        self.ancestors.contains(job)
    }

    pub fn needs_directly(&self, job: usize) -> bool {
        self.direct_needs.contains(job)
    }

    /// What the job's own `if:` reads.
    pub fn condition_references(&self) -> Vec<Reference> {
        match &self.condition {
            Some(condition) => condition.references(),
            None => Vec::new(),
        }
    }

    /// Whether its `if:` calls a status function, so that it can run after a failure.
    pub fn checks_status(&self) -> bool {
        self.condition.as_ref().is_some_and(Template::checks_status)
    }

    /// The line of its `needs`, or of its id if it has none.
    pub fn needs_line(&self) -> usize {
        self.body.get("needs").map_or(self.line, |needs| needs.line)
    }

    /// The line of its `if:`, or of its id if it has none.
    pub fn condition_line(&self) -> usize {
        let condition = self.condition.as_ref();
        condition.map_or(self.line, |condition| condition.line)
    }

    /// Its own outputs, or those of the workflow that it calls.
    pub fn outputs(&self) -> &[DeclaredOutput<'a>] {
        match &self.called {
            Some(called) => &called.outputs,
            None => &self.outputs,
        }
    }

    pub fn output(&self, name: &str) -> Option<&Template<'a>> {
        let mut outputs = self.outputs().iter();
        let output = outputs.find(|output| output.name.eq_ignore_ascii_case(name))?;
        Some(&output.value)
    }

    pub fn step(&self, id: &str) -> Option<&Step<'a>> {
        let mut steps = self.steps.iter();
        steps.find(|step| step.text("id").eq_ignore_ascii_case(id))
    }

    /// The workflow that it calls in place of having steps, or else the empty text.
    pub fn uses(&self) -> &'a str {
        self.body
            .get("uses")
            .and_then(Node::text)
            .unwrap_or_default()
    }

    /// Whether it calls a workflow that we cannot see, whose outputs could be any.
    pub fn calls_an_unread_workflow(&self) -> bool {
        !self.uses().is_empty() && self.called.is_none()
    }

    pub fn is_allowed_to_fail(&self) -> bool {
        self.continue_on_error()
            .is_some_and(|setting| setting.eq_ignore_ascii_case("true"))
    }

    /// Like `is_allowed_to_fail`, but an expression counts too, since it can be true.
    pub fn may_be_allowed_to_fail(&self) -> bool {
        self.continue_on_error()
            .is_some_and(|setting| !setting.eq_ignore_ascii_case("false"))
    }

    fn continue_on_error(&self) -> Option<&'a str> {
        self.body.get("continue-on-error")?.text()
    }
}

/// An `if:` is left out, because it is an expression even without `${{ }}`.
fn add_references_outside_conditions(node: &Node, found: &mut Vec<Reference>) -> Result<(), Error> {
    match &node.value {
        Value::Map(entries) => {
            for (key, value) in entries.iter() {
                if key.text() != Some("if") {
                    add_references_outside_conditions(value, found)?;
                }
            }
        }
        Value::List(items) => {
            for item in items.iter() {
                add_references_outside_conditions(item, found)?;
            }
        }
        _ => found.extend(Template::of(node)?.references()),
    }
    Ok(())
}
