//! A Python environment with the real pytest, which the first test to need it installs.

use std::fs::{self, File};
use std::path::PathBuf;
use std::process::Command;
use std::sync::LazyLock;

use gw_testkit::{Run, data, program};

const REQUIREMENTS: &str = "tools/review-gate/tests/pytest/requirements.txt";

/// The environment's folder. `GATEWRIGHT_TEST_PYTHON` names another interpreter than `python3`.
pub static ENVIRONMENT: LazyLock<PathBuf> = LazyLock::new(|| {
    let python = std::env::var("GATEWRIGHT_TEST_PYTHON").unwrap_or_else(|_| "python3".into());
    let version = Run::of(Command::new(&python).arg("--version"))
        .exits(0)
        .stdout();
    // Bazel gives each test one writable folder. Under Cargo the environment is kept between runs.
    let parent = match std::env::var_os("TEST_TMPDIR") {
        Some(folder) => PathBuf::from(folder),
        None => program("review-gate").with_file_name(""),
    };
    let folder = parent.join(format!("pytest-for-{}", version.trim().replace(' ', "-")));

    // cargo-nextest runs each test in a process of its own.
    let lock = File::create(parent.join("pytest.lock")).unwrap();
    lock.lock().unwrap();
    let wanted = gw_testkit::read(REQUIREMENTS);
    let installed = folder.join("installed.txt");
    if fs::read_to_string(&installed).ok().as_ref() != Some(&wanted) {
        Run::of(
            Command::new(&python)
                .args(["-m", "venv", "--clear"])
                .arg(&folder),
        )
        .exits(0);
        let mut pip = Command::new(folder.join("bin/pip"));
        Run::of(
            pip.args(["install", "--quiet", "--requirement"])
                .arg(data(REQUIREMENTS)),
        )
        .exits(0);
        fs::write(installed, wanted).unwrap();
    }
    folder
});
