//! What the tests ran with. A map is good only where all of it is the same.

use std::collections::BTreeMap;
use std::fmt;

use gw_python::Fingerprint;
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Setup {
    /// The interpreter, with its version and platform. A map of format 1 lists the packages here too.
    pub environment: Vec<String>,
    pub command: CommandDigest,
    /// The variables that the config names. A value may be a secret, so only its hash is kept.
    pub variables: BTreeMap<String, Fingerprint>,
}

/// Stands for the test command. A map is shared, and an option's value can be a password, so this
/// holds only a hash of the command and the names of its options.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct CommandDigest(String);

impl CommandDigest {
    /// `command` has those of its options that can change which tests run or how they end.
    pub fn new(command: &str, option_names: &[&str]) -> Self {
        let hash = Fingerprint::of(command.as_bytes());
        Self(format!("{hash} {}", option_names.join(" ")))
    }

    fn hash(&self) -> &str {
        self.0.split(' ').next().unwrap_or_default()
    }

    fn option_names(&self) -> impl Iterator<Item = &str> {
        self.0.split_whitespace().skip(1)
    }

    pub fn is_same_as(&self, other: &Self) -> bool {
        self.hash() == other.hash()
    }
}

/// How a map's setup differs from today's. Its text completes the sentence "the test map ...".
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum SetupDifference {
    Command {
        /// An option that only one of the two commands has.
        option: Option<String>,
    },
    /// Each is an interpreter that only one of the two environments has.
    Environment {
        then: Option<String>,
        now: Option<String>,
    },
    Variable(String),
}

impl Setup {
    pub fn difference_from(&self, now: &Self) -> Option<SetupDifference> {
        if !self.command.is_same_as(&now.command) {
            let [then, now] = [self, now].map(|it| Vec::from_iter(it.command.option_names()));
            let option = first_only_in(&then, &now).or(first_only_in(&now, &then));
            return Some(SetupDifference::Command { option });
        }
        let only_then = first_only_in(&self.environment, &now.environment);
        let only_now = first_only_in(&now.environment, &self.environment);
        if only_then.is_some() || only_now.is_some() {
            return Some(SetupDifference::Environment {
                then: only_then,
                now: only_now,
            });
        }
        let mut names = self.variables.keys().chain(now.variables.keys());
        let name = names.find(|name| self.variables.get(*name) != now.variables.get(*name))?;
        Some(SetupDifference::Variable(name.clone()))
    }
}

fn first_only_in<T: PartialEq + ToString>(list: &[T], other: &[T]) -> Option<String> {
    let entry = list.iter().find(|entry| !other.contains(entry))?;
    Some(entry.to_string())
}

impl fmt::Display for SetupDifference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Command { option: Some(name) } => {
                write!(f, "was recorded with other options, such as `{name}`")
            }
            Self::Command { option: None } => f.write_str(
                "was recorded with another test command, in another folder, or with other arguments",
            ),
            Self::Environment { then, now } => {
                f.write_str("is from another environment")?;
                match (then, now) {
                    (Some(then), Some(now)) => write!(f, ", which had {then} and not {now}"),
                    (Some(then), None) => write!(f, ", which had {then}"),
                    (None, Some(now)) => write!(f, ", which lacked {now}"),
                    (None, None) => Ok(()),
                }
            }
            Self::Variable(name) => write!(f, "was recorded with another value of {name}"),
        }
    }
}
