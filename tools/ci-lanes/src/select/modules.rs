//! Which modules of the registry a path belongs to.

use anyhow::Result;
use gw_files::globs::{self, GlobSet};
use gw_routing::Registry;

type GroupsOf<'a> = &'a dyn Fn(&str) -> Result<Vec<String>>;

pub struct ModuleMap {
    names: Vec<String>,
    /// Used only where there are no filters to decide.
    roots: Option<(GlobSet, Vec<usize>)>,
    /// Folders of tests, each with a module that it tests.
    test_folders: Vec<(String, usize)>,
}

impl ModuleMap {
    /// `groups_of` names the groups of a path, and is `None` if there are no filters.
    pub fn new(registry: &Registry, groups_of: Option<GroupsOf<'_>>) -> Result<Self> {
        let modules = || registry.modules.iter().enumerate();
        let (owners, roots): (Vec<usize>, Vec<&String>) = modules()
            .flat_map(|(index, module)| module.roots.iter().map(move |root| (index, root)))
            .unzip();
        let own_folders = modules().flat_map(|(index, module)| {
            module
                .test_folders()
                .into_iter()
                .map(move |it| (it.trim_end_matches('/').to_owned(), index))
        });
        let mut map = Self {
            names: registry
                .modules
                .iter()
                .map(|module| module.name.clone())
                .collect(),
            roots: groups_of
                .is_none()
                .then(|| globs::compile(&roots))
                .transpose()?
                .map(|globs| (globs, owners)),
            test_folders: own_folders.collect(),
        };
        for (mirror, probe) in roots.into_iter().filter_map(|root| mirror_of(root)) {
            let groups = groups_of
                .map(|groups_of| groups_of(&probe))
                .transpose()?
                .unwrap_or_default();
            let modules = map.of_source(
                &probe,
                &groups.iter().map(String::as_str).collect::<Vec<_>>(),
            );
            map.test_folders
                .extend(modules.into_iter().map(|module| (mirror.clone(), module)));
        }
        Ok(map)
    }

    fn of_source(&self, path: &str, groups: &[&str]) -> Vec<usize> {
        match &self.roots {
            Some((globs, owners)) => globs
                .matches(path)
                .into_iter()
                .map(|root| owners[root])
                .collect(),
            None => groups
                .iter()
                .filter_map(|group| self.names.iter().position(|name| name == group))
                .collect(),
        }
    }

    pub fn of(&self, path: &str, groups: &[&str]) -> Vec<usize> {
        let is_within = |inner: &str, folder: &str| {
            inner
                .strip_prefix(folder)
                .is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
        };
        // A conftest.py sets up every test below its folder.
        let sets_up = |folder: &str| {
            path == "conftest.py"
                || path
                    .strip_suffix("/conftest.py")
                    .is_some_and(|above| is_within(folder, above))
        };
        let by_tests = self
            .test_folders
            .iter()
            .filter(|(folder, _)| is_within(path, folder) || sets_up(folder));
        self.of_source(path, groups)
            .into_iter()
            .chain(by_tests.map(|(_, module)| *module))
            .collect()
    }
}

/// The test folder named after a root, and a path under that root.
fn mirror_of(root: &str) -> Option<(String, String)> {
    let (stem, probe) = match root.strip_suffix("/**") {
        Some(folder) => (folder, format!("{folder}/probe.py")),
        None => (root.strip_suffix(".py")?, root.to_owned()),
    };
    Some((format!("tests/{}", stem.rsplit('/').next()?), probe))
}
