//! Writing to stdout and stderr. Pass any text that comes from users through [`printable`] first.

use std::io::{self, ErrorKind, Write};

use anyhow::{Context, Result};
pub use gw_findings::escape::{clipped, printable, printable_lines, without_commands};
pub use gw_findings::wording::count;
use serde::Serialize;

use crate::style;

pub const SCHEMA_VERSION: u32 = 1;

#[derive(Serialize)]
struct Versioned<'a, T> {
    schema_version: u32,
    #[serde(flatten)]
    body: &'a T,
}

/// One line of JSON: `body`, with `schema_version` in front.
pub fn json_line(body: &impl Serialize) -> Result<String> {
    let json = serde_json::to_string(&Versioned {
        schema_version: SCHEMA_VERSION,
        body,
    })?;
    Ok(without_commands(json) + "\n")
}

/// Prints the answer to `--json`.
pub fn json(body: &impl Serialize) -> Result<()> {
    bytes(json_line(body)?.as_bytes())
}

/// Prints data for other programs, exactly as it is.
pub fn bytes(data: &[u8]) -> Result<()> {
    write_out(io::stdout().lock(), data)
}

/// Prints text for people. Its colours reach a terminal only.
pub fn text(styled: &str) -> Result<()> {
    if style::colours_are_seen() {
        write_out(anstream::stdout().lock(), styled.as_bytes())
    } else {
        bytes(styled.as_bytes())
    }
}

/// A reader that leaves early, such as `head`, must not change a gate's exit code.
fn write_out(mut stdout: impl Write, data: &[u8]) -> Result<()> {
    match stdout.write_all(data).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        written => written.context("cannot write to stdout; check where it is redirected"),
    }
}

/// Prints a line of progress or a remark on stderr. If that fails, there is nowhere to say so.
pub fn aside(styled: &str) {
    let _ = writeln!(anstream::stderr(), "{styled}");
}

pub fn warning(message: &str) {
    aside(&format!(
        "{} {}",
        style::caution("warning:"),
        printable_lines(message)
    ));
}

pub fn error(message: &str) {
    aside(&format!(
        "{} {}",
        style::bad("error:"),
        printable_lines(message)
    ));
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn json_holds_no_command_for_the_actions_runner() {
        let line = json_line(&serde_json::json!({"path": "##[error]"})).unwrap();
        assert!(!line.contains("##["));
        assert_eq!(
            serde_json::from_str::<serde_json::Value>(&line).unwrap()["path"],
            "##[error]"
        );
    }
}
