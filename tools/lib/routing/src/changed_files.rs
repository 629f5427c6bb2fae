//! Reads the inputs of tj-actions/changed-files as groups.
//!
//! The action hands its patterns to micromatch as one list, in which the last match decides.

use std::path::Path;

use gw_files::yaml::{Node, Value};

use crate::action::{Tool, action_input};
use crate::filters::{Filters, Group, Quantifier, Rule};
use crate::glob::Pattern;

/// These inputs change the patterns' meaning or the commits that are compared. With any of them,
/// the step's outputs stay unknown.
const UNREAD_INPUTS: [&str; 14] = [
    "base_sha",
    "diff_relative",
    "files_from_source_file_separator",
    "files_ignore_from_source_file_separator",
    "files_ignore_separator",
    "files_ignore_yaml_from_source_file_separator",
    "files_separator",
    "files_yaml_from_source_file_separator",
    "negation_patterns_first",
    "path",
    "sha",
    "since",
    "since_last_remote_commit",
    "until",
];

/// One of the step's patterns, before it is translated.
struct Entry {
    group: String,
    text: String,
    line: usize,
}

/// The groups of `files_yaml`, or else one group for `files` that is named after the step.
/// Gives `None` if they cannot be known.
pub fn read(step: &Node, id: &str, workflow: &Path, root: &Path) -> Option<(Filters, Tool)> {
    if UNREAD_INPUTS
        .iter()
        .any(|name| action_input(step, name).is_some())
    {
        return None;
    }
    let (mut keyed, mut plain) = (Vec::new(), Vec::new());
    for (input, prefix) in [("files", ""), ("files_ignore", "!")] {
        for (text, line) in texts_of(step, input, root)? {
            for pattern in text.lines() {
                // A folder stands for everything in it.
                let ending = if pattern.trim_end().ends_with('/') {
                    "**"
                } else {
                    ""
                };
                add(
                    &mut plain,
                    id,
                    prefix,
                    &format!("{}{ending}", pattern.trim()),
                    line,
                );
            }
        }
        for (text, line) in texts_of(step, &format!("{input}_yaml"), root)? {
            for (key, value) in Node::parse(&text).ok()?.entries() {
                add_yaml(&mut keyed, key.text()?, prefix, value, line)?;
            }
        }
    }
    let (entries, tool) = match (keyed.is_empty(), plain.is_empty()) {
        (false, true) => (keyed, Tool::ChangedFilesByKey),
        (true, false) => (plain, Tool::ChangedFiles),
        _ => return None,
    };
    let filters = Filters {
        file: workflow.to_string_lossy().into_owned(),
        quantifier: Quantifier::LastMatch,
        groups: groups_of(entries)?,
    };
    Some((filters, tool))
}

/// The text of an input and that of the files in `INPUT_from_source_file`, each with its line.
fn texts_of(step: &Node, input: &str, root: &Path) -> Option<Vec<(String, usize)>> {
    let mut texts = Vec::new();
    if let Some(node) = action_input(step, input) {
        texts.push((node.text()?.to_owned(), node.line));
    }
    if let Some(node) = action_input(step, &format!("{input}_from_source_file")) {
        for file in node.text()?.lines().filter(|file| !file.is_empty()) {
            texts.push((gw_files::input::text(&root.join(file)).ok()?, node.line));
        }
    }
    // An expression is not known until the workflow runs, and the action reads `(` as plain text.
    let is_known = texts
        .iter()
        .all(|(text, _)| !text.contains("${{") && !text.contains('('));
    is_known.then_some(texts)
}

fn add_yaml(
    entries: &mut Vec<Entry>,
    group: &str,
    prefix: &str,
    node: &Node,
    line: usize,
) -> Option<()> {
    if let Value::List(items) = &node.value {
        for item in items.iter() {
            add_yaml(entries, group, prefix, item, line)?;
        }
        return Some(());
    }
    for pattern in node.text()?.lines() {
        add(entries, group, prefix, pattern.trim(), line);
    }
    Some(())
}

fn add(entries: &mut Vec<Entry>, group: &str, prefix: &str, pattern: &str, line: usize) {
    if pattern.is_empty() || pattern.starts_with('#') {
        return;
    }
    let prefix = if pattern.starts_with('!') { "" } else { prefix };
    entries.push(Entry {
        group: group.to_owned(),
        text: format!("{prefix}{pattern}"),
        line,
    });
}

fn groups_of(entries: Vec<Entry>) -> Option<Vec<Group>> {
    let mut groups: Vec<Group> = Vec::new();
    for Entry {
        group: name,
        text,
        line,
    } in entries
    {
        let rule = Rule::of(Pattern::new(&text, line).ok()?);
        match groups.iter_mut().rfind(|group| group.name == name) {
            // The action moves `**` to the front, so that it does not undo the exclusions.
            Some(group) if text == "**" => group.rules.insert(0, rule),
            Some(group) => group.rules.push(rule),
            None => groups.push(Group {
                name,
                line,
                rules: vec![rule],
            }),
        }
    }
    for group in &mut groups {
        // Exclusions alone leave everything else.
        if group.patterns().all(|pattern| pattern.negated) {
            group
                .rules
                .insert(0, Rule::of(Pattern::new("**", group.line).ok()?));
        }
    }
    Some(groups)
}
