//! The job that runs the project's tests today, and what a new workflow can take over from it.

use std::sync::LazyLock;

use gw_files::yaml::Node;
use gw_project::{Matrix, Project, RepoPath};
use regex::Regex;

use super::existing_matrix;
use super::workflow_parts::{entries, holds_expression, lines_of, steps, text};
use crate::workflow::read_triggers;

static RUNS_TESTS: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"\b(pytest|tox|nox)\b|\btests?(\.sh)?$").expect("a valid pattern")
});

#[derive(Default)]
pub struct ExistingJob {
    pub matrix: Matrix,
    /// Each is a name and its settings.
    pub services: Vec<(Node, Node)>,
    pub variables: Vec<(Node, Node)>,
    pub working_directory: Option<String>,
    pub not_carried: Vec<String>,
}

/// A workflow's path, the workflow, and one of its jobs.
type Found<'a> = (&'a str, &'a Node, &'a Node);

impl ExistingJob {
    /// `own_path` is the workflow that is being written.
    pub fn find(project: &Project<'_>, files: &[String], own_path: &str) -> Self {
        let mut workflows = Vec::new();
        let mut unread = Vec::new();
        for path in files.iter().map(|file| RepoPath::new(file)) {
            let is_workflow = path.parent().as_str() == ".github/workflows"
                && path.has_extension(&["yml", "yaml"]);
            if !is_workflow || path.as_str() == own_path {
                continue;
            }
            match project
                .tree()
                .text(path)
                .ok()
                .and_then(|text| Node::parse(&text).ok())
            {
                Some(workflow) => workflows.push((path.as_str(), workflow)),
                None => unread.push(format!("{path}, which does not parse")),
            }
        }
        let mut jobs: Vec<Found<'_>> = Vec::new();
        for (path, workflow) in &workflows {
            let all = entries(workflow.get("jobs")).iter().map(|(_, job)| job);
            jobs.extend(
                all.filter(|job| test_step(job).is_some())
                    .map(|job| (*path, workflow, job)),
            );
        }
        // A job that only lints through tox seldom has services or a matrix.
        let best = jobs.into_iter().min_by_key(|(_, workflow, job)| {
            (
                !checks_changes(workflow),
                job.get("services").is_none(),
                job.get("strategy").is_none(),
            )
        });
        let mut existing = best.map(Self::read).unwrap_or_default();
        existing.not_carried.extend(unread);
        existing
    }

    fn read((path, workflow, job): Found<'_>) -> Self {
        let mut existing = Self {
            matrix: existing_matrix::of(job, path),
            ..Self::default()
        };
        for (name, service) in entries(job.get("services")) {
            if holds_expression(name) || holds_expression(service) {
                existing.note(
                    path,
                    &format!("the service {}, which has an expression", text(name)),
                );
            } else {
                existing.services.push((name.clone(), service.clone()));
            }
        }
        // Each level outranks those before it.
        for level in [Some(workflow), Some(job), test_step(job)]
            .into_iter()
            .flatten()
        {
            for (name, value) in entries(level.get("env")) {
                existing
                    .variables
                    .retain(|(earlier, _)| earlier.text() != name.text());
                if holds_expression(name) || holds_expression(value) {
                    existing.note(
                        path,
                        &format!("the variable {}, which has an expression", text(name)),
                    );
                } else {
                    existing.variables.push((name.clone(), value.clone()));
                }
            }
            let defaults = level.get("defaults").and_then(|it| it.get("run"));
            if let Some(folder) = defaults.unwrap_or(level).get("working-directory") {
                existing.working_directory = Some(text(folder).to_owned());
            }
        }
        if job.get("container").is_some() {
            existing.note(path, "the container");
        }
        for line in steps(job)
            .flat_map(lines_of)
            .filter(|line| sets_the_machine_up(line))
        {
            existing.note(path, &format!("the command `{line}`"));
        }
        existing
    }

    fn note(&mut self, path: &str, what: &str) {
        self.not_carried.push(format!("{what} ({path})"));
    }
}

/// A nightly or a release workflow often runs other tests than a pull request has to pass.
fn checks_changes(workflow: &Node) -> bool {
    let is_of_change =
        |event: &&str| matches!(*event, "pull_request" | "merge_group" | "workflow_call");
    read_triggers(workflow).iter().any(is_of_change)
}

fn test_step(job: &Node) -> Option<&Node> {
    let runs_tests = |line: &str| RUNS_TESTS.is_match(line) && !line.contains("install");
    steps(job).find(|step| lines_of(step).any(runs_tests))
}

fn sets_the_machine_up(line: &str) -> bool {
    let signs = [
        "apt-get install",
        "apt install",
        "docker ",
        "npm ",
        "migrate",
        "playwright install",
    ];
    signs.iter().any(|sign| line.contains(sign))
}
