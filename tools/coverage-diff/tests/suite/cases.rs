//! Changes with reports that coverage.py wrote, scored from git and from a patch.

use std::fs;
use std::path::Path;

use gw_testkit::{Run, Sandbox, data};
use serde_json::{Value, json};

#[test]
fn labelled_cases_score_as_expected() {
    let cases: Vec<_> = fs::read_dir(data("testdata/coverage-diff"))
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .collect();
    assert!(cases.len() > 15);
    for case in cases {
        check_case(&case);
    }
}

fn check_case(case: &Path) {
    let expected = fs::read(case.join("expected.json")).unwrap();
    let expected: Value = serde_json::from_slice(&expected).unwrap();
    let project = Sandbox::repository();
    let base = commit_folder(&project, &case.join("base"));
    commit_folder(&project, &case.join("head"));

    let mut args = Vec::new();
    for name in strings(&expected["reports"]) {
        args.push(case.join(name).display().to_string());
    }
    args.extend(strings(&expected["flags"]));
    args.push(format!("--base={base}"));
    args.push(format!("--fail-under={}", expected["fail_under"]));
    args.push("--json".into());
    let from_git = run(&project, &args);
    args.push(format!("--diff-file={}", case.join("diff.patch").display()));
    let from_patch = run(&project, &args);

    let has_error = expected.get("evidence_error").is_some();
    // This case's error is that its patch hides a file's lines, which git still has.
    let patch_hides_lines = case.ends_with("marked-binary");
    check_verdict(case, &from_git, &expected, has_error && !patch_hides_lines);
    check_verdict(case, &from_patch, &expected, has_error);
    check_lines(case, &from_git, &expected);
    if !patch_hides_lines {
        check_lines(case, &from_patch, &expected);
    }
}

/// Copies `folder` into the project, commits it, and returns the commit.
fn commit_folder(project: &Sandbox, folder: &Path) -> String {
    project.copy_in(folder, "");
    // Under its real name, this file would apply to our own repository.
    let attributes = project.path("dot-gitattributes");
    if attributes.exists() {
        fs::rename(attributes, project.path(".gitattributes")).unwrap();
    }
    project.commit()
}

fn strings(list: &Value) -> Vec<String> {
    serde_json::from_value(list.clone()).unwrap()
}

fn run(project: &Sandbox, args: &[String]) -> Run {
    let args: Vec<&str> = args.iter().map(String::as_str).collect();
    project.run("coverage-diff", &args)
}

#[track_caller]
fn check_verdict(case: &Path, run: &Run, expected: &Value, expects_error: bool) {
    let context = format!("{}: {}", case.display(), run.transcript());
    assert_eq!(run.code == Some(0), expected["passes"], "{context}");
    let has_error = run.json()["evidence_errors"] != json!([]);
    assert_eq!(has_error, expects_error, "{context}");
}

#[track_caller]
fn check_lines(case: &Path, run: &Run, expected: &Value) {
    let context = format!("{}: {}", case.display(), run.transcript());
    let answer = run.json();
    assert_eq!(answer["total_num_lines"], expected["total"], "{context}");
    for (path, lines) in expected["files"].as_object().unwrap() {
        let missing = &answer["src_stats"][path]["violation_lines"];
        assert_eq!(*missing, lines["missing_lines"], "{context}");
    }
}
