//! The Python wheel. It holds the programs as scripts and one plain module, so it fits every Python.
//!
//! The format is the Python Packaging User Guide's "Binary distribution format".

use std::env::consts::{ARCH, OS};
use std::io::{Cursor, Write};

use anyhow::{Context, Result, bail};
use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use serde::Deserialize;
use sha2::{Digest, Sha256};
use zip::write::SimpleFileOptions;
use zip::{DateTime, System, ZipWriter};

use crate::glibc::Glibc;
use crate::packed::{Packed, VERSION};
use crate::program::Program;

/// The plugin behind `pytest --gatewright`.
const PLUGIN: &str =
    include_str!("../../../tools/review-gate/python/pytest_gatewright/__init__.py");
/// pyproject.toml says the same to maturin.
const ENTRY_POINTS: &str = "[pytest11]\ngatewright = pytest_gatewright\n";

#[derive(Deserialize)]
struct Pyproject {
    project: Project,
}

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
struct Project {
    description: String,
    license: String,
    requires_python: String,
    classifiers: Vec<String>,
}

struct Member {
    path: String,
    content: Vec<u8>,
    is_program: bool,
}

/// Writes the `METADATA` file, which is what the package index shows.
pub fn metadata(pyproject: &str, readme: &str) -> Result<String> {
    let Pyproject { project } =
        toml::from_str(pyproject).context("fix `[project]` in pyproject.toml")?;
    let mut headers = vec![
        "Metadata-Version: 2.4".to_owned(),
        "Name: gatewright".to_owned(),
        format!("Version: {VERSION}"),
        format!("Summary: {}", project.description),
        format!("License-Expression: {}", project.license),
        "License-File: LICENSE".to_owned(),
        format!("Requires-Python: {}", project.requires_python),
        "Description-Content-Type: text/markdown".to_owned(),
    ];
    for classifier in project.classifiers {
        headers.push(format!("Classifier: {classifier}"));
    }
    Ok(format!("{}\n\n{readme}", headers.join("\n")))
}

pub fn pack(
    programs: &[Program],
    licence: Vec<u8>,
    metadata: String,
    glibc: Glibc,
) -> Result<Packed> {
    let stem = format!("gatewright-{VERSION}");
    let tag = format!("py3-none-{}", platform_tag(glibc)?);
    let about_wheel =
        format!("Wheel-Version: 1.0\nGenerator: gw-release\nRoot-Is-Purelib: false\nTag: {tag}\n");
    let dist_info = |name: &str, content: Vec<u8>| Member {
        path: format!("{stem}.dist-info/{name}"),
        content,
        is_program: false,
    };

    let mut members: Vec<Member> = programs
        .iter()
        .map(|program| Member {
            path: format!("{stem}.data/scripts/{}", program.file_name()),
            content: program.content.clone(),
            is_program: true,
        })
        .collect();
    members.push(Member {
        path: "pytest_gatewright/__init__.py".into(),
        content: PLUGIN.into(),
        is_program: false,
    });
    members.push(dist_info("entry_points.txt", ENTRY_POINTS.into()));
    members.push(dist_info("METADATA", metadata.into()));
    members.push(dist_info("WHEEL", about_wheel.into()));
    members.push(dist_info("licenses/LICENSE", licence));
    // The record lists itself too, but can hold no hash of itself.
    let mut record: String = members.iter().map(record_line).collect();
    record.push_str(&format!("{stem}.dist-info/RECORD,,\n"));
    members.push(dist_info("RECORD", record.into()));

    Ok(Packed {
        name: format!("{stem}-{tag}.whl"),
        content: zip(&members)?,
    })
}

/// Names the platform that this packer was built for, which is the programs' as well.
fn platform_tag(glibc: Glibc) -> Result<String> {
    Ok(match (OS, ARCH) {
        ("linux", _) => format!("manylinux_{}_{}_{ARCH}", glibc.major, glibc.minor),
        // `.bazelrc` sets this version of macOS.
        ("macos", "aarch64") => "macosx_11_0_arm64".into(),
        ("macos", "x86_64") => "macosx_11_0_x86_64".into(),
        ("windows", "x86_64") => "win_amd64".into(),
        _ => bail!("no wheel tag is known for {OS} on {ARCH}; add one to `platform_tag`"),
    })
}

fn record_line(member: &Member) -> String {
    let hash = URL_SAFE_NO_PAD.encode(Sha256::digest(&member.content));
    format!("{},sha256={hash},{}\n", member.path, member.content.len())
}

fn zip(members: &[Member]) -> Result<Vec<u8>> {
    let mut writer = ZipWriter::new(Cursor::new(Vec::new()));
    for member in members {
        let options = SimpleFileOptions::default()
            .last_modified_time(DateTime::DEFAULT)
            .system(System::Unix)
            .unix_permissions(if member.is_program { 0o755 } else { 0o644 });
        writer.start_file(&member.path, options)?;
        writer.write_all(&member.content)?;
    }
    Ok(writer.finish()?.into_inner())
}
