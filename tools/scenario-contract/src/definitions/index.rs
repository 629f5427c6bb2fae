//! Finds the definitions that a step binds to, by each runner's rules. A definition is known by
//! its id, which is its position in `Index::definitions`.

use std::collections::HashMap;
use std::sync::Arc;

use super::definition::{Definition, Runner, Syntax};
use super::glue::{Glue, ParameterTypes};
use super::matcher::Matcher;
use super::pattern;
use super::prefixes::{Prefixes, prefix};
use crate::gherkin::StepKind;

/// A definition is suggested for a step only if the two are more alike than this, from 0 to 1.
const MIN_SIMILARITY: f64 = 0.4;

pub struct Index {
    pub definitions: Vec<Definition>,
    /// This has one entry for each definition.
    entries: Vec<Entry>,
    prefixes: Prefixes,
}

/// How one definition is matched. Compiling a regular expression is slow, so the pattern's plain
/// start is split off. What is left is often the same in many definitions, which then share it.
struct Entry {
    plain_start: String,
    rest: Arc<Matcher>,
    unknown_type: Option<String>,
}

/// A definition's regular expression backtracked so much that the match was given up.
pub struct TooSlow {
    pub definition: usize,
}

impl Index {
    pub fn new(glue: Glue) -> Self {
        let unknown_types = types_without_regex(&glue.types);
        // A look-behind needs to see the text before it, so nothing can be split off.
        let may_split = !any_type_looks_behind(&glue.types);
        let mut matchers = HashMap::new();
        let mut entries = Vec::with_capacity(glue.definitions.len());
        for definition in &glue.definitions {
            let plain_start = if may_split && has_plain_start(definition) {
                prefix(definition)
            } else {
                ""
            };
            let regex = pattern::regex(definition, plain_start.len(), &glue.types);
            let rest = matchers
                .entry(regex)
                .or_insert_with_key(|regex| Arc::new(Matcher::new(regex.clone())));
            entries.push(Entry {
                plain_start: plain_start.into(),
                rest: Arc::clone(rest),
                unknown_type: first_type_used(definition, &unknown_types).map(String::from),
            });
        }
        Self {
            prefixes: Prefixes::new(glue.definitions.iter().map(prefix)),
            definitions: glue.definitions,
            entries,
        }
    }

    /// Whether any definition is for `runner`.
    pub fn has_runner(&self, runner: Runner) -> bool {
        self.definitions
            .iter()
            .any(|definition| definition.runner == runner)
    }

    /// Says why the definition's pattern cannot be used, if it cannot.
    pub fn fault(&self, id: usize) -> Option<&str> {
        self.entries[id].rest.fault()
    }

    /// Names a parameter type in the definition whose regular expression is not known. With such a
    /// type, the definition may match more steps here than it does in a real run.
    pub fn unknown_type(&self, id: usize) -> Option<&str> {
        self.entries[id].unknown_type.as_deref()
    }

    /// Finds an earlier definition of the same keyword that matches this one's pattern as if that
    /// were a step. behave refuses to load a definition that is shadowed in this way.
    pub fn shadowing(&self, id: usize) -> Option<&Definition> {
        let later = &self.definitions[id];
        if later.runner != Runner::Behave {
            return None;
        }
        let matching = self.matching(later.text.as_ref()?).unwrap_or_default();
        for (earlier_id, earlier) in self.definitions[..id].iter().enumerate() {
            if earlier.runner != later.runner || earlier.kind != later.kind {
                continue;
            }
            let surely_matches =
                matching.contains(&earlier_id) && self.unknown_type(earlier_id).is_none();
            if earlier.text == later.text || surely_matches {
                return Some(earlier);
            }
        }
        None
    }

    /// Returns, in order, every definition whose pattern matches `text`, whatever its keyword.
    pub fn matching(&self, text: &str) -> Result<Vec<usize>, TooSlow> {
        let mut matching = Vec::new();
        for id in self.prefixes.of(text) {
            let entry = &self.entries[id];
            let Some(rest) = text.strip_prefix(&entry.plain_start) else {
                continue;
            };
            match entry.rest.is_match(rest) {
                Some(true) => matching.push(id),
                Some(false) => {}
                None => return Err(TooSlow { definition: id }),
            }
        }
        matching.sort_unstable();
        Ok(matching)
    }

    /// Returns those of the `matching` definitions that a step of this kind can bind to.
    pub fn reachable(&self, matching: &[usize], kind: StepKind) -> Vec<usize> {
        // behave falls back on `@step` only if no definition of the step's own keyword matches.
        let needs_own_keyword = matching.iter().any(|&id| {
            let definition = &self.definitions[id];
            definition.runner == Runner::Behave && definition.kind == Some(kind)
        });
        matching
            .iter()
            .copied()
            .filter(|&id| match self.definitions[id].kind {
                Some(own) => own == kind,
                None => !needs_own_keyword,
            })
            .collect()
    }

    /// Finds two or more of the `reachable` definitions that one run would have to choose between.
    pub fn ambiguous(&self, reachable: &[usize]) -> Option<Vec<usize>> {
        if reachable.len() < 2 {
            return None;
        }
        // behave takes the first match, and suites rely on that. A definition with an unknown type
        // may not really match.
        let competing: Vec<usize> = reachable
            .iter()
            .copied()
            .filter(|&id| self.definitions[id].runner != Runner::Behave)
            .filter(|&id| self.unknown_type(id).is_none())
            .collect();
        for &one in &competing {
            let group: Vec<usize> = competing
                .iter()
                .copied()
                .filter(|&other| self.run_together(one, other))
                .collect();
            if group.len() > 1 {
                return Some(group);
            }
        }
        None
    }

    fn run_together(&self, one: usize, other: usize) -> bool {
        let one = &self.definitions[one];
        let other = &self.definitions[other];
        one.runner == other.runner && one.scope == other.scope
    }

    /// Finds the definition whose pattern is most like `text`, if any is like it at all.
    pub fn nearest(&self, text: &str) -> Option<&Definition> {
        let mut nearest = None;
        let mut highest = MIN_SIMILARITY;
        for definition in &self.definitions {
            let Some(pattern) = &definition.text else {
                continue;
            };
            let similarity = strsim::sorensen_dice(pattern, text);
            if similarity > MIN_SIMILARITY && similarity >= highest {
                nearest = Some(definition);
                highest = similarity;
            }
        }
        nearest
    }
}

/// Whether the definition's prefix can be compared byte for byte, and cut off its pattern.
fn has_plain_start(definition: &Definition) -> bool {
    !matches!(definition.syntax, Syntax::Regex(_)) && !pattern::ignores_case(definition)
}

fn any_type_looks_behind(types: &ParameterTypes) -> bool {
    let mut regexes = types.values().flatten();
    regexes.any(|regex| regex.contains("(?<=") || regex.contains("(?<!"))
}

/// Returns the names of the types whose regular expression is not known, sorted.
fn types_without_regex(types: &ParameterTypes) -> Vec<&str> {
    let mut names: Vec<&str> = types
        .iter()
        .filter(|(_, regex)| regex.is_none())
        .map(|(name, _)| name.as_str())
        .collect();
    names.sort_unstable();
    names
}

/// Finds the first of `names` that the definition uses, as `{name}` or as `{field:name}`.
fn first_type_used<'a>(definition: &Definition, names: &[&'a str]) -> Option<&'a str> {
    let text = definition.text.as_deref()?;
    names
        .iter()
        .copied()
        .find(|name| text.contains(&format!("{{{name}}}")) || text.contains(&format!(":{name}")))
}
