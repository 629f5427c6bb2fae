//! Runs one pass of the Gherkin features against the built programs, and writes its results to a folder of its own.

// The step attributes expand to a `cfg` that this compiler does not know.
#![allow(unexpected_cfgs)]

mod allure;
mod pass;
mod steps;
mod world;

use std::error::Error;
use std::fs::{self, File};
use std::path::PathBuf;
use std::process::ExitCode;

use allure::Allure;
use cucumber::writer::{self, Stats};
use cucumber::{World, WriterExt, cli};
use pass::Pass;
use world::Project;

fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}

fn main() -> ExitCode {
    match run() {
        Ok(passed) => ExitCode::from(u8::from(!passed)),
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::from(2)
        }
    }
}

fn run() -> Result<bool, Box<dyn Error>> {
    let [name, tags, named] =
        ["SCENARIO_PASS", "SCENARIO_TAGS", "TESTBRIDGE_TEST_ONLY"].map(variable);
    let pass = Pass::choose(name.as_deref(), tags.as_deref(), named.as_deref())?;
    let features = variable("SCENARIO_FEATURES")
        .map_or_else(|| gw_testkit::data("scenarios/features"), PathBuf::from);
    let root = variable("SCENARIO_RESULTS")
        .or_else(|| variable("TEST_UNDECLARED_OUTPUTS_DIR"))
        .or_else(|| option_env!("CARGO_TARGET_TMPDIR").map(String::from))
        .ok_or("there is no folder for the results; set SCENARIO_RESULTS")?;
    let (name, folder) = (pass.name, PathBuf::from(root).join(pass.name));
    if folder.exists() {
        fs::remove_dir_all(&folder)?;
    }
    fs::create_dir_all(folder.join("junit"))?;
    let junit = folder.join("junit/scenarios.xml");

    let allure = Allure::begin(folder.join("allure-results"), name)?;
    let files = writer::JUnit::raw(File::create(&junit)?, 0)
        .tee::<Project, _>(writer::Json::raw(File::create(
            folder.join("cucumber.json"),
        )?))
        .tee::<Project, _>(allure);
    let writers = writer::Basic::raw(std::io::stdout(), writer::Coloring::Auto, 0)
        .summarized()
        .tee::<Project, _>(files.discard_stats_writes().discard_arbitrary_writes());
    let cucumber = Project::cucumber()
        .max_concurrent_scenarios(1)
        // Tags must neither retry a scenario nor excuse an undefined step.
        .retry_options(|_, _, _, _| None)
        .with_writer(writers.normalized())
        .fail_on_skipped_with(|_, _, _| true)
        // Given here, so that neither libtest's flags nor the crate's variables can replace the filter.
        .with_cli(cli::Opts::<_, _, _, cli::Empty>::default());
    let results = futures::executor::block_on(
        cucumber.filter_run(features, move |feature, rule, scenario| {
            pass.selects(feature, rule, scenario)
        }),
    );

    if let Some(for_bazel) = variable("XML_OUTPUT_FILE") {
        fs::copy(junit, for_bazel)?;
    }
    let ran_nothing = results.passed_steps() + results.failed_steps() == 0 && name != "wip";
    if ran_nothing {
        eprintln!(
            "no scenario ran in the {name} pass; check the filter, and that the features are among the test's data"
        );
    }
    Ok(!ran_nothing && !results.execution_has_failed())
}
