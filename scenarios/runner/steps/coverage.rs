//! Steps about coverage reports.

use cucumber::then;

use crate::world::Project;

#[then(
    expr = "scoring added lines by number against {string}, as diff-cover does, finds {int} missing"
)]
fn missing_by_line_number(project: &mut Project, lcov: String, missing: usize) {
    let (report, patch) = (
        project.sandbox.read(lcov),
        project.sandbox.git(&["diff", "--unified=0", "main"]),
    );
    let added = patch.lines().filter_map(|line| {
        line.strip_prefix("@@ ")?
            .split(" +")
            .nth(1)?
            .split(' ')
            .next()
    });
    let numbers = added.flat_map(|range| {
        let (start, count) = range.split_once(',').unwrap_or((range, "1"));
        (start.parse::<usize>().expect("a line")..).take(count.parse().expect("a count"))
    });
    assert_eq!(
        numbers
            .filter(|number| report.contains(&format!("DA:{number},0\n")))
            .count(),
        missing
    );
}
