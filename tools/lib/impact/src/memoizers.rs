//! Finds the *memoizers*: the functions whose results can outlive the test that called them.
//!
//! The recorder notes all that happens below a memoizer. A change to any of that then reaches every
//! test that may get a kept result, though only the first one ran the code.

use std::collections::HashSet;

use gw_python::{Definitions, Function, Kind, LineRange, Reference, Store};

/// pytest keeps a fixture's value itself, and the recorder follows that.
const FIXTURE_DECORATORS: [&str; 2] = ["fixture", "yield_fixture"];
/// These only say how a method is bound.
const BINDING_DECORATORS: [&str; 3] = ["classmethod", "property", "staticmethod"];

pub struct Memoizer<'a> {
    pub function: &'a Function,
    /// The lines whose work a later call may go without.
    pub lines: LineRange,
    /// Whether a cache is around it, so that a later call does not even enter it.
    pub is_wrapped: bool,
    /// Whether a later call enters it, and may then skip some of its work.
    pub may_skip: bool,
}

impl Memoizer<'_> {
    /// A decorator around the cache may hand it to something that calls it without naming it.
    pub fn has_other_decorators(&self) -> bool {
        let decorators = self.function.decorators.iter();
        decorators
            .filter(|name| !BINDING_DECORATORS.contains(&name.as_str()))
            .count()
            > 1
    }
}

/// The names that make a function a memoizer from another file.
#[derive(Default)]
pub struct Memoizers<'a> {
    passed_to_caches: HashSet<&'a str>,
    caching_decorators: HashSet<&'a str>,
    storing_functions: HashSet<&'a str>,
    called_at_import: HashSet<&'a str>,
}

impl<'a> Memoizers<'a> {
    pub fn among(modules: impl Iterator<Item = &'a Definitions>) -> Self {
        let mut memoizers = Self::default();
        for module in modules {
            memoizers
                .passed_to_caches
                .extend(module.passed_to_caches.iter().map(String::as_str));
            memoizers
                .caching_decorators
                .extend(module.cache_aliases.iter().map(String::as_str));
            let statements = module
                .list
                .iter()
                .filter(|definition| definition.kind == Kind::Statement);
            memoizers.called_at_import.extend(
                statements
                    .flat_map(|statement| &statement.calls)
                    .map(Reference::last),
            );
            for function in &module.functions {
                if function.makes_cache {
                    memoizers.caching_decorators.insert(&function.name);
                }
                if function
                    .stores
                    .iter()
                    .any(|store| *store != Store::InOwnPlace)
                {
                    memoizers.storing_functions.insert(&function.name);
                }
            }
        }
        memoizers
    }

    pub fn of<'m>(&self, module: &'m Definitions) -> Vec<Memoizer<'m>> {
        let mut memoizers = Vec::new();
        let mut end_of_test = 0;
        for function in &module.functions {
            // A test that needs what another test left depends on their order, which no map shows.
            if function.name.starts_with("test_") {
                end_of_test = end_of_test.max(*function.lines.end());
            }
            if *function.lines.start() > end_of_test {
                memoizers.extend(self.as_memoizer(function));
            }
        }
        memoizers
    }

    fn as_memoizer<'m>(&self, function: &'m Function) -> Option<Memoizer<'m>> {
        let mut decorators = function.decorators.iter().map(String::as_str);
        let is_fixture = decorators
            .clone()
            .any(|name| FIXTURE_DECORATORS.contains(&name));
        let is_wrapped = function.has_cache_decorator
            || self.passed_to_caches.contains(function.name.as_str())
            || decorators.any(|name| self.caching_decorators.contains(name));
        let guarded_calls = function.guarded_calls.iter();
        let storing_calls =
            guarded_calls.filter(|call| self.storing_functions.contains(call.callee.as_str()));
        let skippable = storing_calls
            .map(|call| &call.lines)
            .chain(&function.skippable)
            .cloned();
        let skippable = skippable
            .reduce(|one, other| *one.start().min(other.start())..=*one.end().max(other.end()));
        // A generator that a module holds goes on from where the last test left it.
        let is_shared_generator =
            function.is_generator && self.called_at_import.contains(function.name.as_str());
        let may_skip = skippable.is_some() || is_shared_generator;
        let keeps_all =
            is_wrapped || is_shared_generator || (!function.stores.is_empty() && !is_fixture);
        let lines = if keeps_all {
            function.lines.clone()
        } else {
            skippable?
        };
        Some(Memoizer {
            function,
            lines,
            is_wrapped,
            may_skip,
        })
    }
}
