//! The wheel, with pip and the `wheel` package as its judges.

use std::fs;

use gw_testkit::{Run, Sandbox, data, program_of, python_environment};

/// Makes a project whose folder `out` holds the wheel of one small program.
fn packed() -> Sandbox {
    let mut project = Sandbox::default();
    let environment = python_environment("ci/release");
    project.set("PYTHON", environment.join("bin/python"));
    project.shell(r#"printf '#!/bin/sh\necho "ran $*"' >tool"#);
    let mut packer = project.command(program_of("ci/release", "gw-release"));
    packer
        .args(["--out=out", "--glibc=2.28", "--program=tool", "--licence"])
        .arg(data("LICENSE"))
        .arg("wheel")
        .args([data("pyproject.toml"), data("README.md")]);
    Run::of(&mut packer).exits(0);
    project
}

#[test]
fn pip_installs_the_programs_the_plugin_and_nothing_else() {
    let project = packed();
    let printed = project.shell(
        r#""$PYTHON" -m pip install --quiet --no-index --target installed out/*.whl
        installed/bin/tool now
        ls installed"#,
    );
    assert!(
        printed.starts_with("ran now\nbin\ngatewright-"),
        "{printed}"
    );
    assert!(printed.ends_with("\npytest_gatewright\n"), "{printed}");
    assert_eq!(printed.lines().count(), 4, "{printed}");
}

#[test]
fn every_file_has_the_hash_that_the_record_gives() {
    // pip does not check the hashes, and `wheel unpack` does.
    let metadata = packed().shell(
        r#""$PYTHON" -m wheel unpack out/*.whl >/dev/null
        cat gatewright-*/*.dist-info/METADATA"#,
    );
    assert!(metadata.contains("Requires-Python: >=3.9\n"), "{metadata}");
    assert!(metadata.contains("\n\n# Gatewright\n"), "{metadata}");
    assert!(!metadata.contains("Requires-Dist"), "{metadata}");
}

#[test]
fn the_same_programs_give_the_same_bytes() {
    let [one, other] = [packed(), packed()]
        .map(|project| fs::read(project.path(project.shell("ls out/*.whl").trim())).unwrap());
    assert!(one == other);
}
