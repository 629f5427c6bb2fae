//! Where behave's parser differs from Cucumber's.

use crate::gherkin::{Dialect, Document, Heading, RunsOnce, Step};
use crate::problem::Problem;
use crate::rules;

pub(super) const DIALECT: Dialect = Dialect {
    reads_encoding: false,
    ignores_case_of_steps: true,
    doc_string_fences: ["\"\"\"", "'''"],
    allows_any_order: true,
    allows_an_empty_file: true,
    star_starts_as_given: true,
    cells,
    fills_backgrounds: true,
    fills_values: true,
    fills_positions: true,
    outline_runs_once: RunsOnce::Never,
};

/// behave drops a row's last character, whatever it is, and knows no escape but `\|`.
fn cells(row: &str) -> Vec<String> {
    let mut inside = row.chars();
    inside.next();
    inside.next_back();
    let mut cells: Vec<String> = Vec::new();
    for piece in inside.as_str().split('|') {
        match cells.last_mut() {
            Some(cell) if cell.ends_with('\\') => {
                cell.pop();
                cell.push('|');
                cell.push_str(piece);
            }
            _ => cells.push(piece.to_owned()),
        }
    }
    cells.iter().map(|cell| cell.trim().to_owned()).collect()
}

/// Finds what Cucumber accepts and behave refuses.
pub(super) fn problems(document: &Document<'_>, text: &str) -> Vec<Problem> {
    let lines: Vec<&str> = text.lines().collect();
    let mut problems = Vec::new();
    let mut follows_an_outline = false;
    let (mut feature_has_background, mut rule_has_background, mut is_in_a_rule) =
        (false, false, false);
    for block in &document.blocks {
        match block.heading {
            Heading::Examples if !follows_an_outline => {
                problems.push(refusal(
                    block.line,
                    "Examples under a plain scenario",
                    "make it a `Scenario Outline:`",
                ));
            }
            Heading::Examples => {}
            heading => follows_an_outline = heading == Heading::Outline,
        }
        for line in &block.description {
            if block.heading == Heading::Examples {
                problems.push(refusal(
                    line.number,
                    "a description under Examples",
                    "start the line with `#`",
                ));
            } else if matches!(
                document.keywords.heading(line.text),
                Some((Heading::Examples, _))
            ) {
                problems.push(refusal(
                    line.number,
                    "Examples outside an outline",
                    "reword the description",
                ));
            }
        }
        if let Some(first) = block.steps.first() {
            let has_step_before = rule_has_background || feature_has_background;
            if first.kind.is_none() && !has_step_before {
                problems.push(refusal(
                    first.line,
                    "And or But with no step before it",
                    "start it with Given, When or Then",
                ));
            }
        }
        match block.heading {
            Heading::Rule => (is_in_a_rule, rule_has_background) = (true, false),
            Heading::Background if is_in_a_rule => rule_has_background = !block.steps.is_empty(),
            Heading::Background => feature_has_background = !block.steps.is_empty(),
            _ => {}
        }
        problems.extend(
            block
                .steps
                .iter()
                .filter_map(|step| outdented_doc_string(step, &lines)),
        );
    }
    problems
}

fn outdented_doc_string(step: &Step<'_>, lines: &[&str]) -> Option<Problem> {
    let indentation = |number: usize| {
        lines[number - 1]
            .chars()
            .take_while(|c| c.is_whitespace())
            .count()
    };
    let (opening, rest) = step.doc_string.split_first()?;
    let fence = opening.text.get(..3)?;
    let content = rest.iter().take_while(|line| !line.text.starts_with(fence));
    let mut written = content.filter(|line| !line.text.is_empty());
    let line = written.find(|line| indentation(line.number) < indentation(opening.number))?;
    Some(refusal(
        line.number,
        "a line that is indented less than its doc string",
        "indent it",
    ))
}

fn refusal(line: usize, what: &str, fix: &str) -> Problem {
    Problem::new(
        rules::PARSE_ERROR,
        line,
        format!("behave refuses {what}"),
        fix,
    )
}
