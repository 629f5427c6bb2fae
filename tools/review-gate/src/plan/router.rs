//! Finds a changed file's tests from the workflow's filter groups and Spec Kitty's census.
//!
//! A *shard group* lists tests beside its source. Any other group is *composite*: its tests are
//! those that the census gives the changed file's source folder. A *catch-all* gives none.

use std::collections::{BTreeSet, HashMap, HashSet};

use anyhow::Result;
use gw_project::RepoPath;
use gw_routing::{ChangeType, Filters, Group, Matcher, Pattern, Quantifier, Rule};
use serde::Serialize;

use crate::settings::Settings;
use crate::spec_kitty::Census;

/// The endings that make a glob stand for a whole folder.
const WHOLE_FOLDER: [&str; 3] = ["/**", "/**/*", "/**/*.py"];

pub struct Router<'a> {
    steps: Vec<FilterStep>,
    catch_alls: HashSet<String>,
    /// The targets of each shard group. Groups of one name are joined.
    group_targets: HashMap<String, Vec<String>>,
    census: Census,
    source_root: RepoPath<'a>,
}

struct FilterStep {
    filters: Filters,
    matcher: Matcher,
}

/// Where the routing sends one changed file.
#[derive(Default)]
pub struct Route {
    /// The groups that hold it, without the catch-alls.
    pub groups: Vec<String>,
    pub shard_groups: Vec<String>,
    /// Its folder under the source root, if a composite group holds it.
    pub composite_dir: Option<String>,
    pub targets: Vec<String>,
    catch_all: Option<String>,
}

/// Where the routing sends a whole change.
#[derive(Debug, Default)]
pub struct Routes {
    /// The filter groups that hold a changed file, without the catch-alls.
    pub groups: BTreeSet<String>,
    /// Those of the groups that name their own tests.
    pub shard_groups: BTreeSet<String>,
    /// The source folders whose tests the census names.
    pub composite_dirs: BTreeSet<String>,
    pub uncovered: Vec<Uncovered>,
}

impl Routes {
    pub fn shard_count(&self) -> usize {
        self.shard_groups.len() + self.composite_dirs.len()
    }
}

/// A changed file for which the routing finds no test.
#[derive(Debug, Clone, Serialize)]
pub struct Uncovered {
    pub path: String,
    pub reason: WhyUncovered,
    pub message: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum WhyUncovered {
    /// The census lists no tests for its folder. Spec Kitty calls those tests the folder's cone.
    EmptyCone,
    NoTests,
    CatchAllOnly,
    NoGroup,
}

impl<'a> Router<'a> {
    pub fn new(
        all_filters: Vec<Filters>,
        census: Census,
        settings: &'a Settings,
        all_tests: &BTreeSet<String>,
    ) -> Result<Self> {
        let top_source_folder = settings.source_root.split('/').next().unwrap_or_default();
        let all_source = format!("{top_source_folder}/**");
        let tests_prefix = format!("{}/", settings.tests_root);
        let mut catch_alls: HashSet<String> = settings.catch_alls.iter().cloned().collect();
        let mut group_targets = HashMap::<String, Vec<String>>::new();
        for group in all_filters.iter().flat_map(|filters| &filters.groups) {
            for pattern in group.patterns() {
                let text = pattern.text.trim_start_matches("./");
                if text == all_source {
                    catch_alls.insert(group.name.clone());
                } else if text.starts_with(&tests_prefix) {
                    let targets = group_targets.entry(group.name.clone()).or_default();
                    targets.extend(targets_of(pattern, all_tests)?);
                }
            }
        }
        let mut steps = Vec::new();
        for filters in all_filters {
            steps.push(FilterStep {
                matcher: Matcher::new(&filters)?,
                filters,
            });
        }
        Ok(Self {
            steps,
            catch_alls,
            group_targets,
            census,
            source_root: RepoPath::new(&settings.source_root),
        })
    }

    pub fn route(&self, path: &str) -> Result<Route> {
        let mut names = BTreeSet::new();
        for step in &self.steps {
            for group in step.matcher.groups_of(path, ChangeType::Unknown)? {
                names.insert(&step.filters.groups[group].name);
            }
        }
        let mut route = Route::default();
        for name in names {
            if self.catch_alls.contains(name) {
                route.catch_all.get_or_insert_with(|| name.clone());
                continue;
            }
            route.groups.push(name.clone());
            match self.group_targets.get(name) {
                Some(targets) => {
                    route.shard_groups.push(name.clone());
                    route.targets.extend(targets.iter().cloned());
                }
                None => route.composite_dir = self.source_folder_of(RepoPath::new(path)),
            }
        }
        if let Some(folders) = route
            .composite_dir
            .as_ref()
            .and_then(|dir| self.census.get(dir))
        {
            route.targets.extend(
                folders
                    .iter()
                    .map(|folder| RepoPath::new(folder).to_string()),
            );
        }
        Ok(route)
    }

    fn source_folder_of(&self, path: RepoPath<'_>) -> Option<String> {
        Some(
            path.relative_to(self.source_root)?
                .folders()
                .next()?
                .to_string(),
        )
    }
}

impl Route {
    /// Explains a route that has no targets.
    pub fn why_uncovered(&self, path: &str) -> Uncovered {
        let (reason, message) = if let Some(folder) = &self.composite_dir {
            (
                WhyUncovered::EmptyCone,
                format!("the census gives `{folder}` no tests"),
            )
        } else if let Some(group) = self.groups.first() {
            (
                WhyUncovered::NoTests,
                format!("its group `{group}` names no tests"),
            )
        } else if let Some(group) = &self.catch_all {
            (
                WhyUncovered::CatchAllOnly,
                format!("only a catch-all holds it (`{group}`)"),
            )
        } else {
            (WhyUncovered::NoGroup, "no filter group holds it".into())
        };
        Uncovered {
            path: path.to_owned(),
            reason,
            message,
        }
    }
}

/// A runner takes paths, so any glob but a whole folder's is expanded to the test files that match.
fn targets_of(pattern: &Pattern, all_tests: &BTreeSet<String>) -> Result<Vec<String>> {
    let text = pattern.text.trim_start_matches("./");
    let folder = WHOLE_FOLDER
        .iter()
        .find_map(|ending| text.strip_suffix(ending));
    let path = folder.unwrap_or(text);
    if path.contains(['*', '?', '[', '{', '(']) {
        return matching_tests(pattern, all_tests);
    }
    // Groups also list data and conftest files, and a runner refuses those.
    let file = RepoPath::new(path);
    let is_support = file.name() == "conftest.py" || !matches!(file.extension(), "" | "py");
    if folder.is_none() && is_support && !all_tests.contains(path) {
        return Ok(Vec::new());
    }
    Ok(vec![path.to_owned()])
}

fn matching_tests(pattern: &Pattern, all_tests: &BTreeSet<String>) -> Result<Vec<String>> {
    let rule = Rule {
        change_types: None,
        patterns: vec![pattern.clone()],
    };
    let group = Group {
        name: String::new(),
        line: pattern.line,
        rules: vec![rule],
    };
    let filters = Filters {
        file: String::new(),
        quantifier: Quantifier::Some,
        groups: vec![group],
    };
    let matcher = Matcher::new(&filters)?;
    let mut tests = Vec::new();
    for test in all_tests {
        if !matcher.groups_of(test, ChangeType::Unknown)?.is_empty() {
            tests.push(test.clone());
        }
    }
    Ok(tests)
}
