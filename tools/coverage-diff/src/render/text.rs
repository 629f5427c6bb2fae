//! For a terminal: the uncovered lines in context, then the verdict.

use gw_cli::output::printable;
use gw_cli::style;
use rayon::prelude::*;

use super::{Mark, excerpts, explanation, line_list, shown_percent, verdict_word};
use crate::verdict::{FileScore, Score};

const MAX_LINE_BYTES: usize = 160;

pub(super) fn report(score: &Score) -> String {
    let scored: String = score
        .scored()
        .collect::<Vec<_>>()
        .into_par_iter()
        .map(file)
        .collect();
    let excluded: String = score
        .excluded()
        .map(|(path, remark)| {
            format!(
                "{}  {}: {}\n",
                style::faint("not scored"),
                printable(path),
                printable(&remark.message)
            )
        })
        .collect();
    let blocks = [scored.trim_end(), excluded.trim_end(), &conclusion(score)];
    blocks
        .into_iter()
        .filter(|block| !block.is_empty())
        .collect::<Vec<_>>()
        .join("\n\n")
}

pub(super) fn conclusion(score: &Score) -> String {
    let errors = score.errors().map(|(path, remark)| {
        format!(
            "{}  {}: {}\n",
            style::bad("bad evidence"),
            printable(path),
            printable(&remark.message)
        )
    });
    let word = if score.passes() {
        style::good(verdict_word(score))
    } else {
        style::bad(verdict_word(score))
    };
    let change = style::faint(format!("({})", printable(&score.change)));
    format!(
        "{}{word}: {} {change}\n",
        errors.collect::<String>(),
        explanation(score)
    )
}

fn file(file: &FileScore) -> String {
    let heading = format!(
        "{} ({})",
        style::strong(printable(&file.path)),
        shown_percent(file.percent())
    );
    if file.missing.is_empty() {
        return heading + "\n";
    }
    let line = |(number, mark, text): (usize, Mark, &str)| {
        let row = format!(
            "{number:>5} | {}",
            printable(&text[..text.floor_char_boundary(MAX_LINE_BYTES)])
        );
        let row = row.trim_end();
        if mark == Mark::Missing {
            style::bad(format!(">{row}")) + "\n"
        } else {
            style::faint(format!(" {row}")) + "\n"
        }
    };
    let runs: Vec<String> = excerpts(file)
        .into_iter()
        .map(|run| run.into_iter().map(line).collect())
        .collect();
    format!(
        "{heading}: missing {}\n{}\n",
        line_list(&file.missing),
        runs.join("   ...\n")
    )
}
