//! Which tests consume a change. It is read afresh from the project's own routing every time.

mod mirror;
mod routed;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::Result;
use gw_changes::{ChangeSet, Head, Repo};
use gw_routing::Routing;
use routed::Routed;
use serde::Serialize;

use crate::args::ScopeArgs;
use crate::settings::Settings;
use crate::spec_kitty;
use crate::test_files::{TestFiles, covers};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Source {
    Frontmatter,
    Config,
    Derived,
    /// There is no routing, so tests are found by name.
    Mirror,
}

#[derive(Debug, Clone, Serialize)]
pub struct Uncovered {
    pub path: String,
    pub reason: &'static str,
    pub message: String,
}

#[derive(Debug, Serialize)]
pub struct Scope {
    pub source: Source,
    pub groups: BTreeSet<String>,
    pub shard_groups: BTreeSet<String>,
    pub composite_dirs: BTreeSet<String>,
    pub targets: Vec<String>,
    pub uncovered: Vec<Uncovered>,
    /// Deleted ones too.
    #[serde(skip)]
    pub changed_tests: Vec<String>,
}

/// What a changed file brings to the scope.
#[derive(Default)]
struct Contribution {
    groups: Vec<String>,
    shard_groups: Vec<String>,
    composite_dir: Option<String>,
    targets: Vec<String>,
    /// Why there are no targets, as a reason and a message.
    gap: Option<(&'static str, String)>,
}

impl Scope {
    pub fn shard_count(&self) -> usize {
        self.shard_groups.len() + self.composite_dirs.len()
    }

    pub fn is_override(&self) -> bool {
        matches!(self.source, Source::Frontmatter | Source::Config)
    }

    pub fn load(
        args: &ScopeArgs,
        root: &Path,
        change: &ChangeSet,
        settings: &Settings,
        test_files: &TestFiles<'_, '_>,
    ) -> Result<Self> {
        let changed: Vec<(String, bool)> = match change {
            ChangeSet::Compared { changes, .. } => changes
                .iter()
                .map(|it| (it.path.to_string(), it.head.is_some()))
                .collect(),
            ChangeSet::Listed(paths) => paths
                .iter()
                .map(ToString::to_string)
                .map(|path| (root.join(&path).exists(), path))
                .map(|(exists, path)| (path, exists))
                .collect(),
            ChangeSet::Unresolved(_) => Vec::new(),
        };
        let (groups, shard_groups, composite_dirs, targets, uncovered) = Default::default();
        let changed_tests = changed
            .iter()
            .map(|(path, _)| path)
            .filter(|path| test_files.is_match(path))
            .cloned()
            .collect();
        let mut scope = Self {
            source: Source::Mirror,
            groups,
            shard_groups,
            composite_dirs,
            targets,
            uncovered,
            changed_tests,
        };
        let own_tests = changed
            .iter()
            .filter(|(path, exists)| *exists && test_files.is_match(path))
            .map(|(path, _)| path.clone());

        let from_package = args
            .wp
            .as_deref()
            .map(spec_kitty::work_package_scope)
            .transpose()?
            .flatten();
        let chosen = from_package
            .map(|it| (Source::Frontmatter, it))
            .or_else(|| Some((Source::Config, settings.test_scope.clone()?)));
        if let Some((source, words)) = chosen {
            let added: Vec<String> = own_tests
                .filter(|test| !words.0.iter().any(|target| covers(target, test)))
                .collect();
            return Ok(Self {
                source,
                targets: [words.0, added].concat(),
                ..scope
            });
        }

        let all_tests = all_tests(change, &changed, test_files)?;
        let routed = routed(args, root, settings, &all_tests)?;
        scope.source = if routed.is_some() {
            Source::Derived
        } else {
            Source::Mirror
        };
        let mut targets: BTreeSet<String> = own_tests.collect();
        for (path, _) in &changed {
            let brought = routed.as_ref().map_or_else(
                || Ok(mirror::contribution(path, &all_tests)),
                |routed| routed.contribution(path),
            )?;
            if let Some((reason, message)) = brought
                .gap
                .filter(|_| brought.targets.is_empty() && !test_files.is_match(path))
            {
                scope.uncovered.push(Uncovered {
                    path: path.clone(),
                    reason,
                    message,
                });
            }
            scope.groups.extend(brought.groups);
            scope.shard_groups.extend(brought.shard_groups);
            scope.composite_dirs.extend(brought.composite_dir);
            targets.extend(brought.targets);
        }
        // A file inside a folder that also runs would run twice.
        let is_outermost = |target: &&String| {
            !target
                .match_indices('/')
                .any(|(slash, _)| targets.contains(&target[..slash]))
        };
        scope.targets = targets.iter().filter(is_outermost).cloned().collect();
        Ok(scope)
    }

