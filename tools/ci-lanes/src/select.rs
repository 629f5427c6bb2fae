//! `select`: gathers the change and the routing, and works out groups, modules and jobs.

mod groups;
mod lanes;
mod modules;
mod outputs;
mod picker;
mod render;
mod request;
mod selection;
mod triggers;

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use bstr::ByteVec;
use gw_changes::{Change, ChangeSet, Mode, path_from_root};
use gw_cli::{ChangeArgs, Common, Outcome, output};
use gw_files::{config, globs};
use gw_project::{Project, RepoPath};
use gw_prose_change::{ChangeVerdict, Kind, Policy};
use gw_routing::{ChangeType, Invocation, Registry, Routing};
pub use outputs::OWN_OUTPUTS;
use request::{ChangedFile, Request};
use selection::Selection;

use crate::args::{Names, SelectArgs};
use crate::config::Config;
use crate::model::Fate;
use crate::workflow::{self, LocalFiles, Workflow};

pub fn run(args: &SelectArgs, common: &Common) -> Result<Outcome> {
    ensure!(
        args.workflow.is_some() || args.filters.is_some() || args.registry.is_some(),
        "there is nothing to select from; pass --workflow, --filters or --registry"
    );
    let (root, change) = args.change.load()?;
    // The workflow borrows from its YAML tree, which must therefore outlive the `if`.
    let (tree, local_files);
    let mut workflow = None;
    if let Some(file) = &args.workflow {
        tree = workflow::read_tree(file)?;
        local_files = LocalFiles::used_by(std::slice::from_ref(&tree), &root);
        workflow = Some(Workflow::new(&tree, &local_files, file, &root)?);
    }
    let routing = match (&workflow, &args.filters) {
        (Some(workflow), _) => &*workflow.routing,
        (None, Some(file)) => &Routing::of_filters(file, args.predicate_quantifier)?,
        (None, None) => &Routing::default(),
    };
    warn_of_dead_patterns(routing);

    let selector = Selector {
        root: &root,
        routing,
        workflow: workflow.as_ref(),
        routing_file: args.workflow.as_deref().or(args.filters.as_deref()),
        registry_file: args.registry.as_deref(),
        full: args.full,
        replaces_filter_step: common.github,
        prose_paths: &[],
    };
    let selection = selector.select(&change)?;
    let names = args.names.or_configured(&root)?;
    let lanes = match &workflow {
        Some(workflow) => lanes::of(workflow, &selection, &names, args.event.as_deref())?,
        None => Vec::new(),
    };
    render::all(&selection, &lanes, args.list_files, common)?;
    Ok(Outcome::Pass)
}

/// Works out what a change makes of each job of a workflow, for `check --graph`.
pub fn fates(
    workflow: &Workflow<'_>,
    file: &Path,
    change: &ChangeArgs,
    names: &Names,
) -> Result<Vec<Fate>> {
    let (root, change) = change.load()?;
    let selector = Selector {
        root: &root,
        routing: &workflow.routing,
        workflow: Some(workflow),
        routing_file: Some(file),
        registry_file: None,
        full: false,
        replaces_filter_step: false,
        prose_paths: &[],
    };
    let lanes = lanes::of(workflow, &selector.select(&change)?, names, None)?;
    Ok(lanes.into_iter().map(|lane| lane.fate).collect())
}

/// A change that exists only on paper.
pub struct Supposed<'a> {
    pub change: ChangeSet,
    /// The paths of `change` whose edit is only prose.
    pub prose_paths: &'a [String],
    pub event: &'a str,
}

/// What a change runs.
pub struct Outlook {
    /// The fate of each job, in the order of the workflow.
    pub fates: Vec<Fate>,
    /// It is `None` without a registry.
    pub modules: Option<Vec<String>>,
}

/// Works out what a supposed change runs, for `golden`. It asks neither git nor GitHub.
pub fn outlook(
    workflow: &Workflow<'_>,
    root: &Path,
    registry_file: Option<&Path>,
    names: &Names,
    supposed: &Supposed<'_>,
) -> Result<Outlook> {
    let selector = Selector {
        root,
        routing: &workflow.routing,
        workflow: Some(workflow),
        routing_file: Some(Path::new(&workflow.file)),
        registry_file,
        full: false,
        replaces_filter_step: false,
        prose_paths: supposed.prose_paths,
    };
    let selection = selector.select(&supposed.change)?;
    let lanes = lanes::of(workflow, &selection, names, Some(supposed.event))?;
    Ok(Outlook {
        fates: lanes.into_iter().map(|lane| lane.fate).collect(),
        modules: selection.modules.is_some().then(|| {
            selection
                .module_names()
                .into_iter()
                .map(String::from)
                .collect()
        }),
    })
}

fn warn_of_dead_patterns(routing: &Routing) {
    for step in &routing.steps {
        for (line, message) in step.filters.dead_rules() {
            output::warning(&format!("{}:{line}: {message}", step.filters.file));
        }
    }
}

