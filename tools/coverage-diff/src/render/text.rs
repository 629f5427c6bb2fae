//! A score for a terminal: the uncovered lines in context, then the verdict.

use gw_cli::output::printable;
use gw_cli::style;
use rayon::prelude::*;

use super::excerpts::{Mark, SourceLine, excerpts};
use super::wording::{explanation, line_list, shown_percent, verdict_word};
use crate::verdict::{FileRemark, FileScore, Score};

/// A longer line of source, such as one of minified code, is cut.
const MAX_LINE_BYTES: usize = 160;

pub(super) fn report(score: &Score) -> String {
    // A large change has thousands of excerpts, so the files are rendered in parallel.
    let files: Vec<&FileScore> = score.scored().collect();
    let scored: String = files.into_par_iter().map(scored_file).collect();
    let excluded: String = score
        .excluded()
        .map(|remark| remark_line(&style::faint("not scored"), remark))
        .collect();
    let conclusion = conclusion(score);

    let mut blocks = vec![scored.trim_end(), excluded.trim_end(), &conclusion];
    blocks.retain(|block| !block.is_empty());
    blocks.join("\n\n")
}

/// Lists the files with bad evidence, then gives the verdict.
pub(super) fn conclusion(score: &Score) -> String {
    let errors: String = score
        .errors()
        .map(|remark| remark_line(&style::bad("bad evidence"), remark))
        .collect();
    let verdict = if score.passes() {
        style::good(verdict_word(score))
    } else {
        style::bad(verdict_word(score))
    };
    let change = style::faint(format!("({})", printable(&score.change)));
    format!("{errors}{verdict}: {} {change}\n", explanation(score))
}

fn remark_line(label: &str, remark: FileRemark<'_>) -> String {
    format!(
        "{label}  {}: {}\n",
        printable(remark.path),
        printable(remark.message)
    )
}

fn scored_file(file: &FileScore) -> String {
    let heading = format!(
        "{} ({})",
        style::strong(printable(&file.path)),
        shown_percent(file.percent())
    );
    if file.missing.is_empty() {
        return heading + "\n";
    }
    let excerpts: Vec<String> = excerpts(file)
        .iter()
        .map(|excerpt| excerpt.iter().map(source_line).collect())
        .collect();
    format!(
        "{heading}: missing {}\n{}\n",
        line_list(&file.missing),
        excerpts.join("   ...\n")
    )
}

fn source_line(line: &SourceLine<'_>) -> String {
    let text = &line.text[..line.text.floor_char_boundary(MAX_LINE_BYTES)];
    let row = format!("{:>5} | {}", line.number, printable(text));
    let row = row.trim_end();
    match line.mark {
        Mark::Missing => style::bad(format!(">{row}")) + "\n",
        Mark::Covered | Mark::Context => style::faint(format!(" {row}")) + "\n",
    }
}
