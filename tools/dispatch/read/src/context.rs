//! The governance context: what an agent must know before it starts. It holds no path, so it hashes alike anywhere.

use sha2::{Digest, Sha256};

use crate::{Charter, Profile};

const FULL_BRIEFING_ACTIONS: [&str; 4] = ["specify", "plan", "implement", "review"];
const CODE_SECTIONS: [&str; 3] = [
    "Terminology Canon",
    "Code Review Checklist",
    "Regression Vigilance",
];
const MAX_BULLETS: usize = 8;

#[derive(Debug)]
pub struct Context {
    pub text: String,
    pub hash: String,
    pub available: bool,
}

pub(crate) fn build(charter: &Charter, profile: &Profile, action: &str) -> Context {
    let needs_briefing = FULL_BRIEFING_ACTIONS.contains(&action);
    let available = !needs_briefing || charter.has_yaml || charter.markdown.is_some();
    let is_full = needs_briefing && !charter.briefed_actions.contains(action);
    let lines: Vec<&str> = charter
        .markdown
        .iter()
        .flat_map(|text| text.lines())
        .collect();

    let brief = profile
        .brief
        .iter()
        .map(|(label, text)| format!("{label}: {text}"));
    let mut text = block(&format!("# {}: {action}", profile.name), brief);
    if !available {
        text += &block(
            "## Charter",
            ["This project has no charter, so no rules of its own apply.".into()],
        );
    }
    let directive = |[id, title, description]: &[String; 3]| {
        if is_full && !description.is_empty() {
            format!("- {id}: {title}. {description}")
        } else {
            format!("- {id}: {title}")
        }
    };
    text += &block("## Directives", charter.directives.iter().map(directive));
    if is_full {
        let bullets = section(&lines, "Policy Summary")
            .unwrap_or(&lines)
            .iter()
            .map(|line| line.trim())
            .filter(|line| line.starts_with("- ") || line.starts_with("* "));
        text += &block("## Policy", bullets.take(MAX_BULLETS).map(String::from));
        for title in CODE_SECTIONS
            .into_iter()
            .filter(|_| matches!(action, "implement" | "review"))
        {
            text += &block(
                &format!("## {title}"),
                section(&lines, title).map(|body| body.join("\n").trim().to_owned()),
            );
        }
    }
    text += &block(
        "## Sections of the charter",
        lines
            .iter()
            .filter_map(|line| heading(line))
            .filter(|(level, _)| *level > 1)
            .map(|(_, title)| format!("- {title}")),
    );
    let text = text.trim_end().to_owned();
    Context {
        hash: format!("{:.16x}", Sha256::digest(&text)),
        text,
        available,
    }
}

/// Nothing, if there are no lines.
fn block(title: &str, lines: impl IntoIterator<Item = String>) -> String {
    let body: String = lines.into_iter().map(|line| line + "\n").collect();
    if body.is_empty() {
        body
    } else {
        format!("{title}\n{body}\n")
    }
}

fn heading(line: &str) -> Option<(usize, &str)> {
    let title = line.trim_start_matches('#');
    (title.len() < line.len() && title.starts_with(' '))
        .then(|| (line.len() - title.len(), title.trim()))
}

fn section<'l, 'a>(lines: &'l [&'a str], title: &str) -> Option<&'l [&'a str]> {
    let (start, level) = lines.iter().enumerate().find_map(|(at, line)| {
        heading(line)
            .filter(|(_, own)| own.eq_ignore_ascii_case(title))
            .map(|(level, _)| (at + 1, level))
    })?;
    let length = lines[start..]
        .iter()
        .take_while(|line| heading(line).is_none_or(|(other, _)| other > level))
        .count();
    Some(&lines[start..start + length])
}
