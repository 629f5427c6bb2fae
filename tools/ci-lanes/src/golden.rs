//! `golden`: holds a workflow to a file of changes, each with the jobs and modules that it must run.

mod cases;
mod render;
mod rewrite;

use std::path::Path;

use anyhow::{Context, Result, ensure};
use cases::{Case, Runs};
use gw_changes::{ChangeSet, Unresolved};
use gw_cli::{Common, Outcome};
use gw_files::{atomic, input, paths};

use crate::args::GoldenArgs;
use crate::model::Fate;
use crate::select::{self, Outlook, Supposed};
use crate::workflow::{self, LocalFiles, Workflow};

pub fn run(args: &GoldenArgs, common: &Common) -> Result<Outcome> {
    let here = std::env::current_dir()?;
    let root = paths::checkout_around(&here).unwrap_or(Path::new("."));
    let text = input::text(&args.cases)?;
    let cases = cases::parse(&text).map_err(|error| error.in_file(&args.cases))?;
    let tree = workflow::read_tree(&args.workflow)?;
    let local_files = LocalFiles::used_by(std::slice::from_ref(&tree), root);
    let workflow = Workflow::new(&tree, &local_files, &args.workflow, root)?;
    let names = args.names.or_configured(root)?;

    let mut actual = Vec::new();
    for case in &cases {
        let place = || format!("{}:{}", args.cases.display(), case.line);
        ensure!(
            workflow.can_be_called() || workflow.triggers.contains(&case.event.as_str()),
            "{}: {} does not run for `{}`; correct the case's `event`, or the workflow's `on`",
            place(),
            workflow.file,
            case.event
        );
        let outlook = select::outlook(
            &workflow,
            root,
            args.registry.as_deref(),
            &names,
            &supposed(case),
        );
        let outlook = outlook.with_context(place)?;
        ensure!(
            outlook.modules.is_some() || case.expected().modules.is_empty(),
            "{}: this case lists modules, and the workflow names no registry; pass --registry",
            place()
        );
        actual.push(runs_of(&workflow, outlook));
    }

    let report = render::Report {
        file: &args.cases,
        cases: &cases,
        actual: &actual,
    };
    if args.update {
        let updated =
            rewrite::with_runs(&text, &actual).map_err(|error| error.in_file(&args.cases))?;
        let output = args.output.as_ref().unwrap_or(&args.cases);
        if updated != text || args.output.is_some() {
            atomic::write(output, updated.as_bytes())
                .with_context(|| format!("cannot write {}; check its folder", output.display()))?;
        }
    }
    report.answer(args.update, common)?;
    Ok(Outcome::pass_if(args.update || report.all_hold()))
}

fn supposed(case: &Case) -> Supposed<'_> {
    let paths = case.paths.iter().chain(&case.prose_paths);
    let change = if case.unknown_base {
        ChangeSet::Unresolved(Unresolved::new("the case says so"))
    } else {
        ChangeSet::Listed(paths.map(|path| path.as_str().into()).collect())
    };
    Supposed {
        change,
        prose_paths: &case.prose_paths,
        event: &case.event,
    }
}

fn runs_of(workflow: &Workflow<'_>, outlook: Outlook) -> Runs {
    let jobs_that = |wanted: Fate| {
        let jobs = workflow.jobs.iter().zip(&outlook.fates);
        jobs.filter(|(_, fate)| **fate == wanted)
            .map(|(job, _)| job.id.to_owned())
            .collect()
    };
    Runs {
        jobs: jobs_that(Fate::Run),
        maybe: jobs_that(Fate::Unknown),
        modules: outlook.modules.unwrap_or_default(),
    }
}
