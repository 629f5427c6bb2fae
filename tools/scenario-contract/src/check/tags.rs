//! The tag vocabulary. Identifiers are checked by shape alone, and never looked up.

use std::collections::HashSet;

use anyhow::{Context, Result};
use jiff::civil::Date;
use regex::Regex;

use super::Problem;
use crate::gherkin::Scenario;
use crate::rules::Config;

const ID: (&str, &str) = (
    "[A-Za-z0-9][A-Za-z0-9._-]*",
    "letters, digits, `.`, `_` and `-`",
);
/// Each prefix, its rule, and the shape of its value as a pattern and in words.
const PREFIXES: [(&str, &str, (&str, &str)); 5] = [
    ("promise", "BAD_PROMISE_ID", ID),
    ("wip-owner", "BAD_WIP_OWNER", ID),
    (
        "wip-since",
        "BAD_WIP_SINCE",
        ("[0-9]{4}-[0-9]{2}-[0-9]{2}", "a real date, as YYYY-MM-DD"),
    ),
    ("defect", "BAD_DEFECT", ("[1-9][0-9]*", "an issue's number")),
    ("qa", "BAD_QA_REF", ID),
];

pub fn is_gating(scenario: &Scenario<'_>) -> bool {
    !scenario
        .tags
        .iter()
        .any(|tag| matches!(*tag, "@wip" | "@manual"))
}

struct Prefix {
    name: String,
    rule: &'static str,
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
                "BAD_TAG_VALUE",
                (shape.as_str(), shape.as_str()),
            )
        });
        let prefix = |(name, rule, (shape, advice)): (&str, &'static str, (&str, &str))| {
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
        let has = |tag: &str| scenario.tags.contains(&tag);
        let values = |prefix: &'static str| {
            scenario
                .tags
                .iter()
                .filter_map(move |tag| tag.strip_prefix(prefix))
        };
        let mut problems: Vec<_> = scenario
            .tags
            .iter()
            .filter_map(|tag| self.misshapen(tag))
            .collect();
        let mut seen = HashSet::new();
        let repeated = values("@promise:").filter(|id| !seen.insert(*id));
        problems.extend(repeated.map(|id| {
            (
                "DUPLICATE_PROMISE",
                format!("@promise:{id} is given twice, inherited tags included; keep one"),
            )
        }));
        if has("@wip") {
            for (prefix, rule, value) in [
                ("@wip-owner:", "WIP_MISSING_OWNER", "NAME"),
                ("@wip-since:", "WIP_MISSING_SINCE", "YYYY-MM-DD"),
            ] {
                problems.extend(
                    values(prefix)
                        .next()
                        .is_none()
                        .then(|| (rule, format!("a draft needs {prefix}{value}; add it"))),
                );
            }
            problems.extend(has("@manual").then(|| {
                (
                    "WIP_AND_MANUAL",
                    "the wip pass would run this manual scenario; drop one of the tags".into(),
                )
            }));
            let ages = values("@wip-since:").filter_map(|date| {
                Some(
                    self.today
                        .since(date.parse::<Date>().ok()?)
                        .ok()?
                        .get_days(),
                )
            });
            problems.extend(ages.filter_map(|days| {
                match i64::from(days) {
                    ..-1 => Some((
                        "STALE_WIP",
                        "its @wip-since is in the future, so it would never grow stale; correct it"
                            .into(),
                    )),
                    days => (days > self.stale_days.into()).then(|| {
                        (
                            "STALE_WIP",
                            format!(
                                "this has been a draft for {days} days; finish it, or remove it"
                            ),
                        )
                    }),
                }
            }));
        }
        problems
            .into_iter()
            .map(|(rule, message)| (rule, scenario.line, message))
            .collect()
    }

    fn misshapen(&self, tag: &str) -> Option<(&'static str, String)> {
        let body = tag.trim_start_matches('@');
        let Some((name, value)) = body.split_once(':') else {
            let fits = body.starts_with(|c: char| c.is_ascii_alphanumeric())
                && body
                    .chars()
                    .all(|c| c.is_ascii_alphanumeric() || c == '_' || c == '-');
            return (!fits).then(|| {
                (
                    "BAD_BARE_TAG",
                    format!("write {tag} with letters, digits, `_` and `-` only"),
                )
            });
        };
        let Some(prefix) = self.prefixes.iter().find(|prefix| prefix.name == name) else {
            return Some((
                "UNKNOWN_PREFIXED_TAG",
                format!(
                    "{tag} has an unknown prefix; correct it, or add it under `tags` in the config"
                ),
            ));
        };
        let fits =
            prefix.shape.is_match(value) && (name != "wip-since" || value.parse::<Date>().is_ok());
        (!fits).then(|| {
            (
                prefix.rule,
                format!("give {tag} a value of {}", prefix.advice),
            )
        })
    }
}
