//! The wide router, and how a project comes to use it.

use gw_testkit::{Sandbox, json_lines};
use serde_json::{Value, json};

use crate::{dry_run, project};

fn new_project() -> Sandbox {
    let project = Sandbox::repository();
    project.run("dispatch", &["init"]).exits(0);
    project
}

fn answers(project: &Sandbox, flags: &[&str], requests: &[&str]) -> Vec<Value> {
    let args = [&["--batch"], flags].concat();
    let run = project.run_with_input("dispatch", &args, requests.join("\n") + "\n");
    let output = run.exits(0).stdout();
    let answers: Vec<Value> = output
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect();
    assert_eq!(answers.len(), requests.len());
    answers
}

#[track_caller]
fn assert_routes(project: &Sandbox, flags: &[&str], cases: &[(&str, Option<&str>)]) {
    let requests: Vec<&str> = cases.iter().map(|(request, _)| *request).collect();
    for ((request, expected), answer) in cases.iter().zip(answers(project, flags, &requests)) {
        assert_eq!(answer["profile_id"].as_str(), *expected, "{request}");
    }
}

fn assert_meets_the_target(file: &str) {
    let rows = json_lines(&format!("testdata/dispatch-requests/{file}"));
    let requests: Vec<&str> = rows
        .iter()
        .map(|row| row["request"].as_str().unwrap())
        .collect();
    let (mut right, mut wrong) = (0, 0);
    for (row, answer) in rows.iter().zip(answers(&new_project(), &[], &requests)) {
        let roles = row["roles"].as_array().unwrap();
        let role = &answer["profile_id"];
        if roles.contains(role) || (role.is_null() && roles.is_empty()) {
            right += 1;
        } else {
            wrong += usize::from(!role.is_null());
            println!("{row} went to {role}");
        }
    }
    let tally = format!("{right} right and {wrong} wrong of {}", rows.len());
    println!("{file}: {tally}");
    assert!(right * 100 >= rows.len() * 80, "{tally}");
    assert!(wrong * 100 <= rows.len() * 8, "{tally}");
}

#[test]
fn the_tuning_requests_meet_the_target() {
    assert_meets_the_target("tuning.jsonl");
}

#[test]
fn the_held_out_requests_meet_the_target() {
    assert_meets_the_target("held-out.jsonl");
}

#[test]
fn the_leading_verb_decides_and_hidden_words_do_not() {
    let cases = [
        ("review and fix it", Some("reviewer")),
        ("could you please review the fix", Some("reviewer")),
        ("I fixed the race, please review", Some("reviewer")),
        ("don't fix it, just review it", Some("reviewer")),
        ("prioritising the fixes", Some("planner")),
        ("write a test", Some("implementer")),
        ("write a spec", Some("architect")),
        ("report export is broken", Some("implementer")),
        ("`fix` it", None),
        ("fix/review.rs", None),
        ("she said \"review the plan\"", None),
        ("it is ugly and outdated", None),
        ("", None),
    ];
    assert_routes(&new_project(), &[], &cases);
}

#[test]
fn a_title_is_read_by_its_label_and_then_by_its_subject() {
    let cases = [
        (
            "feat(billing): yearly plan with a trial month",
            Some("implementer"),
        ),
        ("refactor(api)!: review queue", Some("implementer")),
        ("docs: fix the retry example", Some("curator")),
        ("[RFC] Smaller wheels", Some("architect")),
        ("[parser] SHOP-12: review the lexer", Some("reviewer")),
        ("Investigate: the parser is slow", Some("researcher")),
        ("Adding tmp to the ignore list", Some("implementer")),
        ("Fix a typo in the install notes", Some("curator")),
        ("Update docs/intro.md", Some("curator")),
        ("Fix the docs build", Some("implementer")),
        ("Search results page on Safari", Some("implementer")),
        ("search the logs", Some("researcher")),
        ("Running on a cluster", None),
        ("Timestamps", None),
        ("thanks for the new dashboard", None),
    ];
    assert_routes(&new_project(), &[], &cases);
}

#[test]
fn the_words_of_profiles_choose_within_a_role_and_reach_custom_roles() {
    let cases = [
        ("fix the login form", Some("mason")),
        ("fix the cron entry", Some("tinker")),
        ("review the privacy notice", Some("owl")),
        ("review it", None),
        ("vacuum the bookings", Some("vault")),
        ("the migrations are slow", Some("vault")),
        ("the timetable database", Some("vault")),
        ("event sourcing, maybe", Some("atlas")),
        ("invoice rows in postgres", None),
        ("see src/postgres.py", None),
        // The only manager is not active.
        ("coordinate the refund", None),
    ];
    assert_routes(&project(), &["--router=wide"], &cases);
    let refuse = ["--router=wide", "--keyword-only=refuse"];
    assert_routes(&project(), &refuse, &[("postgres is down", None)]);
    let select = ["--router=wide", "--keyword-only=select"];
    let tie = [("invoice rows in postgres", Some("vault"))];
    assert_routes(&project(), &select, &tie);
}

#[test]
fn explain_gives_the_words_and_the_step_that_decided() {
    let args = [
        "--router=wide",
        "--explain",
        "patching the cron for postgres",
    ];
    let verb = "the leading verb 'patching' points to implementer";
    assert_eq!(
        dry_run(&project(), &args)["explanation"],
        json!([
            {"profile_id": "tinker", "verdict": "won",
             "why": format!("{verb}, and its keywords match 'cron'; priority 40")},
            {"profile_id": "mason", "verdict": "lost",
             "why": format!("{verb}, but another's own words match better")},
            {"profile_id": "vault", "verdict": "lost",
             "why": "its keywords match 'postgres', but what is asked for beats a keyword"},
        ])
    );
}

#[test]
fn init_switches_it_on_only_in_a_new_project_and_the_flag_wins() {
    let by_table = [("review and fix it", Some("implementer"))];
    assert_routes(&new_project(), &["--router=spec-kitty"], &by_table);

    let existing = project();
    existing.run("dispatch", &["init"]).exits(0);
    assert!(!existing.path(".gatewright.yml").exists());

    let decided = Sandbox::repository();
    decided.write(".gatewright.yml", "dispatch: {router: spec-kitty}\n");
    decided.run("dispatch", &["init"]).exits(0);
    assert_routes(&decided, &[], &by_table);
}

#[test]
fn lint_accepts_a_phrase_as_a_keyword_only_for_the_wide_router() {
    let project = project();
    let lint = || project.run("dispatch", &["profiles", "lint"]);
    lint().says("2 warnings");
    project.write(".gatewright.yml", "dispatch: {router: wide}\n");
    lint().says("0 warnings");
}
