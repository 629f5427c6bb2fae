//! A score as GitHub annotations, which appear beside the lines of a pull request.

use gw_cli::github::{Annotation, Level};

use super::excerpts::runs;
use super::wording::line_range;
use crate::verdict::Score;

const TITLE: &str = "coverage-diff";

/// Makes an error for each file with bad evidence, then an annotation at `level` for each run of
/// missing lines.
pub(super) fn all(score: &Score, level: Level) -> Vec<Annotation> {
    let mut annotations = Vec::new();
    for error in score.errors() {
        annotations.push(Annotation {
            level: Level::Error,
            title: TITLE.into(),
            file: Some(error.path.into()),
            lines: None,
            message: error.message.into(),
        });
    }
    for file in score.scored() {
        for run in runs(&file.missing, 0) {
            annotations.push(Annotation {
                level,
                title: TITLE.into(),
                file: Some(file.path.clone()),
                message: format!("Changed, and not covered by tests: {}", line_range(&run)),
                lines: Some(run.into_inner()),
            });
        }
    }
    annotations
}
