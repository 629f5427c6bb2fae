//! The tar archive: the programs for one platform, with their man pages and completions.

use std::env::consts::{ARCH, OS};
use std::process::Command;

use anyhow::{Result, ensure};
use sha2::{Digest, Sha256};

use crate::packed::{Packed, VERSION};
use crate::program::Program;
use crate::tarball::{Files, tar_gz};

/// Each value of `--generate`, and where `man` or the shell looks for its output. `{}` stands for
/// the program's name.
const GENERATED_FILES: [(&str, &str); 5] = [
    ("man", "share/man/man1/{}.1"),
    ("bash", "share/bash-completion/completions/{}"),
    ("zsh", "share/zsh/site-functions/_{}"),
    ("fish", "share/fish/vendor_completions.d/{}.fish"),
    ("powershell", "share/powershell/{}.ps1"),
];

/// Makes the archive, and the file with its checksum. `status` is the text of Bazel's status file.
pub fn pack(programs: &[Program], licence: Vec<u8>, status: &str) -> Result<Vec<Packed>> {
    let mut files = Files::new();
    files.insert("LICENSE".into(), licence);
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

/// Adds the program, its man page and its completions.
fn add_program(program: &Program, files: &mut Files) -> Result<()> {
    let name = &program.name;
    let binary = format!("bin/{}", program.file_name());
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
