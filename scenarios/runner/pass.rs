//! Which scenarios a run selects.

use cucumber::gherkin::tagexpr::TagOperation;
use cucumber::gherkin::{Feature, Rule, Scenario};
use cucumber::tag::Ext;

const FILTERS: [(&str, &str); 3] = [
    ("gating", "(not @wip) and (not @manual)"),
    ("wip", "@wip"),
    ("interop", "@interop"),
];

pub struct Pass {
    pub name: &'static str,
    tags: TagOperation,
    /// Bazel's `--test_filter`: part of a feature's or a scenario's name. It only ever narrows the pass.
    named: String,
}

impl Pass {
    pub fn choose(
        pass: Option<&str>,
        tags: Option<&str>,
        named: Option<&str>,
    ) -> Result<Self, String> {
        let (name, tags) = match (pass, tags) {
            (None | Some("adhoc"), Some(tags)) => ("adhoc", tags),
            (Some("adhoc"), None) => {
                return Err("the adhoc pass needs a filter; set SCENARIO_TAGS".into());
            }
            (Some(pass), Some(_)) => {
                return Err(format!(
                    "the {pass} pass has its own filter; drop SCENARIO_TAGS, or run adhoc"
                ));
            }
            (pass, None) => FILTERS
                .into_iter()
                .find(|(name, _)| *name == pass.unwrap_or("gating"))
                .ok_or("there is no such pass; set SCENARIO_PASS to gating, wip or interop")?,
        };
        let tags = tags
            .parse()
            .map_err(|error| format!("fix SCENARIO_TAGS: {error}"))?;
        Ok(Self {
            name,
            tags,
            named: named.unwrap_or_default().into(),
        })
    }

    pub fn selects(&self, feature: &Feature, rule: Option<&Rule>, scenario: &Scenario) -> bool {
        self.tags.eval(tags(feature, rule, scenario))
            && [&feature.name, &scenario.name]
                .iter()
                .any(|name| name.contains(&self.named))
    }
}

/// Inherited ones included, and without their `@`.
pub fn tags<'a>(
    feature: &'a Feature,
    rule: Option<&'a Rule>,
    scenario: &'a Scenario,
) -> impl Iterator<Item = &'a String> + Clone {
    feature
        .tags
        .iter()
        .chain(rule.into_iter().flat_map(|rule| &rule.tags))
        .chain(&scenario.tags)
}
