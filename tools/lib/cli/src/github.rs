//! GitHub Actions: step outputs, annotations and the job summary, with users' text kept as text.

use std::fs::OpenOptions;
use std::io::Write;

use anyhow::{Context, Result};

use crate::output;

/// The runner drops a step summary over 1 MiB.
const MAX_SUMMARY_BYTES: usize = 900 << 10;

pub fn set_outputs<N: AsRef<str>, V: AsRef<str>>(
    outputs: impl IntoIterator<Item = (N, V)>,
) -> Result<()> {
    let entries: Result<String> = outputs
        .into_iter()
        .map(|(name, value)| output_entry(name.as_ref(), value.as_ref()))
        .collect();
    append_to("GITHUB_OUTPUT", &entries?)
}

fn output_entry(name: &str, value: &str) -> Result<String> {
    let usable = !name.is_empty() && !name.contains(['=', '<', '\n', '\r']);
    anyhow::ensure!(
        usable,
        "{name:?} cannot name a step output; rename it without `=`, `<` or line breaks"
    );
    if !value.contains(['\n', '\r']) {
        return Ok(format!("{name}={value}\n"));
    }
    let mut delimiter = String::from("GATEWRIGHT_END");
    while value.contains(&delimiter) {
        delimiter.push('_');
    }
    Ok(format!("{name}<<{delimiter}\n{value}\n{delimiter}\n"))
}

pub fn add_summary(markdown: &str) -> Result<()> {
    if markdown.len() <= MAX_SUMMARY_BYTES {
        return append_to("GITHUB_STEP_SUMMARY", &format!("{markdown}\n"));
    }
    let head = &markdown[..markdown.floor_char_boundary(MAX_SUMMARY_BYTES)];
    let whole_lines = head.rsplit_once('\n').map_or("", |(lines, _)| lines);
    append_to(
        "GITHUB_STEP_SUMMARY",
        &format!("{whole_lines}\n\nCut short; the step's log has the rest.\n"),
    )
}

fn append_to(variable: &str, text: &str) -> Result<()> {
    let Some(path) = std::env::var_os(variable).filter(|path| !path.is_empty()) else {
        output::warning(&format!(
            "{variable} is not set, so --github has nowhere to write it"
        ));
        return Ok(());
    };
    let file = OpenOptions::new().create(true).append(true).open(&path);
    file.and_then(|mut file| file.write_all(text.as_bytes()))
        .with_context(|| {
            format!(
                "cannot append to {}; point {variable} at a writable file",
                path.display()
            )
        })
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Level {
    Notice,
    Warning,
    Error,
}

#[derive(Debug)]
pub struct Annotation {
    pub level: Level,
    pub title: String,
    pub file: Option<String>,
    /// First and last.
    pub lines: Option<(usize, usize)>,
    pub message: String,
}

impl Annotation {
    fn command(&self) -> String {
        let data = |text: &str| {
            text.replace('%', "%25")
                .replace('\r', "%0D")
                .replace('\n', "%0A")
        };
        let property = |text: &str| data(text).replace(':', "%3A").replace(',', "%2C");
        let level = match self.level {
            Level::Notice => "notice",
            Level::Warning => "warning",
            Level::Error => "error",
        };
        let file = self
            .file
            .as_deref()
            .map(|file| format!("file={},", property(file)))
            .unwrap_or_default();
        let lines = self
            .lines
            .map(|(first, last)| format!("line={first},endLine={last},"))
            .unwrap_or_default();
        format!(
            "::{level} {file}{lines}title={}::{}\n",
            property(&self.title),
            data(&self.message)
        )
    }
}

/// The runner reads commands from both streams, so they go to stderr when stdout holds data.
pub fn annotate(
    annotations: impl IntoIterator<Item = Annotation>,
    stdout_holds_data: bool,
) -> Result<()> {
    let commands: String = annotations
        .into_iter()
        .map(|annotation| annotation.command())
        .collect();
    if stdout_holds_data {
        std::io::stderr()
            .write_all(commands.as_bytes())
            .context("cannot write annotations to stderr")
    } else {
        output::bytes(commands.as_bytes())
    }
}

/// Users' text, safe in a Markdown paragraph or table cell.
pub fn markdown(text: &str) -> String {
    let mut escaped = String::new();
    for c in output::printable(text).chars() {
        match c {
            '<' => escaped.push_str("&lt;"),
            '>' => escaped.push_str("&gt;"),
            '&' => escaped.push_str("&amp;"),
            '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '#' | '~' | '$' | '!' => {
                escaped.extend(['\\', c])
            }
            _ => escaped.push(c),
        }
    }
    escaped
}

/// A Markdown table whose cells are users' text.
pub fn markdown_table<const N: usize>(
    header: [&str; N],
    rows: impl IntoIterator<Item = [String; N]>,
) -> String {
    let body: String = rows
        .into_iter()
        .map(|row| format!("| {} |\n", row.map(|cell| markdown(&cell)).join(" | ")))
        .collect();
    if body.is_empty() {
        body
    } else {
        format!("| {} |\n|{}\n{body}", header.join(" | "), "---|".repeat(N))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_cannot_end_its_own_output() {
        let entry = output_entry("paths", "a\nGATEWRIGHT_END\nb=true").unwrap();
        assert_eq!(
            entry,
            "paths<<GATEWRIGHT_END_\na\nGATEWRIGHT_END\nb=true\nGATEWRIGHT_END_\n"
        );
        assert!(output_entry("a=b", "c").is_err());
    }

    #[test]
    fn an_annotation_is_one_command() {
        let (file, message) = (Some("a,b::c".into()), "100%\n::error::x".into());
        let annotation = Annotation {
            level: Level::Notice,
            title: "t".into(),
            file,
            lines: Some((2, 3)),
            message,
        };
        assert_eq!(
            annotation.command(),
            "::notice file=a%2Cb%3A%3Ac,line=2,endLine=3,title=t::100%25%0A::error::x\n"
        );
    }

    #[test]
    fn a_cell_holds_no_markup() {
        assert_eq!(markdown("<b>|[a](b)\n"), r"&lt;b&gt;\|\[a\](b)\\n");
    }
}
