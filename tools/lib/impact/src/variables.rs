//! The environment variables that the tests ran with.

use std::collections::{BTreeMap, BTreeSet};

use gw_python::Fingerprint;
use serde::{Deserialize, Serialize};

use crate::node::{Node, Unnamed};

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
const JOB_PREFIXES: [&str; 13] = [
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
    "STATS_",
    "TRAVIS_",
];

/// These say where a job keeps its own files, and which machine and shell it has.
const JOB_NAMES: [&str; 17] = [
    "_",
    "HOME",
    "HOSTNAME",
    "ImageVersion",
    "INVOCATION_ID",
    "JOURNAL_STREAM",
    "MEMORY_PRESSURE_WATCH",
    "OLDPWD",
    "PWD",
    "SHLVL",
    "SYSTEMD_EXEC_PID",
    "TEMP",
    "TMP",
    "TMPDIR",
    "TOX_PACKAGE",
    "USERPROFILE",
    "XDG_RUNTIME_DIR",
];

/// Python and the C library read these by themselves, where no recorder sees it. Two are prefixes.
const READ_BY_THE_RUNTIME: [&str; 11] = [
    "LANG",
    "LC_",
    "LD_",
    "PYTHONDEVMODE",
    "PYTHONIOENCODING",
    "PYTHONOPTIMIZE",
    "PYTHONSAFEPATH",
    "PYTHONUTF8",
    "PYTHONWARNINGS",
    "PYTHON_GIL",
    "TZ",
];

/// The recorder gives this name to a copy of the environment, or any other look at all of it.
const ANY_VARIABLE: &str = "*";

/// What differs when this variable does.
pub(crate) fn nodes(name: &str) -> Vec<Node> {
    let mut nodes = vec![Node::Variable(name.to_owned())];
    // Nothing shows which variables are read from a copy, or by a child.
    if !describes_the_job(name) {
        nodes.extend([
            Node::Variable(ANY_VARIABLE.into()),
            Node::Any(Unnamed::Child),
        ]);
    }
    let is_named =
        |known: &&str| name == *known || (known.ends_with('_') && name.starts_with(known));
    if READ_BY_THE_RUNTIME.iter().any(is_named) {
        nodes.push(Node::Session);
    }
    nodes
}

pub(crate) fn is_own(name: &str) -> bool {
    OWN_NAMES.contains(&name) || OWN_PREFIXES.iter().any(|it| name.starts_with(it))
}

pub(crate) fn describes_the_job(name: &str) -> bool {
    JOB_NAMES.contains(&name) || JOB_PREFIXES.iter().any(|prefix| name.starts_with(prefix))
}

/// A value may be a secret, so only its hash is kept. The key keeps anyone from comparing the hashes
/// of two maps, or from looking one up in a table.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Variables {
    key: Fingerprint,
    hashes: BTreeMap<String, Fingerprint>,
}

impl Variables {
    pub fn new(key: Fingerprint, values: &Environment) -> Self {
        let mut variables = Self {
            key,
            hashes: BTreeMap::new(),
        };
        for name in values.keys().filter(|name| !is_own(name)) {
            let entry = variables
                .hash(name, values)
                .map(|hash| (name.clone(), hash));
            variables.hashes.extend(entry);
        }
        variables
    }

    fn hash(&self, name: &str, values: &Environment) -> Option<Fingerprint> {
        let entry = format!("{} {name}={}", self.key, values.get(name)?);
        Some(Fingerprint::of(entry.as_bytes()))
    }

    /// The names of those that have another value in `now`, or that only one side has.
    pub fn differing<'a>(&'a self, now: &'a Environment) -> BTreeSet<&'a str> {
        let names = self.hashes.keys().chain(now.keys()).map(String::as_str);
        names
            .filter(|name| !is_own(name) && self.hash(name, now) != self.hashes.get(*name).copied())
            .collect()
    }
}
