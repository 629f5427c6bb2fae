//! The tar archive: the programs, their man pages and completions, and a Bazel module over them.

use std::collections::BTreeMap;
use std::env::consts::{ARCH, OS};
use std::process::Command;

use anyhow::{Result, ensure};
use flate2::Compression;
use flate2::write::GzEncoder;
use sha2::{Digest, Sha256};

use crate::packed::{Packed, VERSION};
use crate::program::Program;

/// Each value of `--generate`, and where `man` or the shell looks for its output. `{}` stands for
/// the program's name.
const GENERATED_FILES: [(&str, &str); 5] = [
    ("man", "share/man/man1/{}.1"),
    ("bash", "share/bash-completion/completions/{}"),
    ("zsh", "share/zsh/site-functions/_{}"),
    ("fish", "share/fish/vendor_completions.d/{}.fish"),
    ("powershell", "share/powershell/{}.ps1"),
];

/// The archive's content by path, in the order in which it is packed.
type Files = BTreeMap<String, Vec<u8>>;

/// Makes the archive, and the file with its checksum. `status` is the text of Bazel's status file.
pub fn pack(programs: &[Program], licence: Vec<u8>, status: &str) -> Result<Vec<Packed>> {
    let mut files = Files::new();
    files.insert("LICENSE".into(), licence);
    // With a module file, the archive is itself something for Bazel to depend on.
    let module = format!("module(name = \"gatewright\", version = \"{VERSION}\")\n");
    files.insert("MODULE.bazel".into(), module.into());
    for program in programs {
        add_program(program, &mut files)?;
    }
    // The commit goes in the archive and not in the programs, so a new one compiles nothing.
    if let Some(commit) = embed_label(status) {
        files.insert("COMMIT".into(), format!("{commit}\n").into());
    }
    let sums: String = files
        .iter()
        .map(|(path, content)| checksum(path, content))
        .collect();
    files.insert("SHA256SUMS".into(), sums.into());

    let name = format!("gatewright-{VERSION}-{OS}-{ARCH}.tar.gz");
    let content = tar_gz(&files)?;
    let sum = Packed {
        name: format!("{name}.sha256"),
        content: checksum(&name, &content).into(),
    };
    Ok(vec![Packed { name, content }, sum])
}

/// Finds the value of Bazel's `--embed_label` in its status file, if one was given.
fn embed_label(status: &str) -> Option<&str> {
    status
        .lines()
        .find_map(|line| line.strip_prefix("BUILD_EMBED_LABEL "))
        .filter(|label| !label.is_empty())
}

/// Adds the program, its man page and completions, and a Bazel target for it.
fn add_program(program: &Program, files: &mut Files) -> Result<()> {
    let name = &program.name;
    let binary = format!("bin/{}", program.file_name());
    let alias = format!(
        "alias(name = \"{name}\", actual = \"{binary}\", visibility = [\"//visibility:public\"])\n"
    );
    files
        .entry("BUILD.bazel".into())
        .or_default()
        .extend(alias.bytes());
    files.insert(binary, program.content.clone());
    for (kind, path) in GENERATED_FILES {
        let generated = Command::new(&program.path)
            .args(["--generate", kind])
            .output()?;
        ensure!(
            generated.status.success(),
            "`{name} --generate {kind}` failed; run it to see why"
        );
        files.insert(path.replace("{}", name), generated.stdout);
    }
    Ok(())
}

/// Makes a line as `sha256sum` writes it.
fn checksum(name: &str, content: &[u8]) -> String {
    format!("{:x}  {name}\n", Sha256::digest(content))
}

fn tar_gz(files: &Files) -> Result<Vec<u8>> {
    /// The start of 2000. Some tools take a time of zero for a missing file.
    const MODIFIED: u64 = 946_684_800;
    let mut tar = tar::Builder::new(GzEncoder::new(Vec::new(), Compression::best()));
    for (path, content) in files {
        let mut header = tar::Header::new_ustar();
        header.set_size(content.len() as u64);
        let is_program = path.starts_with("bin/");
        header.set_mode(if is_program { 0o755 } else { 0o644 });
        header.set_mtime(MODIFIED);
        header.set_uid(0);
        header.set_gid(0);
        tar.append_data(
            &mut header,
            format!("gatewright-{VERSION}/{path}"),
            &content[..],
        )?;
    }
    Ok(tar.into_inner()?.finish()?)
}
