//! Everything that a suite's step files define, which Cucumber calls its glue.

use std::collections::HashMap;

use gw_findings::Finding;

use super::definition::Definition;
use crate::line_error::LineError;
use crate::rules;

/// The suite's own parameter types, by name. Each has its regular expression, or `None` if that is
/// computed at run time.
pub(super) type ParameterTypes = HashMap<String, Option<String>>;

#[derive(Clone)]
pub struct StepFile {
    pub path: String,
    pub text: String,
}

/// Where a parameter type is defined.
#[derive(Debug)]
pub struct TypePlace {
    pub name: String,
    pub file: String,
    pub line: usize,
}

#[derive(Debug, Default)]
pub struct Glue {
    pub definitions: Vec<Definition>,
    pub types: ParameterTypes,
    /// These are only of the runners that refuse a second type of one name.
    pub type_places: Vec<TypePlace>,
    pub unreadable: Vec<UnreadableFile>,
}

impl Glue {
    pub fn absorb(&mut self, other: Self) {
        self.definitions.extend(other.definitions);
        self.types.extend(other.types);
        self.type_places.extend(other.type_places);
        self.unreadable.extend(other.unreadable);
    }
}

#[derive(Debug)]
pub struct UnreadableFile {
    pub path: String,
    pub error: LineError,
}

impl UnreadableFile {
    pub fn finding(&self) -> Finding {
        Finding::new(
            rules::STEP_FILE_UNREADABLE,
            &self.path,
            self.error.line,
            &self.error.message,
        )
    }
}
