//! The three answers to "is this gate red whenever a job fails?".

use serde::Serialize;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Proof {
    Proved,
    Refuted,
    Unverified,
}

impl Proof {
    pub fn word(self) -> &'static str {
        match self {
            Self::Proved => "proved",
            Self::Refuted => "refuted",
            Self::Unverified => "unverified",
        }
    }
}
