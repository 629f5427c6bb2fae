//! Python environments with the real runners, which the first test to need one installs.

use std::env;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::locate::{data, read, writable_folder};
use crate::run::Run;

const PINNED_WHEELS: &str = "GATEWRIGHT_TEST_WHEELS";

/// The interpreter for tests. `GATEWRIGHT_TEST_PYTHON` names another than `python3`, and Bazel
/// sets it to the pinned one.
pub fn python() -> PathBuf {
    let named = env::var_os("GATEWRIGHT_TEST_PYTHON").unwrap_or_else(|| "python3".into());
    dunce::canonicalize(Path::new(&named)).unwrap_or_else(|_| named.into())
}

/// The folders that hold the wheels of a [`python_environment`], so that pip needs no index.
///
/// Bazel gives a test the pinned ones. Under Cargo they are downloaded with the environment.
pub(crate) fn wheel_folders(environment: &Path) -> Vec<PathBuf> {
    let Ok(pinned) = env::var(PINNED_WHEELS) else {
        return vec![environment.join("wheels")];
    };
    pinned
        .split_whitespace()
        .map(|wheel| data(wheel).with_file_name(""))
        .collect()
}

/// The folder of an environment with the packages in `PACKAGE/tests/pytest/requirements.txt`, where
/// `package` is a folder of this repository.
pub fn python_environment(package: &str) -> PathBuf {
    let requirements = format!("{package}/tests/pytest/requirements.txt");
    let version = Run::of(Command::new(python()).arg("--version"))
        .exits(0)
        .stdout();
    let name = format!("{package}-{}", version.trim()).replace(['/', ' '], "-");
    let folder = writable_folder().join(&name);

    // cargo-nextest runs each test in a process of its own.
    let lock = File::create(writable_folder().join(format!("{name}.lock"))).unwrap();
    lock.lock().unwrap();
    let wanted = read(&requirements);
    let installed = folder.join("installed.txt");
    if fs::read_to_string(&installed).ok().as_ref() != Some(&wanted) {
        install(&folder, &data(&requirements));
        fs::write(installed, wanted).unwrap();
    }
    folder
}

fn install(folder: &Path, requirements: &Path) {
    let mut venv = Command::new(python());
    Run::of(venv.args(["-m", "venv", "--clear"]).arg(folder)).exits(0);
    let pip = |command: &str| {
        let mut pip = Command::new(folder.join("bin/python"));
        pip.args(["-m", "pip", command, "--quiet", "--requirement"])
            .arg(requirements);
        pip
    };
    if env::var_os(PINNED_WHEELS).is_none() {
        Run::of(pip("download").arg("--dest").arg(folder.join("wheels"))).exits(0);
    }
    let mut install = pip("install");
    for wheels in wheel_folders(folder) {
        install.arg("--find-links").arg(wheels);
    }
    Run::of(install.arg("--no-index")).exits(0);
}
