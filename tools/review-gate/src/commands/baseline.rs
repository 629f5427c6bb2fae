//! `baseline`: runs the scope at the base now, and stores the result for `run`.

use anyhow::{Result, ensure};
use gw_cli::{Common, Outcome};

use crate::args::TestArgs;
use crate::commands::results::Tally;
use crate::commands::shard;
use crate::sides::Base;
use crate::workspace::Workspace;

pub fn run(args: &TestArgs, common: &Common) -> Result<Outcome> {
    let mut workspace = Workspace::load(&args.scope, &[])?;
    let equipment = workspace.equipment(&args.scope, args.setup_command.as_ref(), args.timeout)?;
    shard::narrow(&mut workspace, &args.scope, &equipment)?;
    let mut base = Base::new(&equipment, &workspace.range()?.base)?;
    if args.refresh {
        equipment.store.forget_baselines(base.key);
    }
    let targets = &workspace.scope.targets;
    if base.own_targets(targets).is_none() {
        Tally::of(
            std::iter::empty(),
            Some("the base has no test in the scope".into()),
        )
        .print(common)?;
        return Ok(Outcome::Pass);
    }
    let run = match base.stored(targets, None) {
        Some(stored) => stored,
        None => base.run_with_all_ignored_files(targets)?,
    };
    ensure!(
        !equipment.runner.was_interrupted(),
        "interrupted; run it again"
    );
    let tests = run.tests.iter().map(|test| (test.id.as_str(), test.status));
    Tally::of(tests, run.why_incomplete()).print(common)?;
    Ok(Outcome::pass_if(run.why_incomplete().is_none()))
}
