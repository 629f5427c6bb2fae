//! The environment variables that the tests were seen to read.

use std::collections::BTreeMap;

use gw_python::Fingerprint;
use serde::{Deserialize, Serialize};

/// Each variable's value, by its name.
pub type Environment = BTreeMap<String, String>;

/// pytest sets the first for itself, and the gate the others, anew for every run.
const OWN_PREFIXES: [&str; 5] = [
    "PYTEST_",
    "GATEWRIGHT_",
    "COV_CORE_",
    "SPEC_KITTY_CMD_",
    "COVERAGE_FILE",
];
const OWN_NAMES: [&str; 1] = ["PYTHONPATH"];

/// CI systems describe each job in variables that start so. Libraries read them to label a report or
/// a release, and they differ between any two jobs.
const JOB_PREFIXES: [&str; 12] = [
    "ACTIONS_",
    "BITBUCKET_",
    "BUILDKITE_",
    "BUILD_",
    "CIRCLE_",
    "CI_",
    "GITHUB_",
    "GIT_COMMIT",
    "GIT_BRANCH",
    "JOB_",
    "RUNNER_",
    "TRAVIS_",
];

/// These say where a job keeps its own files, and libraries read them to find their caches.
const JOB_FOLDERS: [&str; 6] = ["HOME", "PWD", "TEMP", "TMP", "TMPDIR", "USERPROFILE"];

pub(crate) fn is_own(name: &str) -> bool {
    OWN_NAMES.contains(&name) || OWN_PREFIXES.iter().any(|it| name.starts_with(it))
}

pub(crate) fn describes_the_job(name: &str) -> bool {
    JOB_FOLDERS.contains(&name) || JOB_PREFIXES.iter().any(|prefix| name.starts_with(prefix))
}

/// A value may be a secret, so only its hash is kept. The key keeps anyone from comparing the hashes
/// of two maps, or from looking one up in a table.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Variables {
    key: Fingerprint,
    /// A variable that was not set has `None`.
    hashes: BTreeMap<String, Option<Fingerprint>>,
}

impl Variables {
    pub fn new<'a>(
        key: Fingerprint,
        names: impl Iterator<Item = &'a str>,
        values: &Environment,
    ) -> Self {
        let mut variables = Self {
            key,
            hashes: BTreeMap::new(),
        };
        for name in names {
            let hash = variables.hash(name, values);
            variables.hashes.insert(name.to_owned(), hash);
        }
        variables
    }

    fn hash(&self, name: &str, values: &Environment) -> Option<Fingerprint> {
        let entry = format!("{} {name}={}", self.key, values.get(name)?);
        Some(Fingerprint::of(entry.as_bytes()))
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.hashes.keys().map(String::as_str)
    }

    /// The names of those that have another value in `now`.
    pub fn differing<'a>(&'a self, now: &'a Environment) -> impl Iterator<Item = &'a str> {
        let differs =
            |(name, then): &(&String, &Option<Fingerprint>)| self.hash(name, now) != **then;
        self.hashes
            .iter()
            .filter(differs)
            .map(|(name, _)| name.as_str())
    }
}
