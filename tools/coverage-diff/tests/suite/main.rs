mod cases;
mod evidence;
mod filter;
mod flags;
mod statements;

use gw_testkit::{Run, Sandbox};
use serde_json::Value;

const BASE: &str = "def used():\n    return 1\n\n\ndef unused():\n    return 2\n";
const HEAD: &str = "def used():\n    return 10\n\n\ndef unused():\n    return 20\n";
const LINES: &str = "1 2 5 -6";

/// `src/m.py` goes from `base` on `main` to `head` on a branch.
fn project(base: &str, head: &str) -> Sandbox {
    let project = Sandbox::repository();
    project.write("src/m.py", base);
    project.commit();
    project.git(&["switch", "-qc", "topic"]);
    project.write("src/m.py", head);
    project.commit();
    project
}

/// Writes `../report` as LCOV. Lines are numbers, with a minus for those that never ran.
fn report(project: &Sandbox, files: &[(&str, &str)]) {
    let line = |line: &str| {
        line.strip_prefix('-')
            .map_or(format!("DA:{line},1\n"), |line| format!("DA:{line},0\n"))
    };
    let record = |(path, lines): &(&str, &str)| {
        format!(
            "SF:{path}\n{}end_of_record\n",
            lines.split_whitespace().map(line).collect::<String>()
        )
    };
    project.write("../report", files.iter().map(record).collect::<String>());
}

fn score(project: &Sandbox, flags: &[&str]) -> Run {
    project.run("coverage-diff", &[&["../report", "--json"], flags].concat())
}

/// A line for each file: `path covered missing`, or `path reason`.
fn outcome(run: &Run) -> Vec<String> {
    let answer = run.json();
    let stats = answer["src_stats"].as_object().unwrap().iter();
    let remarks = ["excluded", "evidence_errors"]
        .into_iter()
        .flat_map(|key| answer[key].as_array().unwrap());
    let word = |value: &Value| value.as_str().unwrap().to_owned();
    stats
        .map(|(path, it)| format!("{path} {} {}", it["covered_lines"], it["violation_lines"]))
        .chain(remarks.map(|it| format!("{} {}", word(&it["path"]), word(&it["reason"]))))
        .collect()
}
