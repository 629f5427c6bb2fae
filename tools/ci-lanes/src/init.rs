//! `init`: reads a Python repository, and writes the workflow that tests it.

mod existing_job;
mod existing_matrix;
mod install_steps;
mod job_settings;
mod own_source;
mod plan;
mod render;
mod template;
mod threshold;
mod workflow_parts;

use std::path::Path;

use anyhow::{Context, Result, ensure};
use gw_changes::Repo;
use gw_cli::{Common, Outcome};
use gw_files::atomic;

use crate::args::InitArgs;
use crate::check;
use plan::{PATH, Plan};

pub fn run(args: &InitArgs, common: &Common) -> Result<Outcome> {
    let repo = Repo::discover()?;
    let file = repo.root().join(PATH);
    ensure!(
        args.dry_run || args.force || file.symlink_metadata().is_err(),
        "{PATH} exists; pass --force to replace it, or --dry-run to see the new one"
    );
    let plan = Plan::of(&repo, args)?;
    let workflow = template::fill(&plan)?;
    ensure!(
        check::is_proved(&workflow, Path::new(PATH), repo.root())?,
        "the workflow's gate could not be proved, so nothing was written; please report this bug"
    );
    if !args.dry_run {
        atomic::write(&file, workflow.as_bytes())
            .with_context(|| format!("cannot write {PATH}; --dry-run prints it instead"))?;
    }
    render::answer(&plan, &workflow, args.dry_run, common)?;
    Ok(Outcome::Pass)
}
