//! Scores one changed file against the evidence. It reads nothing itself.

use std::borrow::Cow;
use std::collections::HashSet;

use bstr::ByteSlice;
use gw_python::Source;

use crate::coverage_config::CoverageConfig;
use crate::evidence::Evidence;
use crate::hunks::{self, Hunk, Whitespace};
use crate::locate::Checkout;
use crate::measured;
use crate::python::{Listed, Module};
use crate::report::Listing;
use crate::verdict::{Cause, FileScore, Remark};

/// One file's two versions.
#[derive(Debug, Default)]
pub struct Edit {
    /// Empty for a new file.
    pub base: Vec<u8>,
    pub head: Vec<u8>,
    /// A patch's own idea of which lines changed.
    pub hunks: Option<Vec<Hunk>>,
    /// Lines of the head that do not count even if they changed.
    pub ignored_lines: HashSet<usize>,
}

pub struct Judge<'a> {
    pub evidence: &'a Evidence<'a>,
    pub checkout: &'a Checkout<'a>,
    pub config: &'a CoverageConfig,
    pub prose: &'a gw_prose::Rules,
    pub with_branches: bool,
    pub whitespace: Whitespace,
}

/// A changed line or statement.
struct Changed {
    line: usize,
    expected: Listed,
}

impl Judge<'_> {
    /// `read` is called only for a file whose content matters.
    pub fn file(&self, path: &str, read: impl FnOnce() -> Result<Edit, Remark>) -> FileScore {
        let mut score = FileScore {
            path: path.into(),
            ..FileScore::default()
        };
        let Evidence {
            listings,
            ambiguous,
            backfilled,
            ..
        } = self.evidence;
        let is_known = listings.contains_key(path)
            || ambiguous.contains_key(path)
            || backfilled.contains(path);
        let excuse = if is_known {
            None
        } else {
            measured::excuse(path, self.evidence, self.config, self.checkout)
        };
        score.remark = match excuse {
            Some(cause) => Some(cause.into()),
            None => read().and_then(|edit| self.score(&edit, &mut score)).err(),
        };
        score
    }

    fn score(&self, edit: &Edit, score: &mut FileScore) -> Result<(), Remark> {
        let is_python = score.path.ends_with(".py");
        let [base, head] = [&edit.base, &edit.head].map(|bytes| text_of(bytes, is_python));
        // A patch numbers lines as git does, and Python also ends one at a lone carriage return.
        let same_numbers = || head.as_bytes().lines().count() == edit.head.lines().count();
        let given = edit
            .hunks
            .clone()
            .filter(|_| same_numbers() && self.whitespace == Whitespace::Compare);
        let hunks = given
            .unwrap_or_else(|| hunks::between(base.as_bytes(), head.as_bytes(), self.whitespace));
        let added: Vec<usize> = hunks
            .iter()
            .flat_map(|hunk| hunk.head.clone())
            .filter(|line| !edit.ignored_lines.contains(line))
            .collect();
        score.changed_lines = added.len();

        let listing = self.evidence.listings.get(score.path.as_str());
        let (changed, contradiction) = if is_python {
            self.statements(edit, [&base, &head], &hunks, listing)?
        } else {
            lines(&head, &added, listing)
        };
        let result = match self.trusted(&score.path, listing, contradiction) {
            Ok(listing) => {
                for (line, found) in changed
                    .iter()
                    .filter_map(|it| Some((it.line, listing.get(it.line)?)))
                {
                    if found.is_covered(self.with_branches) {
                        &mut score.covered
                    } else {
                        &mut score.missing
                    }
                    .push(line);
                }
                Ok(())
            }
            Err(remark) => {
                score.missing = changed
                    .iter()
                    .filter(|it| it.expected != Listed::Unlikely)
                    .map(|it| it.line)
                    .collect();
                Err(remark)
            }
        };
        if score.total() == 0 {
            return Err(if changed.is_empty() {
                Cause::NoStatementChanged
            } else {
                Cause::ExcludedLines
            }
            .into());
        }
        if !score.missing.is_empty() {
            score.text = head.into_owned();
        }
        result
    }

    /// The changed statements, and why the listing cannot be the head's.
    fn statements(
        &self,
        edit: &Edit,
        [base, head]: [&str; 2],
        hunks: &[Hunk],
        listing: Option<&Listing>,
    ) -> Result<(Vec<Changed>, Option<String>), Remark> {
        let new = Module::read(head, &self.config.excluded_lines).map_err(|error| {
            Remark::with_detail(
                Cause::UnreadableSource,
                format!("line {} is not Python: {}", error.line, error.message),
            )
        })?;
        let indices = new.changed_since(base, &self.config.excluded_lines, hunks, self.whitespace);
        if gw_prose::prove(Some(&edit.base), Some(&edit.head), self.prose).is_prose() {
            return Err(Cause::ProseOnly.into());
        }
        let expectations = new.expectations();
        let counts = |index: &usize| {
            let mut lines = new.statement(*index).lines.clone();
            let in_hunk = |line: &usize| hunks::is_added(hunks, *line);
            !lines.clone().any(|line| edit.ignored_lines.contains(&line))
                || lines.any(|line| in_hunk(&line) && !edit.ignored_lines.contains(&line))
        };
        let changed = indices.into_iter().filter(counts).map(|index| Changed {
            line: *new.statement(index).lines.start(),
            expected: expectations[index],
        });
        Ok((
            changed.collect(),
            listing.and_then(|listing| new.contradiction(&expectations, listing)),
        ))
    }

    fn trusted<'l>(
        &self,
        path: &str,
        listing: Option<&'l Listing>,
        contradiction: Option<String>,
    ) -> Result<&'l Listing, Remark> {
        let Evidence {
            ambiguous,
            backfilled,
            strangers,
            ..
        } = self.evidence;
        if let Some(detail) = ambiguous.get(path) {
            return Err(Remark::with_detail(Cause::AmbiguousPath, detail));
        }
        if let Some(detail) = contradiction {
            return Err(Remark::with_detail(Cause::StaleReport, detail));
        }
        listing.ok_or_else(|| match strangers.first() {
            _ if backfilled.contains(path) => Cause::BackfilledOnly.into(),
            Some(report) => Remark::with_detail(
                Cause::NotInReport,
                format!("{report} lists no file of this checkout"),
            ),
            None => Cause::NotInReport.into(),
        })
    }
}

/// Other languages go by line. Without their grammar, only a line past the end shows that a report is stale.
fn lines(head: &str, added: &[usize], listing: Option<&Listing>) -> (Vec<Changed>, Option<String>) {
    let texts: Vec<&str> = head.lines().collect();
    let has_text = |line: &usize| {
        texts
            .get(line - 1)
            .is_some_and(|text| !text.trim().is_empty())
    };
    let changed = added.iter().copied().filter(has_text).map(|line| Changed {
        line,
        expected: Listed::Maybe,
    });
    // Some compilers put a function's return on the line after its end.
    let last = listing
        .and_then(Listing::last_line)
        .filter(|line| *line > texts.len() + 1);
    (
        changed.collect(),
        last.map(|line| {
            format!(
                "the reports list line {line}, and the file has {}",
                texts.len()
            )
        }),
    )
}

/// Any ASCII-based encoding keeps its lines and tokens when read lossily.
fn text_of(bytes: &[u8], is_python: bool) -> Cow<'_, str> {
    match is_python.then(|| Source::decode(bytes)) {
        Some(Ok(source)) => source.text,
        _ => gw_files::input::without_bom(bytes)
            .replace("\r\n", "\n")
            .to_str_lossy()
            .into_owned()
            .into(),
    }
}
