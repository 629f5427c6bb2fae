mod check;
mod conditions;
mod select;

use gw_testkit::Sandbox;

/// A repository whose `ci.yml` is the sound router, with these replacements made.
fn router(edits: &[(&str, &str)]) -> Sandbox {
    let project = Sandbox::repository();
    let edit = |text: String, (old, new): &(&str, &str)| {
        assert!(text.contains(old), "{old}");
        text.replacen(old, new, 1)
    };
    project.write(
        "ci.yml",
        edits
            .iter()
            .fold(gw_testkit::read("testdata/ci-lanes/router.yml"), edit),
    );
    project
}
