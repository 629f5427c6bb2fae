//! dorny/paths-filter's definitions: named groups of rules.

use std::path::Path;
use std::str::FromStr;

use anyhow::Result;
use gw_files::yaml::{Error, Node, Value};

use crate::Pattern;

const MAX_PATTERNS: usize = 20_000;

#[derive(Debug, Clone)]
pub struct Filters {
    /// Where the patterns' lines are.
    pub file: String,
    pub quantifier: Quantifier,
    pub groups: Vec<Group>,
}

#[derive(Debug, Clone)]
pub struct Group {
    pub name: String,
    pub line: usize,
    pub rules: Vec<Rule>,
}

/// It holds when any of its patterns matches.
#[derive(Debug, Clone)]
pub struct Rule {
    /// In lower case, as written. `None` takes any change.
    pub change_types: Option<Vec<String>>,
    pub patterns: Vec<Pattern>,
}

/// How a group's rules combine, for one file.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Quantifier {
    #[default]
    Some,
    Every,
    SomeWithExcludes,
}

impl FromStr for Quantifier {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text.trim() {
            "some" | "" => Ok(Self::Some),
            "every" => Ok(Self::Every),
            "some-with-excludes" => Ok(Self::SomeWithExcludes),
            other => Err(format!(
                "{other:?} is no quantifier; use some, every or some-with-excludes"
            )),
        }
    }
}

/// A rename is a deletion and an addition.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ChangeType {
    Added,
    Modified,
    Deleted,
    /// A file became a link, or the reverse. Only rules without types see it.
    Retyped,
    /// From a list of paths. Every rule sees it.
    Unknown,
}

impl Rule {
    pub(crate) fn applies_to(&self, change: ChangeType) -> bool {
        let name = match change {
            ChangeType::Unknown => return true,
            ChangeType::Added => "added",
            ChangeType::Modified => "modified",
            ChangeType::Deleted => "deleted",
            ChangeType::Retyped => "",
        };
        self.change_types
            .as_ref()
            .is_none_or(|types| types.iter().any(|it| it == name))
    }
}

impl Filters {
    pub fn load(path: &Path, shown_as: &str, quantifier: Quantifier) -> Result<Self> {
        let text = gw_files::input::text(path)?;
        Self::parse(&text, 0, shown_as, quantifier)
            .map_err(|error| error.in_file(Path::new(shown_as)))
    }

    /// `lines_before` is how far into `file` the text starts.
    pub fn parse(
        text: &str,
        lines_before: usize,
        file: &str,
        quantifier: Quantifier,
    ) -> Result<Self, Error> {
        let read = || {
            let root = Node::parse(text)?;
            if root.entries().is_empty() {
                return Err(root.error("filters must map each group's name to its patterns"));
            }
            let mut reader = Reader {
                lines_before,
                patterns: 0,
            };
            let group = |(name, rules): &(Node, Node)| {
                let rules = reader.rules(rules)?;
                let text = name
                    .text()
                    .ok_or_else(|| name.error("give this group a plain name"))?;
                Ok(Group {
                    name: text.into(),
                    line: name.line + lines_before,
                    rules,
                })
            };
            root.entries().iter().map(group).collect()
        };
        let groups = read().map_err(|error: Error| Error {
            line: error.line + lines_before,
            ..error
        })?;
        Ok(Self {
            file: file.into(),
            quantifier,
            groups,
        })
    }

    /// What GitHub accepts without a word and then never matches, each with its line.
    pub fn dead_rules(&self) -> Vec<(usize, String)> {
        const TYPES: [&str; 6] = [
            "added", "modified", "deleted", "copied", "renamed", "unmerged",
        ];
        let mut found = Vec::new();
        for rule in self.groups.iter().flat_map(|group| &group.rules) {
            for pattern in rule.patterns.iter().filter(|pattern| pattern.is_dead()) {
                found.push((
                    pattern.line,
                    format!(
                        "{:?} matches only itself; close its brace, or fix its range",
                        pattern.text
                    ),
                ));
            }
            for unknown in rule
                .change_types
                .iter()
                .flatten()
                .filter(|it| !TYPES.contains(&it.as_str()))
            {
                let line = rule.patterns.first().map_or(1, |pattern| pattern.line);
                found.push((
                    line,
                    format!(
                        "the change type {unknown:?} never matches; use added, modified or deleted"
                    ),
                ));
            }
        }
        found
    }
}

impl Group {
    pub fn patterns(&self) -> impl Iterator<Item = &Pattern> {
        self.rules.iter().flat_map(|rule| &rule.patterns)
    }
}

struct Reader {
    lines_before: usize,
    patterns: usize,
}

impl Reader {
    fn rules(&mut self, node: &Node) -> Result<Vec<Rule>, Error> {
        match &node.value {
            Value::List(items) => Ok(items
                .iter()
                .map(|item| self.rules(item))
                .collect::<Result<Vec<_>, _>>()?
                .concat()),
            Value::Map(entries) => entries
                .iter()
                .map(|(types, patterns)| self.typed_rule(types, patterns))
                .collect(),
            _ => Ok(vec![Rule {
                change_types: None,
                patterns: self.patterns(node)?,
            }]),
        }
    }

    fn typed_rule(&mut self, types: &Node, patterns: &Node) -> Result<Rule, Error> {
        let types = types
            .text()
            .unwrap_or_default()
            .split('|')
            .map(|it| it.trim().to_lowercase());
        Ok(Rule {
            change_types: Some(types.filter(|it| !it.is_empty()).collect()),
            patterns: self.patterns(patterns)?,
        })
    }

    fn patterns(&mut self, node: &Node) -> Result<Vec<Pattern>, Error> {
        if let Value::List(items) = &node.value {
            return Ok(items
                .iter()
                .map(|item| self.patterns(item))
                .collect::<Result<Vec<_>, _>>()?
                .concat());
        }
        self.patterns += 1;
        if self.patterns > MAX_PATTERNS {
            return Err(node.error(format!(
                "the filters hold over {MAX_PATTERNS} patterns; use fewer"
            )));
        }
        let text = node
            .text()
            .ok_or_else(|| node.error("put a pattern here, in quotes"))?;
        Ok(vec![
            Pattern::new(text, node.line + self.lines_before).map_err(|why| node.error(why))?,
        ])
    }
}
