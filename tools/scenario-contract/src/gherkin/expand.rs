//! Scenarios as a runner sees them: one for each row of examples, with inherited tags and with
//! the steps of their backgrounds.

use std::borrow::Cow;

use super::dialect::Dialect;
use super::document::{Block, Document};
use super::keywords::{Heading, StepKind};
use super::placeholders::{Columns, POSITIONS};
use crate::line_error::LineError;

/// Rows multiply steps, so a small file can expand enormously. One file may use this much memory.
const MAX_BYTES: usize = 64 << 20;
/// What a scenario or a step is taken to use, besides any text that is made for it.
const ITEM_BYTES: usize = 64;

#[derive(Debug)]
pub struct Scenario<'a> {
    /// The scenario or outline as it is written.
    pub block: &'a Block<'a>,
    /// The line of the row of examples that it was made from, if any.
    pub row_line: Option<usize>,
    pub name: Cow<'a, str>,
    /// The blocks that give it tags, outermost first. Copying their tags into every scenario would
    /// take quadratic time.
    pub tagged: Vec<&'a Block<'a>>,
    pub steps: Vec<ScenarioStep<'a>>,
}

impl<'a> Scenario<'a> {
    pub fn tags(&self) -> impl Iterator<Item = &'a str> {
        self.tagged.iter().flat_map(|block| block.tags.iter())
    }

    /// `tag` starts with its `@`.
    pub fn has_tag(&self, tag: &str) -> bool {
        self.tagged.iter().any(|block| block.tags.contains(tag))
    }
}

#[derive(Debug, Clone)]
pub struct ScenarioStep<'a> {
    pub line: usize,
    pub kind: StepKind,
    pub text: Cow<'a, str>,
    /// Whether it has a table or a doc string.
    pub has_attachment: bool,
}

/// Expands every scenario of the document. It fails only if they grow too large.
pub fn scenarios<'a>(document: &'a Document<'a>) -> Result<Vec<Scenario<'a>>, LineError> {
    let mut expander = Expander {
        dialect: document.dialect,
        enclosing: Vec::new(),
        scenarios: Vec::new(),
        bytes_left: MAX_BYTES,
    };
    for (index, block) in document.blocks.iter().enumerate() {
        match block.heading {
            Heading::Feature | Heading::Background => expander.enclosing.push(block),
            Heading::Rule => expander.enter_rule(block),
            Heading::Scenario | Heading::Outline => {
                let expanded = if document.runs_as_written(index) {
                    expander.add_scenario(block, None)
                } else {
                    expander.add_rows(block, document.examples_of(index))
                };
                expanded.map_err(|OverBudget| too_large(block))?;
            }
            // These were read with the scenario above them.
            Heading::Examples => {}
        }
    }
    Ok(expander.scenarios)
}

fn too_large(block: &Block<'_>) -> LineError {
    LineError {
        line: block.line,
        message: format!(
            "the scenarios expand to over {} MiB here; split the file",
            MAX_BYTES >> 20
        ),
    }
}

struct Expander<'a> {
    dialect: &'static Dialect,
    /// The feature, the current rule, and their backgrounds, in the order written.
    enclosing: Vec<&'a Block<'a>>,
    scenarios: Vec<Scenario<'a>>,
    bytes_left: usize,
}

struct OverBudget;

/// One row of an `Examples` block.
#[derive(Clone, Copy)]
struct Example<'e, 'a> {
    table: &'a Block<'a>,
    line: usize,
    columns: &'e Columns<'a>,
    values: &'e [&'e str],
}

impl<'a> Expander<'a> {
    /// A rule ends the rule before it, along with that rule's background.
    fn enter_rule(&mut self, rule: &'a Block<'a>) {
        let previous_rule = self
            .enclosing
            .iter()
            .position(|block| block.heading == Heading::Rule);
        if let Some(position) = previous_rule {
            self.enclosing.truncate(position);
        }
        self.enclosing.push(rule);
    }

    fn add_rows(
        &mut self,
        block: &'a Block<'a>,
        tables: &'a [Block<'a>],
    ) -> Result<(), OverBudget> {
        for (table, table_number) in tables.iter().zip(1..) {
            let Some((header, rows)) = table.rows.split_first() else {
                continue;
            };
            let columns = Columns::new(header.cells.iter().map(String::as_str).chain(POSITIONS));
            for (row, row_number) in rows.iter().zip(1..) {
                let positions = [
                    table.name.to_owned(),
                    format!("{table_number}"),
                    format!("{row_number}"),
                    format!("{table_number}.{row_number}"),
                ];
                let mut values: Vec<&str> = row.cells.iter().map(String::as_str).collect();
                values.truncate(header.cells.len());
                if self.dialect.fills_positions {
                    values.extend(positions.iter().map(String::as_str));
                }
                let example = Example {
                    table,
                    line: row.line,
                    columns: &columns,
                    values: &values,
                };
                self.add_scenario(block, Some(example))?;
            }
        }
        Ok(())
    }

    fn add_scenario(
        &mut self,
        block: &'a Block<'a>,
        example: Option<Example<'_, 'a>>,
    ) -> Result<(), OverBudget> {
        self.spend(ITEM_BYTES)?;
        let mut tagged = self.enclosing.clone();
        tagged.push(block);
        tagged.extend(example.map(|example| example.table));
        tagged.retain(|block| !block.tags.is_empty());

        let mut steps = Vec::new();
        // Cucumber runs no background for a scenario that has no steps of its own.
        if !block.steps.is_empty() {
            let for_backgrounds = example.filter(|_| self.dialect.fills_backgrounds);
            for enclosing in self.enclosing.clone() {
                self.add_steps(&mut steps, enclosing, for_backgrounds)?;
            }
            self.add_steps(&mut steps, block, example)?;
        }
        let name = self.fill(block.name, example)?;
        self.scenarios.push(Scenario {
            block,
            row_line: example.map(|example| example.line),
            name,
            tagged,
            steps,
        });
        Ok(())
    }

    fn add_steps(
        &mut self,
        steps: &mut Vec<ScenarioStep<'a>>,
        block: &Block<'a>,
        example: Option<Example<'_, '_>>,
    ) -> Result<(), OverBudget> {
        for step in &block.steps {
            self.spend(ITEM_BYTES)?;
            let previous_kind = steps.last().map_or(StepKind::Given, |last| last.kind);
            steps.push(ScenarioStep {
                line: step.line,
                kind: step.kind.unwrap_or(previous_kind),
                text: self.fill(step.text, example)?,
                has_attachment: !step.table.is_empty() || !step.doc_string.is_empty(),
            });
        }
        Ok(())
    }

    fn fill(
        &mut self,
        text: &'a str,
        example: Option<Example<'_, '_>>,
    ) -> Result<Cow<'a, str>, OverBudget> {
        let Some(Example {
            columns, values, ..
        }) = example.filter(|_| text.contains('<'))
        else {
            return Ok(Cow::Borrowed(text));
        };
        let filled = columns
            .fill(text, values, self.dialect.fills_values, self.bytes_left)
            .ok_or(OverBudget)?;
        self.spend(filled.len())?;
        Ok(Cow::Owned(filled))
    }

    fn spend(&mut self, bytes: usize) -> Result<(), OverBudget> {
        self.bytes_left = self.bytes_left.checked_sub(bytes).ok_or(OverBudget)?;
        Ok(())
    }
}
