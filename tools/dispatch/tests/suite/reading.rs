//! Profiles, context, glossary and model.

use gw_testkit::Sandbox;
use serde_json::{Value, json};

use crate::{dry_run, project};

const MASON: &str = ".kittify/charter-packs/agent_profiles/mason.agent.yaml";

#[test]
fn a_bad_profile_is_named_with_its_line_and_a_failure_keeps_stderr_to_one_object() {
    let project = project();
    project.write(
        MASON,
        project
            .read(MASON)
            .replace("routing-priority: 60", "routing-priority: 101"),
    );
    project
        .run("dispatch", &["fix it", "--dry-run"])
        .exits(0)
        .says("mason.agent.yaml:4: make `routing-priority`")
        .says("(tinker)");
    let error: Value = serde_json::from_str(
        &project
            .run("dispatch", &["hello", "--json"])
            .exits(1)
            .stderr,
    )
    .unwrap();
    assert!(
        error["warnings"][0]
            .as_str()
            .unwrap()
            .contains("mason.agent.yaml:4")
    );
    project
        .run("dispatch", &["profiles", "lint"])
        .exits(1)
        .says("BAD_PROFILE")
        .says("\"zero-downtime\" can never match");
    project.write(".kittify/config.yaml", "charter: [oops");
    project
        .run("dispatch", &["fix it"])
        .exits(2)
        .says(r#"{"error": "bad_input""#);
}

#[test]
fn an_id_that_misses_its_activation_by_case_alone_is_named() {
    let project = project();
    project.write(MASON, project.read(MASON).replace("id: mason", "id: Mason"));
    project
        .run("dispatch", &["fix it", "--dry-run"])
        .exits(0)
        .says("mason.agent.yaml:1: it is activated as \"mason\"");
}

#[test]
fn a_file_refines_a_built_in_profile_and_filters_apply_to_both_layouts() {
    let mut project = project();
    let profile = |id: &str, rest: &str| {
        format!(
            "profile_id: {id}\nname: N\nrole: Manager\npurpose: p\n\
             specialization: {{primary_focus: f}}\n{rest}"
        )
    };
    project.set("SPEC_KITTY_PACKS_ROOT", project.outside("packs"));
    project.write(
        "../packs/built-in/agent_profiles/a.agent.yaml",
        profile("a", ""),
    );
    project.write(
        "../packs/built-in/agent_profiles/b.agent.yaml",
        profile("b", "routing_priority: '60'"),
    );
    project.write(
        ".kittify/doctrine/agent_profiles/c.agent.yaml",
        profile("c", "routing-priority: 99\napplies_to_languages: [Go]"),
    );
    project.write(
        ".kittify/config.yaml",
        "activated_agent_profiles: [a, b, c]",
    );
    assert_eq!(dry_run(&project, &["track it"])["profile_id"], "b");
    project.write(
        ".kittify/charter-packs/agent_profiles/a.agent.yaml",
        "\u{feff}profile-id: a\r\nrouting-priority: 61\r\n",
    );
    assert_eq!(dry_run(&project, &["track it"])["profile_id"], "a");
    project.shell("rm .kittify/charter/charter.yaml");
    assert_eq!(dry_run(&project, &["track it"])["profile_id"], "c");
    project.write(
        ".kittify/charter/interview/answers.yaml",
        "answers: {testing: We use pytest.}",
    );
    assert_eq!(dry_run(&project, &["track it"])["profile_id"], "a");
}

#[test]
fn the_context_follows_the_charter_and_hashes_alike_anywhere() {
    let (here, there) = (project(), project());
    let markdown = ".kittify/charter/charter.md";
    there.write(markdown, there.read(markdown).replace('\n', "\r\n"));
    let [one, other] = [&here, &there].map(|project| dry_run(project, &["fix it"]));
    assert_eq!(
        one["governance_context_hash"],
        other["governance_context_hash"]
    );
    let text = one["governance_context_text"].as_str().unwrap();
    assert!(
        [
            "FERRY-1",
            "Fares are whole cents",
            "keeps its test for good",
            "ferry booking service"
        ]
        .iter()
        .all(|it| text.contains(it)),
        "{text}"
    );
    assert!(
        !dry_run(&here, &["investigate it"])["governance_context_text"]
            .as_str()
            .unwrap()
            .contains("whole cents")
    );
}

#[test]
fn the_glossary_and_the_catalog_give_their_advice() {
    let answer = dry_run(
        &project(),
        &[
            "review berths and crossings",
            "--profile=quill",
            "--model-catalog=model-catalog.yaml",
        ],
    );
    let scan = &answer["glossary_observations"];
    assert_eq!(
        scan["matched_urns"],
        json!(["glossary:5c2f64c7", "glossary:d916ba52"])
    );
    assert_eq!(
        scan["all_conflicts"][0]["candidate_senses"][1]["confidence"],
        0.6
    );
    assert_eq!(answer["recommendation"]["candidates"][0]["score"], 0.59875);
}

#[test]
fn a_batch_answers_every_line_even_a_bad_one() {
    let input = format!("plan it\r\nhello\n{}\n\nreview it", "x".repeat(2 << 20));
    let run = project().run_with_input("dispatch", &["--batch"], input);
    let kind = |line: &str| {
        let answer: Value = serde_json::from_str(line).unwrap();
        answer
            .get("router_confidence")
            .unwrap_or(&answer["error"])
            .as_str()
            .unwrap()
            .to_owned()
    };
    assert_eq!(
        run.stdout().lines().map(kind).collect::<Vec<_>>(),
        [
            "canonical_verb",
            "routing_failed",
            "bad_input",
            "routing_failed",
            "ambiguous"
        ]
    );
}

#[test]
fn a_new_project_falls_back_until_init_and_keeps_its_config() {
    let project = Sandbox::repository();
    project.write(".kittify/config.yaml", "vcs: git");
    assert_eq!(
        dry_run(&project, &["--", "init"])["profile_id"],
        "generic-agent"
    );
    project.run("dispatch", &["--dry-run", "init"]).exits(2);
    assert_eq!(project.read(".kittify/config.yaml"), "vcs: git");
    for _ in 0..2 {
        project.run("dispatch", &["init"]).exits(0);
        assert_eq!(
            dry_run(&project, &["review and fix it"])["profile_id"],
            "implementer"
        );
    }
    assert!(
        project
            .read(".kittify/config.yaml")
            .starts_with("vcs: git\nactivated")
    );
    project
        .run("dispatch", &["profiles", "lint"])
        .exits(0)
        .says("0 warnings");
    Sandbox::default()
        .run("dispatch", &["fix it"])
        .exits(1)
        .says("git_resolution_failed");
}
