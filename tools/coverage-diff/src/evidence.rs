//! All the reports, merged down to what they say about the changed files and about what is
//! measured.

use std::collections::{HashMap, HashSet};

use gw_project::Project;

use crate::locate::Checkout;
use crate::measured_folders::{self, MeasuredFolder};
use crate::report::{Lines, Listing, Report};

#[derive(Debug, Default)]
pub struct Evidence<'a> {
    /// The union of the reports, for each changed file that one lists.
    pub listings: HashMap<&'a str, Listing>,
    /// The changed files that a report's path may or may not mean, each with a message that names
    /// the other candidates.
    pub ambiguous: HashMap<&'a str, String>,
    /// The changed files that an earlier run's report lists.
    pub backfilled: HashSet<&'a str>,
    pub measured_folders: HashSet<MeasuredFolder<'a>>,
    /// The names of the reports that list no file of this checkout.
    pub unmatched_reports: Vec<String>,
}

impl<'a> Evidence<'a> {
    /// What one report, called `name`, says about the `changed` files.
    pub fn of(
        name: &str,
        report: Report,
        checkout: &Checkout<'a>,
        project: &Project<'_>,
        changed: &HashSet<&str>,
    ) -> Self {
        let located = checkout.locate(&report);
        let mut evidence = Self {
            measured_folders: measured_folders::of_report(&located, project),
            ..Self::default()
        };
        if located.files.iter().all(Vec::is_empty) {
            evidence.unmatched_reports.push(name.into());
        }
        // A report can list one file several times, as JaCoCo does for each of its classes.
        let mut lines_by_file = HashMap::<&str, Lines>::new();
        for (listed, candidates) in report.files.into_iter().zip(located.files) {
            if let [file] = candidates[..] {
                if changed.contains(file) {
                    lines_by_file.entry(file).or_default().extend(listed.lines);
                }
                continue;
            }
            for file in candidates.iter().filter(|file| changed.contains(*file)) {
                let message = format!(
                    "{} in {name} may be {}",
                    listed.name,
                    candidates.join(" or ")
                );
                evidence.ambiguous.insert(file, message);
            }
        }
        for (file, lines) in lines_by_file {
            evidence.listings.insert(file, lines.into());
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
            ..Self::default()
        }
    }

    pub fn absorb(&mut self, other: Self) {
        for (file, listing) in other.listings {
            self.listings.entry(file).or_default().absorb(listing);
        }
        self.ambiguous.extend(other.ambiguous);
        self.backfilled.extend(other.backfilled);
        self.measured_folders.extend(other.measured_folders);
        self.unmatched_reports.extend(other.unmatched_reports);
    }
}
