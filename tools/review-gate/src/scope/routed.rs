//! Tests from the workflow's filter groups and the census.

use std::collections::{BTreeSet, HashMap, HashSet};

use anyhow::Result;
use gw_routing::{ChangeType, Filters, Group, Matcher, Pattern, Quantifier, Rule};

use super::Contribution;
use crate::settings::Settings;

pub(super) struct Routed<'a> {
    filters: Vec<(Filters, Matcher)>,
    catch_alls: HashSet<String>,
    /// The test globs of each group that has some. Groups of one name are joined.
    test_globs: HashMap<String, Vec<Pattern>>,
    cones: HashMap<String, Vec<String>>,
    source_root: &'a str,
    all_tests: &'a BTreeSet<String>,
}

impl<'a> Routed<'a> {
    pub fn new(
        filters: Vec<Filters>,
        cones: HashMap<String, Vec<String>>,
        settings: &'a Settings,
        all_tests: &'a BTreeSet<String>,
    ) -> Result<Self> {
        let all_source = format!(
            "{}/**",
            settings.source_root.split('/').next().unwrap_or_default()
        );
        let mut catch_alls: HashSet<String> = settings.catch_alls.iter().cloned().collect();
        let mut test_globs = HashMap::<String, Vec<Pattern>>::new();
        for (group, pattern) in filters
            .iter()
            .flat_map(|it| &it.groups)
            .flat_map(|group| group.patterns().map(move |it| (group, it)))
        {
            let text = pattern.text.trim_start_matches("./");
            if text == all_source {
                catch_alls.insert(group.name.clone());
            } else if text
                .strip_prefix(&settings.tests_root)
                .is_some_and(|rest| rest.starts_with('/'))
            {
                test_globs
                    .entry(group.name.clone())
                    .or_default()
                    .push(pattern.clone());
            }
        }
        let filters = filters
            .into_iter()
            .map(|it| Matcher::new(&it).map(|matcher| (it, matcher)))
            .collect::<Result<_>>()?;
        Ok(Self {
            filters,
            catch_alls,
            test_globs,
            cones,
            source_root: &settings.source_root,
            all_tests,
        })
    }

    pub fn contribution(&self, path: &str) -> Result<Contribution> {
        let mut names = BTreeSet::new();
        for (filters, matcher) in &self.filters {
            names.extend(
                matcher
                    .groups_of(path, ChangeType::Unknown)?
                    .into_iter()
                    .map(|group| filters.groups[group].name.clone()),
            );
        }
        let (catch_alls, groups): (Vec<_>, Vec<_>) = names
            .into_iter()
            .partition(|name| self.catch_alls.contains(name));
        let (shard_groups, composites): (Vec<_>, Vec<_>) = groups
            .iter()
            .cloned()
            .partition(|name| self.test_globs.contains_key(name));
        let folder = path
            .strip_prefix(self.source_root)
            .and_then(|rest| rest.strip_prefix('/')?.split_once('/'))
            .map(|(folder, _)| folder.to_owned());
        let composite_dir = folder.filter(|_| !composites.is_empty());
        let mut targets: Vec<String> = composite_dir
            .iter()
            .filter_map(|folder| self.cones.get(folder))
            .flatten()
            .map(|it| it.trim_end_matches('/').into())
            .collect();
        for pattern in shard_groups
            .iter()
            .filter_map(|name| self.test_globs.get(name))
            .flatten()
        {
            targets.extend(self.targets_of(pattern)?);
        }
        let gap = match (&composite_dir, &groups[..], &catch_alls[..]) {
            (Some(folder), ..) => (
                "empty_cone",
                format!("the census gives `{folder}` no tests"),
            ),
            (None, [group, ..], _) => ("no_tests", format!("its group `{group}` names no tests")),
            (None, [], [group, ..]) => (
                "catch_all_only",
                format!("only a catch-all holds it (`{group}`), which is too large to run"),
            ),
            (None, [], []) => ("no_group", "no filter group holds it".into()),
        };
        Ok(Contribution {
            groups,
            shard_groups,
            composite_dir,
            targets,
            gap: Some(gap),
        })
    }

    /// A runner takes paths, so any glob but a whole folder's is expanded here.
    fn targets_of(&self, pattern: &Pattern) -> Result<Vec<String>> {
        let text = pattern.text.trim_start_matches("./");
        let plain = ["/**", "/**/*", "/**/*.py"]
            .iter()
            .find_map(|end| text.strip_suffix(end))
            .unwrap_or(text);
        if !plain.contains(['*', '?', '[', '{', '(']) {
            // Groups also list data and conftest files, and a runner refuses those.
            let is_data = plain == text
                && text.rsplit('/').next().is_some_and(|name| {
                    name == "conftest.py" || (name.contains('.') && !name.ends_with(".py"))
                })
                && !self.all_tests.contains(text);
            return Ok((!is_data).then(|| plain.to_owned()).into_iter().collect());
        }
        let group = Group {
            name: String::new(),
            line: pattern.line,
            rules: vec![Rule {
                change_types: None,
                patterns: vec![pattern.clone()],
            }],
        };
        let matcher = Matcher::new(&Filters {
            file: String::new(),
            quantifier: Quantifier::Some,
            groups: vec![group],
        })?;
        Ok(self
            .all_tests
            .iter()
            .filter(|test| {
                matcher
                    .groups_of(test, ChangeType::Unknown)
                    .is_ok_and(|it| !it.is_empty())
            })
            .cloned()
            .collect())
    }
}
