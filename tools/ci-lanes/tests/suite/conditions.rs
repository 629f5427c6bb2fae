//! `if:` as the runner evaluates it.

use crate::router;

/// The fate of an extra job in the router, with these needs and this condition.
///
/// The change matches the group `status` alone, so the job `package` is skipped.
fn fate(needs: &str, condition: &str) -> String {
    let job = format!(
        "  probe:\n    needs: [{needs}]\n    if: {}\n    steps: []\n  lint:\n",
        serde_json::json!(condition)
    );
    let project = router(&[
        ("  lint:\n", &job),
        ("on: pull_request", "on: [push, pull_request]"),
    ]);
    let run = project.run_with_input(
        "ci-lanes",
        &["select", "--workflow=ci.yml", "--paths-from=-", "--json"],
        "src/app/status/a.py",
    );
    run.exits(0).json()["jobs"]["probe"]
        .as_str()
        .unwrap()
        .into()
}

#[test]
fn values_are_coerced_as_on_the_runner() {
    for (condition, want) in [
        ("needs.changes.outputs.cli", "run"),
        ("needs.changes.outputs.status == true", "skip"),
        ("NEEDS.Changes.outputs['Status'] == 'TRUE'", "run"),
        ("needs.changes.outputs.absent == false", "run"),
        ("${{ false }}\n", "run"),
        ("fromJSON(needs.changes.outputs.cli)", "skip"),
        (
            "(needs.changes.outputs.cli == 'true' && 'a' || 'b') == 'b'",
            "run",
        ),
        (
            "startsWith(format('{0}!', needs.changes.result), 'SUCC')",
            "run",
        ),
        ("github.event_name == 'push'", "unknown"),
        ("github.event_name == 'schedule'", "skip"),
        ("github.ref == 'a' && github.ref == 'b'", "skip"),
        ("vars.X || needs.changes.outputs.status == 'true'", "run"),
    ] {
        assert_eq!(fate("changes", condition), want, "{condition}");
    }
}

#[test]
fn a_skip_spreads_unless_a_status_function_stops_it() {
    for (needs, condition, want) in [
        ("package", "true", "skip"),
        ("router-gate", "true", "skip"),
        ("package", "success() || failure()", "skip"),
        (
            "package",
            "!cancelled() && needs.package.result == 'skipped'",
            "run",
        ),
        (
            "package, changes",
            "always() && !contains(needs.*.result, 'failure')",
            "run",
        ),
    ] {
        assert_eq!(fate(needs, condition), want, "{needs}: {condition}");
    }
}
