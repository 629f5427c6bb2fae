//! Changes with reports that coverage.py wrote, scored from git and from a patch.

use gw_testkit::{Sandbox, data};
use serde_json::{Value, json};

#[test]
fn labelled_cases_score_as_expected() {
    let folders: Vec<_> = std::fs::read_dir(data("testdata/coverage-diff"))
        .unwrap()
        .map(|it| it.unwrap().path())
        .collect();
    assert!(folders.len() > 15);
    for case in folders {
        let want: Value =
            serde_json::from_slice(&std::fs::read(case.join("expected.json")).unwrap()).unwrap();
        let project = Sandbox::repository();
        let mut commits = Vec::new();
        for side in ["base", "head"] {
            project.copy_in(&case.join(side), "");
            let _ = std::fs::rename(
                project.path("dot-gitattributes"),
                project.path(".gitattributes"),
            );
            commits.push(project.commit());
        }
        let strings = |key: &str| {
            want[key]
                .as_array()
                .unwrap()
                .iter()
                .map(|it| it.as_str().unwrap().to_owned())
        };
        let mut args: Vec<String> = strings("reports")
            .map(|name| case.join(name).display().to_string())
            .chain(strings("flags"))
            .collect();
        args.extend([
            format!("--base={}", commits[0]),
            format!("--fail-under={}", want["fail_under"]),
            "--json".into(),
        ]);
        let patch = format!("--diff-file={}", case.join("diff.patch").display());
        for source in [None, Some(&patch)] {
            let run = project.run(
                "coverage-diff",
                &args
                    .iter()
                    .chain(source)
                    .map(String::as_str)
                    .collect::<Vec<_>>(),
            );
            let (answer, context) = (
                run.json(),
                format!("{} {source:?}: {}", case.display(), run.transcript()),
            );
            assert_eq!(run.code == Some(0), want["passes"], "{context}");
            // Only a patch can hide a file's lines.
            let hides_lines = case.ends_with("marked-binary");
            let expects_error =
                want.get("evidence_error").is_some() && (!hides_lines || source.is_some());
            assert_eq!(
                answer["evidence_errors"] != json!([]),
                expects_error,
                "{context}"
            );
            if !(hides_lines && source.is_some()) {
                assert_eq!(answer["total_num_lines"], want["total"], "{context}");
                for (path, lines) in want["files"].as_object().unwrap() {
                    assert_eq!(
                        answer["src_stats"][path]["violation_lines"], lines["missing_lines"],
                        "{context}"
                    );
                }
            }
        }
    }
}
