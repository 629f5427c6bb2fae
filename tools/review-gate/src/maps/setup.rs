//! Finds out what the tests would run with now, to compare it with what a map was recorded with.

use std::env;
use std::path::Path;

use anyhow::Result;
use gw_impact::Setup;
use gw_project::ImportRoots;
use gw_python::Fingerprint;

use crate::runner::{Job, Purpose, Runner, quote_all};
use crate::settings::Settings;

/// These options of pytest and its plugins change how a run is shown or spread, and no outcome.
const HARMLESS_FLAGS: &[&str] = &[
    "--cov-append",
    "--cov-branch",
    "--disable-warnings",
    "--exitfirst",
    "--no-cov",
    "--no-header",
    "--no-summary",
    "--quiet",
    "--showlocals",
    "--verbose",
];
/// The same for options with a value, which follows a `=` or is the next word.
const HARMLESS_OPTIONS: &[&str] = &[
    "--color",
    "--cov",
    "--cov-config",
    "--cov-context",
    "--cov-fail-under",
    "--cov-report",
    "--dist",
    "--durations",
    "--durations-min",
    "--junit-xml",
    "--junitxml",
    "--maxfail",
    "--maxprocesses",
    "--numprocesses",
    "--tb",
    "-n",
    "-r",
];

/// `command` is the user's own test command, if there is one.
pub fn setup_without_environment(
    settings: &Settings,
    command: Option<&String>,
    pytest_arguments: &[String],
) -> Setup {
    let split = |text: &str| shlex::split(text).unwrap_or_else(|| vec![text.to_owned()]);
    let mut words = split(command.map_or("pytest", String::as_str));
    words.extend(split(&env::var("PYTEST_ADDOPTS").unwrap_or_default()));
    words.extend_from_slice(pytest_arguments);

    let mut setup = Setup {
        command: quote_all(&without_harmless_options(&words)),
        ..Setup::default()
    };
    for name in &settings.environment_variables {
        let value = env::var_os(name).map(|value| Fingerprint::of(value.as_encoded_bytes()));
        setup
            .variables
            .insert(name.clone(), value.unwrap_or_default());
    }
    setup
}

fn without_harmless_options(words: &[String]) -> Vec<String> {
    // What stands before pytest, as in `tox -r`, is not pytest's.
    let pytest = words
        .iter()
        .position(|word| word.ends_with("pytest"))
        .unwrap_or(words.len());
    let mut kept = words[..pytest].to_vec();
    let mut rest = words[pytest..].iter().peekable();
    while let Some(word) = rest.next() {
        let word = word.as_str();
        if HARMLESS_OPTIONS.contains(&word) {
            // `--cov` can go without its value.
            rest.next_if(|value| !value.starts_with('-'));
        } else if word == "-p"
            && rest
                .next_if(|plugin| *plugin == "no:cacheprovider")
                .is_some()
        {
            continue;
        } else if !is_harmless(word) && word != "{targets}" {
            kept.push(word.to_owned());
        }
    }
    kept
}

fn is_harmless(word: &str) -> bool {
    if word.starts_with("--") {
        let name = word.split('=').next().unwrap_or(word);
        return HARMLESS_FLAGS.contains(&word) || HARMLESS_OPTIONS.contains(&name);
    }
    let Some(letters) = word.strip_prefix('-') else {
        return false;
    };
    letters.starts_with(['n', 'r'])
        || (!letters.is_empty() && letters.chars().all(|letter| "lqvx".contains(letter)))
}

/// The interpreter and the installed packages. The inner error says why they are not known.
pub fn environment(runner: &Runner, checkout: &Path) -> Result<Result<Vec<String>, String>> {
    let run = runner.run(&Job {
        label: "",
        checkout,
        import_roots: &ImportRoots::default(),
        targets: &[".".into()],
        purpose: Purpose::Probe,
    })?;
    Ok(match run.usage {
        Some(usage) => Ok(usage.environment),
        None => Err(run
            .cut_short
            .unwrap_or_else(|| "the test command does not run pytest".into())),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn kept(command: &str) -> String {
        let words: Vec<String> = command.split(' ').map(String::from).collect();
        without_harmless_options(&words).join(" ")
    }

    #[test]
    fn only_options_that_can_change_an_outcome_are_kept() {
        assert_eq!(
            kept("pytest -q -n 4 -nauto --cov --cov=shop --tb short -xv -ra -p no:cacheprovider"),
            "pytest"
        );
        assert_eq!(
            kept("pytest -m slow -n 2 -W error tests/unit -p other -s"),
            "pytest -m slow -W error tests/unit -p other -s"
        );
        assert_eq!(
            kept("conda run -n old pytest -n 2 {targets}"),
            "conda run -n old pytest"
        );
    }
}
