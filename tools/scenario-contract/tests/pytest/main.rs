//! Generates small suites, and compares our verdict with that of the real runner.

mod behave;
#[cfg(unix)]
mod cucumber_js;
mod feature;
mod pytest_bdd;

use std::path::PathBuf;
use std::process::Command;
use std::sync::LazyLock;

use fastrand::Rng;
use gw_testkit::{Run, Sandbox};

static ENVIRONMENT: LazyLock<PathBuf> =
    LazyLock::new(|| gw_testkit::python_environment("tools/scenario-contract"));

/// An error of one of these rules says that the runner fails. The others find what it lets pass.
const PREDICTS_FAILURE: [&str; 10] = [
    "WRONG_PARAMETERS",
    "STEP_FILE_UNREADABLE",
    "MISSING_NAME",
    "DUPLICATE_PARAMETER_TYPE",
    "PARSE_ERROR",
    "UNBOUND_STEP",
    "AMBIGUOUS_STEP",
    "UNSUPPORTED_EXPRESSION",
    "BROKEN_BINDING",
    "RUNNER_MISREADS",
];

/// A file's path and text.
type File = (&'static str, String);

fn pick(random: &mut Rng, choices: &[&'static str]) -> &'static str {
    choices[random.usize(..choices.len())]
}

/// Mostly gives `usual`, so that a suite has about one oddity and the runner can pass it.
fn rarely(random: &mut Rng, usual: &'static str, oddities: &[&'static str]) -> &'static str {
    if random.u8(..12) == 0 {
        pick(random, oddities)
    } else {
        usual
    }
}

/// `GATEWRIGHT_TEST_SUITES` asks for more suites than the usual few.
fn compare(runner: impl Fn(&Sandbox) -> Command, generate: fn(&mut Rng) -> Vec<File>) {
    let suites = std::env::var("GATEWRIGHT_TEST_SUITES").map_or(40, |count| count.parse().unwrap());
    let mut failures = 0;
    for seed in 0..suites {
        let files = generate(&mut Rng::with_seed(seed));
        let project = Sandbox::default();
        let mut listing = String::new();
        for (path, text) in &files {
            project.write(path, text);
            listing += &format!("--- {path}\n{text}");
        }
        let ours = project.run("scenario-contract", &["check", "--json"]);
        let we_fail = ours.json()["findings"]
            .as_array()
            .unwrap()
            .iter()
            .any(|finding| {
                finding["severity"] == "error"
                    && PREDICTS_FAILURE.iter().any(|rule| finding["rule"] == *rule)
            });

        let mut runner = runner(&project);
        let output = runner.output().unwrap();
        let it_fails = !output.status.success();
        assert!(
            we_fail == it_fails,
            "seed {seed}\n{listing}\n{}\n{}",
            ours.transcript(),
            Run::of(&mut runner).transcript()
        );
        failures += u64::from(it_fails);
    }
    assert!(
        (suites / 8..suites * 7 / 8).contains(&failures),
        "{failures} of {suites} suites fail"
    );
}

fn python_module(project: &Sandbox, arguments: &[&str]) -> Command {
    let mut command = project.command(ENVIRONMENT.join("bin/python"));
    command.arg("-m").args(arguments);
    command
}

#[test]
fn behave_fails_exactly_when_we_say_so() {
    let runner = |project: &Sandbox| python_module(project, &["behave", "--format=plain"]);
    compare(runner, behave::suite);
}

#[test]
fn pytest_bdd_fails_exactly_when_we_say_so() {
    let runner =
        |project: &Sandbox| python_module(project, &["pytest", "-q", "-p", "no:cacheprovider"]);
    compare(runner, pytest_bdd::suite);
}

#[cfg(unix)]
#[test]
#[ignore = "it needs Node.js, so `.ci/run` installs cucumber-js and then asks for it"]
fn cucumber_js_fails_exactly_when_we_say_so() {
    let modules =
        std::env::var_os("GATEWRIGHT_TEST_NODE_MODULES").expect("source ci/install-tools.sh");
    let runner = |project: &Sandbox| {
        std::os::unix::fs::symlink(&modules, project.path("node_modules")).unwrap();
        project.command(project.path("node_modules/.bin/cucumber-js"))
    };
    compare(runner, cucumber_js::suite);
}
