//! Scores one changed file against the evidence.

use bstr::{ByteSlice, ByteVec};
use gw_project::{Project, RepoPath};

use crate::analysis::{Analysis, Scorable, not_python};
use crate::coverage_config::CoverageConfig;
use crate::evidence::Evidence;
use crate::later_edits::LaterEdits;
use crate::python::Expectations;
use crate::report::Listing;
use crate::stale::Comparison;
use crate::unlisted::{self, Omitted};
use crate::verdict::{Cause, FileScore, Remark};

pub struct Judge<'a, 'r> {
    pub evidence: &'a Evidence<'a>,
    pub omitted: Omitted<'a>,
    pub later_edits: LaterEdits<'a>,
    pub project: &'a Project<'r>,
    pub config: &'a CoverageConfig,
    pub with_branches: bool,
}

impl Judge<'_, '_> {
    /// `analyse` is called only for a file whose content matters.
    pub fn file(
        &self,
        path: &str,
        analyse: impl FnOnce() -> Result<Analysis, Remark>,
    ) -> FileScore {
        if !self.evidence.mentions(path)
            && let Some(cause) = unlisted::excuse(
                RepoPath::new(path),
                self.evidence,
                self.config,
                &self.omitted,
                self.project,
            )
        {
            return FileScore::left_out(path, cause.into());
        }
        match analyse() {
            Ok(analysis) => self.score(path, analysis),
            Err(remark) => FileScore::left_out(path, remark),
        }
    }

    fn score(&self, path: &str, analysis: Analysis) -> FileScore {
        let mut score = FileScore {
            path: path.into(),
            changed_lines: analysis.changed_lines,
            ..FileScore::default()
        };
        match analysis.scorable {
            Ok(scorable) => self.sort_lines(&scorable, &analysis.text, &mut score),
            Err(remark) => score.remark = Some(remark),
        }
        if !score.missing.is_empty() {
            score.text = analysis.text.into_string_lossy();
        }
        score
    }

    /// Sorts the changed lines into covered and missing ones.
    fn sort_lines(&self, scorable: &Scorable, text: &[u8], score: &mut FileScore) {
        let expectations = match self.expectations(&score.path, text, scorable) {
            Ok(expectations) => expectations,
            Err(remark) => {
                score.remark = Some(remark);
                return;
            }
        };
        match self.trusted(&score.path, text, &scorable.base, expectations.as_ref()) {
            Ok(listing) => {
                for &line in &scorable.changed {
                    match listing.get(line) {
                        Some(hits) if hits.is_covered(self.with_branches) => {
                            score.covered.push(line)
                        }
                        Some(_) => score.missing.push(line),
                        None => {}
                    }
                }
            }
            // Without evidence, every line that a report would have listed is missing.
            Err(remark) => {
                let is_expected =
                    |line: &&usize| expectations.as_ref().is_none_or(|it| it.lists(**line));
                score
                    .missing
                    .extend(scorable.changed.iter().filter(is_expected));
                score.remark = Some(remark.for_file(&score.path));
            }
        }
        // A file with nothing to score needs no evidence, so this replaces any complaint about it.
        if scorable.changed.is_empty() {
            score.remark = Some(Cause::NoStatementChanged.into());
        } else if score.total() == 0 {
            score.remark = Some(Cause::ExcludedLines.into());
        }
    }

    /// Parses a Python file, unless its reports have nothing that only the syntax tree could judge.
    fn expectations(
        &self,
        path: &str,
        text: &[u8],
        scorable: &Scorable,
    ) -> Result<Option<Expectations>, Remark> {
        let Some(layout) = &scorable.layout else {
            return Ok(None);
        };
        let evidence = self.evidence;
        let is_plain = evidence
            .listings
            .get(path)
            .is_some_and(|listing| layout.is_plainly_that_of(listing))
            && !evidence.claims.contains_key(path)
            && self.trusted(path, text, &scorable.base, None).is_ok();
        if is_plain {
            return Ok(None);
        }
        let parsed = layout.expectations(&text.to_str_lossy());
        parsed.map(Some).map_err(|error| not_python(&error))
    }

    /// Returns the file's listing if it can be believed, and otherwise the evidence error.
    fn trusted(
        &self,
        path: &str,
        text: &[u8],
        base: &[u8],
        expectations: Option<&Expectations>,
    ) -> Result<&Listing, Remark> {
        if let Some(detail) = self.evidence.ambiguous.get(path) {
            return Err(Remark::with_detail(Cause::AmbiguousPath, detail));
        }
        if let Some(listing) = self.evidence.listings.get(path) {
            let comparison = Comparison {
                path,
                text,
                base,
                expectations,
                listing,
                claims: self.evidence.claims.get(path).map_or(&[], Vec::as_slice),
            };
            if let Some(detail) = comparison.why_stale() {
                return Err(Remark::with_detail(Cause::StaleReport, detail));
            }
            let times = self
                .evidence
                .report_times
                .get(path)
                .map_or(&[][..], Vec::as_slice);
            if self.later_edits.is_edited_after(path, times) {
                let detail = "the file was written after a report of it was made, and no report shows that its text is the same";
                return Err(Remark::with_detail(Cause::StaleReport, detail));
            }
            if self.with_branches
                && expectations.is_none_or(|it| it.may_branch)
                && !self.evidence.with_branches.contains(path)
            {
                return Err(Cause::NoBranchData.into());
            }
            return Ok(listing);
        }
        if self.evidence.backfilled.contains(path) {
            return Err(Cause::BackfilledOnly.into());
        }
        let Some(report) = self.evidence.unmatched_reports.first() else {
            return Err(Cause::NotInReport.into());
        };
        let detail = format!("{report} lists no file of this checkout");
        Err(Remark::with_detail(Cause::NotInReport, detail))
    }
}
