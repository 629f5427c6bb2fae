//! Which scenarios a run selects.

use cucumber::gherkin::tagexpr::TagOperation;
use cucumber::gherkin::{Feature, Rule, Scenario};
use cucumber::tag::Ext;

use crate::environment::variable;

pub struct Pass {
    pub name: &'static str,
    tags: TagOperation,
    /// Bazel's `--test_filter`, which narrows the pass to the features and scenarios whose names
    /// contain it.
    name_filter: String,
}

impl Pass {
    /// `SCENARIO_PASS` names a standard pass, and `SCENARIO_TAGS` gives the filter of an ad hoc
    /// one. With neither, the gating pass runs.
    pub fn from_environment() -> Result<Self, String> {
        let pass = variable("SCENARIO_PASS");
        let own_tags = variable("SCENARIO_TAGS");
        match (pass.as_deref(), own_tags.as_deref()) {
            (None | Some("gating"), None) => Self::new("gating", "(not @wip) and (not @manual)"),
            (Some("wip"), None) => Self::new("wip", "@wip"),
            (Some("interop"), None) => Self::new("interop", "@interop"),
            (None | Some("adhoc"), Some(tags)) => Self::new("adhoc", tags),
            (Some("adhoc"), None) => Err("the adhoc pass needs a filter; set SCENARIO_TAGS".into()),
            (Some(pass), Some(_)) => Err(format!(
                "the {pass} pass has its own filter; drop SCENARIO_TAGS, or run adhoc"
            )),
            (Some(_), None) => {
                Err("there is no such pass; set SCENARIO_PASS to gating, wip or interop".into())
            }
        }
    }

    fn new(name: &'static str, tags: &str) -> Result<Self, String> {
        let tags = tags
            .parse()
            .map_err(|error| format!("fix SCENARIO_TAGS: {error}"))?;
        Ok(Self {
            name,
            tags,
            name_filter: variable("TESTBRIDGE_TEST_ONLY").unwrap_or_default(),
        })
    }

    pub fn selects(&self, feature: &Feature, rule: Option<&Rule>, scenario: &Scenario) -> bool {
        let name_matches =
            feature.name.contains(&self.name_filter) || scenario.name.contains(&self.name_filter);
        name_matches && self.tags.eval(tags(feature, rule, scenario))
    }
}

/// Yields a scenario's own and inherited tags, without their `@`.
pub fn tags<'a>(
    feature: &'a Feature,
    rule: Option<&'a Rule>,
    scenario: &'a Scenario,
) -> impl Iterator<Item = &'a String> + Clone {
    let rule_tags = rule.into_iter().flat_map(|rule| &rule.tags);
    feature.tags.iter().chain(rule_tags).chain(&scenario.tags)
}
