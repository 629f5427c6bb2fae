//! Collects the parameter types of Python step files. A type is a name for a converter function,
//! and the two may be declared in different files.

use std::collections::HashMap;

use gw_python::ast::{Expr, ExprCall};
use gw_python::last_name;

use crate::definitions::definition::Syntax;
use crate::definitions::glue::{Glue, ParameterTypes};

/// The names of the `parse` package's own types, such as `d` and `ti`, are at most this long.
const MAX_BUILT_IN_NAME: usize = 2;

#[derive(Default)]
pub(super) struct Types {
    /// The regular expression of each function that is decorated `@with_pattern`, by its name.
    converters: HashMap<String, Option<String>>,
    registered: Vec<Registration>,
    /// The types that are assumed to exist, because they may be in a dictionary that was not read.
    assumed: Vec<String>,
}

struct Registration {
    name: String,
    converter: String,
}

impl Types {
    /// Notes a function under `@with_pattern(regex)`.
    pub fn add_converter(&mut self, function: &str, regex: Option<String>) {
        self.converters.insert(function.into(), regex);
    }

    /// Notes behave's `register_type(Name=converter, ..)`.
    pub fn register(&mut self, call: &ExprCall) {
        for keyword in &call.arguments.keywords {
            if let Some(name) = &keyword.arg {
                self.add(name, &keyword.value);
            }
        }
    }

    /// Notes pytest-bdd's `extra_types`, as `{"Name": converter}` or `dict(Name=converter)`.
    pub fn register_extra(&mut self, argument: &Expr) {
        if let Expr::Call(call) = argument {
            self.register(call);
        }
        for item in argument.as_dict_expr().iter().flat_map(|it| &it.items) {
            if let Some(Expr::StringLiteral(name)) = &item.key {
                self.add(name.value.to_str(), &item.value);
            }
        }
    }

    fn add(&mut self, name: &str, converter: &Expr) {
        // What a call makes has no pattern that is known here.
        let converter = last_name(converter).filter(|_| !converter.is_call_expr());
        self.registered.push(Registration {
            name: name.into(),
            converter: converter.unwrap_or_default().into(),
        });
    }

    /// Assumes that a type exists, and that it may match anything.
    pub fn assume(&mut self, name: Option<String>) {
        self.assumed.extend(name);
    }

    pub fn assume_those_in(&mut self, pattern: &str) {
        self.assumed.extend(own_types_in(pattern).map(String::from));
    }

    /// Joins each type with its converter's regular expression, once every file has been read.
    pub fn add_to(self, types: &mut ParameterTypes) {
        for name in self.assumed {
            types.insert(name, None);
        }
        for Registration { name, converter } in self.registered {
            let regex = self.converters.get(&converter).cloned().flatten();
            types.insert(name, regex);
        }
    }
}

/// Assumes that every type in the definitions exists, since code that was not read may register it.
pub fn assume_unknown_types(glue: &mut Glue) {
    for definition in &glue.definitions {
        if let (Syntax::Parse, Some(pattern)) = (definition.syntax, &definition.text) {
            for name in own_types_in(pattern) {
                glue.types.entry(name.into()).or_insert(None);
            }
        }
    }
}

/// Yields each type of the suite's own in a `parse` format, such as `Color` in `{shade:Color}`.
pub(super) fn own_types_in(pattern: &str) -> impl Iterator<Item = &str> {
    pattern.split('{').skip(1).filter_map(|after_brace| {
        let (field, _) = after_brace.split_once('}')?;
        let name = field.split_once(':')?.1.trim_end_matches(['?', '*', '+']);
        (name.len() > MAX_BUILT_IN_NAME && name.starts_with(char::is_alphabetic)).then_some(name)
    })
}
