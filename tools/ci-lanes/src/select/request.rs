//! What a selection is made from, and the reasons to doubt it.

use std::fmt;

use gw_files::config;
use gw_files::globs::GlobSet;
use gw_project::{Classification, RepoPath, Role};
use gw_routing::{ChangeType, Registry, Routing};

use crate::must_test;

pub struct ChangedFile {
    pub path: String,
    pub change_type: ChangeType,
    pub build_or_ci_role: Option<Role>,
    pub is_prose: bool,
    pub is_document: bool,
}

pub struct Request<'a, 'p> {
    pub routing: &'a Routing,
    pub registry: Option<Registry>,
    pub files: Vec<ChangedFile>,
    /// Finding a file's role is slow, and few files need theirs.
    pub classify: &'p dyn Fn(&str) -> Classification,
    /// The tests that some other job than the registry's matrix runs.
    pub tested_elsewhere: GlobSet,
    pub prose_only: bool,
    /// Says why there is no base to compare with, if there is none.
    pub why_unresolved: Option<String>,
    /// The files that hold the routing itself.
    pub routing_files: Vec<String>,
    pub full: bool,
    /// Whether this run writes a filter step's outputs in that step's place.
    pub replaces_filter_step: bool,
}

/// A reason not to trust the routing with a changed file.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Doubt {
    Unmatched,
    BuildInput,
    Workflow,
    Routing,
    InNoModule,
    TestSupport,
}

impl fmt::Display for Doubt {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Unmatched => "is source that no group or module holds",
            Self::BuildInput => "is a lock or build file",
            Self::Workflow => "is part of the workflows",
            Self::Routing => "is part of the routing",
            Self::InNoModule => {
                "selects no module by its groups or the registry, and any may read it"
            }
            Self::TestSupport => "supports tests, and those of any module may use it",
        })
    }
}

impl Request<'_, '_> {
    /// Whether `ci-lanes select` gives this filter step's outputs. A filter action knows nothing of
    /// doubt, so only then can doubt trigger the step's groups.
    pub fn acts_as_step(&self, step: usize) -> bool {
        self.replaces_filter_step || self.routing.steps[step].stand_in.is_some()
    }

    pub fn doubt_about(&self, file: &ChangedFile, is_routed: bool) -> Option<Doubt> {
        let role = file.build_or_ci_role;
        if !is_routed && must_test::is_code(RepoPath::new(&file.path), (self.classify)(&file.path))
        {
            return Some(Doubt::Unmatched);
        }
        if role == Some(Role::BuildInput) {
            return Some(Doubt::BuildInput);
        }
        // A workflow can call any other, and any local action.
        if role == Some(Role::Ci) && file.path != config::FILE && self.acts_as_any_step() {
            return Some(Doubt::Workflow);
        }
        if self.routing_files.contains(&file.path) {
            return Some(Doubt::Routing);
        }
        None
    }

    fn acts_as_any_step(&self) -> bool {
        self.replaces_filter_step
            || self
                .routing
                .steps
                .iter()
                .any(|step| step.stand_in.is_some())
    }
}
