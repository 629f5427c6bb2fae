//! Versions, the release archive, and the script that installs it.

use std::fs;

use gw_testkit::{PROGRAMS, Run, Sandbox, data, program_of, read};

const VERSION: &str = env!("CARGO_PKG_VERSION");

#[test]
fn maturin_builds_every_program() {
    let manifest = read("ci/wheel/Cargo.toml");
    for name in PROGRAMS {
        let entry = format!("name = \"{name}\"\npath = \"../../tools/{name}/src/main.rs\"");
        assert!(manifest.contains(&entry), "{name}");
    }
}

#[test]
fn every_program_has_the_one_version_a_man_page_and_completions() {
    for file in ["Cargo.toml", "MODULE.bazel", "action.yml"] {
        assert!(read(file).contains(&format!("\"{VERSION}\"")), "{file}");
    }
    let project = Sandbox::default();
    let subcommand_of_each = ["select", "score", "ops", "history", "baseline", "list"];
    for (program, subcommand) in PROGRAMS.into_iter().zip(subcommand_of_each) {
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

/// Makes a project whose folder `out` holds the archive of one small program.
fn packed(status: &str) -> Sandbox {
    let project = Sandbox::default();
    project.write("status", status);
    project.shell(r#"echo MIT >LICENSE; printf '#!/bin/sh\necho "ran $*"' >tool; chmod +x tool"#);
    let packer = program_of("ci/release", "gw-release");
    Run::of(
        project
            .command(packer)
            .args(["--out=out", "--licence=LICENSE", "--glibc=2.28"])
            .args(["--program=./tool", "archive", "status"]),
    )
    .exits(0);
    project
}

#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[test]
fn a_program_that_needs_a_newer_glibc_is_not_packed() {
    let project = Sandbox::default();
    project.write("empty", "");
    let mut packer = project.command(program_of("ci/release", "gw-release"));
    packer
        .args(["--out=out", "--licence=empty", "--glibc=2.5", "--program"])
        .arg(gw_testkit::program("prose-scan"))
        .args(["archive", "empty"]);
    Run::of(&mut packer)
        .exits(1)
        .says("prose-scan needs GLIBC_2.")
        .says("promises glibc 2.5");
    assert!(!project.path("out").exists());
}

fn archive(project: &Sandbox) -> Vec<u8> {
    fs::read(project.path(project.shell("ls out/*.gz").trim())).unwrap()
}

#[test]
fn the_archive_depends_on_its_label_and_not_on_who_packs_it() {
    let one = packed("BUILD_USER a\nBUILD_EMBED_LABEL \n");
    let other = packed("BUILD_USER b\n");
    assert!(archive(&one) == archive(&other));

    let labelled = packed("BUILD_EMBED_LABEL abc\n");
    let commit = labelled.shell("tar -xzf out/*.gz; cat gatewright-*/COMMIT");
    assert_eq!(commit, "abc\n");
}

#[test]
fn only_an_archive_with_the_right_checksum_is_installed() {
    let mut project = packed("");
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
    assert_eq!(found, "ran now\nran --generate man\n7\n");
}

/// Packs the module of a made-up checkout, whose folder `dist` holds these platforms' archives.
fn module_over(platforms: &[&str]) -> (Sandbox, Run) {
    let project = Sandbox::default();
    for file in [
        "LICENSE",
        "bazel/defs.bzl",
        "examples/shop/MODULE.bazel",
        "examples/shop/MODULE.bazel.lock",
    ] {
        project.write(file, "");
    }
    project.write("bazel/registry/presubmit.yml", "platform: [PLATFORMS]");
    for platform in platforms {
        project.write(format!("dist/gatewright-{VERSION}-{platform}.tar.gz"), "");
    }
    let mut packer = project.command(program_of("ci/release", "gw-release"));
    packer.args(["--out=out", "module", "--source=.", "--archives=dist"]);
    let run = Run::of(packer.args([
        "--url=https://github.com/shop/gatewright",
        "--maintainer=shop",
    ]));
    (project, run)
}

#[test]
fn the_module_pins_each_archive_that_there_is_and_no_other() {
    const SHA256_OF_NOTHING: &str =
        "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855";
    let (project, run) = module_over(&["linux-x86_64", "macos-x86_64"]);
    run.exits(0);
    let entry = format!("out/registry/modules/gatewright/{VERSION}");
    // The registry demands that its copy of the module file equals the archive's.
    let module = project.shell(&format!("tar -xzf out/*.gz; cmp gatewright-*/MODULE.bazel {entry}/MODULE.bazel && cat {entry}/MODULE.bazel"));
    assert_eq!(module.matches(SHA256_OF_NOTHING).count(), 2, "{module}");
    assert!(module.contains(&format!(
        "/shop/gatewright/releases/download/v{VERSION}/gatewright-{VERSION}-macos-x86_64.tar.gz"
    )));
    assert_eq!(
        module.matches("bazel_dep").count(),
        1,
        "it needs only `platforms`"
    );
    assert_eq!(
        project.shell(&format!("cat {entry}/presubmit.yml")),
        "platform: [ubuntu2404, macos]"
    );
    assert_eq!(
        project.shell("ls gatewright-*/examples/shop"),
        "MODULE.bazel\n"
    );

    module_over(&[]).1.exits(1).says("holds no archive");
}
