//! What the tests ran with. A map is good only where all of it is the same.

use std::collections::BTreeMap;

use gw_python::Fingerprint;
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Setup {
    /// The interpreter comes first, and then each installed package, with their versions.
    pub environment: Vec<String>,
    /// The test command, with those of its options that can change which tests run or how they end.
    pub command: String,
    /// The variables that the config names. A value may be a secret, so only its hash is kept.
    pub variables: BTreeMap<String, Fingerprint>,
}

impl Setup {
    /// Completes the sentence "the map ...", if it was recorded with something else than `now`.
    pub fn difference_from(&self, now: &Self) -> Option<String> {
        if self.command != now.command {
            return Some(format!(
                "was recorded with `{}`, and not `{}`",
                self.command, now.command
            ));
        }
        let only_then = self
            .environment
            .iter()
            .find(|entry| !now.environment.contains(entry));
        let only_now = now
            .environment
            .iter()
            .find(|entry| !self.environment.contains(entry));
        match (only_then, only_now) {
            (Some(then), Some(now)) => {
                return Some(format!(
                    "is from another environment, which had {then} and not {now}"
                ));
            }
            (Some(then), None) => {
                return Some(format!("is from another environment, which had {then}"));
            }
            (None, Some(now)) => {
                return Some(format!("is from another environment, which lacked {now}"));
            }
            (None, None) => {}
        }
        let mut names = self.variables.keys().chain(now.variables.keys());
        let name = names.find(|name| self.variables.get(*name) != now.variables.get(*name))?;
        Some(format!("was recorded with another value of {name}"))
    }
}
