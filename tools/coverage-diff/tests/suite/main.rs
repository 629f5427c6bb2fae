//! Runs the built program on small repositories. The helpers here are shared by every module.

mod cases;
mod evidence;
mod filter;
mod flags;
mod stale;
mod statements;

use gw_testkit::{Run, Sandbox};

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
    let mut lcov = String::new();
    for (path, lines) in files {
        lcov += &format!("SF:{path}\n");
        for line in lines.split_whitespace() {
            lcov += &match line.strip_prefix('-') {
                Some(missed) => format!("DA:{missed},0\n"),
                None => format!("DA:{line},1\n"),
            };
        }
        lcov += "end_of_record\n";
    }
    project.write("../report", lcov);
}

fn score(project: &Sandbox, flags: &[&str]) -> Run {
    project.run("coverage-diff", &[&["../report", "--json"], flags].concat())
}

/// Sums up the answer in a line for each file: `path covered missing`, or `path reason`.
fn outcome(run: &Run) -> Vec<String> {
    let answer = run.json();
    let mut lines = Vec::new();
    for (path, stats) in answer["src_stats"].as_object().unwrap() {
        let covered = &stats["covered_lines"];
        let missing = &stats["violation_lines"];
        lines.push(format!("{path} {covered} {missing}"));
    }
    for key in ["excluded", "evidence_errors"] {
        for remark in answer[key].as_array().unwrap() {
            let path = remark["path"].as_str().unwrap();
            let reason = remark["reason"].as_str().unwrap();
            lines.push(format!("{path} {reason}"));
        }
    }
    lines
}
