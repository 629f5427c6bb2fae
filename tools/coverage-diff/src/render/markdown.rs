//! A score as Markdown, for a job summary or a pull request comment.

use gw_cli::github::{markdown, markdown_table};

use super::wording::{explanation, line_list, shown_percent, verdict_word};
use crate::verdict::{FileRemark, FileScore, Score};

pub(super) fn report(score: &Score) -> String {
    let heading = format!(
        "### coverage-diff: {}\n\n{}\n",
        verdict_word(score),
        markdown(&explanation(score))
    );
    let mut blocks = vec![
        heading,
        markdown_table(["Bad evidence", "Why"], score.errors().map(remark_row)),
        markdown_table(
            ["File", "Covered", "Missing lines"],
            score.scored().map(file_row),
        ),
        markdown_table(["Not scored", "Why"], score.excluded().map(remark_row)),
    ];
    // A table with no rows is empty text.
    blocks.retain(|block| !block.is_empty());
    blocks.join("\n")
}

fn remark_row(remark: FileRemark<'_>) -> [String; 2] {
    [remark.path.into(), remark.message.into()]
}

fn file_row(file: &FileScore) -> [String; 3] {
    [
        file.path.clone(),
        shown_percent(file.percent()),
        line_list(&file.missing),
    ]
}
