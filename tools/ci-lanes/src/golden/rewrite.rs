//! Rewrites what the cases expect, line by line, so that comments and layout stay.

use gw_files::yaml::{Error, Node};

use super::cases::{self, Runs};

/// `runs` has an entry for each case of `text`.
pub fn with_runs(text: &str, runs: &[Runs]) -> Result<String, Error> {
    let tree = Node::parse(text)?;
    let nodes = cases::nodes(&tree);
    let lines: Vec<&str> = text.lines().collect();
    let starts: Vec<usize> = nodes
        .iter()
        .map(|case| case.line - 1)
        .chain([lines.len()])
        .collect();

    let mut rewritten: Vec<String> = lines
        .iter()
        .take(starts[0])
        .map(|line| (*line).into())
        .collect();
    for (index, (case, runs)) in nodes.iter().zip(runs).enumerate() {
        let own_lines = lines
            .get(starts[index]..starts[index + 1])
            .unwrap_or_default();
        rewritten.extend(case_with(case, own_lines, runs));
    }
    let line_end = if text.contains("\r\n") { "\r\n" } else { "\n" };
    let rewritten = rewritten.join(line_end) + line_end;

    // YAML has many layouts, so the result is read back before it replaces anything.
    let (before, after) = (
        cases::parse(text)?,
        cases::parse(&rewritten).unwrap_or_default(),
    );
    let is_faithful = before.len() == after.len()
        && before
            .iter()
            .zip(&after)
            .zip(runs)
            .all(|((old, new), runs)| {
                (&old.name, &old.event, &old.paths, &old.prose_paths)
                    == (&new.name, &new.event, &new.paths, &new.prose_paths)
                    && new.expected() == *runs
            });
    if !is_faithful {
        let advice = "cannot update this layout; put each key on a line of its own, and start each case with its `name` or `paths`";
        return Err(tree.error(advice));
    }
    Ok(rewritten)
}

/// `lines` reach from the case's first to just before the next case.
fn case_with(case: &Node, lines: &[&str], runs: &Runs) -> Vec<String> {
    let is_remark = |line: &str| line.trim().is_empty() || line.trim_start().starts_with('#');
    let length = lines
        .iter()
        .rposition(|line| !is_remark(line))
        .map_or(0, |last| last + 1);
    let (body, before_the_next) = lines.split_at(length);

    let mut kept: Vec<String> = Vec::new();
    let first = body.first().copied().unwrap_or_default();
    let indent = " ".repeat(first.len() - first.trim_start_matches([' ', '-']).len());
    let mut is_expectation = false;
    for (number, line) in (case.line..).zip(body) {
        if let Some((key, _)) = case.entries().iter().find(|(key, _)| key.line == number) {
            is_expectation = runs
                .lists()
                .iter()
                .any(|(name, _)| key.text() == Some(name));
        }
        if !is_expectation || is_remark(line) {
            kept.push((*line).into());
        } else if let Some((_, comment)) = line.split_once(" #") {
            // No name of a job or module has a `#`, so this starts a comment.
            kept.push(format!("{indent}#{comment}"));
        }
    }
    for (key, names) in runs.lists() {
        if key == "jobs" || !names.is_empty() {
            let names: Vec<String> = names.iter().map(|name| as_yaml(name)).collect();
            kept.push(format!("{indent}{key}: [{}]", names.join(", ")));
        }
    }
    kept.extend(before_the_next.iter().map(|line| (*line).to_owned()));
    kept
}

fn as_yaml(name: &str) -> String {
    let is_plain = name.starts_with(char::is_alphabetic)
        && name
            .chars()
            .all(|letter| letter.is_alphanumeric() || "_-.".contains(letter));
    if is_plain {
        name.into()
    } else {
        serde_json::Value::from(name).to_string()
    }
}
