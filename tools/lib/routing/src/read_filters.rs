//! Reads [`Filters`] from YAML, in a file of their own or in a block inside a workflow.

use std::path::Path;

use anyhow::Result;
use gw_files::yaml::{Error, Node, Value};

use crate::filters::{Filters, Group, Quantifier, Rule};
use crate::glob::Pattern;

const MAX_PATTERNS: usize = 20_000;

impl Filters {
    /// Reads the file at `path`. Messages call it `shown_as`.
    pub fn load(path: &Path, shown_as: &str, quantifier: Quantifier) -> Result<Self> {
        let text = gw_files::input::text(path)?;
        Self::parse(&text, 0, shown_as, quantifier)
            .map_err(|error| error.in_file(Path::new(shown_as)))
    }

    /// Reads `text`, which starts after the first `lines_before` lines of `file`.
    pub fn parse(
        text: &str,
        lines_before: usize,
        file: &str,
        quantifier: Quantifier,
    ) -> Result<Self, Error> {
        let mut reader = Reader {
            lines_before,
            pattern_count: 0,
        };
        match reader.groups(text) {
            Ok(groups) => Ok(Self {
                file: file.into(),
                quantifier,
                groups,
            }),
            Err(error) => Err(Error {
                line: error.line + lines_before,
                ..error
            }),
        }
    }
}

struct Reader {
    lines_before: usize,
    pattern_count: usize,
}

impl Reader {
    fn groups(&mut self, text: &str) -> Result<Vec<Group>, Error> {
        let root = Node::parse(text)?;
        if root.entries().is_empty() {
            return Err(root.error("filters must map each group's name to its patterns"));
        }
        let mut groups = Vec::new();
        for (key, value) in root.entries() {
            let rules = self.rules(value)?;
            let Some(name) = key.text() else {
                return Err(key.error("give this group a plain name"));
            };
            groups.push(Group {
                name: name.into(),
                line: key.line + self.lines_before,
                rules,
            });
        }
        Ok(groups)
    }

    /// Reads a group's value. Lists may nest, which is how an alias includes another group.
    fn rules(&mut self, node: &Node) -> Result<Vec<Rule>, Error> {
        let mut rules = Vec::new();
        match &node.value {
            Value::List(items) => {
                for item in items.iter() {
                    rules.extend(self.rules(item)?);
                }
            }
            Value::Map(entries) => {
                for (key, value) in entries.iter() {
                    rules.push(Rule {
                        change_types: Some(change_types(key)),
                        patterns: self.patterns(value)?,
                    });
                }
            }
            _ => rules.push(Rule {
                change_types: None,
                patterns: self.patterns(node)?,
            }),
        }
        Ok(rules)
    }

    /// Reads one pattern, or a list of them that may nest.
    fn patterns(&mut self, node: &Node) -> Result<Vec<Pattern>, Error> {
        let Value::List(items) = &node.value else {
            return Ok(vec![self.pattern(node)?]);
        };
        let mut patterns = Vec::new();
        for item in items.iter() {
            patterns.extend(self.patterns(item)?);
        }
        Ok(patterns)
    }

    fn pattern(&mut self, node: &Node) -> Result<Pattern, Error> {
        self.pattern_count += 1;
        if self.pattern_count > MAX_PATTERNS {
            let message = format!("the filters hold over {MAX_PATTERNS} patterns; use fewer");
            return Err(node.error(message));
        }
        let Some(text) = node.text() else {
            return Err(node.error("put a pattern here, in quotes"));
        };
        Pattern::new(text, node.line + self.lines_before).map_err(|why| node.error(why))
    }
}

/// Splits a key such as `added|modified`.
fn change_types(key: &Node) -> Vec<String> {
    let names = key.text().unwrap_or_default().split('|');
    names
        .map(|name| name.trim().to_lowercase())
        .filter(|name| !name.is_empty())
        .collect()
}
