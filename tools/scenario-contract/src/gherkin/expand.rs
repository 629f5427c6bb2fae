//! Scenarios as a runner sees them: one for each row of examples, with inherited tags and the backgrounds' steps.

use std::borrow::Cow;

use super::{Block, Document, Heading, StepKind};

/// For one file. Each step is charged for its place in memory as well as its text.
const MAX_BYTES: usize = 64 << 20;
const STEP_BYTES: usize = 64;

#[derive(Debug)]
pub struct Scenario<'a> {
    /// Of its heading.
    pub line: usize,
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

type Values<'r> = Vec<(&'r String, &'r String)>;

impl<'a> Document<'a> {
    /// An error has the line at which they grow too large.
    pub fn scenarios(&self) -> Result<Vec<Scenario<'a>>, (usize, String)> {
        let (mut outer, mut scenarios, mut budget) =
            (Vec::<&Block<'a>>::new(), Vec::new(), MAX_BYTES);
        for (index, block) in self.blocks.iter().enumerate() {
            match block.heading {
                Heading::Examples => continue,
                Heading::Rule => outer.truncate(
                    outer
                        .iter()
                        .take_while(|it| it.heading != Heading::Rule)
                        .count(),
                ),
                _ => {}
            }
            if !matches!(block.heading, Heading::Scenario | Heading::Outline) {
                outer.push(block);
                continue;
            }
            let examples = self.examples_of(index);
            let rows = examples.iter().flat_map(|it| {
                it.rows.iter().skip(1).map(move |(line, cells)| {
                    (
                        Some(it),
                        Some(*line),
                        it.rows[0].1.iter().zip(cells).collect(),
                    )
                })
            });
            for (examples, row_line, values) in
                rows.chain(examples.is_empty().then(|| (None, None, Values::new())))
            {
                let tags: Vec<_> = outer
                    .iter()
                    .copied()
                    .chain([block])
                    .chain(examples)
                    .flat_map(|it| it.tags.iter().copied())
                    .collect();
                let expanded = spend(&mut budget, STEP_BYTES * (1 + tags.len())).and_then(|()| {
                    Some((
                        fill(block.name, &values, &mut budget)?,
                        steps(&outer, block, &values, &mut budget)?,
                    ))
                });
                let (name, steps) = expanded.ok_or_else(|| {
                    (
                        block.line,
                        format!(
                            "the scenarios expand to over {} MiB here; split the file",
                            MAX_BYTES >> 20
                        ),
                    )
                })?;
                scenarios.push(Scenario {
                    line: block.line,
                    row_line,
                    name,
                    tags,
                    steps,
                });
            }
        }
        Ok(scenarios)
    }

    pub fn examples_of(&self, index: usize) -> &[Block<'a>] {
        let after = &self.blocks[index + 1..];
        &after[..after
            .iter()
            .take_while(|block| block.heading == Heading::Examples)
            .count()]
    }
}

fn steps<'a>(
    outer: &[&Block<'a>],
    own: &Block<'a>,
    values: &Values<'_>,
    budget: &mut usize,
) -> Option<Vec<ScenarioStep<'a>>> {
    let (mut kind, none) = (StepKind::Given, Values::new());
    let backgrounds = outer
        .iter()
        .filter(|_| !own.steps.is_empty())
        .flat_map(|block| &block.steps)
        .map(|step| (step, &none));
    let expand = |(step, values): (&super::Step<'a>, _)| {
        kind = step.kind.unwrap_or(kind);
        spend(budget, STEP_BYTES)?;
        Some(ScenarioStep {
            line: step.line,
            kind,
            text: fill(step.text, values, budget)?,
        })
    };
    backgrounds
        .chain(own.steps.iter().map(|step| (step, values)))
        .map(expand)
        .collect()
}

/// Column by column, as Cucumber does, so a value can hold a later column's name.
fn fill<'a>(text: &'a str, values: &Values<'_>, budget: &mut usize) -> Option<Cow<'a, str>> {
    let mut text = Cow::Borrowed(text);
    for (name, value) in values {
        let placeholder = format!("<{name}>");
        if let uses @ 1.. = text.matches(&placeholder).count() {
            spend(budget, text.len() + uses * value.len())?;
            text = text.replace(&placeholder, value).into();
        }
    }
    Some(text)
}

fn spend(budget: &mut usize, bytes: usize) -> Option<()> {
    budget.checked_sub(bytes).map(|left| *budget = left)
}
