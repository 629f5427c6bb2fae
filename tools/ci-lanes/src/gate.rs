//! `gate`: be the final job of a workflow. Only a success, or a skip that was meant, passes.

mod blockers;
mod need;
mod render;

use anyhow::Result;
use gw_changes::Repo;
use gw_cli::{Common, Outcome};

use crate::args::GateArgs;
use crate::workflow::{self, Workflow};
use crate::{github_context, needs};

pub fn run(args: &GateArgs, common: &Common) -> Result<Outcome> {
    let needed = need::parse_context(&args.needs)?;
    let mut blockers = blockers::from_results(&needed);
    if let Some(path) = &args.workflow {
        let root = Repo::root_or_here();
        let tree = workflow::read_tree(path)?;
        let workflow = Workflow::new(&tree, path, &root)?;
        needs::require_sound_graph(&workflow)?;
        let names = args.names.or_configured(&root)?;
        let github = github_context::current(None);
        blockers.extend(blockers::from_routing(&needed, &workflow, &names, github)?);
    }
    render::answer(&needed, &blockers, common)?;
    Ok(Outcome::pass_if(blockers.is_empty()))
}
