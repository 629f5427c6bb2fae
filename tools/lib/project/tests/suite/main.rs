mod coverage_settings;
mod layouts;
mod pytest_settings;

use gw_project::{Project, RepoPath};
use gw_testkit::Sandbox;

const A_TEST: &str = "def test_it():\n    pass\n";

/// A working tree with these files, each given with its content.
fn tree(files: &[(&str, &str)]) -> Sandbox {
    let sandbox = Sandbox::default();
    for (path, content) in files {
        sandbox.write(path, content);
    }
    sandbox
}

/// Each line of `expected` is a role and a path. A path that is not there yet is created empty.
#[track_caller]
fn assert_roles(sandbox: &Sandbox, expected: &str) {
    let rows = expected
        .trim()
        .lines()
        .map(|line| line.trim().split_once(' ').unwrap());
    let rows: Vec<(&str, &str)> = rows.map(|(role, path)| (role, path.trim())).collect();
    for (_, path) in &rows {
        if !sandbox.path(path).exists() {
            sandbox.write(path, "");
        }
    }
    let project = Project::on_disk(&sandbox.path("")).unwrap();
    for (role, path) in rows {
        let found = project.classify(RepoPath::new(path));
        assert_eq!(found.role.name(), role, "{path}: {}", found.basis);
    }
}
