//! Where things are: in Bazel's runfiles, or around Cargo's manifest and target directories.

use std::env;
use std::path::{Path, PathBuf};

pub const PROGRAMS: [&str; 6] = [
    "ci-lanes",
    "coverage-diff",
    "dispatch",
    "prose-scan",
    "review-gate",
    "scenario-contract",
];

fn runfiles() -> Option<PathBuf> {
    Some(Path::new(&env::var_os("TEST_SRCDIR")?).join(env::var_os("TEST_WORKSPACE")?))
}

/// A file or folder, by its path from the root of the repository.
pub fn data(path: &str) -> PathBuf {
    let root = runfiles().unwrap_or_else(|| {
        let package = PathBuf::from(
            env::var_os("CARGO_MANIFEST_DIR").expect("run tests through Cargo or Bazel"),
        );
        package
            .ancestors()
            .find(|folder| folder.join("Cargo.lock").exists())
            .expect("a workspace root")
            .to_owned()
    });
    let found = root.join(path);
    assert!(
        found.exists(),
        "{path} is missing; under Bazel, add it to the test's `data`"
    );
    found
}

/// One of the built tools.
pub fn program(name: &str) -> PathBuf {
    program_of(&format!("tools/{name}"), name)
}

/// A built program, by its package and its name.
pub fn program_of(package: &str, name: &str) -> PathBuf {
    let folder = runfiles()
        .map(|root| root.join(package))
        .unwrap_or_else(|| {
            // Cargo puts test executables in `deps`, beside the programs.
            let test = env::current_exe().expect("the test's own path");
            test.ancestors()
                .nth(2)
                .expect("a target directory")
                .to_owned()
        });
    let found = folder.join(format!("{name}{}", env::consts::EXE_SUFFIX));
    assert!(
        found.exists(),
        "{name} is not built; use `cargo test --workspace`, or add it to the test's `data`"
    );
    found
}

pub fn read(path: &str) -> String {
    std::fs::read_to_string(data(path)).unwrap_or_else(|error| panic!("{path}: {error}"))
}

pub fn json_lines(path: &str) -> Vec<serde_json::Value> {
    let rows: Vec<_> = read(path)
        .lines()
        .map(|line| serde_json::from_str(line).expect("a line of JSON"))
        .collect();
    assert!(!rows.is_empty(), "{path} has no rows");
    rows
}
