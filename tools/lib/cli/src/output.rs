//! Writing to stdout and stderr.

use std::borrow::Cow;
use std::io::{self, ErrorKind, Write};

use anyhow::{Context, Result};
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
    Ok(without_commands(serde_json::to_string(&Versioned {
        schema_version: SCHEMA_VERSION,
        body,
    })?) + "\n")
}

/// The Actions runner obeys `##[command]` anywhere in a line of a step's log. In JSON it can only be in a string.
pub fn without_commands(json: String) -> String {
    if json.contains("##[") {
        json.replace("##[", r"##\u005b")
    } else {
        json
    }
}

pub fn json(body: &impl Serialize) -> Result<()> {
    bytes(json_line(body)?.as_bytes())
}

pub fn bytes(data: &[u8]) -> Result<()> {
    write_out(io::stdout().lock(), data)
}

/// Text for people. Its colours reach a terminal only.
pub fn text(styled: &str) -> Result<()> {
    if *style::ANY_COLOUR {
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

/// Progress and asides. There is nowhere to report a failure to write them.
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

pub fn printable_lines(text: &str) -> String {
    text.lines().map(printable).collect::<Vec<_>>().join("\n")
}

/// Users' text as one line that neither a terminal nor the Actions runner takes for a command.
pub fn printable(text: &str) -> Cow<'_, str> {
    let is_control = |c: char| {
        (c.is_control() && c != '\t')
            || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
    };
    let opens_command = text.trim_start().starts_with("::");
    if !opens_command && !text.contains("##[") && !text.contains(is_control) {
        return Cow::Borrowed(text);
    }
    let mut shown = String::from(if opens_command { "\\" } else { "" });
    for c in text.chars() {
        if is_control(c) {
            shown.extend(c.escape_default())
        } else {
            shown.push(c)
        }
    }
    Cow::Owned(shown.replace("##[", r"##\["))
}

/// `1 file`, `2 files`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn users_text_cannot_become_a_command() {
        assert_eq!(
            printable("a\n::error::x\u{1b}[2J"),
            r"a\n::error::x\u{1b}[2J"
        );
        assert_eq!(
            printable(" ::stop-commands::x ##[error]"),
            r"\ ::stop-commands::x ##\[error]"
        );
        let line = json_line(&serde_json::json!({"path": "##[error]"})).unwrap();
        assert!(!line.contains("##["));
        assert_eq!(
            serde_json::from_str::<serde_json::Value>(&line).unwrap()["path"],
            "##[error]"
        );
    }
}
