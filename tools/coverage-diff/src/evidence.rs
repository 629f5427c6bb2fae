//! All the reports, merged down to what they say about the changed files and about what is
//! measured.

use std::collections::{HashMap, HashSet};

use gw_project::{Project, RepoPath};

use crate::language;
use crate::later_edits::ReportTime;
use crate::locate::{Checkout, Home};
use crate::measured_folders::{self, MeasuredFolder};
use crate::report::{Claim, Lines, Listing, Report};

/// A message about an ambiguous path names at most this many files.
const MAX_NAMED_CANDIDATES: usize = 4;

#[derive(Debug, Default)]
pub struct Evidence<'a> {
    /// The union of the reports, for each changed file that one lists.
    pub listings: HashMap<&'a str, Listing>,
    /// What each report claims of their text, without repeats.
    pub claims: HashMap<&'a str, Vec<Vec<Claim>>>,
    /// When the reports that list them were made.
    pub report_times: HashMap<&'a str, Vec<ReportTime>>,
    /// Every Python file that a report lists, changed or not.
    pub listed_python: HashSet<&'a str>,
    /// The changed files that a report with branches lists.
    pub with_branches: HashSet<&'a str>,
    /// The changed files that a report's path may or may not mean, each with a message that names
    /// the other candidates.
    pub ambiguous: HashMap<&'a str, String>,
    /// The changed files that an earlier run's report lists.
    pub backfilled: HashSet<&'a str>,
    pub measured_folders: HashSet<MeasuredFolder<'a>>,
    /// Whether a report says that every Python source file was measured.
    pub measures_all_source: bool,
    /// The names of the reports that list no file of this checkout.
    pub unmatched_reports: Vec<String>,
    /// The languages of the files that those reports list.
    pub unmatched_languages: HashSet<String>,
    /// The languages of the files that any report lists.
    pub languages: HashSet<String>,
}

impl<'a> Evidence<'a> {
    /// What one report, called `name`, says about the `changed` files.
    pub fn of(
        name: &str,
        report: Report,
        time: Option<ReportTime>,
        home: &Home,
        checkout: &Checkout<'a>,
        project: &Project<'_>,
        changed: &HashSet<&str>,
    ) -> Self {
        let located = checkout.locate(&report, home);
        let mut evidence = Self {
            measured_folders: measured_folders::of_report(&located, project),
            measures_all_source: report.measures_all_source,
            ..Self::default()
        };
        let names = report.files.iter().map(|file| RepoPath::new(&file.name));
        let languages: HashSet<&str> = names.map(language::of).collect();
        evidence.languages = languages.into_iter().map(String::from).collect();
        if !report.files.is_empty() && located.files.iter().all(Vec::is_empty) {
            evidence.unmatched_languages = evidence.languages.clone();
            evidence.unmatched_reports.push(name.into());
        }
        // A report can list one file under several names.
        let mut lines_by_file = HashMap::<&str, (Lines, Vec<Claim>)>::new();
        for (listed, candidates) in report.files.into_iter().zip(located.files) {
            if let [file] = candidates[..] {
                if changed.contains(file) {
                    let (lines, claims) = lines_by_file.entry(file).or_default();
                    lines.extend(listed.lines);
                    claims.extend(listed.claims);
                }
                if file.ends_with(".py") {
                    evidence.listed_python.insert(file);
                }
                continue;
            }
            for file in candidates.iter().filter(|file| changed.contains(*file)) {
                let message = format!("{} in {name} may be {}", listed.name, some_of(&candidates));
                evidence.ambiguous.insert(file, message);
            }
        }
        for (file, (lines, claims)) in lines_by_file {
            if !claims.is_empty() {
                evidence.claims.insert(file, vec![claims]);
            }
            evidence.report_times.insert(file, Vec::from_iter(time));
            evidence.listings.insert(file, lines.into());
            if report.has_branches {
                evidence.with_branches.insert(file);
            }
        }
        evidence
    }

    /// Whether any report may speak of the file, even one that cannot be trusted.
    pub fn mentions(&self, path: &str) -> bool {
        self.listings.contains_key(path)
            || self.ambiguous.contains_key(path)
            || self.backfilled.contains(path)
    }

    /// An earlier run still shows what is measured, but it ran other code, so its lines are dropped.
    pub fn into_backfill(self) -> Self {
        Self {
            backfilled: self.listings.into_keys().collect(),
            measured_folders: self.measured_folders,
            languages: self.languages,
            ..Self::default()
        }
    }

    pub fn absorb(&mut self, other: Self) {
        for (file, listing) in other.listings {
            self.listings.entry(file).or_default().absorb(listing);
        }
        for (file, of_reports) in other.claims {
            let known = self.claims.entry(file).or_default();
            for claims in of_reports {
                if !known.contains(&claims) {
                    known.push(claims);
                }
            }
        }
        for (file, times) in other.report_times {
            self.report_times.entry(file).or_default().extend(times);
        }
        self.listed_python.extend(other.listed_python);
        self.measures_all_source |= other.measures_all_source;
        self.with_branches.extend(other.with_branches);
        self.languages.extend(other.languages);
        self.unmatched_languages.extend(other.unmatched_languages);
        self.ambiguous.extend(other.ambiguous);
        self.backfilled.extend(other.backfilled);
        self.measured_folders.extend(other.measured_folders);
        self.unmatched_reports.extend(other.unmatched_reports);
    }
}

fn some_of(candidates: &[&str]) -> String {
    match candidates.split_at_checked(MAX_NAMED_CANDIDATES) {
        Some((named, others @ [_, ..])) => {
            format!("{} or one of {} more", named.join(" or "), others.len())
        }
        _ => candidates.join(" or "),
    }
}
