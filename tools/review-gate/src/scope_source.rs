//! Where the list of tests to run comes from.

use std::ffi::OsStr;

use clap::ValueEnum;
use clap::builder::{EnumValueParser, PossibleValue, TypedValueParser};
use clap::error::ErrorKind;
use schemars::JsonSchema;
use serde::de::IntoDeserializer;
use serde::{Deserialize, Deserializer, Serialize};

/// Without `--scope-source`, the first that applies is used.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema, ValueEnum)]
#[serde(rename_all = "snake_case")]
pub enum Source {
    /// The work package's `pre_review_test_scope`
    Frontmatter,
    /// The config's `test_scope`
    Config,
    /// The test map that `record` wrote
    Recorded,
    /// The workflow's filter groups
    Derived,
    /// The whole suite
    Whole,
}

const REMOVED: &str = "mirror";
const UPGRADE_STEP: &str = "the scope source `mirror` is removed, because it could miss a broken test; \
                            drop the setting, and run `review-gate record` to select tests by what they use";

/// Reads the config's key, and names the upgrade step for the source that is removed.
pub fn from_config<'de, D: Deserializer<'de>>(value: D) -> Result<Option<Source>, D::Error> {
    match Option::<String>::deserialize(value)? {
        None => Ok(None),
        Some(name) if name == REMOVED => Err(serde::de::Error::custom(UPGRADE_STEP)),
        Some(name) => Source::deserialize(name.into_deserializer()).map(Some),
    }
}

/// Does the same for the flag.
#[derive(Clone)]
pub struct SourceParser;

impl TypedValueParser for SourceParser {
    type Value = Source;

    fn parse_ref(
        &self,
        command: &clap::Command,
        flag: Option<&clap::Arg>,
        value: &OsStr,
    ) -> Result<Source, clap::Error> {
        if value == REMOVED {
            let message = format!("{UPGRADE_STEP}\n");
            return Err(clap::Error::raw(ErrorKind::ValueValidation, message));
        }
        EnumValueParser::new().parse_ref(command, flag, value)
    }

    fn possible_values(&self) -> Option<Box<dyn Iterator<Item = PossibleValue> + '_>> {
        let sources = Source::value_variants().iter();
        Some(Box::new(sources.filter_map(Source::to_possible_value)))
    }
}
