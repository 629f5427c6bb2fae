//! The result of scoring: for each changed file, and for the change as a whole.

use serde::Serialize;

use crate::threshold::Threshold;

/// Why a file is not scored, or not trusted. The names are public interface.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Cause {
    ProseOnly,
    NoStatementChanged,
    Deleted,
    ExcludedLines,
    Filtered,
    Omitted,
    Test,
    Script,
    OutsideMeasuredTree,
    NotSource,
    NotInReport,
    BackfilledOnly,
    StaleReport,
    NoBranchData,
    AmbiguousPath,
    PatchMismatch,
    UnreadableSource,
}

impl Cause {
    /// Whether this is an evidence error, which fails the change whatever its percentage.
    pub fn is_error(self) -> bool {
        match self {
            Self::ProseOnly
            | Self::NoStatementChanged
            | Self::Deleted
            | Self::ExcludedLines
            | Self::Filtered
            | Self::Omitted
            | Self::Test
            | Self::Script
            | Self::OutsideMeasuredTree
            | Self::NotSource => false,
            Self::NotInReport
            | Self::BackfilledOnly
            | Self::StaleReport
            | Self::NoBranchData
            | Self::AmbiguousPath
            | Self::PatchMismatch
            | Self::UnreadableSource => true,
        }
    }

    fn advice(self) -> &'static str {
        match self {
            Self::ProseOnly => "only comments, docstrings or layout changed",
            Self::NoStatementChanged => "no statement was added or edited",
            Self::Deleted => "the file is gone",
            Self::ExcludedLines => {
                "the changed lines are excluded from coverage, or hold nothing to run"
            }
            Self::Filtered => "--include or --exclude leaves it out",
            Self::Omitted => "the project's coverage.py settings omit it",
            Self::Test => "a test, which no report lists",
            Self::Script => "a script or example, which no report lists",
            Self::OutsideMeasuredTree => "it lies outside the folders that the reports cover",
            Self::NotSource => "no report measures this kind of file",
            Self::NotInReport => {
                "no report lists it, so no test ran it; test it, or leave it out with --exclude"
            }
            Self::BackfilledOnly => {
                "only an earlier run's report lists it; run its module's tests on this change"
            }
            Self::StaleReport => "measure the head again",
            Self::NoBranchData => {
                "its report says nothing of branches; drop --branch-coverage, or measure them"
            }
            Self::AmbiguousPath => {
                "make the report with paths from the repository's root, or pass --src-roots"
            }
            Self::PatchMismatch => {
                "the patch does not fit the checkout; check out its head, or pass a range"
            }
            Self::UnreadableSource => "fix the file, or leave it out with --exclude",
        }
    }
}

/// A cause, with the message that explains it for one file.
#[derive(Debug, Clone)]
pub struct Remark {
    pub reason: Cause,
    pub message: String,
}

impl Remark {
    pub fn with_detail(reason: Cause, detail: impl std::fmt::Display) -> Self {
        Self {
            reason,
            message: format!("{detail}; {}", reason.advice()),
        }
    }

    /// Adds the advice that fits only Python, which coverage.py measures.
    pub fn for_file(mut self, path: &str) -> Self {
        self.message += match self.reason {
            _ if !path.ends_with(".py") => "",
            Cause::NotInReport => " or in coverage.py's settings",
            Cause::StaleReport => ", or if it is excluded by other settings pass --coverage-config",
            Cause::NoBranchData => ", as with `coverage run --branch`",
            _ => "",
        };
        self
    }
}

impl From<Cause> for Remark {
    fn from(reason: Cause) -> Self {
        Self {
            reason,
            message: reason.advice().into(),
        }
    }
}

/// A remark together with its file. The field names are keys of the JSON output.
#[derive(Debug, Clone, Copy, Serialize)]
pub struct FileRemark<'a> {
    pub path: &'a str,
    pub reason: Cause,
    pub message: &'a str,
}

#[derive(Debug, Default)]
pub struct FileScore {
    pub path: String,
    /// How many lines were added or edited, whether or not they are scored.
    pub changed_lines: usize,
    /// The scored lines that tests ran, in order.
    pub covered: Vec<usize>,
    /// The scored lines that no test ran, in order.
    pub missing: Vec<usize>,
    /// Why the file is not scored or not trusted. A file with no scored line always has a remark.
    pub remark: Option<Remark>,
    /// The head's text, kept where there are missing lines to show.
    pub text: String,
}

impl FileScore {
    /// A file of which no line is scored, for the reason that `remark` gives.
    pub fn left_out(path: &str, remark: Remark) -> Self {
        Self {
            path: path.into(),
            remark: Some(remark),
            ..Self::default()
        }
    }

    pub fn total(&self) -> usize {
        self.covered.len() + self.missing.len()
    }

    pub fn percent(&self) -> f64 {
        percent(self.covered.len(), self.total())
    }
}

fn percent(covered: usize, total: usize) -> f64 {
    if total == 0 {
        100.0
    } else {
        (100 * covered) as f64 / total as f64
    }
}

#[derive(Debug)]
pub struct Score {
    pub reports: Vec<String>,
    /// The name of the range or the patch.
    pub change: String,
    pub files: Vec<FileScore>,
    pub threshold: Threshold,
    /// The threshold is waived when fewer lines than this are scored.
    pub minimum_change: usize,
}

impl Score {
    pub fn scored(&self) -> impl Iterator<Item = &FileScore> {
        self.files.iter().filter(|file| file.total() > 0)
    }

    /// Yields the files whose evidence is bad.
    pub fn errors(&self) -> impl Iterator<Item = FileRemark<'_>> {
        self.remarks().filter(|remark| remark.reason.is_error())
    }

    /// Yields the files that are left out for a harmless reason.
    pub fn excluded(&self) -> impl Iterator<Item = FileRemark<'_>> {
        self.remarks().filter(|remark| !remark.reason.is_error())
    }

    fn remarks(&self) -> impl Iterator<Item = FileRemark<'_>> {
        self.files.iter().filter_map(|file| {
            let remark = file.remark.as_ref()?;
            Some(FileRemark {
                path: &file.path,
                reason: remark.reason,
                message: &remark.message,
            })
        })
    }

    pub fn covered(&self) -> usize {
        self.files.iter().map(|file| file.covered.len()).sum()
    }

    pub fn total(&self) -> usize {
        self.files.iter().map(FileScore::total).sum()
    }

    pub fn percent(&self) -> f64 {
        percent(self.covered(), self.total())
    }

    /// Whether so few lines are scored that the threshold does not apply.
    pub fn is_waived(&self) -> bool {
        self.total() < self.minimum_change
    }

    pub fn passes(&self) -> bool {
        if self.errors().next().is_some() {
            return false;
        }
        self.is_waived() || self.threshold.is_met(self.covered(), self.total())
    }
}
