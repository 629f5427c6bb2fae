//! The guards for the first two lines: the encoding declaration and the shebang.

use gw_python::Source;

use crate::verdict::{Reason, Refusal, excerpt};

/// These programs hand a script to Python, although their names do not say so.
const PYTHON_LAUNCHERS: [&str; 4] = ["py", "uv", "pipx", "pytest"];

pub(crate) fn same_encoding(base: &Source<'_>, head: &Source<'_>) -> Result<(), Refusal> {
    let old_lines = base.declaration_lines().map(|(_, text)| text);
    let new_lines = head.declaration_lines().map(|(_, text)| text);
    if old_lines.eq(new_lines) && base.declared_encoding == head.declared_encoding {
        return Ok(());
    }
    let line = head.declaration_lines().next().map_or(1, |(line, _)| line);
    let message = "the encoding declaration changed, or no longer applies";
    Err(Refusal::at(Reason::Encoding, line, message))
}

/// Refuses a changed shebang, and any change to a file whose shebang names something other than
/// Python. `nix-shell`, for one, takes its options from the comments below.
///
/// This compares raw bytes, as the kernel does: a byte order mark or a carriage return breaks a
/// shebang.
pub(crate) fn same_shebang(base: &[u8], head: &[u8]) -> Result<(), Refusal> {
    let shebang = shebang_line(head);
    if shebang != shebang_line(base) {
        return Err(Refusal::at(Reason::Shebang, 1, "the shebang line changed"));
    }
    let Some(shebang) = shebang else {
        return Ok(());
    };
    let shebang = String::from_utf8_lossy(shebang);
    if let Some(program) = interpreter(&shebang)
        && !runs_python(program)
        && base != head
    {
        let program = excerpt(program);
        let message = format!("the shebang hands this file to {program}, which may run its prose");
        return Err(Refusal::at(Reason::Shebang, 1, message));
    }
    Ok(())
}

fn shebang_line(bytes: &[u8]) -> Option<&[u8]> {
    let first_line = bytes.split(|&byte| byte == b'\n').next()?;
    if first_line.starts_with(b"#!") || first_line.starts_with(b"\xef\xbb\xbf#!") {
        Some(first_line)
    } else {
        None
    }
}

/// Returns the name of the program that a shebang runs: `uv` for `#!/usr/bin/env -S uv run`.
fn interpreter(shebang: &str) -> Option<&str> {
    let (_, command) = shebang.split_once("#!")?;
    for word in command.split_whitespace() {
        let is_option_or_variable = word.starts_with('-') || word.contains('=');
        let program = word.rsplit('/').next().unwrap_or(word);
        if !is_option_or_variable && program != "env" {
            return Some(program);
        }
    }
    None
}

fn runs_python(program: &str) -> bool {
    program.contains("python") || program.starts_with("pypy") || PYTHON_LAUNCHERS.contains(&program)
}
