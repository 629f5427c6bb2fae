//! Finds a placeholder that no column fills. The runner leaves it as text, so the scenario can pass
//! without any row's value being tested.

use std::collections::HashSet;

use super::lost::is_near;
use crate::gherkin::{self, Block, Document, Heading, Line, POSITIONS, placeholders};
use crate::problem::Problem;
use crate::rules;

/// Each is compared with every column, so one table of examples gets only this many.
const MAX_PER_TABLE: usize = 20;
/// HTML's elements that have no closing tag.
const VOID_ELEMENTS: [&str; 6] = ["br", "hr", "img", "input", "link", "meta"];

struct Use<'a> {
    name: &'a str,
    line: usize,
    /// Whether it is in a step's own text, and not in its table or doc string.
    is_in_step: bool,
}

pub(super) fn problems(document: &Document<'_>) -> Vec<Problem> {
    let mut in_backgrounds = HashSet::new();
    let mut problems = Vec::new();
    for (index, block) in document.blocks.iter().enumerate() {
        if block.heading == Heading::Background {
            in_backgrounds.extend(uses_in(block).iter().map(|found| found.name));
        }
        if !block.heading.is_scenario() || !document.has_rows(index) {
            continue;
        }
        let mut uses = uses_in(block);
        let mut used: HashSet<&str> = uses.iter().map(|found| found.name).collect();
        let in_heading = block.tags.iter().chain([block.name]).flat_map(placeholders);
        used.extend(in_heading.map(|placeholder| placeholder.name));
        uses.retain(|found| !is_markup(found.name, &used));
        if document.dialect.fills_positions {
            uses.retain(|found| !POSITIONS.contains(&found.name));
        }

        let headers = document
            .examples_of(index)
            .iter()
            .filter_map(|table| table.rows.first());
        let of_any_table: HashSet<&str> = headers
            .clone()
            .flat_map(|it| &it.cells)
            .map(String::as_str)
            .collect();
        for header in headers {
            let columns: HashSet<&str> = header.cells.iter().map(String::as_str).collect();
            let is_unused = |column: &&String| {
                !used.contains(column.as_str()) && !in_backgrounds.contains(column.as_str())
            };
            let unused = header.cells.iter().find(is_unused);
            for found in uses
                .iter()
                .filter(|found| !columns.contains(found.name))
                .take(MAX_PER_TABLE)
            {
                problems.extend(problem(
                    found,
                    header,
                    unused,
                    of_any_table.contains(found.name),
                ));
            }
        }
    }
    problems
}

/// Text in brackets is a proved slip only if another table fills it, if it resembles a column, or if a column is left over.
fn problem(
    found: &Use<'_>,
    header: &gherkin::Row,
    unused: Option<&String>,
    is_filled_elsewhere: bool,
) -> Option<Problem> {
    let near = header
        .cells
        .iter()
        .find(|column| is_near(found.name.trim(), column));
    let text = format!(
        "`<{:.80}>` is no column of the table on line {}, so it stays as text",
        found.name, header.line
    );
    let with_fix = |fix| Problem::new(rules::UNKNOWN_PLACEHOLDER, found.line, text, fix);
    match (near, unused) {
        _ if is_filled_elsewhere => {
            Some(with_fix("add the column, as the other table has it".into()))
        }
        (Some(column), _) => Some(with_fix(format!("write `<{column}>`, or add the column"))),
        _ if !found.is_in_step => None,
        (None, Some(column)) => Some(with_fix(format!("add the column, or use `<{column}>`"))),
        (None, None) => Some(with_fix("add the column".into()).unproved()),
    }
}

fn uses_in<'a>(block: &Block<'a>) -> Vec<Use<'a>> {
    let mut uses = Vec::new();
    for step in &block.steps {
        let own = Line {
            number: step.line,
            text: step.text,
        };
        for line in [&own]
            .into_iter()
            .chain(&step.table)
            .chain(&step.doc_string)
        {
            uses.extend(placeholders(line.text).map(|placeholder| Use {
                name: placeholder.name,
                line: line.number,
                is_in_step: line.number == step.line,
            }));
        }
    }
    uses
}

/// Whether the text in brackets is a tag of HTML or XML, an address, or part of a comparison.
fn is_markup(name: &str, used: &HashSet<&str>) -> bool {
    let is_like_a_column = name
        .chars()
        .all(|c| c.is_alphanumeric() || " _-.".contains(c));
    let is_comparison = name.starts_with(' ') && name.trim().contains(' ');
    !is_like_a_column
        || name.trim().is_empty()
        || is_comparison
        || VOID_ELEMENTS.contains(&name)
        || used.contains(format!("/{name}").as_str())
}
