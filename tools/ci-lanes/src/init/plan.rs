//! What `init` learns about a repository before it writes anything.

use std::collections::BTreeSet;

use anyhow::{Context, Result, ensure};
use gw_changes::{Head, Repo};
use gw_files::yaml::Node;
use gw_project::{Installation, Matrix, MatrixEntry, Project, RepoPath};

use super::existing_job::ExistingJob;
use super::own_source::OwnSource;
use super::threshold::Threshold;
use crate::args::InitArgs;

pub const PATH: &str = ".github/workflows/gatewright.yml";
const MAX_JOBS: usize = 256;
const MAX_NAME_LENGTH: usize = 60;

/// All that the workflow depends on.
pub struct Plan {
    pub installation: Installation,
    pub python: String,
    pub default_branch: String,
    pub shards: u16,
    /// The folder in which the tests run, if all of them belong to one project below the root.
    pub subproject: Option<String>,
    /// Whether the merge queue and the default branch also run only what a change can reach.
    pub selects_everywhere: bool,
    pub gatewright: OwnSource,
    /// If this is not empty, the tests run once for each entry, and `python` does not apply.
    pub matrix: Vec<MatrixEntry>,
    pub services: Vec<(Node, Node)>,
    pub variables: Vec<(Node, Node)>,
    pub threshold: Threshold,
    /// The parts of the project's own test set-up that the workflow lacks.
    pub not_carried: Vec<String>,
}

impl Plan {
    pub fn of(repo: &Repo, args: &InitArgs) -> Result<Self> {
        let project = Project::at(repo, &Head::WorkingTree)?;
        let files = project.tree().all_files(repo)?;
        let installation = Installation::of(&project, &files)?;
        ensure!(
            !installation.test_folders.is_empty(),
            "found no Python tests here; add one, or name yours under `project: {{test: [GLOB]}}` in .gatewright.yml"
        );
        let python = installation.python.clone().context(
            "the project allows no Python from 3.9 on, which recording needs; name one in .python-version",
        )?;
        let default_branch = repo.default_branch_name().context(
            "cannot tell which branch is the default; check it out, or run `git remote set-head origin --auto`",
        )?;
        let existing = ExistingJob::find(&project, &files, PATH);
        let mut not_carried = existing.not_carried;
        let mut subproject = project.only_subproject(&files).map(|it| it.to_string());
        if let Some(folder) = existing.working_directory {
            match RepoPath::ROOT.join(&folder) {
                path if RepoPath::new(&path).is_root() => {}
                path if project.is_project_top(RepoPath::new(&path)) => subproject = Some(path),
                _ => not_carried.push(format!("the working directory {folder}")),
            }
        }
        let folder = subproject.as_deref().map_or(RepoPath::ROOT, RepoPath::new);
        let mut matrix = Matrix::default();
        if !args.no_matrix {
            matrix = better_of(Installation::tox_matrix(&project, folder), existing.matrix);
            not_carried.append(&mut matrix.not_carried);
        }
        let jobs = matrix.entries.len() * usize::from(args.shards);
        ensure!(
            jobs <= MAX_JOBS,
            "the matrix would have {jobs} jobs, and GitHub allows {MAX_JOBS}; pass fewer --shards, or --no-matrix"
        );
        let (python, matrix) = match &matrix.entries[..] {
            [only] if only.packages.is_empty() => (only.python.clone(), Vec::new()),
            _ => (python, with_safe_names(matrix.entries)),
        };
        Ok(Self {
            threshold: Threshold::of(&project, folder, args.fail_under)?,
            matrix,
            services: existing.services,
            variables: existing.variables,
            not_carried,
            installation,
            python,
            default_branch,
            shards: args.shards,
            subproject,
            selects_everywhere: args.select_everywhere,
            gatewright: match &args.install_from {
                Some(requirement) => OwnSource::Named(requirement.clone()),
                None => OwnSource::of_this_program(),
            },
        })
    }

    pub fn has_several_machines(&self) -> bool {
        self.shards > 1 || !self.matrix.is_empty()
    }

    pub fn has_packages(&self) -> bool {
        self.matrix.iter().any(|entry| !entry.packages.is_empty())
    }
}

/// A workflow that calls tox lists the Pythons, and only tox knows the packages.
fn better_of(of_tox: Matrix, of_workflow: Matrix) -> Matrix {
    let (mut better, other) = if of_tox.entries.len() >= of_workflow.entries.len() {
        (of_tox, of_workflow)
    } else {
        (of_workflow, of_tox)
    };
    better.not_carried.extend(other.not_carried);
    let lost = other
        .entries
        .iter()
        .filter(|it| better.entries.iter().all(|own| own.python != it.python));
    let lost: BTreeSet<&String> = lost.map(|entry| &entry.python).collect();
    better
        .not_carried
        .extend(lost.iter().map(|python| format!("Python {python}")));
    better
}

/// A name becomes part of a file's name and of a cache's key, so it must be plain and its own.
fn with_safe_names(mut entries: Vec<MatrixEntry>) -> Vec<MatrixEntry> {
    let mut taken = BTreeSet::new();
    for (index, entry) in entries.iter_mut().enumerate() {
        entry
            .name
            .retain(|it| it.is_ascii_alphanumeric() || "._-".contains(it));
        entry.name.truncate(MAX_NAME_LENGTH);
        while !taken.insert(entry.name.clone()) {
            entry.name += &format!(".{index}");
        }
    }
    entries
}
