//! The limits of the map's format, and the ways in which a file can fall outside them.

use std::fmt;

pub const MAX_MAP_BYTES: usize = 1 << 30;

/// Raise this with any change to the stored types, or to what their edges mean.
pub const VERSION: u32 = 2;

/// Why a map cannot be used. The whole suite then runs.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Unusable {
    Damaged,
    TooLarge,
    OtherVersion(u32),
}

impl fmt::Display for Unusable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Damaged => f.write_str("is damaged, or is no test map"),
            Self::TooLarge => write!(f, "is over {} MiB", MAX_MAP_BYTES >> 20),
            Self::OtherVersion(version) => {
                let age = if *version > VERSION { "newer" } else { "older" };
                write!(
                    f,
                    "has version {version}, which is {age} than this program's"
                )
            }
        }
    }
}

impl std::error::Error for Unusable {}
