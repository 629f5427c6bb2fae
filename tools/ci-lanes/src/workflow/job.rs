//! One job of a workflow, with its expressions parsed.

use std::collections::BTreeSet;

use gw_files::yaml::{Error, Node, Value};

use crate::expression::{Reference, Template};
use crate::workflow::step::Step;

pub struct Job<'a> {
    pub id: &'a str,
    pub line: usize,
    pub body: &'a Node,
    /// The indices of the jobs that it needs directly. A name that is no job's is left out.
    pub needs: Vec<usize>,
    /// The indices of the jobs that it needs, directly or through others.
    pub ancestors: BTreeSet<usize>,
    pub condition: Option<Template<'a>>,
    pub outputs: Vec<DeclaredOutput<'a>>,
    pub steps: Vec<Step<'a>>,
    /// Everything that any of its expressions reads.
    pub references: Vec<Reference>,
}

/// An entry under a job's `outputs`.
pub struct DeclaredOutput<'a> {
    /// The name in lower case.
    pub name: String,
    pub value: Template<'a>,
}

impl<'a> Job<'a> {
    /// Leaves `needs` and `ancestors` empty, because they take the whole workflow to know.
    pub(super) fn read(id: &'a Node, body: &'a Node) -> Result<Self, Error> {
        if body.entries().is_empty() {
            return Err(id.error("give this job `steps` or `uses`"));
        }
        let condition = Template::condition_of(body)?;

        let mut outputs = Vec::new();
        for (name, value) in body.get("outputs").map(Node::entries).unwrap_or_default() {
            outputs.push(DeclaredOutput {
                name: name.text().unwrap_or_default().to_lowercase(),
                value: Template::of(value)?,
            });
        }

        let steps = body.get("steps").map(Node::items).unwrap_or_default();
        let steps: Vec<Step<'a>> = steps.iter().map(Step::read).collect::<Result<_, _>>()?;

        let mut references = Vec::new();
        add_references_outside_conditions(body, &mut references)?;
        let step_conditions = steps.iter().filter_map(|step| step.condition.as_ref());
        for condition in condition.iter().chain(step_conditions) {
            references.extend(condition.references());
        }

        Ok(Self {
            id: id.text().unwrap_or_default(),
            line: id.line,
            body,
            needs: Vec::new(),
            ancestors: BTreeSet::new(),
            condition,
            outputs,
            steps,
            references,
        })
    }

    /// The entries of `needs` as they are written.
    pub fn named_needs(&self) -> &'a [Node] {
        self.body.get("needs").map(Node::items).unwrap_or_default()
    }

    /// Whether it needs the job with this index, directly or through others.
    pub fn comes_after(&self, job: usize) -> bool {
        self.ancestors.contains(&job)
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

    pub fn output(&self, name: &str) -> Option<&Template<'a>> {
        let mut outputs = self.outputs.iter();
        let output = outputs.find(|output| output.name.eq_ignore_ascii_case(name))?;
        Some(&output.value)
    }

    pub fn step(&self, id: &str) -> Option<&Step<'a>> {
        let mut steps = self.steps.iter();
        steps.find(|step| step.text("id").eq_ignore_ascii_case(id))
    }

    /// Such a job has no steps of its own, and its outputs are declared in another file.
    pub fn calls_a_workflow(&self) -> bool {
        self.body.get("uses").is_some()
    }

    pub fn is_allowed_to_fail(&self) -> bool {
        self.body.get("continue-on-error").and_then(Node::text) == Some("true")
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
