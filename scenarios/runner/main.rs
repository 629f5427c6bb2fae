//! Runs one pass of the Gherkin features against the built programs, and writes its results to a
//! folder of its own.

// The step attributes expand to a `cfg` that this compiler does not know.
#![allow(unexpected_cfgs)]

mod allure;
mod environment;
mod pass;
mod steps;
mod world;

use std::error::Error;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use allure::Allure;
use cucumber::writer::{self, Stats};
use cucumber::{World, WriterExt, cli};
use environment::variable;
use pass::Pass;
use world::Project;

fn main() -> ExitCode {
    match run() {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => ExitCode::FAILURE,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::from(2)
        }
    }
}

/// Returns whether the pass succeeded.
fn run() -> Result<bool, Box<dyn Error>> {
    let pass = Pass::from_environment()?;
    let name = pass.name;
    let features = match variable("SCENARIO_FEATURES") {
        Some(folder) => PathBuf::from(folder),
        None => gw_testkit::data("scenarios/features"),
    };
    let folder = fresh_results_folder(name)?;
    let junit_path = folder.join("junit/scenarios.xml");

    let allure = Allure::begin(folder.join("allure-results"), name)?;
    let junit = writer::JUnit::raw(File::create(&junit_path)?, 0);
    let json = writer::Json::raw(File::create(folder.join("cucumber.json"))?);
    let files = junit.tee::<Project, _>(json).tee::<Project, _>(allure);
    let terminal = writer::Basic::raw(std::io::stdout(), writer::Coloring::Auto, 0).summarized();
    let writers =
        terminal.tee::<Project, _>(files.discard_stats_writes().discard_arbitrary_writes());

    let cucumber = Project::cucumber()
        .max_concurrent_scenarios(1)
        // Tags must neither retry a scenario nor excuse an undefined step.
        .retry_options(|_, _, _, _| None)
        .with_writer(writers.normalized())
        .fail_on_skipped_with(|_, _, _| true)
        // With fixed options, neither libtest's flags nor cucumber's variables replace the filter.
        .with_cli(cli::Opts::<_, _, _, cli::Empty>::default());
    let running = cucumber.filter_run(features, move |feature, rule, scenario| {
        pass.selects(feature, rule, scenario)
    });
    let results = futures::executor::block_on(running);

    if let Some(bazel_report) = variable("XML_OUTPUT_FILE") {
        fs::copy(junit_path, bazel_report)?;
    }
    // A suite need not have any drafts, so the wip pass alone may be empty.
    if results.passed_steps() + results.failed_steps() == 0 && name != "wip" {
        eprintln!(
            "no scenario ran in the {name} pass; \
             check the filter, and that the features are among the test's data"
        );
        return Ok(false);
    }
    Ok(!results.execution_has_failed())
}

/// Makes the folder for this pass's results, without any from an earlier run.
fn fresh_results_folder(pass: &str) -> Result<PathBuf, Box<dyn Error>> {
    // Bazel and Cargo each offer a folder, which serves unless one is named.
    let root = variable("SCENARIO_RESULTS")
        .or_else(|| variable("TEST_UNDECLARED_OUTPUTS_DIR"))
        .or_else(|| option_env!("CARGO_TARGET_TMPDIR").map(String::from))
        .ok_or("there is no folder for the results; set SCENARIO_RESULTS")?;
    let folder = Path::new(&root).join(pass);
    if folder.exists() {
        fs::remove_dir_all(&folder)?;
    }
    fs::create_dir_all(folder.join("junit"))?;
    Ok(folder)
}
