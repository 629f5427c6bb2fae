//! The tag vocabulary. Identifiers are checked by shape alone, and never looked up.

use std::collections::HashSet;

use anyhow::{Context, Result};
use gw_findings::Rule;
use jiff::civil::Date;
use regex::Regex;

use crate::check::problem::Problem;
use crate::config::Config;
use crate::gherkin::Scenario;
use crate::rules;

const ID: (&str, &str) = (
    "[A-Za-z0-9][A-Za-z0-9._-]*",
    "letters, digits, `.`, `_` and `-`",
);
/// Each prefix, its rule, and the shape of its value as a pattern and in words.
const PREFIXES: [(&str, &Rule, (&str, &str)); 5] = [
    ("promise", rules::BAD_PROMISE_ID, ID),
    ("wip-owner", rules::BAD_WIP_OWNER, ID),
    (
        "wip-since",
        rules::BAD_WIP_SINCE,
        ("[0-9]{4}-[0-9]{2}-[0-9]{2}", "a real date, as YYYY-MM-DD"),
    ),
    (
        "defect",
        rules::BAD_DEFECT,
        ("[1-9][0-9]*", "an issue's number"),
    ),
    ("qa", rules::BAD_QA_REF, ID),
];

pub fn is_gating(scenario: &Scenario<'_>) -> bool {
    !scenario
        .tags
        .iter()
        .any(|tag| matches!(*tag, "@wip" | "@manual"))
}

struct Prefix {
    name: String,
    rule: &'static Rule,
    shape: Regex,
    advice: String,
}

pub struct Vocabulary {
    prefixes: Vec<Prefix>,
    today: Date,
    stale_days: u32,
}

impl Vocabulary {
    pub fn new(config: &Config, today: Date) -> Result<Self> {
        let own = config.tags.iter().map(|(name, shape)| {
            (
                name.trim_matches(['@', ':']),
                rules::BAD_TAG_VALUE,
                (shape.as_str(), shape.as_str()),
            )
        });
        let prefix = |(name, rule, (shape, advice)): (&str, &'static Rule, (&str, &str))| {
            let shape = Regex::new(&format!("^(?:{shape})$"))
                .with_context(|| format!("fix the pattern of the tag `{name}` in the config"))?;
            Ok(Prefix {
                name: name.into(),
                rule,
                shape,
                advice: advice.into(),
            })
        };
        Ok(Self {
            prefixes: own.chain(PREFIXES).map(prefix).collect::<Result<_>>()?,
            today,
            stale_days: config.stale_wip_days,
        })
    }

    pub fn problems(&self, scenario: &Scenario<'_>) -> Vec<Problem> {
        let mut problems: Vec<_> = scenario
            .tags
            .iter()
            .filter_map(|tag| self.misshapen(tag, scenario.line))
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
        problems
            .extend(values(draft, "@wip-since:").filter_map(|date| self.stale(date, draft.line)));
        problems
    }

    fn stale(&self, since: &str, line: usize) -> Option<Problem> {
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

    fn misshapen(&self, tag: &str, line: usize) -> Option<Problem> {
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
        if prefix.shape.is_match(value) && (name != "wip-since" || value.parse::<Date>().is_ok()) {
            return None;
        }
        let text = format!("{tag} has a malformed value");
        let fix = format!("give it a value of {}", prefix.advice);
        Some(Problem::new(prefix.rule, line, text, fix))
    }
}

/// The values of the scenario's tags that start with `prefix`.
fn values<'a>(scenario: &'a Scenario<'_>, prefix: &'a str) -> impl Iterator<Item = &'a str> {
    scenario
        .tags
        .iter()
        .filter_map(move |tag| tag.strip_prefix(prefix))
}
