//! What a recording found around the repository's files: variables, packages and settings.

use std::collections::{BTreeMap, BTreeSet};

use gw_python::Fingerprint;
use serde::{Deserialize, Serialize};

use crate::packages::Package;
use crate::variables::{Environment, Variables};

#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Surroundings {
    pub variables: Variables,
    /// The compiled libraries that the tests have loaded. No recorder sees which variables they read.
    pub native_code: BTreeSet<String>,
    pub packages: Vec<Package>,
    /// For each file that many tools share, the part of it that matters to the tests.
    pub settings: BTreeMap<String, SharedSettings>,
    /// Whether the kernel showed every file that was opened. If so, one with no reader matters to nobody.
    pub is_watched: bool,
}

/// The fingerprints of those parts of a file such as `pyproject.toml` that can matter to the tests.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct SharedSettings {
    /// What steers pytest, or the project's install.
    pub steering: Fingerprint,
    /// What only goes into the project's metadata, such as its authors.
    pub description: Fingerprint,
}

/// What the tests would run with now.
#[derive(Debug, Default)]
pub struct Installed {
    pub variables: Environment,
    /// For each of the map's `variables_for_native_code` that a compiled library spells, that library.
    pub native_readers: BTreeMap<String, String>,
    pub packages: Vec<Package>,
}

impl Surroundings {
    /// Each package that only one side has, with what became of it.
    pub fn differing_packages<'a>(&'a self, now: &'a [Package]) -> Vec<(&'a Package, String)> {
        let lacks = |all: &[Package], one: &Package| all.iter().all(|it| it.release != one.release);
        let new = now.iter().filter(|it| lacks(&self.packages, it));
        let gone = self.packages.iter().filter(|it| lacks(now, it));
        new.map(|it| (it, format!("{} has been installed", it.release)))
            .chain(gone.map(|it| (it, format!("{} is no longer installed", it.release))))
            .collect()
    }
}
