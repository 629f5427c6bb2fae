//! `select`: gathers the change and the routing, and works out groups, modules and jobs.

mod kinds;
mod modules;
mod outputs;
mod render;
mod selection;

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use bstr::ByteSlice;
use gw_changes::{Change, ChangeSet, Mode, path_from_root};
use gw_cli::ChangeArgs;
use gw_cli::{Common, Outcome, output};
use gw_files::config;
use gw_prose_change::{ChangeVerdict, Kind, Policy};
use gw_routing::{ChangeType, Invocation, Registry, Routing};
pub use kinds::{is_build_file, is_source};
pub use outputs::OWN_OUTPUTS;
use selection::{Changed, Request, Selection};

use crate::args::{Names, SelectArgs};
use crate::model::{Facts, Fate, Model};
use crate::workflow::{self, Job, Workflow};
use crate::{github_context, needs};

/// A job, and the groups that its running depends on.
pub struct Lane {
    pub id: String,
    pub fate: Fate,
    pub groups: Vec<String>,
}

pub fn run(args: &SelectArgs, common: &Common) -> Result<Outcome> {
    let has_routing = args.workflow.is_some() || args.filters.is_some() || args.registry.is_some();
    ensure!(
        has_routing,
        "there is nothing to select from; pass --workflow, --filters or --registry"
    );
    let (root, change) = args.change.load()?;
    let tree = args
        .workflow
        .as_deref()
        .map(workflow::read_tree)
        .transpose()?;
    let workflow = tree
        .as_ref()
        .zip(args.workflow.as_deref())
        .map(|(tree, path)| Workflow::new(tree, path, &root))
        .transpose()?;
    let from_file = args
        .filters
        .as_deref()
        .map(|file| Routing::of_filters(file, args.predicate_quantifier))
        .transpose()?
        .unwrap_or_default();
    let routing = workflow
        .as_ref()
        .map_or(&from_file, |workflow| &workflow.routing);
    for (file, (line, message)) in routing.steps.iter().flat_map(|step| {
        step.filters
            .dead_rules()
            .into_iter()
            .map(|it| (&step.filters.file, it))
    }) {
        output::warning(&format!("{file}:{line}: {message}"));
    }
    let source = Source {
        root: &root,
        routing,
        workflow: workflow.as_ref(),
        file: args.workflow.as_deref().or(args.filters.as_deref()),
    };
    let selection = source.select(&change, args.registry.clone(), args.full, common.github)?;
    let names = args.names.or_configured(&root)?;
    let lanes = workflow
        .as_ref()
        .map(|workflow| lanes(workflow, &selection, &names, args.event.as_deref()))
        .transpose()?;
    render::all(
        &selection,
        &lanes.unwrap_or_default(),
        args.list_files,
        common,
    )?;
    Ok(Outcome::Pass)
}

/// What becomes of each job of a workflow, for the graph.
pub fn fates(
    workflow: &Workflow<'_>,
    file: &Path,
    change: &ChangeArgs,
    names: &Names,
) -> Result<Vec<Fate>> {
    let (root, change) = change.load()?;
    let source = Source {
        root: &root,
        routing: &workflow.routing,
        workflow: Some(workflow),
        file: Some(file),
    };
    Ok(lanes(
        workflow,
        &source.select(&change, None, false, false)?,
        names,
        None,
    )?
    .into_iter()
    .map(|lane| lane.fate)
    .collect())
}

struct Source<'a> {
    root: &'a Path,
    routing: &'a Routing,
    workflow: Option<&'a Workflow<'a>>,
    file: Option<&'a Path>,
}

