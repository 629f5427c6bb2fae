//! Finds the definitions that a step binds to.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

use regex::{Regex, RegexBuilder};

use super::prefixes::{Prefixes, prefix};
use super::{Definition, Glue, Runner, Syntax, pattern};
use crate::gherkin::StepKind;

const MAX_BACKTRACKS: usize = 100_000;

enum Compiled {
    Linear(Regex),
    /// For look-around and back-references.
    Backtracking(fancy_regex::Regex),
}

struct Pattern {
    source: Result<String, String>,
    compiled: OnceLock<Result<Compiled, String>>,
}

struct Entry {
    /// Compared as text. What follows it is often alike in many definitions, which then share one pattern.
    head: String,
    rest: Arc<Pattern>,
    /// A type in it whose pattern is not known, so that it may match more here than it does in a run.
    loose_type: Option<String>,
}

pub struct Index {
    pub definitions: Vec<Definition>,
    entries: Vec<Entry>,
    prefixes: Prefixes,
}

impl Index {
    pub fn new(glue: Glue) -> Self {
        let unknown: Vec<&String> = glue
            .types
            .iter()
            .filter(|(_, regex)| regex.is_none())
            .map(|it| it.0)
            .collect();
        let looks_behind = glue
            .types
            .values()
            .flatten()
            .any(|it| it.contains("(?<=") || it.contains("(?<!"));
        let mut patterns = HashMap::new();
        let entry = |definition: &Definition| {
            let text = definition.text.as_deref().unwrap_or_default();
            let is_used = |name: &&&String| {
                [format!("{{{name}}}"), format!(":{name}")]
                    .iter()
                    .any(|it| text.contains(it))
            };
            let loose_type = unknown
                .iter()
                .filter(is_used)
                .min()
                .map(|name| name.to_string());
            let is_whole = looks_behind
                || matches!(definition.syntax, Syntax::Regex { .. })
                || pattern::ignores_case(definition);
            let head = if is_whole { "" } else { prefix(definition) };
            let rest = patterns
                .entry(pattern::regex(definition, head.len(), &glue.types))
                .or_insert_with_key(|source| {
                    Arc::new(Pattern {
                        source: source.clone(),
                        compiled: OnceLock::new(),
                    })
                });
            Entry {
                head: head.into(),
                rest: Arc::clone(rest),
                loose_type,
            }
        };
        let entries = glue.definitions.iter().map(entry).collect();
        let prefixes = Prefixes::new(glue.definitions.iter().map(prefix));
        Self {
            definitions: glue.definitions,
            entries,
            prefixes,
        }
    }

    fn compiled(&self, index: usize) -> &Result<Compiled, String> {
        let pattern = &self.entries[index].rest;
        pattern.compiled.get_or_init(|| {
            let source = pattern.source.as_ref().map_err(String::clone)?;
            RegexBuilder::new(source)
                .build()
                .map(Compiled::Linear)
                .or_else(|_| {
                    let built = fancy_regex::RegexBuilder::new(source)
                        .backtrack_limit(MAX_BACKTRACKS)
                        .build();
                    built
                        .map(Compiled::Backtracking)
                        .map_err(|error| format!("fix its regular expression: {error}"))
                })
        })
    }

    /// Why a definition cannot be used, if it cannot.
    pub fn fault(&self, index: usize) -> Option<&String> {
        self.compiled(index).as_ref().err()
    }

    pub fn loose_type(&self, index: usize) -> Option<&str> {
        self.entries[index].loose_type.as_deref()
    }

    /// behave refuses to load a definition whose text an earlier one of the same keyword matches.
    pub fn shadowing(&self, index: usize) -> Option<&Definition> {
        let later = Some(&self.definitions[index]).filter(|it| it.runner == Runner::Behave)?;
        let matching = self.matching(later.text.as_ref()?).unwrap_or_default();
        let shadows = |(at, earlier): &(usize, &Definition)| {
            (earlier.runner, earlier.kind) == (later.runner, later.kind)
                && (earlier.text == later.text
                    || (matching.contains(at) && self.loose_type(*at).is_none()))
        };
        self.definitions[..index]
            .iter()
            .enumerate()
            .find(shadows)
            .map(|(_, earlier)| earlier)
    }

    /// Every definition whose pattern matches, whatever its keyword. An error is one that takes too long.
    pub fn matching(&self, text: &str) -> Result<Vec<usize>, usize> {
        let mut found = Vec::new();
        for index in self.prefixes.starting(text) {
            let Some(rest) = text.strip_prefix(&self.entries[index].head) else {
                continue;
            };
            let matches = match self.compiled(index) {
                Ok(Compiled::Linear(regex)) => regex.is_match(rest),
                Ok(Compiled::Backtracking(regex)) => regex.is_match(rest).map_err(|_| index)?,
                Err(_) => false,
            };
            found.extend(matches.then_some(index));
        }
        found.sort_unstable();
        Ok(found)
    }

    /// Of the matching definitions, those that the keyword can reach.
    pub fn reachable(&self, matching: &[usize], kind: StepKind) -> Vec<usize> {
        let all = || {
            matching
                .iter()
                .copied()
                .filter(|&it| self.definitions[it].kind.is_none_or(|own| own == kind))
        };
        // behave tries `@step` only after the step's own keyword.
        let has_own = all().any(|it| {
            self.definitions[it].runner == Runner::Behave && self.definitions[it].kind.is_some()
        });
        all()
            .filter(|&it| !(has_own && self.definitions[it].kind.is_none()))
            .collect()
    }

    /// Two or more that one run would have to choose between. behave takes the first, which suites rely on.
    pub fn rivals(&self, reachable: &[usize]) -> Option<Vec<usize>> {
        if reachable.len() < 2 {
            return None;
        }
        let competes = |it: &usize| {
            self.definitions[*it].runner != Runner::Behave && self.loose_type(*it).is_none()
        };
        let reachable: Vec<usize> = reachable.iter().copied().filter(competes).collect();
        let run = |index: usize| {
            (
                self.definitions[index].runner,
                &self.definitions[index].scope,
            )
        };
        let of_run = |&one: &usize| {
            reachable
                .iter()
                .copied()
                .filter(|&other| run(other) == run(one))
                .collect::<Vec<_>>()
        };
        reachable.iter().map(of_run).find(|rivals| rivals.len() > 1)
    }

    pub fn nearest(&self, text: &str) -> Option<&Definition> {
        let scored = self
            .definitions
            .iter()
            .filter_map(|it| Some((strsim::sorensen_dice(it.text.as_ref()?, text), it)));
        scored
            .filter(|(score, _)| *score > 0.4)
            .max_by(|one, other| one.0.total_cmp(&other.0))
            .map(|(_, it)| it)
    }
}
