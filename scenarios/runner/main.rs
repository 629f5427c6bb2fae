//! Runs the Gherkin features against the built programs.

// The step attributes expand to a `cfg` that this compiler does not know.
#![allow(unexpected_cfgs)]

mod steps;
mod world;

use std::process::ExitCode;

use cucumber::writer::Stats;
use cucumber::{World, cli};

fn main() -> ExitCode {
    // Options are given here so that the crate ignores libtest's flags, which Cargo passes to every test.
    let cucumber = world::Project::cucumber().fail_on_skipped().with_cli(cli::Opts::<_, _, _, cli::Empty>::default());
    let results = futures::executor::block_on(cucumber.run(gw_testkit::data("scenarios/features")));
    if results.passed_steps() == 0 {
        eprintln!("no scenario ran; check that the features are among the test's data");
        return ExitCode::FAILURE;
    }
    if results.execution_has_failed() { ExitCode::FAILURE } else { ExitCode::SUCCESS }
}
