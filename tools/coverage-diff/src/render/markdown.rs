//! For a job summary or a pull request comment.

use gw_cli::github::{markdown, markdown_table};

use super::{explanation, line_list, shown_percent, verdict_word};
use crate::verdict::{Remark, Score};

pub(super) fn report(score: &Score) -> String {
    let remark = |(path, remark): (&str, &Remark)| [path.to_owned(), remark.message.clone()];
    let files = score.scored().map(|file| {
        [
            file.path.clone(),
            shown_percent(file.percent()),
            line_list(&file.missing),
        ]
    });
    let blocks = [
        format!(
            "### coverage-diff: {}\n\n{}\n",
            verdict_word(score),
            markdown(&explanation(score))
        ),
        markdown_table(["Bad evidence", "Why"], score.errors().map(remark)),
        markdown_table(["File", "Covered", "Missing lines"], files),
        markdown_table(["Not scored", "Why"], score.excluded().map(remark)),
    ];
    blocks
        .into_iter()
        .filter(|block| !block.is_empty())
        .collect::<Vec<_>>()
        .join("\n")
}
