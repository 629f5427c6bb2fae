//! Takes each guard out of a workflow in turn and expects a failure, which shows that its cases are tight.

mod mutants;

use gw_testkit::{Run, Sandbox, read};
use serde_json::json;

/// `harmless` has the lines that a mutant can have and still be sound.
fn every_guard_matters(name: &str, harmless: &[&str]) {
    let project = Sandbox::repository();
    for file in ["filters.yml", "registry.yml"] {
        project.write(
            format!(".github/{file}"),
            read(&format!("ci/workflows/{file}")),
        );
    }
    project.write("../cases.yml", read(&format!("ci/workflows/cases/{name}")));
    let workflow = read(&format!("ci/workflows/{name}"));
    assert_eq!(
        breach(&project, &workflow).map(|run| run.transcript()),
        None
    );

    let mutants = mutants::of(&workflow);
    assert!(mutants.len() >= 5, "only {} mutants", mutants.len());
    for mutant in mutants {
        if !harmless.iter().any(|line| mutant.workflow.contains(line)) {
            let removed = mutant.removed;
            let run = breach(&project, &mutant.workflow)
                .unwrap_or_else(|| panic!("nothing fails without {removed}"));
            assert_ne!(
                run.code,
                Some(2),
                "without {removed}, the workflow is not even valid: {}",
                run.transcript()
            );
        }
    }
}

/// The first of `ci-lanes check` and `ci-lanes golden` that objects to the workflow.
fn breach(project: &Sandbox, workflow: &str) -> Option<Run> {
    project.write("../workflow.yml", workflow);
    let checked = project.run("ci-lanes", &["check", "../workflow.yml", "--json"]);
    if checked.code != Some(0) || checked.json()["findings"] != json!([]) {
        return Some(checked);
    }
    let pinned = project.run(
        "ci-lanes",
        &["golden", "../cases.yml", "--workflow=../workflow.yml"],
    );
    (pinned.code != Some(0)).then_some(pinned)
}

#[test]
fn in_the_router() {
    every_guard_matters("router.yml", &[]);
}

#[test]
fn in_the_matrix_of_modules() {
    // A failure of `test` skips `coverage`, and the gate blocks a skip that the routing does not intend.
    every_guard_matters("modules.yml", &["needs: [select, coverage]"]);
}

#[test]
fn in_the_aggregate() {
    every_guard_matters("aggregate.yml", &[]);
}
