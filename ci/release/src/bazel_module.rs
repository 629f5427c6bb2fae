//! The Bazel module that users depend on: the rules, and a toolchain for each archive of the release.

use std::fmt::Write;
use std::path::Path;

use anyhow::{Result, ensure};
use sha2::{Digest, Sha256};
use walkdir::WalkDir;

use crate::packed::VERSION;
use crate::platform::{PLATFORMS, Platform};
use crate::program::read;
use crate::tarball::Files;

const PROGRAMS: [&str; 6] = [
    "ci-lanes",
    "coverage-diff",
    "dispatch",
    "prose-scan",
    "review-gate",
    "scenario-contract",
];
const EXAMPLE: &str = "examples/shop";

/// The archive of one platform.
pub struct Prebuilt {
    pub platform: &'static Platform,
    sha256: String,
}

/// A platform whose build or tests failed has no archive, and the module then goes without it.
pub fn archives_in(folder: &Path) -> Result<Vec<Prebuilt>> {
    let mut found = Vec::new();
    for platform in &PLATFORMS {
        let file = folder.join(platform.archive());
        if file.exists() {
            let sha256 = format!("{:x}", Sha256::digest(read(&file)?));
            found.push(Prebuilt { platform, sha256 });
        }
    }
    ensure!(
        !found.is_empty(),
        "{} holds no archive of version {VERSION}; build //ci/release:archive first",
        folder.display()
    );
    Ok(found)
}

/// `source` is this repository, and `url` is where the archives will be published.
pub fn files(source: &Path, archives: &[Prebuilt], url: &str) -> Result<Files> {
    let mut files = Files::new();
    files.insert("LICENSE".into(), read(&source.join("LICENSE"))?);
    for folder in ["bazel", EXAMPLE] {
        copy_folder(source, folder, &mut files)?;
    }
    // The registry tests the example against the module that it lies in.
    let use_this_module =
        "local_path_override(\n    module_name = \"gatewright\",\n    path = \"../..\",\n)\n";
    files
        .entry(format!("{EXAMPLE}/MODULE.bazel"))
        .or_default()
        .extend(use_this_module.bytes());
    files.insert(".bazelignore".into(), "examples\n".into());
    files.insert("MODULE.bazel".into(), module_file(archives, url)?.into());
    files.insert("BUILD.bazel".into(), targets_to_run().into());
    files.insert("prebuilt/BUILD.bazel".into(), toolchains(archives)?.into());
    Ok(files)
}

fn copy_folder(source: &Path, folder: &str, files: &mut Files) -> Result<()> {
    // Bazel leaves its links and its lock file in a module that has been built.
    let is_left_by_bazel = |name: &str| name.starts_with("bazel-") || name == "MODULE.bazel.lock";
    let walk = WalkDir::new(source.join(folder)).into_iter();
    for entry in walk.filter_entry(|entry| !is_left_by_bazel(&entry.file_name().to_string_lossy()))
    {
        let path = entry?.into_path();
        if path.is_file() {
            let name = path
                .strip_prefix(source)?
                .to_string_lossy()
                .replace('\\', "/");
            files.insert(name, read(&path)?);
        }
    }
    Ok(())
}

/// Bazel downloads an archive only once its toolchain has been chosen.
fn module_file(archives: &[Prebuilt], url: &str) -> Result<String> {
    let mut text = format!(
        r#"module(
    name = "gatewright",
    version = "{VERSION}",
    bazel_compatibility = [">=9.0.0"],
)

bazel_dep(name = "platforms", version = "1.0.0")

register_toolchains("//prebuilt:all")

http_archive = use_repo_rule("@bazel_tools//tools/build_defs/repo:http.bzl", "http_archive")
"#
    );
    for Prebuilt { platform, sha256 } in archives {
        write!(
            text,
            r#"
http_archive(
    name = "{name}",
    build_file_content = """filegroup(name = "programs", srcs = glob(["bin/*"]), visibility = ["//visibility:public"])""",
    sha256 = "{sha256}",
    strip_prefix = "gatewright-{VERSION}",
    urls = [{address:?}],
)
"#,
            name = platform.repository(),
            address = format!("{url}/{}", platform.archive()),
        )?;
    }
    Ok(text)
}

fn targets_to_run() -> String {
    format!(
        r#"load("//bazel:toolchain.bzl", "gatewright_program")

[
    gatewright_program(
        name = program,
        visibility = ["//visibility:public"],
    )
    for program in {PROGRAMS:?}
]
"#
    )
}

fn toolchains(archives: &[Prebuilt]) -> Result<String> {
    let mut text = String::from("load(\"//bazel:toolchain.bzl\", \"gatewright_toolchain\")\n");
    for Prebuilt { platform, .. } in archives {
        write!(
            text,
            r#"
gatewright_toolchain(
    name = "{name}_programs",
    programs = ["@{name}//:programs"],
    tags = ["manual"],
)

toolchain(
    name = "{name}",
    exec_compatible_with = [
        "@platforms//cpu:{cpu}",
        "@platforms//os:{os}",
    ],
    toolchain = ":{name}_programs",
    toolchain_type = "//bazel:toolchain_type",
)
"#,
            name = platform.repository(),
            cpu = platform.cpu,
            os = platform.os,
        )?;
    }
    Ok(text)
}