impl<'a> Source<'a> {
    fn select(
        &self,
        change: &ChangeSet,
        registry: Option<PathBuf>,
        full: bool,
        standing_in: bool,
    ) -> Result<Selection<'a>> {
        let stand_ins = || {
            self.routing
                .steps
                .iter()
                .filter_map(|step| step.stand_in.as_ref())
        };
        let registry_file = registry.or_else(|| {
            stand_ins().find_map(|call| Some(self.root.join(call.values("--registry").next()?)))
        });
        let named_files = self
            .file
            .into_iter()
            .chain(registry_file.as_deref())
            .map(|file| path_from_root(self.root, file));
        let filter_files = self
            .routing
            .steps
            .iter()
            .map(|step| step.filters.file.trim_start_matches("./").to_owned());
        let verdict = self.policy()?.verdict(change);
        Selection::new(Request {
            routing: self.routing,
            registry: registry_file.as_deref().map(Registry::load).transpose()?,
            files: changed_files(change, &verdict),
            prose_only: verdict.prose_only,
            unresolved: matches!(change, ChangeSet::Unresolved(_)).then_some(verdict.message),
            routing_files: named_files
                .chain(filter_files)
                .chain([config::FILE.into()])
                .collect(),
            full: full || stand_ins().any(|call| call.has("--full")),
            standing_in,
        })
    }

    /// The verdict must be the one that the workflow's own `prose-scan` step would give.
    fn policy(&self) -> Result<Policy> {
        let policy = Policy::load(self.root)?;
        let mut steps = self
            .workflow
            .into_iter()
            .flat_map(|workflow| &workflow.jobs)
            .flat_map(|job| &job.steps);
        match (
            steps.find_map(|step| Invocation::find(step.body, "prose-scan", "")),
            self.file,
        ) {
            (Some(call), _) if call.has("--doc-glob") => policy.with_doc_globs(
                &call
                    .values("--doc-glob")
                    .map(String::from)
                    .collect::<Vec<_>>(),
            ),
            (Some(call), _) if !call.has("--workflow") => Ok(policy),
            (_, Some(file)) if self.workflow.is_some() && self.routing.doc_matcher()?.is_some() => {
                policy.with_workflow_docs(file, self.root)
            }
            _ => Ok(policy),
        }
    }
}

fn changed_files(change: &ChangeSet, verdict: &ChangeVerdict) -> Vec<Changed> {
    let changes: &[Change] = if let ChangeSet::Compared { changes, .. } = change {
        changes
    } else {
        &[]
    };
    let is_plain = |mode| matches!(mode, Mode::File | Mode::Executable);
    let change_type = |change: &Change| match (&change.base, &change.head) {
        (None, _) => ChangeType::Added,
        (_, None) => ChangeType::Deleted,
        (Some(old), Some(new))
            if old.mode == new.mode || (is_plain(old.mode) && is_plain(new.mode)) =>
        {
            ChangeType::Modified
        }
        _ => ChangeType::Retyped,
    };
    let files = verdict.files.iter().enumerate();
    files
        .map(|(index, file)| Changed {
            path: file.path.to_str_lossy().into_owned(),
            change: changes.get(index).map_or(ChangeType::Unknown, change_type),
            is_prose: file.kind == Kind::Prose,
        })
        .collect()
}

fn lanes(
    workflow: &Workflow<'_>,
    selection: &Selection<'_>,
    names: &Names,
    event: Option<&str>,
) -> Result<Vec<Lane>> {
    needs::require_sound_graph(workflow)?;
    let step_outputs = (0..workflow.routing.steps.len())
        .map(|step| outputs::of_step(selection, step))
        .collect();
    let facts = Facts {
        step_outputs,
        prose_only: Some(selection.prose_only),
        github: github_context::current(event),
        ..Facts::default()
    };
    let model = Model::new(workflow, facts, names.prose_output());
    let run = model.clean_run(|_| true);
    model.logic.stayed_in_bounds(&workflow.file)?;
    let lane = |(job, starts): (&Job<'_>, _)| Lane {
        id: job.id.into(),
        fate: Fate::of(starts),
        groups: workflow.groups_gating(job),
    };
    Ok(workflow.jobs.iter().zip(&run.starts).map(lane).collect())
}
