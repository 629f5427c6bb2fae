//! Holds a workflow to the lanes that its contract gives for each kind of change, and shows that the hold is tight.

mod mutants;

use gw_testkit::{Sandbox, read};

const CLI: &str = "src/app/cli/a.py";
const STATUS: &str = "src/app/status/b.py";
const BEFORE: &str = "'Old.'\nx = 1\n";
const PROSE: &str = "'New.'\nx = 1\n";
const CODE: &str = "'Old.'\nx = 2\n";

const CHANGES: [(&str, &[(&str, &str)]); 9] = [
    ("prose-only", &[(CLI, PROSE)]),
    ("cli code", &[(CLI, CODE)]),
    ("status code", &[(STATUS, CODE)]),
    ("prose-only in status", &[(STATUS, PROSE)]),
    ("mixed", &[(CLI, PROSE), (STATUS, CODE)]),
    ("docs-only", &[("docs/index.md", "New.\n")]),
    ("config", &[("pyproject.toml", "[project]\n")]),
    (
        "unmapped source",
        &[(STATUS, CODE), ("src/app/other.py", CODE)],
    ),
    ("null base", &[]),
];

/// For each change above, in order: its name, the jobs that run and the modules that are selected.
pub type Contract<'a> = [(&'a str, &'a str, &'a str); CHANGES.len()];

pub fn verify(workflow: &str, contract: &Contract<'_>) {
    let project = Sandbox::repository();
    for name in ["filters.yml", "registry.yml"] {
        project.write(
            format!(".github/{name}"),
            read(&format!("ci/workflows/{name}")),
        );
    }
    [CLI, STATUS]
        .iter()
        .for_each(|path| project.write(path, BEFORE));
    let base = project.commit();
    let ranges = CHANGES.map(|(_, files)| {
        project.git(&["switch", "-q", "--detach", &base]);
        files
            .iter()
            .for_each(|(path, text)| project.write(path, text));
        [
            format!(
                "--base={}",
                if files.is_empty() {
                    "0".repeat(40)
                } else {
                    base.clone()
                }
            ),
            format!("--head={}", project.commit()),
        ]
    });
    let breach = |text: &str| {
        project.write("../workflow.yml", text);
        let checked = project.run("ci-lanes", &["check", "../workflow.yml", "--json"]);
        if checked.code == Some(0) && checked.json()["findings"] == serde_json::json!([]) {
            contract_breach(&project, contract, &ranges)
        } else {
            Some(checked.transcript())
        }
    };

    let text = read(&format!("ci/workflows/{workflow}"));
    assert_eq!(breach(&text), None);
    let mutants = mutants::of(&text);
    assert!(mutants.len() >= 5, "only {} mutants", mutants.len());
    for (what, mutant) in mutants {
        let breach = breach(&mutant).unwrap_or_else(|| panic!("nothing fails without {what}"));
        assert!(
            !breach.starts_with("exit Some(2)"),
            "without {what}, the workflow is not even valid: {breach}"
        );
    }
}

fn contract_breach(
    project: &Sandbox,
    contract: &Contract<'_>,
    ranges: &[[String; 2]],
) -> Option<String> {
    contract
        .iter()
        .zip(CHANGES)
        .zip(ranges)
        .find_map(|((want, (change, _)), [base, head])| {
            let answer = project
                .run(
                    "ci-lanes",
                    &["select", "--workflow=../workflow.yml", base, head, "--json"],
                )
                .exits(0)
                .json();
            let running = answer["jobs"]
                .as_object()
                .unwrap()
                .iter()
                .filter(|(_, fate)| *fate != "skip");
            let jobs: Vec<_> = running
                .map(|(job, fate)| {
                    if fate == "run" {
                        job.clone()
                    } else {
                        format!("{job}?")
                    }
                })
                .collect();
            let modules: Vec<_> = answer["modules"]
                .as_array()
                .unwrap()
                .iter()
                .filter_map(serde_json::Value::as_str)
                .collect();
            let got = (change, &*jobs.join(" "), &*modules.join(" "));
            (got != *want).then(|| format!("got {got:?}, want {want:?}"))
        })
}
