//! Steps that build a mission with the real Spec Kitty. They write only the files that a person would.

use cucumber::gherkin::Step;
use cucumber::{given, then, when};
use gw_testkit::Run;

use crate::world::{Project, doc_string};

const OFFLINE: [&str; 4] = [
    "SPEC_KITTY_NO_UPGRADE_CHECK",
    "SPEC_KITTY_NO_NAG",
    "SPEC_KITTY_SYNC_DISABLE",
    "CI",
];
const PLANNING: [(&str, &str); 2] = [
    (
        "spec.md",
        "# Totals\n\n## Functional Requirements\n\n| ID | Requirement | Status |\n|---|---|---|\n| FR-001 | The total is right. | Open |\n",
    ),
    (
        "plan.md",
        "# Plan\n\n## Technical Context\n\n**Language/Version**: Python 3.11\n**Primary Dependencies**: none\n",
    ),
];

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
    OFFLINE
        .into_iter()
        .for_each(|name| project.sandbox.set(name, "1"));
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
    let path = |file: &str| format!("kitty-specs/{slug}/{file}");
    PLANNING
        .into_iter()
        .for_each(|(file, text)| project.sandbox.write(path(file), text));
    let tasks = format!(
        "# Tasks\n\n## {id} - Work\n\n**Dependencies**: None\n**Requirement Refs**: FR-001\n"
    );
    project.sandbox.write(path("tasks.md"), tasks);
    let package = path(&format!("tasks/{id}-work.md"));
    let fields = "title: Work\ndependencies: []\nrequirement_refs: [FR-001]\nsubtasks: []\n\
        execution_mode: code_change\nowned_files: ['src/**']\nauthoritative_surface: src/\n";
    project.sandbox.write(
        &package,
        format!("---\nwork_package_id: {id}\n{fields}---\n# Work\n"),
    );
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
fn is_in(project: &mut Project, id: String, lane: String) {
    let status = spec_kitty(
        project,
        &format!("agent tasks status --mission {} --json", slug(project)),
    )
    .json();
    let package = status["work_packages"]
        .as_array()
        .expect("a list")
        .iter()
        .find(|it| it["id"] == id);
    assert_eq!(package.expect("that work package")["lane"], lane);
}

#[when("I run in a shell:")]
fn shell(project: &mut Project, step: &Step) {
    project.last_run = Some(project.sandbox.script(doc_string(step)));
}