    /// Targets that are paths, and are not there. An override can also hold options and their values.
    pub fn missing_targets(&self, root: &Path) -> Vec<String> {
        let before = std::iter::once("").chain(self.targets.iter().map(String::as_str));
        let is_path = |(before, target): &(&str, &String)| {
            !self.is_override()
                || (target.contains('/')
                    && !target.starts_with(['-', '/', '@'])
                    && !before.starts_with('-'))
        };
        let paths = before
            .zip(&self.targets)
            .filter(is_path)
            .map(|(_, target)| target);
        paths
            .filter(|target| {
                !root
                    .join(target.split("::").next().unwrap_or(target))
                    .exists()
            })
            .cloned()
            .collect()
    }
}

fn all_tests(
    change: &ChangeSet,
    changed: &[(String, bool)],
    test_files: &TestFiles<'_, '_>,
) -> Result<BTreeSet<String>> {
    let files = match change {
        ChangeSet::Compared { repo, range, .. } => repo.tracked_files(&range.head)?,
        _ => Repo::discover()
            .and_then(|repo| {
                Ok([
                    repo.tracked_files(&Head::WorkingTree)?,
                    repo.untracked_files()?,
                ]
                .concat())
            })
            .unwrap_or_default(),
    };
    let mut tests: BTreeSet<String> = files
        .iter()
        .map(ToString::to_string)
        .filter(|path| test_files.is_match(path))
        .collect();
    for (path, exists) in changed.iter().filter(|(path, _)| test_files.is_match(path)) {
        let _ = if *exists {
            tests.insert(path.clone())
        } else {
            tests.remove(path)
        };
    }
    Ok(tests)
}

/// `None` if the project has no filter groups.
fn routed<'a>(
    args: &ScopeArgs,
    root: &Path,
    settings: &'a Settings,
    all_tests: &'a BTreeSet<String>,
) -> Result<Option<Routed<'a>>> {
    let usual = || {
        spec_kitty::WORKFLOWS
            .iter()
            .map(|name| root.join(".github/workflows").join(name))
            .filter(|path| path.exists())
            .collect()
    };
    let configured = || {
        settings
            .workflows
            .as_ref()
            .map(|paths| paths.iter().map(|path| root.join(path)).collect())
    };
    let named: Option<Vec<PathBuf>> = Some(args.workflows.clone())
        .filter(|paths| !paths.is_empty())
        .or_else(configured);
    let mut filters = Vec::new();
    for workflow in named.clone().unwrap_or_else(usual) {
        filters.extend(
            Routing::load(&workflow, root)?
                .steps
                .into_iter()
                .map(|step| step.filters),
        );
    }
    anyhow::ensure!(
        !filters.is_empty() || named.is_none_or(|it| it.is_empty()),
        "the workflow has no path filter step; name one that has, or none"
    );
    if filters.is_empty() {
        return Ok(None);
    }
    let usual_census = || Some(root.join(spec_kitty::CENSUS)).filter(|path| path.exists());
    let census = args
        .census
        .clone()
        .or_else(|| Some(root.join(settings.census.as_ref()?)))
        .or_else(usual_census);
    Routed::new(
        filters,
        census
            .as_deref()
            .map(spec_kitty::census)
            .transpose()?
            .unwrap_or_default(),
        settings,
        all_tests,
    )
    .map(Some)
}
