//! From changed paths to groups and modules. Doubt selects everything.

use anyhow::Result;
use gw_routing::{ChangeType, DOC_GROUPS, Matcher, Module, Registry, Routing};

use super::kinds::{is_build_file, is_source, is_workflow_code};
use super::modules::ModuleMap;

/// A group that only notices source, and sends it to no lane.
const PROBE_GROUP: &str = "any_src";

pub struct Changed {
    pub path: String,
    pub change: ChangeType,
    pub is_prose: bool,
}

pub struct Request<'a> {
    pub routing: &'a Routing,
    pub registry: Option<Registry>,
    pub files: Vec<Changed>,
    pub prose_only: bool,
    /// Why there is no base, if there is none.
    pub unresolved: Option<String>,
    /// The files that hold the routing itself.
    pub routing_files: Vec<String>,
    pub full: bool,
    /// This run takes the place of the filter step.
    pub standing_in: bool,
}

pub struct Selection<'a> {
    pub groups: Vec<Lit<'a>>,
    pub files: Vec<Routed<'a>>,
    pub prose_only: bool,
    pub full: bool,
    pub modules: Option<Vec<Module>>,
    /// Why every module is selected, if it is.
    pub everything: Option<String>,
}

pub struct Lit<'a> {
    pub step: usize,
    pub name: &'a str,
    /// Indices of the changed files that it holds.
    pub files: Vec<usize>,
    pub is_lit: bool,
}

pub struct Routed<'a> {
    pub path: String,
    pub groups: Vec<&'a str>,
    /// Source that nothing routes.
    pub is_unmatched: bool,
}

impl<'a> Selection<'a> {
    pub fn new(request: Request<'a>) -> Result<Self> {
        let steps = &request.routing.steps;
        let matchers: Vec<Matcher> = steps
            .iter()
            .map(|step| Matcher::new(&step.filters))
            .collect::<Result<_>>()?;
        let of_step = |step: usize| {
            steps[step].filters.groups.iter().map(move |group| Lit {
                step,
                name: &group.name,
                files: Vec::new(),
                is_lit: false,
            })
        };
        let mut groups: Vec<Lit<'a>> = (0..steps.len()).flat_map(of_step).collect();
        let names: Vec<&'a str> = groups.iter().map(|group| group.name).collect();
        let groups_of = |path: &str, change| -> Result<Vec<usize>> {
            let (mut found, mut before) = (Vec::new(), 0);
            for (matcher, step) in matchers.iter().zip(steps) {
                found.extend(
                    matcher
                        .groups_of(path, change)?
                        .into_iter()
                        .map(|group| before + group),
                );
                before += step.filters.groups.len();
            }
            Ok(found)
        };
        let names_of = |path: &str| {
            Ok(groups_of(path, ChangeType::Unknown)?
                .into_iter()
                .map(|group| names[group].to_owned())
                .collect())
        };
        let map = request
            .registry
            .as_ref()
            .map(|registry| {
                ModuleMap::new(
                    registry,
                    if steps.is_empty() {
                        None
                    } else {
                        Some(&names_of)
                    },
                )
            })
            .transpose()?;

        let mut selected = vec![
            false;
            request
                .registry
                .as_ref()
                .map_or(0, |registry| registry.modules.len())
        ];
        let mut everything = request
            .unresolved
            .clone()
            .or_else(|| request.full.then(|| "--full was given".into()));
        let stands_in = request.standing_in || steps.iter().any(|step| step.stand_in.is_some());
        let (mut any_doubt, mut files) = (everything.is_some(), Vec::new());
        for (
            index,
            Changed {
                path,
                change,
                is_prose,
            },
        ) in request.files.into_iter().enumerate()
        {
            let mut held_by = Vec::new();
            for group in groups_of(&path, change)? {
                groups[group].files.push(index);
                held_by.extend((!held_by.contains(&names[group])).then_some(names[group]));
            }
            let modules = map
                .as_ref()
                .map(|map| map.of(&path, &held_by))
                .unwrap_or_default();
            let routes = |group: &&str| {
                *group != PROBE_GROUP && !(path.starts_with("src/") && DOC_GROUPS.contains(group))
            };
            let is_unmatched =
                is_source(&path) && modules.is_empty() && !held_by.iter().any(routes);
            let doubt = if is_unmatched {
                Some("is source that no group or module holds")
            } else if is_build_file(&path) {
                Some("is a lock or build file")
            } else if stands_in && is_workflow_code(&path) {
                Some("is part of the workflows")
            } else {
                request
                    .routing_files
                    .contains(&path)
                    .then_some("is part of the routing")
            };
            any_doubt |= doubt.is_some();
            if !is_prose {
                modules
                    .into_iter()
                    .for_each(|module| selected[module] = true);
                everything = everything.or_else(|| doubt.map(|doubt| format!("{path} {doubt}")));
            }
            files.push(Routed {
                path,
                groups: held_by,
                is_unmatched,
            });
        }
        for group in &mut groups {
            let catches_all = request.standing_in || steps[group.step].stand_in.is_some();
            group.is_lit = !group.files.is_empty()
                || (any_doubt && catches_all)
                || request.unresolved.is_some();
        }
        let chosen = |registry: Registry| {
            registry
                .modules
                .into_iter()
                .zip(selected)
                .filter(|(_, selected)| *selected || everything.is_some())
                .map(|it| it.0)
                .collect()
        };
        Ok(Self {
            modules: request.registry.map(chosen),
            groups,
            files,
            prose_only: request.prose_only,
            full: request.full,
            everything,
        })
    }

    /// Sorted.
    pub fn module_names(&self) -> Vec<&str> {
        let mut names: Vec<&str> = self
            .modules
            .iter()
            .flatten()
            .map(|module| module.name.as_str())
            .collect();
        names.sort_unstable();
        names
    }
}
