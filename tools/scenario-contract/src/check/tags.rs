//! Checks a scenario's tags against the vocabulary. Identifiers are checked by shape alone, and
//! are never looked up.

use std::collections::HashSet;

use anyhow::{Context, Result};
use gw_findings::Rule;
use jiff::civil::Date;
use regex::Regex;

use super::problem::Problem;
use crate::config::Config;
use crate::gherkin::Scenario;
use crate::rules;

/// What the value of a tag such as `@promise:VALUE` must look like.
#[derive(Clone, Copy)]
struct Shape<'a> {
    pattern: &'a str,
    /// The same in words, for the advice in a finding.
    description: &'a str,
}

const IDENTIFIER: Shape<'_> = Shape {
    pattern: "[A-Za-z0-9][A-Za-z0-9._-]*",
    description: "letters, digits, `.`, `_` and `-`",
};
const DATE: Shape<'_> = Shape {
    pattern: "[0-9]{4}-[0-9]{2}-[0-9]{2}",
    description: "a real date, as YYYY-MM-DD",
};
const ISSUE_NUMBER: Shape<'_> = Shape {
    pattern: "[1-9][0-9]*",
    description: "an issue's number",
};

/// Each built-in prefix, the shape of its value, and the rule that another value breaks.
const BUILT_IN_PREFIXES: [(&str, Shape<'_>, &Rule); 5] = [
    ("promise", IDENTIFIER, rules::BAD_PROMISE_ID),
    ("wip-owner", IDENTIFIER, rules::BAD_WIP_OWNER),
    ("wip-since", DATE, rules::BAD_WIP_SINCE),
    ("defect", ISSUE_NUMBER, rules::BAD_DEFECT),
    ("qa", IDENTIFIER, rules::BAD_QA_REF),
];

/// Whether the scenario is in the gating pass, which is so unless it is a draft or manual.
pub(super) fn is_gating(scenario: &Scenario<'_>) -> bool {
    !scenario
        .tags
        .iter()
        .any(|tag| matches!(*tag, "@wip" | "@manual"))
}

struct Prefix {
    name: String,
    regex: Regex,
    description: String,
    rule: &'static Rule,
}

impl Prefix {
    fn new(name: &str, shape: Shape<'_>, rule: &'static Rule) -> Result<Self> {
        let regex = Regex::new(&format!("^(?:{})$", shape.pattern))
            .with_context(|| format!("fix the pattern of the tag `{name}` in the config"))?;
        Ok(Self {
            name: name.into(),
            regex,
            description: shape.description.into(),
            rule,
        })
    }
}

pub struct Vocabulary {
    /// The config's prefixes come first, so that one can replace a built-in prefix.
    prefixes: Vec<Prefix>,
    today: Date,
    /// A draft that is older than this is stale.
    stale_days: u32,
}

impl Vocabulary {
    pub fn new(config: &Config, today: Date) -> Result<Self> {
        let mut prefixes = Vec::new();
        for (name, pattern) in &config.tags {
            let name = name.trim_matches(['@', ':']);
            let shape = Shape {
                pattern,
                description: pattern,
            };
            prefixes.push(Prefix::new(name, shape, rules::BAD_TAG_VALUE)?);
        }
        for (name, shape, rule) in BUILT_IN_PREFIXES {
            prefixes.push(Prefix::new(name, shape, rule)?);
        }
        Ok(Self {
            prefixes,
            today,
            stale_days: config.stale_wip_days,
        })
    }

    pub fn problems(&self, scenario: &Scenario<'_>) -> Vec<Problem> {
        let mut problems: Vec<_> = scenario
            .tags
            .iter()
            .filter_map(|tag| self.check_shape(tag, scenario.line))
            .collect();
        let mut seen = HashSet::new();
        for id in values(scenario, "@promise:") {
            if !seen.insert(id) {
                let text = format!("@promise:{id} is given twice, inherited tags included");
                problems.push(Problem::new(
                    rules::DUPLICATE_PROMISE,
                    scenario.line,
                    text,
                    "keep one",
                ));
            }
        }
        if scenario.tags.contains(&"@wip") {
            problems.extend(self.problems_of_draft(scenario));
        }
        problems
    }

    fn problems_of_draft(&self, draft: &Scenario<'_>) -> Vec<Problem> {
        let mut problems = Vec::new();
        if values(draft, "@wip-owner:").next().is_none() {
            let text = "a draft needs @wip-owner:NAME";
            problems.push(Problem::new(
                rules::WIP_MISSING_OWNER,
                draft.line,
                text,
                "add it",
            ));
        }
        if values(draft, "@wip-since:").next().is_none() {
            let text = "a draft needs @wip-since:YYYY-MM-DD";
            problems.push(Problem::new(
                rules::WIP_MISSING_SINCE,
                draft.line,
                text,
                "add it",
            ));
        }
        if draft.tags.contains(&"@manual") {
            let text = "the wip pass would run this manual scenario";
            problems.push(Problem::new(
                rules::WIP_AND_MANUAL,
                draft.line,
                text,
                "drop one of the tags",
            ));
        }
        for since in values(draft, "@wip-since:") {
            if let Some(problem) = self.check_age(since, draft.line) {
                problems.push(problem);
            }
        }
        problems
    }

    fn check_age(&self, since: &str, line: usize) -> Option<Problem> {
        let age = self.today.since(since.parse::<Date>().ok()?).ok()?;
        let days = i64::from(age.get_days());
        // Today is taken in UTC, so the author's own date can be one day ahead.
        if days < -1 {
            let text = "its @wip-since is in the future, so it would never grow stale";
            return Some(Problem::new(rules::STALE_WIP, line, text, "correct it"));
        }
        if days > self.stale_days.into() {
            let text = format!("this has been a draft for {days} days");
            return Some(Problem::new(
                rules::STALE_WIP,
                line,
                text,
                "finish it, or remove it",
            ));
        }
        None
    }

    fn check_shape(&self, tag: &str, line: usize) -> Option<Problem> {
        let body = tag.trim_start_matches('@');
        let Some((name, value)) = body.split_once(':') else {
            let fits = body.starts_with(|c: char| c.is_ascii_alphanumeric())
                && body
                    .chars()
                    .all(|c| c.is_ascii_alphanumeric() || c == '_' || c == '-');
            if fits {
                return None;
            }
            let text = format!("{tag} is not a valid tag");
            let fix = "write it with letters, digits, `_` and `-` only";
            return Some(Problem::new(rules::BAD_BARE_TAG, line, text, fix));
        };
        let Some(prefix) = self.prefixes.iter().find(|prefix| prefix.name == name) else {
            let text = format!("{tag} has an unknown prefix");
            let fix = "correct it, or add it under `tags` in the config";
            return Some(Problem::new(rules::UNKNOWN_PREFIXED_TAG, line, text, fix));
        };
        // A pattern cannot tell that 2026-02-30 is not a date.
        let is_impossible_date = name == "wip-since" && value.parse::<Date>().is_err();
        if prefix.regex.is_match(value) && !is_impossible_date {
            return None;
        }
        let text = format!("{tag} has a malformed value");
        let fix = format!("give it a value of {}", prefix.description);
        Some(Problem::new(prefix.rule, line, text, fix))
    }
}

/// Yields the values of the scenario's tags that start with `prefix`.
fn values<'a>(scenario: &'a Scenario<'_>, prefix: &'a str) -> impl Iterator<Item = &'a str> {
    scenario
        .tags
        .iter()
        .filter_map(move |tag| tag.strip_prefix(prefix))
}
