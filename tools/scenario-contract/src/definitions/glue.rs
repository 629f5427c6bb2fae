//! Everything that a suite's step files define, which Cucumber calls its glue.

use std::collections::HashMap;

use gw_findings::Finding;

use super::definition::{Definition, Syntax};
use crate::line_error::LineError;
use crate::rules;

/// The suite's own parameter types, by name. Each has its regular expression, or `None` if that is
/// computed at run time.
pub(super) type ParameterTypes = HashMap<String, Option<String>>;

/// Cucumber defines these itself, in JavaScript and on the JVM.
pub const BUILT_IN_TYPES: [&str; 10] = [
    "int",
    "float",
    "word",
    "string",
    "double",
    "bigdecimal",
    "byte",
    "short",
    "long",
    "biginteger",
];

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
    /// Whether a parameter type is defined whose name is not known, as that of a library is not.
    pub has_unread_types: bool,
    pub unreadable: Vec<UnreadableFile>,
}

impl Glue {
    pub fn absorb(&mut self, other: Self) {
        self.definitions.extend(other.definitions);
        self.types.extend(other.types);
        self.type_places.extend(other.type_places);
        self.has_unread_types |= other.has_unread_types;
        self.unreadable.extend(other.unreadable);
    }

    /// Takes any type of a Cucumber expression for one that was not read, and that matches any text.
    pub fn assume_unread_types(&mut self) {
        let expressions = self
            .definitions
            .iter()
            .filter(|it| it.syntax == Syntax::Expression);
        for text in expressions.filter_map(|it| it.text.as_deref()) {
            let names = text
                .split('{')
                .skip(1)
                .filter_map(|rest| Some(rest.split_once('}')?.0));
            for name in names.filter(|name| !name.is_empty() && !BUILT_IN_TYPES.contains(name)) {
                self.types.entry(name.into()).or_insert(None);
            }
        }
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
