use std::fs;

use gw_testkit::{PROGRAMS, Run, Sandbox, data, program_of, read};

const VERSION: &str = env!("CARGO_PKG_VERSION");

#[test]
fn every_program_has_the_one_version_a_man_page_and_completions() {
    for file in ["Cargo.toml", "MODULE.bazel", "action.yml"] {
        assert!(read(file).contains(&format!("\"{VERSION}\"")), "{file}");
    }
    let project = Sandbox::default();
    for (program, subcommand) in PROGRAMS
        .into_iter()
        .zip(["select", "score", "ops", "history", "baseline", "list"])
    {
        project
            .run(program, &["--version"])
            .exits(0)
            .says(&format!("{program} {VERSION}"));
        project
            .run(program, &[subcommand, "--version"])
            .exits(0)
            .says(VERSION);
        project
            .run(program, &["--generate", "man"])
            .exits(0)
            .says(&format!(" {}\"", subcommand.to_uppercase()));
        project
            .run(program, &["--generate=bash"])
            .exits(0)
            .says(subcommand);
        project.run(program, &["--generate", "pdf"]).exits(2);
    }
}

/// The archive of one small program, in the folder `out`.
fn packed(status: &str) -> (Sandbox, Vec<u8>) {
    let project = Sandbox::default();
    project.write("status", status);
    project.shell(r#"echo MIT >LICENSE; printf '#!/bin/sh\necho "ran $*"' >tool; chmod +x tool"#);
    let packer = program_of("ci/release", "gw-release");
    Run::of(
        project
            .command(packer)
            .args(["out", "LICENSE", "status", "./tool"]),
    )
    .exits(0);
    let archive = fs::read(project.path(project.shell("ls out/*.gz").trim())).unwrap();
    (project, archive)
}

#[test]
fn the_archive_depends_on_its_label_and_not_on_who_packs_it() {
    let [one, other, labelled] = [
        "BUILD_USER a\nBUILD_EMBED_LABEL \n",
        "BUILD_USER b\n",
        "BUILD_EMBED_LABEL abc\n",
    ];
    assert!(packed(one).1 == packed(other).1);
    assert_eq!(
        packed(labelled)
            .0
            .shell("tar -xzf out/*.gz; cat gatewright-*/COMMIT"),
        "abc\n"
    );
}

#[test]
fn only_an_archive_with_the_right_checksum_is_installed() {
    let (mut project, _) = packed("");
    project.set("INSTALL", data("ci/release/install.sh"));
    let install = |project: &Sandbox, pinned: &str| {
        // Tests have no network, so a URL is a path here.
        let curl = r#"curl() { for last; do :; done; cat "$last"; }"#;
        project.script(&format!(
            r#"{curl}; set -- out v{VERSION} "my tools" {pinned}; . "$INSTALL""#
        ))
    };
    install(&project, &"0".repeat(64))
        .exits(2)
        .says("expected checksum");
    project.shell("cp -R out good; for archive in out/*.gz; do echo >>$archive; done");
    install(&project, "").exits(2).says("expected checksum");
    project.shell("rm out/*.sha256");
    install(&project, "").exits(2).says("cannot download");
    assert!(!project.path("my tools").exists());

    project.shell("cp good/* out");
    install(&project, "").exits(0);
    let found = project
        .shell("cd 'my tools'; bin/tool now; cat share/man/man1/tool.1; grep -c . SHA256SUMS");
    assert_eq!(found, "ran now\nran --generate man\n9\n");
}
