//! Matches a path against every group at once.

use std::collections::HashMap;

use anyhow::{Context, Result, anyhow};
use regex::{RegexSet, RegexSetBuilder};

use crate::{ChangeType, Filters, Group, Pattern, Quantifier};

const MAX_COMPILED_BYTES: usize = 256 << 20;

pub struct Matcher {
    filters: Filters,
    /// All the patterns in order, each with the index of its group.
    owners: Vec<usize>,
    /// Where each group's patterns start among them.
    starts: Vec<usize>,
    /// One expression for each pattern. Those that need look-ahead never match here.
    set: RegexSet,
    look_aheads: Vec<(usize, fancy_regex::Regex)>,
    by_text: HashMap<String, Vec<usize>>,
    /// Groups that can hold a path which none of their patterns' expressions match.
    with_negation: Vec<usize>,
}

impl Matcher {
    pub fn new(filters: &Filters) -> Result<Self> {
        const NEVER: &str = r"[^\s\S]";
        let (mut owners, mut starts, mut plain, mut look_aheads) =
            (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        let mut by_text = HashMap::<_, Vec<_>>::new();
        let fault = |pattern: &Pattern| {
            anyhow!(
                "{}:{}: the pattern {:?} cannot be translated; simplify it",
                filters.file,
                pattern.line,
                pattern.text
            )
        };
        for (owner, group) in filters.groups.iter().enumerate() {
            starts.push(owners.len());
            for pattern in group.patterns() {
                let regex = pattern.regex.as_deref().unwrap_or(NEVER);
                let looks_ahead = regex.contains("(?!") || regex.contains("(?=");
                if looks_ahead {
                    look_aheads.push((
                        owners.len(),
                        fancy_regex::Regex::new(regex).map_err(|_| fault(pattern))?,
                    ));
                }
                by_text
                    .entry(pattern.text.clone())
                    .or_default()
                    .push(owners.len());
                plain.push(if looks_ahead { NEVER } else { regex });
                owners.push(owner);
            }
        }
        let set = RegexSetBuilder::new(&plain)
            .size_limit(MAX_COMPILED_BYTES)
            .dfa_size_limit(MAX_COMPILED_BYTES / 8)
            .build()
            .map_err(|error| {
                let mut patterns = filters.groups.iter().flat_map(Group::patterns).zip(&plain);
                let culprit = patterns.find(|(_, regex)| regex::Regex::new(regex).is_err());
                culprit.map_or_else(
                    || anyhow!("{}: use fewer patterns: {error}", filters.file),
                    |(pattern, _)| fault(pattern),
                )
            })?;
        let negates = |group: &Group| {
            group.rules.is_empty() || group.patterns().any(|pattern| pattern.negated)
        };
        let with_negation = (0..starts.len())
            .filter(|&index| negates(&filters.groups[index]))
            .collect();
        Ok(Self {
            filters: filters.clone(),
            owners,
            starts,
            set,
            look_aheads,
            by_text,
            with_negation,
        })
    }

    /// The indices of the groups that hold `path`, in order.
    pub fn groups_of(&self, path: &str, change: ChangeType) -> Result<Vec<usize>> {
        let mut hits: Vec<usize> = self.set.matches(path).into_iter().collect();
        for (index, regex) in &self.look_aheads {
            let advice = || {
                format!(
                    "a pattern in {} takes too long on {path:?}; simplify it",
                    self.filters.file
                )
            };
            hits.extend(regex.is_match(path).with_context(advice)?.then_some(index));
        }
        hits.extend(self.by_text.get(path).into_iter().flatten());
        let mut groups: Vec<usize> = hits
            .iter()
            .map(|&hit| self.owners[hit])
            .chain(self.with_negation.iter().copied())
            .collect();
        groups.sort_unstable();
        groups.dedup();
        groups.retain(|&group| self.holds(group, path, change, &hits));
        Ok(groups)
    }

    fn holds(&self, group: usize, path: &str, change: ChangeType, hits: &[usize]) -> bool {
        let mut index = self.starts[group];
        let (mut some, mut every, mut included, mut excluded) = (false, true, false, false);
        for rule in &self.filters.groups[group].rules {
            let mut matched = false;
            for pattern in &rule.patterns {
                let hit = hits.contains(&index);
                index += 1;
                let matches = if pattern.negated {
                    pattern.text == path || (!hit && !pattern.is_dead() && !path.contains('\n'))
                } else {
                    hit
                };
                if rule.applies_to(change) {
                    matched |= matches;
                    included |= matches && !pattern.negated;
                    // An exclusion for some change types may not be this path's, and doubt lights the group.
                    excluded |= !matches
                        && pattern.negated
                        && (change != ChangeType::Unknown || rule.change_types.is_none());
                }
            }
            (some, every) = (some || matched, every && matched);
        }
        match self.filters.quantifier {
            Quantifier::Some => some,
            Quantifier::Every => every,
            Quantifier::SomeWithExcludes => included && !excluded,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn holds(filters: &str, quantifier: Quantifier, path: &str, change: ChangeType) -> bool {
        let filters = Filters::parse(filters, 0, "filters.yml", quantifier).unwrap();
        Matcher::new(&filters)
            .unwrap()
            .groups_of(path, change)
            .unwrap()
            .contains(&(filters.groups.len() - 1))
    }

    #[test]
    fn patterns_mean_what_picomatch_says() {
        for row in gw_testkit::json_lines("testdata/ci-lanes/globs.jsonl") {
            let filters = format!("g: {}", row["pattern"]);
            assert_eq!(
                holds(
                    &filters,
                    Quantifier::Some,
                    row["path"].as_str().unwrap(),
                    ChangeType::Unknown
                ),
                row["matches"],
                "{row}"
            );
        }
    }

    #[test]
    fn quantifiers_combine_rules_as_the_action_does() {
        let filters = "a: &a ['src/**']\ng: [*a, 'lib/**', '!**/*.md']";
        for (path, want) in [
            ("src/a.py", [true, false, true]),
            ("src/a.md", [true, false, false]),
            ("x.py", [true, false, false]),
        ] {
            let all = [
                Quantifier::Some,
                Quantifier::Every,
                Quantifier::SomeWithExcludes,
            ];
            assert_eq!(
                all.map(|quantifier| holds(filters, quantifier, path, ChangeType::Modified)),
                want,
                "{path}"
            );
        }
        assert!(holds(
            "g: ['src/**', '!**/*.md']",
            Quantifier::Every,
            "src/a.py",
            ChangeType::Added
        ));
    }

    #[test]
    fn a_typed_rule_sees_its_own_changes_and_any_listed_path() {
        use ChangeType::*;
        let seen = [Added, Modified, Deleted, Retyped, Unknown].map(|change| {
            holds(
                "g: [{'Added | deleted': [a, b]}]",
                Quantifier::Some,
                "b",
                change,
            )
        });
        assert_eq!(seen, [true, false, true, false, true]);
    }
}
