//! Steps that build a mission with the real Spec Kitty. They write only the files that a person
//! would write.

use cucumber::gherkin::Step;
use cucumber::{given, then, when};
use gw_testkit::Run;

use crate::world::{Project, doc_string};

/// With these variables set, Spec Kitty neither prompts nor uses the network.
const OFFLINE: [&str; 4] = [
    "SPEC_KITTY_NO_UPGRADE_CHECK",
    "SPEC_KITTY_NO_NAG",
    "SPEC_KITTY_SYNC_DISABLE",
    "CI",
];

const SPEC: &str = "\
# Totals

## Functional Requirements

| ID | Requirement | Status |
|---|---|---|
| FR-001 | The total is right. | Open |
";

const PLAN: &str = "\
# Plan

## Technical Context

**Language/Version**: Python 3.11
**Primary Dependencies**: none
";

const TASKS: &str = "\
# Tasks

## {id} - Work

**Dependencies**: None
**Requirement Refs**: FR-001
";

const WORK_PACKAGE: &str = "\
---
work_package_id: {id}
title: Work
dependencies: []
requirement_refs: [FR-001]
subtasks: []
execution_mode: code_change
owned_files: ['src/**']
authoritative_surface: src/
---
# Work
";

/// Runs Spec Kitty with the words of `line`, and checks that it succeeds.
fn spec_kitty(project: &Project, line: &str) -> Run {
    Run::of(project.sandbox.command("spec-kitty").args(line.split(' ')))
        .exits(0)
        .clone()
}

fn slug(project: &Project) -> &str {
    project
        .mission
        .as_deref()
        .expect("no mission has been made; add a `Given a mission` step")
}

#[given("Spec Kitty is set up")]
fn init(project: &mut Project) {
    for name in OFFLINE {
        project.sandbox.set(name, "1");
    }
    project.sandbox.commit();
    spec_kitty(project, "init --non-interactive --ai claude");
    project.sandbox.commit();
}

#[given(expr = "a mission {string} planned on a topic branch with the work package {word}")]
fn mission(project: &mut Project, name: String, id: String) {
    project.sandbox.git(&["switch", "-qc", "work"]);
    let created = spec_kitty(
        project,
        &format!("agent mission create {name} --json --topology lanes_with_coord"),
    );
    let slug = created.json()["mission_slug"]
        .as_str()
        .expect("a slug")
        .to_owned();
    let folder = format!("kitty-specs/{slug}");
    let package = format!("{folder}/tasks/{id}-work.md");
    for (path, template) in [
        (format!("{folder}/spec.md"), SPEC),
        (format!("{folder}/plan.md"), PLAN),
        (format!("{folder}/tasks.md"), TASKS),
        (package.clone(), WORK_PACKAGE),
    ] {
        project.sandbox.write(path, template.replace("{id}", &id));
    }
    project.sandbox.commit();
    spec_kitty(
        project,
        &format!("agent mission finalize-tasks --mission {slug} --json"),
    );
    project.sandbox.set("WP_FILE", package);
    project.sandbox.set("MISSION", &slug);
    project.mission = Some(slug);
}

#[given(expr = "the work package {word} has been moved to lane {string}")]
fn move_to(project: &mut Project, id: String, lane: String) {
    spec_kitty(
        project,
        &format!(
            "agent tasks move-task {id} --to {lane} --mission {} --agent claude",
            slug(project)
        ),
    );
}

#[then(expr = "the work package {word} is in lane {string}")]
fn is_in_lane(project: &mut Project, id: String, lane: String) {
    let status = spec_kitty(
        project,
        &format!("agent tasks status --mission {} --json", slug(project)),
    )
    .json();
    let package = status["work_packages"]
        .as_array()
        .expect("a list")
        .iter()
        .find(|package| package["id"] == id);
    assert_eq!(package.expect("that work package")["lane"], lane);
}

#[when("I run in a shell:")]
fn shell(project: &mut Project, step: &Step) {
    project.last_run = Some(project.sandbox.script(doc_string(step)));
}
