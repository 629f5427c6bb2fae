//! The governance context: what an agent must know before it starts.
//!
//! The text holds no path, so its hash is the same on every machine.

use sha2::{Digest, Sha256};

use crate::charter::{Charter, Directive};
use crate::profile::Profile;

/// The first time that an agent takes one of these actions, it is given the charter in full.
const FULL_BRIEFING_ACTIONS: [&str; 4] = ["specify", "plan", "implement", "review"];

/// A full briefing for work on code also quotes these sections of `charter.md`.
const CODE_SECTIONS: [&str; 3] = [
    "Terminology Canon",
    "Code Review Checklist",
    "Regression Vigilance",
];

const MAX_POLICY_BULLETS: usize = 8;

#[derive(Debug)]
pub struct Context {
    pub text: String,
    /// The first 16 hexadecimal digits of the text's SHA-256.
    pub hash: String,
    /// This is false if the action calls for a charter, and the project has none.
    pub available: bool,
}

pub(crate) fn build(charter: &Charter, profile: &Profile, action: &str) -> Context {
    let needs_charter = FULL_BRIEFING_ACTIONS.contains(&action);
    let available = !needs_charter || charter.has_yaml || charter.markdown.is_some();
    let is_full_briefing = needs_charter && !charter.briefed_actions.contains(action);
    let markdown = charter.markdown.as_deref().unwrap_or_default();
    let lines: Vec<&str> = markdown.lines().collect();

    let brief = profile
        .brief
        .iter()
        .map(|item| format!("{}: {}", item.label, item.text));
    let mut text = block(&format!("# {}: {action}", profile.name), brief);
    if !available {
        let notice = "This project has no charter, so no rules of its own apply.";
        text += &block("## Charter", [notice]);
    }

    let directives = charter.directives.iter();
    if is_full_briefing {
        text += &block("## Directives", directives.map(directive_in_full));
        text += &block("## Policy", policy_bullets(&lines));
        if action == "implement" || action == "review" {
            text += &code_sections(&lines);
        }
    } else {
        text += &block("## Directives", directives.map(directive_in_short));
    }
    text += &block("## Sections of the charter", table_of_contents(&lines));

    let text = text.trim_end().to_owned();
    Context {
        hash: format!("{:.16x}", Sha256::digest(&text)),
        text,
        available,
    }
}

/// Writes a title, its lines and a blank line. Without any lines, it writes nothing.
fn block(title: &str, lines: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let mut body = String::new();
    for line in lines {
        body += line.as_ref();
        body += "\n";
    }
    if body.is_empty() {
        return String::new();
    }
    format!("{title}\n{body}\n")
}

fn directive_in_short(directive: &Directive) -> String {
    format!("- {}: {}", directive.id, directive.title)
}

fn directive_in_full(directive: &Directive) -> String {
    let short = directive_in_short(directive);
    if directive.description.is_empty() {
        return short;
    }
    format!("{short}. {}", directive.description)
}

/// Takes the first bullets of the policy summary, or of the whole charter if it has no summary.
fn policy_bullets<'a>(lines: &[&'a str]) -> Vec<&'a str> {
    let summary = section(lines, "Policy Summary").unwrap_or(lines);
    summary
        .iter()
        .map(|line| line.trim())
        .filter(|line| line.starts_with("- ") || line.starts_with("* "))
        .take(MAX_POLICY_BULLETS)
        .collect()
}

fn code_sections(lines: &[&str]) -> String {
    let mut text = String::new();
    for title in CODE_SECTIONS {
        if let Some(body) = section(lines, title) {
            text += &block(&format!("## {title}"), [body.join("\n").trim()]);
        }
    }
    text
}

/// Lists every heading below the top level.
fn table_of_contents(lines: &[&str]) -> Vec<String> {
    let mut entries = Vec::new();
    for line in lines {
        if let Some(heading) = Heading::parse(line)
            && heading.level > 1
        {
            entries.push(format!("- {}", heading.title));
        }
    }
    entries
}

/// Returns the lines under the first heading with this title, with those of its subsections.
fn section<'l, 'a>(lines: &'l [&'a str], title: &str) -> Option<&'l [&'a str]> {
    for (index, line) in lines.iter().enumerate() {
        if let Some(heading) = Heading::parse(line)
            && heading.title.eq_ignore_ascii_case(title)
        {
            let below = &lines[index + 1..];
            let end = below.iter().position(|line| heading.is_ended_by(line));
            return Some(&below[..end.unwrap_or(below.len())]);
        }
    }
    None
}

/// A Markdown heading, such as `## Title`.
struct Heading<'a> {
    /// The number of `#` signs.
    level: usize,
    title: &'a str,
}

impl<'a> Heading<'a> {
    fn parse(line: &'a str) -> Option<Self> {
        let after_signs = line.trim_start_matches('#');
        let level = line.len() - after_signs.len();
        if level == 0 || !after_signs.starts_with(' ') {
            return None;
        }
        Some(Self {
            level,
            title: after_signs.trim(),
        })
    }

    fn is_ended_by(&self, line: &str) -> bool {
        Heading::parse(line).is_some_and(|next| next.level <= self.level)
    }
}
