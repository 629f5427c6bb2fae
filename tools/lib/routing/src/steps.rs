//! Finds the steps of a workflow that filter paths: dorny/paths-filter, or `ci-lanes select` in its
//! place.

use std::path::Path;

use anyhow::Result;
use gw_files::yaml::{Node, Value};

use crate::filters::{Filters, Quantifier};
use crate::invocation::Invocation;

/// Everything that one workflow, or one filters file, says about paths.
#[derive(Debug, Default)]
pub struct Routing {
    pub steps: Vec<FilterStep>,
}

#[derive(Debug)]
pub struct FilterStep {
    /// The id of the step's job. It is empty if the filters came from no workflow.
    pub job: String,
    /// The step's own id. It is empty if the step has none.
    pub id: String,
    pub filters: Filters,
    /// The command line, if the step runs `ci-lanes select` in place of dorny/paths-filter.
    pub stand_in: Option<Invocation>,
}

impl Routing {
    /// Reads a file of filters, as if it were the only step of a workflow.
    pub fn of_filters(file: &Path, quantifier: Quantifier) -> Result<Self> {
        let step = FilterStep {
            job: String::new(),
            id: String::new(),
            filters: Filters::load(file, &file.to_string_lossy(), quantifier)?,
            stand_in: None,
        };
        Ok(Self { steps: vec![step] })
    }

    /// Reads a workflow file. The files that it names are relative to `root`.
    pub fn load(workflow: &Path, root: &Path) -> Result<Self> {
        let text = gw_files::input::text(workflow)?;
        let tree = Node::parse(&text).map_err(|error| error.in_file(workflow))?;
        Self::of_workflow(&tree, workflow, root)
    }

    /// Reads a workflow that is already parsed. A step is left out if its filters come from an
    /// expression or a variable, since they are not known until the workflow runs.
    pub fn of_workflow(tree: &Node, workflow: &Path, root: &Path) -> Result<Self> {
        let reader = StepReader { workflow, root };
        let mut steps = Vec::new();
        for (job_id, job) in tree.get("jobs").map(Node::entries).unwrap_or_default() {
            for step in job.get("steps").map(Node::items).unwrap_or_default() {
                let stand_in = Invocation::find(step, "ci-lanes", "select");
                let filters = match &stand_in {
                    Some(call) => reader.filters_of_select(step, call)?,
                    None if uses_paths_filter(step) => reader.filters_of_action(step)?,
                    None => None,
                };
                let Some(filters) = filters else {
                    continue;
                };
                let step_id = step.get("id").and_then(Node::text);
                steps.push(FilterStep {
                    job: job_id.text().unwrap_or_default().to_owned(),
                    id: step_id.unwrap_or_default().to_owned(),
                    filters,
                    stand_in,
                });
            }
        }
        Ok(Self { steps })
    }
}

struct StepReader<'a> {
    workflow: &'a Path,
    root: &'a Path,
}

impl StepReader<'_> {
    /// Reads the file that `ci-lanes select` is given with `--filters`.
    fn filters_of_select(&self, step: &Node, call: &Invocation) -> Result<Option<Filters>> {
        let quantifier = self.quantifier(step, call.values("--predicate-quantifier").next())?;
        let Some(file) = call.values("--filters").next() else {
            return Ok(None);
        };
        if file.contains('$') {
            return Ok(None);
        }
        Filters::load(&self.root.join(file), file, quantifier).map(Some)
    }

    /// Reads the `filters` input of dorny/paths-filter, which is either YAML or the name of a file.
    fn filters_of_action(&self, step: &Node) -> Result<Option<Filters>> {
        let quantifier = action_input(step, "predicate-quantifier").and_then(Node::text);
        let quantifier = self.quantifier(step, quantifier)?;
        let Some(Node {
            line,
            value: Value::Scalar { text, block },
        }) = action_input(step, "filters")
        else {
            let message = "give this step `with.filters`, as a file name or a `|` block";
            return Err(step.error(message).in_file(self.workflow));
        };
        let text = text.trim_end();
        if text.contains("${{") {
            return Ok(None);
        }
        // The action tells a file name from YAML in the same way.
        if !text.contains(['\n', ':']) {
            let file = text.trim();
            return Filters::load(&self.root.join(file), file, quantifier).map(Some);
        }
        // The text of a block starts on the line after its `|`.
        let lines_before = if *block { *line } else { line - 1 };
        let file = self.workflow.to_string_lossy();
        match Filters::parse(text, lines_before, &file, quantifier) {
            Ok(filters) => Ok(Some(filters)),
            Err(error) => Err(error.in_file(self.workflow)),
        }
    }

    fn quantifier(&self, step: &Node, text: Option<&str>) -> Result<Quantifier> {
        text.unwrap_or_default()
            .parse()
            .map_err(|why: String| step.error(why).in_file(self.workflow))
    }
}

fn uses_paths_filter(step: &Node) -> bool {
    let action = step.get("uses").and_then(Node::text).unwrap_or_default();
    action.to_lowercase().contains("dorny/paths-filter")
}

/// Looks up a key under the step's `with`. GitHub ignores case in the names of inputs.
fn action_input<'a>(step: &'a Node, name: &str) -> Option<&'a Node> {
    for (key, value) in step.get("with")?.entries() {
        if key.text().is_some_and(|key| key.eq_ignore_ascii_case(name)) {
            return Some(value);
        }
    }
    None
}
