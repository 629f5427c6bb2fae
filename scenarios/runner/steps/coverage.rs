//! Steps about coverage reports.

use std::ops::Range;

use cucumber::then;

use crate::world::Project;

#[then(
    expr = "scoring added lines by number against {string}, as diff-cover does, finds {int} missing"
)]
fn missing_by_line_number(project: &mut Project, lcov: String, missing: usize) {
    let report = project.sandbox.read(lcov);
    let patch = project.sandbox.git(&["diff", "--unified=0", "main"]);
    let found = patch
        .lines()
        .filter(|line| line.starts_with("@@ "))
        .flat_map(added_lines)
        .filter(|number| report.contains(&format!("DA:{number},0\n")))
        .count();
    assert_eq!(found, missing);
}

/// Returns `3..5` for the hunk header `@@ -1 +3,2 @@`.
fn added_lines(header: &str) -> Range<usize> {
    let range = header.split(' ').nth(2).expect("a hunk header");
    let range = range.trim_start_matches('+');
    let (start, count) = range.split_once(',').unwrap_or((range, "1"));
    let start: usize = start.parse().expect("a line");
    let count: usize = count.parse().expect("a count");
    start..start + count
}
