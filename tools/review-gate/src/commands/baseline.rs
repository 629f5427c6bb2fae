//! `baseline`: runs the plan at the base now, and stores the result for `run`.

use anyhow::{Result, ensure};
use gw_cli::{Common, Outcome};

use crate::args::TestArgs;
use crate::commands::results::Tally;
use crate::gather::{self, Wishes};
use crate::runner;
use crate::sides::{Base, HeadSide};
use crate::workspace::{RunnerFlags, Workspace};

pub fn run(args: &TestArgs, common: &Common) -> Result<Outcome> {
    let workspace = Workspace::of_change(&args.scope)?;
    let flags = RunnerFlags {
        setup_command: args.setup_command.as_ref(),
        timeout: args.timeout.or(workspace.settings.timeout),
        python: None,
    };
    let runner = workspace.runner(&args.scope.command, &flags)?;
    let head = HeadSide::new(&workspace, &runner);
    let planned =
        gather::plan_for_change(&workspace, &runner, &head, &args.scope, &Wishes::default())?;
    let tests = planned.plan.tests();

    let mut base = Base::new(&workspace, &runner)?;
    if args.refresh {
        base.forget_stored(tests);
    }
    if base.own_part(tests).is_empty() {
        let why = "the base has no test in the scope".to_owned();
        Tally::of(std::iter::empty(), Some(why)).print(common)?;
        return Ok(Outcome::Pass);
    }
    let run = match base.stored(tests, None) {
        Some(stored) => stored,
        None => base.run_with_all_ignored_files(tests)?,
    };
    ensure!(!runner::was_interrupted(), "interrupted; run it again");
    let tests = run.tests.iter().map(|test| (test.id.as_str(), test.status));
    Tally::of(tests, run.why_incomplete()).print(common)?;
    Ok(Outcome::pass_if(run.why_incomplete().is_none()))
}
