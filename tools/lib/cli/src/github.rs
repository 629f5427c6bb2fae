//! Talking to GitHub Actions: step outputs, annotations and the job summary.

use std::fs::OpenOptions;
use std::io::Write;

use anyhow::{Context, Result, ensure};
pub use gw_findings::escape::{markdown, markdown_table};
pub use gw_findings::github::{Annotation, Level};

use crate::output;

/// The runner drops a step summary over 1 MiB.
const MAX_SUMMARY_BYTES: usize = 900 << 10;

/// Sets the step's outputs, each given as a name and a value.
pub fn set_outputs<N: AsRef<str>, V: AsRef<str>>(
    outputs: impl IntoIterator<Item = (N, V)>,
) -> Result<()> {
    let mut entries = String::new();
    for (name, value) in outputs {
        entries += &output_entry(name.as_ref(), value.as_ref())?;
    }
    append_to("GITHUB_OUTPUT", &entries)
}

/// `name=value`, or for a value of several lines a here-document that the value cannot end.
fn output_entry(name: &str, value: &str) -> Result<String> {
    ensure!(
        !name.is_empty() && !name.contains(['=', '<', '\n', '\r']),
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

/// Adds Markdown to the job summary. Too long a text is cut at the end of a line.
pub fn add_summary(markdown: &str) -> Result<()> {
    let text = if markdown.len() <= MAX_SUMMARY_BYTES {
        format!("{markdown}\n")
    } else {
        let head = &markdown[..markdown.floor_char_boundary(MAX_SUMMARY_BYTES)];
        let whole_lines = head.rsplit_once('\n').map_or("", |(lines, _)| lines);
        format!("{whole_lines}\n\nCut short; the step's log has the rest.\n")
    };
    append_to("GITHUB_STEP_SUMMARY", &text)
}

/// Appends to the file that an environment variable names.
fn append_to(variable: &str, text: &str) -> Result<()> {
    let path = std::env::var_os(variable).unwrap_or_default();
    if path.is_empty() {
        output::warning(&format!(
            "{variable} is not set, so --github has nowhere to write it"
        ));
        return Ok(());
    }
    let file = OpenOptions::new().create(true).append(true).open(&path);
    file.and_then(|mut file| file.write_all(text.as_bytes()))
        .with_context(|| {
            format!(
                "cannot append to {}; point {variable} at a writable file",
                path.display()
            )
        })
}

/// Prints annotations. The runner reads both streams, so they go to stderr if stdout holds data.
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
}