/// Everything that a selection depends on, apart from the change.
struct Selector<'a> {
    root: &'a Path,
    routing: &'a Routing,
    workflow: Option<&'a Workflow<'a>>,
    /// The workflow or the filters file that `routing` was read from.
    routing_file: Option<&'a Path>,
    registry_file: Option<&'a Path>,
    full: bool,
    /// Whether this run writes a filter step's outputs in that step's place.
    replaces_filter_step: bool,
    /// The listed paths whose edit is taken to be proved prose.
    prose_paths: &'a [String],
}

impl<'a> Selector<'a> {
    fn select(&self, change: &ChangeSet) -> Result<Selection<'a>> {
        let project = Project::after(change, self.root)?;
        let mut verdict = self.prose_policy()?.verdict(change, &project);
        if !self.prose_paths.is_empty() {
            for file in &mut verdict.files {
                if self.prose_paths.iter().any(|path| file.path == *path) {
                    file.kind = Kind::Prose;
                }
            }
            verdict = ChangeVerdict::of(verdict.files);
        }
        let registry_file = self.registry_file();
        let mut why_unresolved = None;
        if let ChangeSet::Unresolved(why) = change {
            why_unresolved = Some(why.to_string());
        }
        let config: Config = config::load(self.root)?;
        Selection::new(Request {
            tested_elsewhere: globs::compile(&config.tested_elsewhere)?,
            routing: self.routing,
            registry: registry_file.as_deref().map(Registry::load).transpose()?,
            prose_only: verdict.prose_only,
            files: changed_files(change, verdict, &project),
            classify: &|path| project.classify(RepoPath::new(path)),
            why_unresolved,
            routing_files: self.routing_files(registry_file.as_deref()),
            full: self.full || self.own_steps().any(|call| call.has("--full")),
            replaces_filter_step: self.replaces_filter_step,
        })
    }

    /// The workflow's steps that run `ci-lanes select` in place of a filter action.
    fn own_steps(&self) -> impl Iterator<Item = &'a Invocation> {
        self.routing
            .steps
            .iter()
            .filter_map(|step| step.stand_in.as_ref())
    }

    /// The registry that the user named, or else the one that the workflow's own step names.
    fn registry_file(&self) -> Option<PathBuf> {
        if let Some(file) = self.registry_file {
            return Some(file.to_owned());
        }
        let named = self
            .own_steps()
            .find_map(|call| call.values("--registry").next())?;
        Some(self.root.join(named))
    }

    /// The files that decide the selection, so that a change to one of them cannot be trusted to it.
    fn routing_files(&self, registry_file: Option<&Path>) -> Vec<String> {
        let mut files = vec![config::FILE.to_owned()];
        for file in [self.routing_file, registry_file].into_iter().flatten() {
            files.push(path_from_root(self.root, file));
        }
        for step in &self.routing.steps {
            files.push(step.filters.file.trim_start_matches("./").to_owned());
        }
        files
    }

    /// The verdict must be the one that the workflow's own `prose-scan` step would give.
    fn prose_policy(&self) -> Result<Policy> {
        let policy = Policy::load(self.root)?;
        let (Some(workflow), Some(file)) = (self.workflow, self.routing_file) else {
            return Ok(policy);
        };
        let mut steps = workflow.jobs.iter().flat_map(|job| &job.steps);
        if let Some(call) = steps.find_map(|step| Invocation::find(step.body, "prose-scan", "")) {
            if call.has("--doc-glob") {
                let globs: Vec<String> = call.values("--doc-glob").map(String::from).collect();
                return policy.with_doc_globs(&globs);
            }
            if !call.has("--workflow") {
                return Ok(policy);
            }
        }
        if self.routing.doc_matcher()?.is_none() {
            return Ok(policy);
        }
        policy.with_workflow_docs(file, self.root)
    }
}

/// The verdict has the files in the order of the change.
fn changed_files(
    change: &ChangeSet,
    verdict: ChangeVerdict,
    project: &Project<'_>,
) -> Vec<ChangedFile> {
    let mut files = Vec::with_capacity(verdict.files.len());
    for (index, file) in verdict.files.into_iter().enumerate() {
        let path = Vec::from(file.path).into_string_lossy();
        files.push(ChangedFile {
            change_type: match change {
                ChangeSet::Compared { changes, .. } => change_type(&changes[index]),
                ChangeSet::Listed(_) | ChangeSet::Unresolved(_) => ChangeType::Unknown,
            },
            build_or_ci_role: project.build_or_ci_role(RepoPath::new(&path)),
            is_prose: file.kind == Kind::Prose,
            is_document: file.kind == Kind::Doc,
            path,
        });
    }
    files
}

fn change_type(change: &Change) -> ChangeType {
    let Some(old) = &change.base else {
        return ChangeType::Added;
    };
    let Some(new) = &change.head else {
        return ChangeType::Deleted;
    };
    let is_plain_file = |mode| matches!(mode, Mode::File | Mode::Executable);
    if old.mode == new.mode || (is_plain_file(old.mode) && is_plain_file(new.mode)) {
        ChangeType::Modified
    } else {
        ChangeType::Retyped
    }
}
