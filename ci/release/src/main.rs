//! `gw-release OUT_FOLDER LICENSE STATUS_FILE PROGRAM...` writes the release archive and its
//! checksum. The same files give the same bytes, whoever packs them and whenever.

use std::collections::BTreeMap;
use std::env::consts::{ARCH, EXE_SUFFIX, OS};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, bail, ensure};
use flate2::Compression;
use flate2::write::GzEncoder;
use sha2::{Digest, Sha256};

const VERSION: &str = env!("CARGO_PKG_VERSION");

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

fn main() -> Result<()> {
    let args: Vec<PathBuf> = std::env::args_os().skip(1).map(PathBuf::from).collect();
    let [out, licence, status, programs @ ..] = &args[..] else {
        bail!("usage: gw-release OUT_FOLDER LICENSE STATUS_FILE PROGRAM...");
    };
    let mut files = Files::new();
    files.insert("LICENSE".into(), read(licence)?);
    // With a module file, the archive is itself something for Bazel to depend on.
    let module = format!("module(name = \"gatewright\", version = \"{VERSION}\")\n");
    files.insert("MODULE.bazel".into(), module.into());
    for program in programs {
        add_program(program, &mut files)?;
    }
    // The commit goes in the archive and not in the programs, so a new one compiles nothing.
    let status = String::from_utf8(read(status)?)?;
    if let Some(commit) = embed_label(&status) {
        files.insert("COMMIT".into(), format!("{commit}\n").into());
    }
    let sums: String = files
        .iter()
        .map(|(path, content)| checksum(path, content))
        .collect();
    files.insert("SHA256SUMS".into(), sums.into());

    let name = format!("gatewright-{VERSION}-{OS}-{ARCH}.tar.gz");
    let archive = pack(&files)?;
    let archive_sum = checksum(&name, &archive);
    fs::create_dir_all(out)?;
    fs::write(out.join(format!("{name}.sha256")), archive_sum)?;
    fs::write(out.join(name), archive)?;
    Ok(())
}

/// Finds the value of Bazel's `--embed_label` in its status file, if one was given.
fn embed_label(status: &str) -> Option<&str> {
    status
        .lines()
        .find_map(|line| line.strip_prefix("BUILD_EMBED_LABEL "))
        .filter(|label| !label.is_empty())
}

fn read(path: &Path) -> Result<Vec<u8>> {
    fs::read(path).with_context(|| format!("cannot read {}; build it first", path.display()))
}

/// Adds the program, its man page and completions, and a Bazel target for it.
fn add_program(program: &Path, files: &mut Files) -> Result<()> {
    let name = program.file_stem().unwrap_or_default().to_string_lossy();
    let binary = format!("bin/{name}{EXE_SUFFIX}");
    let alias = format!(
        "alias(name = \"{name}\", actual = \"{binary}\", visibility = [\"//visibility:public\"])\n"
    );
    files
        .entry("BUILD.bazel".into())
        .or_default()
        .extend(alias.bytes());
    files.insert(binary, read(program)?);
    for (kind, path) in GENERATED_FILES {
        let generated = Command::new(program).args(["--generate", kind]).output()?;
        ensure!(
            generated.status.success(),
            "`{name} --generate {kind}` failed; run it to see why"
        );
        files.insert(path.replace("{}", &name), generated.stdout);
    }
    Ok(())
}

/// Makes a line as `sha256sum` writes it.
fn checksum(name: &str, content: &[u8]) -> String {
    format!("{:x}  {name}\n", Sha256::digest(content))
}

fn pack(files: &Files) -> Result<Vec<u8>> {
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
