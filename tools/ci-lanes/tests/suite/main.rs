//! Tests of the built program, most of them on edited copies of one sound workflow.

mod check;
mod conditions;
mod golden;
mod init;
mod init_carried;
mod proof;
mod routing;
mod select;

use gw_testkit::Sandbox;

/// A repository whose `ci.yml` is the sound router, with these replacements made.
fn router(edits: &[(&str, &str)]) -> Sandbox {
    let mut workflow = gw_testkit::read("testdata/ci-lanes/router.yml");
    for (old, new) in edits {
        assert!(workflow.contains(old), "{old}");
        workflow = workflow.replacen(old, new, 1);
    }
    let project = Sandbox::repository();
    project.write("ci.yml", workflow);
    project
}
