//! Expressions that read what nothing writes. GitHub takes the value for empty, and skips the lane
//! without a word.

use gw_findings::{Finding, Rule};
use gw_routing::{FilterStep, Tool};

use crate::expression::Reference;
use crate::filter_output::{CHANGED_FILES_OUTPUTS, has_group};
use crate::rules;
use crate::select::OWN_OUTPUTS;
use crate::workflow::{Job, Workflow};

pub fn findings(workflow: &Workflow<'_>) -> Vec<Finding> {
    let mut findings = Vec::new();
    for job in &workflow.jobs {
        for reference in &job.references {
            if let Some(unresolved) = resolve(workflow, job, reference) {
                findings.push(unresolved.finding(workflow, reference));
            }
        }
    }
    for step in &workflow.routing.steps {
        if let Some(finding) = select_without_outputs(workflow, step) {
            findings.push(finding);
        }
    }
    findings
}

/// The outputs that a workflow hands to its caller, and takes from a job that lacks them.
pub fn outputs_for_callers(workflow: &Workflow<'_>) -> Vec<Finding> {
    let mut findings = Vec::new();
    for reference in workflow
        .outputs
        .iter()
        .flat_map(|output| output.value.references())
    {
        if let ["jobs", id, ref rest @ ..] = reference.parts()[..]
            && id != "*"
            && let Some(unresolved) = resolve_job(workflow, id, rest)
        {
            findings.push(unresolved.finding(workflow, &reference));
        }
    }
    findings
}

/// Why a reference is always empty.
struct Unresolved {
    rule: &'static Rule,
    cause: String,
    fix: String,
}

impl Unresolved {
    fn finding(self, workflow: &Workflow<'_>, reference: &Reference) -> Finding {
        let path = reference.path.join(".");
        let problem = format!("`{path}` is always empty: {}", self.cause);
        let finding = workflow.finding(self.rule, reference.line, problem);
        finding.with_fix(self.fix)
    }
}

/// Returns `None` for a reference that resolves, or that cannot be checked.
fn resolve(workflow: &Workflow<'_>, job: &Job<'_>, reference: &Reference) -> Option<Unresolved> {
    match reference.parts()[..] {
        ["needs", id, ref rest @ ..] if id != "*" => resolve_need(workflow, job, id, rest),
        ["steps", id, "outputs", name, ..] if id != "*" && name != "*" => {
            resolve_step_output(workflow, job, id, name)
        }
        _ => None,
    }
}

/// Checks `needs.ID.REST`, as `reader` reads it.
fn resolve_need(
    workflow: &Workflow<'_>,
    reader: &Job<'_>,
    id: &str,
    rest: &[&str],
) -> Option<Unresolved> {
    if workflow
        .find(id)
        .is_some_and(|source| !reader.needs_directly(source))
    {
        return Some(Unresolved {
            rule: rules::OUTPUT_WITHOUT_NEEDS,
            cause: format!("`{}` does not need `{id}`", reader.id),
            fix: format!("add `{id}` to the needs of `{}`", reader.id),
        });
    }
    resolve_job(workflow, id, rest)
}

/// Checks that the job exists, and has the output that `rest` names.
fn resolve_job(workflow: &Workflow<'_>, id: &str, rest: &[&str]) -> Option<Unresolved> {
    let Some(source) = workflow.find(id) else {
        return Some(Unresolved {
            rule: rules::UNKNOWN_JOB,
            cause: format!("there is no job `{id}`"),
            fix: "correct the name".into(),
        });
    };
    let ["outputs", name, ..] = *rest else {
        return None;
    };
    let source = &workflow.jobs[source];
    if name == "*" || source.calls_an_unread_workflow() || source.output(name).is_some() {
        return None;
    }
    let declared = source.outputs().iter().map(|output| output.name.as_str());
    Some(Unresolved {
        rule: rules::UNKNOWN_OUTPUT,
        cause: format!("`{id}` declares {}", list_of_outputs(declared)),
        fix: "use one of those, or declare it".into(),
    })
}

/// Checks `steps.ID.outputs.NAME`. Only a filter step's outputs are known.
fn resolve_step_output(
    workflow: &Workflow<'_>,
    job: &Job<'_>,
    id: &str,
    name: &str,
) -> Option<Unresolved> {
    match workflow.filter_step(job, id) {
        Some(step) if writes_output(step, name) => None,
        Some(step) => {
            let groups = step.filters.groups.iter().map(|group| group.name.as_str());
            Some(Unresolved {
                rule: rules::UNKNOWN_OUTPUT,
                cause: format!("the filters are {}", list_of_outputs(groups)),
                fix: "use one of those, or add it".into(),
            })
        }
        None if job.step(id).is_some() => None,
        None => Some(Unresolved {
            rule: rules::UNKNOWN_OUTPUT,
            cause: format!("no step of `{}` has the id `{id}`", job.id),
            fix: "correct it, or set that id".into(),
        }),
    }
}

/// A filter step writes `GROUP`, `GROUP_count`, `GROUP_files` and `changes`. `ci-lanes select`
/// adds some outputs of its own.
fn writes_output(step: &FilterStep, name: &str) -> bool {
    match step.tool {
        Tool::PathsFilter => {}
        // tj-actions/changed-files has dozens of outputs, so only the group in a name is checked.
        Tool::ChangedFiles => return true,
        Tool::ChangedFilesByKey => {
            let mut endings = CHANGED_FILES_OUTPUTS.iter();
            let group =
                endings.find_map(|(ending, _)| name.strip_suffix(ending)?.strip_suffix('_'));
            return group.is_none_or(|group| has_group(step, group));
        }
    }
    let group = name.strip_suffix("_count").or(name.strip_suffix("_files"));
    name == "changes"
        || (step.stand_in.is_some() && OWN_OUTPUTS.contains(&name))
        || has_group(step, name)
        || group.is_some_and(|group| has_group(step, group))
}

fn list_of_outputs<'a>(names: impl Iterator<Item = &'a str>) -> String {
    let names: Vec<String> = names.map(|name| format!("`{name}`")).collect();
    if names.is_empty() {
        "no outputs".into()
    } else {
        names.join(", ")
    }
}

/// Without `--github`, `ci-lanes select` only prints, so every lane behind it is skipped.
fn select_without_outputs(workflow: &Workflow<'_>, filter: &FilterStep) -> Option<Finding> {
    let invocation = filter.stand_in.as_ref()?;
    let job = &workflow.jobs[workflow.find(&filter.job)?];
    let step = job.step(&filter.id)?;
    if invocation.has("--github") || step.text("run").contains("GITHUB_OUTPUT") {
        return None;
    }
    let is_read = job
        .references
        .iter()
        .any(|reference| match reference.parts()[..] {
            ["steps", id, "outputs", _] => id.eq_ignore_ascii_case(&filter.id),
            _ => false,
        });
    if !is_read {
        return None;
    }
    let problem = "this step writes no output, so no group ever matches";
    let finding = workflow.finding(rules::UNKNOWN_OUTPUT, step.body.line, problem);
    Some(finding.with_fix("add `--github`"))
}
