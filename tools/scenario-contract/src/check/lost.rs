//! Steps and scenarios that Gherkin reads as description, and so drops without a word.

use crate::check::problem::Problem;
use crate::gherkin::{Block, Document, Heading, Keywords};
use crate::rules;

/// Everyday words that are one slip away from a keyword.
const PROSE: &str = "the they them than thin ten hen give gives giver liven wren whet whey an any end ant sand land band hand add aid put cut out buy bug bit bat bot bus";

pub fn problems(document: &Document<'_>) -> Vec<Problem> {
    document
        .blocks
        .iter()
        .flat_map(|block| of_block(block, document.keywords))
        .collect()
}

fn of_block(block: &Block<'_>, keywords: &Keywords) -> Vec<Problem> {
    let holds_steps = matches!(
        block.heading,
        Heading::Background | Heading::Scenario | Heading::Outline
    );
    let is_step = |text: &str| keywords.step(text).is_some_and(|(kind, _)| kind.is_some());
    let mut problems = Vec::new();
    for (at, &(line, text)) in block.description.iter().enumerate() {
        let rest = &block.description[at + 1..];
        let has_content = rest
            .first()
            .is_some_and(|(_, next)| is_step(next) || next.starts_with('|'))
            || (holds_steps && rest.is_empty() && !block.steps.is_empty());
        if let Some(keyword) = heading_like(text, keywords, has_content) {
            problems.push(Problem::new(
                rules::LOST_SCENARIO,
                line,
                "Gherkin reads this as description, so what is under it never runs as meant",
                format!("write `{keyword}:` where one can stand"),
            ));
        } else if let Some(keyword) = step_like(text, keywords).filter(|_| {
            holds_steps
                && rest.iter().all(|(_, next)| {
                    next.starts_with(['|', '"', '`']) || step_like(next, keywords).is_some()
                })
        }) {
            problems.push(Problem::new(
                rules::LOST_STEP,
                line,
                "Gherkin reads this as description, so it never runs",
                format!("start it with `{keyword}`"),
            ));
        } else if block.heading == Heading::Examples && is_step(text) {
            problems.push(Problem::new(
                rules::LOST_STEP,
                line,
                "a step under Examples is description, and never runs",
                "move it up",
            ));
        }
    }
    problems
}

fn is_near(word: &str, keyword: &str) -> bool {
    let allowed = match keyword.chars().count() {
        0..3 => 0,
        3..8 => 1,
        _ => 2,
    };
    word.len() <= keyword.len() + 8
        && strsim::osa_distance(&word.to_lowercase(), &keyword.to_lowercase()) <= allowed
}

/// Prose also says `Example:`, so that counts only above steps or rows. So does a heading with no colon.
fn heading_like<'k>(text: &str, keywords: &'k Keywords, has_content: bool) -> Option<&'k str> {
    let is_lost = |(keyword, heading): &&(String, Heading)| {
        let is_telling = matches!(
            heading,
            Heading::Background | Heading::Scenario | Heading::Outline
        );
        let start: Vec<&str> = text
            .split_whitespace()
            .take(keyword.split(' ').count())
            .collect();
        let with_colon = text
            .split_once(':')
            .is_some_and(|(word, _)| is_near(word.trim(), keyword));
        let without_colon = !text.contains(':')
            && is_telling
            && text.starts_with(char::is_uppercase)
            && is_near(&start.join(" "), keyword);
        has_content && (with_colon || without_colon)
    };
    keywords
        .headings
        .iter()
        .find(is_lost)
        .map(|(keyword, _)| keyword.as_str())
}

fn step_like<'k>(text: &str, keywords: &'k Keywords) -> Option<&'k str> {
    let word = text.split_whitespace().next()?.trim_end_matches([':', ',']);
    let is_glued = |keyword: &str| {
        word.strip_prefix(keyword)
            .is_some_and(|rest| rest.starts_with(|c: char| !c.is_lowercase()) || rest == "a")
    };
    let is_prose = PROSE
        .split(' ')
        .any(|plain| word.eq_ignore_ascii_case(plain));
    let mut candidates = keywords
        .steps
        .iter()
        .filter(|(keyword, kind)| {
            keyword != "* " && (kind.is_some() || word.starts_with(char::is_uppercase))
        })
        .map(|(keyword, _)| keyword.trim());
    candidates.find(|keyword| !is_prose && (is_near(word, keyword) || is_glued(keyword)))
}
