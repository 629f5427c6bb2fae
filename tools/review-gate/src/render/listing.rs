//! Rows of tests and files, each under a word that says what became of it.

use gw_cli::output::printable;
use gw_cli::style;

pub const SHOWN_OF_A_KIND: usize = 20;

/// One line of the listing.
pub struct Row {
    pub kind: Kind,
    pub name: String,
    pub detail: String,
    /// The command that repeats a failure.
    pub rerun: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Run,
    Missed,
    Failed,
    New,
    Unverified,
    Old,
    Flaky,
    Quarantined,
    Removed,
    Uncovered,
}

impl Kind {
    pub fn word(self) -> &'static str {
        match self {
            Self::Run => "run",
            Self::Missed => "missed",
            Self::Failed => "failed",
            Self::New => "new",
            Self::Unverified => "unverified",
            Self::Old => "old",
            Self::Flaky => "flaky",
            Self::Quarantined => "quarantine",
            Self::Removed => "removed",
            Self::Uncovered => "uncovered",
        }
    }

    fn painted(self) -> String {
        let padded = format!("{:<10}", self.word());
        match self {
            Self::Missed | Self::Failed | Self::New => style::bad(padded),
            Self::Run | Self::Old => style::faint(padded),
            _ => style::caution(padded),
        }
    }

    pub fn row(self, name: &str, detail: impl Into<String>) -> Row {
        Row {
            kind: self,
            name: name.to_owned(),
            detail: detail.into(),
            rerun: None,
        }
    }
}

pub fn listing(rows: &[Row], most_of_a_kind: usize) -> String {
    if rows.is_empty() {
        return String::new();
    }
    let mut text = String::new();
    for group in rows.chunk_by(|row, next| row.kind == next.kind) {
        let shown = &group[..group.len().min(most_of_a_kind)];
        for (index, row) in shown.iter().enumerate() {
            text += &format!("{} {}", row.kind.painted(), printable(&row.name));
            if !row.detail.is_empty() {
                text += &format!(": {}", printable(&row.detail));
            }
            text += "\n";
            // A command that repeats several failures in a row is shown once, after the last.
            if let Some(command) = &row.rerun
                && shown
                    .get(index + 1)
                    .is_none_or(|next| next.rerun != row.rerun)
            {
                text += &format!(
                    "{:<10} {}\n",
                    "",
                    style::faint(format!("$ {}", printable(command)))
                );
            }
        }
        if group.len() > shown.len() {
            text += &format!(
                "{:<10} and {} more (--json lists all)\n",
                "",
                group.len() - shown.len()
            );
        }
    }
    text + "\n"
}
