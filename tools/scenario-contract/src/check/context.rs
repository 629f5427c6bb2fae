//! What the rules for one feature file are given.

use super::tags::Vocabulary;
use crate::definitions::Index;
use crate::runner::Runner;
use crate::runners::Setup;

/// All that a feature file is checked against.
pub struct Context<'a> {
    pub runner: Runner,
    pub index: &'a Index,
    pub setup: &'a Setup,
    pub vocabulary: &'a Vocabulary,
}
