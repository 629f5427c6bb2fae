//! Scenarios as a runner sees them: one for each row of examples, with inherited tags and with
//! the steps of their backgrounds.

use std::borrow::Cow;

use super::document::{Block, Document, Row};
use super::keywords::{Heading, StepKind};
use crate::line_error::LineError;

/// Rows multiply steps, so a small file can expand enormously. One file may use this much memory.
const MAX_BYTES: usize = 64 << 20;
/// What a scenario, a step or a tag is taken to use, besides any text that is made for it.
const ITEM_BYTES: usize = 64;

#[derive(Debug)]
pub struct Scenario<'a> {
    /// The line of the scenario's heading.
    pub line: usize,
    /// The line of the row of examples that it was made from, if any.
    pub row_line: Option<usize>,
    pub name: Cow<'a, str>,
    pub tags: Vec<&'a str>,
    pub steps: Vec<ScenarioStep<'a>>,
}

#[derive(Debug, Clone)]
pub struct ScenarioStep<'a> {
    pub line: usize,
    pub kind: StepKind,
    pub text: Cow<'a, str>,
}

/// Expands every scenario of the document. It fails only if they grow too large.
pub fn scenarios<'a>(document: &Document<'a>) -> Result<Vec<Scenario<'a>>, LineError> {
    let mut expander = Expander {
        enclosing: Vec::new(),
        scenarios: Vec::new(),
        budget: Budget(MAX_BYTES),
    };
    for (index, block) in document.blocks.iter().enumerate() {
        match block.heading {
            Heading::Feature | Heading::Background => expander.enclosing.push(block),
            Heading::Rule => expander.enter_rule(block),
            Heading::Scenario | Heading::Outline => expander
                .expand(block, document.examples_of(index))
                .map_err(|OverBudget| too_large(block))?,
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

struct Expander<'d, 'a> {
    /// The feature, the current rule, and their backgrounds, in the order written.
    enclosing: Vec<&'d Block<'a>>,
    scenarios: Vec<Scenario<'a>>,
    budget: Budget,
}

/// One row of an `Examples` block.
#[derive(Clone, Copy)]
struct Example<'d, 'a> {
    tags: &'d [&'a str],
    header: &'d Row,
    row: &'d Row,
}

impl<'d, 'a> Expander<'d, 'a> {
    /// A rule ends the rule before it, along with that rule's background.
    fn enter_rule(&mut self, rule: &'d Block<'a>) {
        let previous_rule = self
            .enclosing
            .iter()
            .position(|block| block.heading == Heading::Rule);
        if let Some(position) = previous_rule {
            self.enclosing.truncate(position);
        }
        self.enclosing.push(rule);
    }

    fn expand(&mut self, block: &Block<'a>, examples: &[Block<'a>]) -> Result<(), OverBudget> {
        if examples.is_empty() {
            return self.add_scenario(block, None);
        }
        for table in examples {
            let Some((header, rows)) = table.rows.split_first() else {
                continue;
            };
            for row in rows {
                let tags = &table.tags;
                self.add_scenario(block, Some(Example { tags, header, row }))?;
            }
        }
        Ok(())
    }

    fn add_scenario(
        &mut self,
        block: &Block<'a>,
        example: Option<Example<'_, 'a>>,
    ) -> Result<(), OverBudget> {
        let mut tags = Vec::new();
        for enclosing in &self.enclosing {
            tags.extend(&enclosing.tags);
        }
        tags.extend(&block.tags);
        if let Some(example) = example {
            tags.extend(example.tags);
        }
        self.budget.spend(ITEM_BYTES * (1 + tags.len()))?;

        let mut steps = Vec::new();
        // Cucumber runs no background for a scenario that has no steps of its own.
        if !block.steps.is_empty() {
            for enclosing in &self.enclosing {
                add_steps(&mut steps, enclosing, None, &mut self.budget)?;
            }
            add_steps(&mut steps, block, example, &mut self.budget)?;
        }
        self.scenarios.push(Scenario {
            line: block.line,
            row_line: example.map(|example| example.row.line),
            name: fill(block.name, example, &mut self.budget)?,
            tags,
            steps,
        });
        Ok(())
    }
}

fn add_steps<'a>(
    steps: &mut Vec<ScenarioStep<'a>>,
    block: &Block<'a>,
    example: Option<Example<'_, '_>>,
    budget: &mut Budget,
) -> Result<(), OverBudget> {
    for step in &block.steps {
        budget.spend(ITEM_BYTES)?;
        let previous_kind = steps.last().map_or(StepKind::Given, |last| last.kind);
        steps.push(ScenarioStep {
            line: step.line,
            kind: step.kind.unwrap_or(previous_kind),
            text: fill(step.text, example, budget)?,
        });
    }
    Ok(())
}

/// Replaces each `<name>` with the example's value. It goes column by column, as Cucumber does, so
/// a value can hold the placeholder of a later column.
fn fill<'a>(
    text: &'a str,
    example: Option<Example<'_, '_>>,
    budget: &mut Budget,
) -> Result<Cow<'a, str>, OverBudget> {
    let mut text = Cow::Borrowed(text);
    let Some(Example { header, row, .. }) = example else {
        return Ok(text);
    };
    for (name, value) in header.cells.iter().zip(&row.cells) {
        let placeholder = format!("<{name}>");
        let uses = text.matches(&placeholder).count();
        if uses > 0 {
            budget.spend(text.len() + uses * value.len())?;
            text = Cow::Owned(text.replace(&placeholder, value));
        }
    }
    Ok(text)
}

/// The bytes that one file may still use.
struct Budget(usize);

struct OverBudget;

impl Budget {
    fn spend(&mut self, bytes: usize) -> Result<(), OverBudget> {
        self.0 = self.0.checked_sub(bytes).ok_or(OverBudget)?;
        Ok(())
    }
}
