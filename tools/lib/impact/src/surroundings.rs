//! What a recording found around the repository's files: variables, packages and settings.

use std::collections::BTreeMap;

use gw_python::Fingerprint;
use serde::{Deserialize, Serialize};

use crate::packages::Package;
use crate::variables::{Environment, Variables};

#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Surroundings {
    pub variables: Variables,
    pub packages: Vec<Package>,
    /// For each file that many tools share, the part of it that matters to the tests.
    pub settings: BTreeMap<String, Fingerprint>,
    /// Whether the kernel showed every file that was opened. If so, one with no reader matters to nobody.
    pub is_watched: bool,
}

/// What the tests would run with now.
#[derive(Debug, Default)]
pub struct Installed {
    pub variables: Environment,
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
