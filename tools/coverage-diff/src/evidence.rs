//! All the reports, merged down to what they say about the changed files and about what is measured.

use std::collections::{HashMap, HashSet};

use crate::locate::Checkout;
use crate::measured::{self, Tree};
use crate::report::{Lines, Listing, Report};

#[derive(Debug, Default)]
pub struct Evidence<'a> {
    /// The union of the reports, for each changed file that one lists.
    pub listings: HashMap<&'a str, Listing>,
    /// Changed files that a report may or may not mean, and what it may mean instead.
    pub ambiguous: HashMap<&'a str, String>,
    /// Changed files that an earlier run's report lists.
    pub backfilled: HashSet<&'a str>,
    pub trees: HashSet<Tree<'a>>,
    /// Reports of which no file is in this checkout.
    pub strangers: Vec<String>,
}

impl<'a> Evidence<'a> {
    pub fn of(
        name: &str,
        report: Report,
        checkout: &Checkout<'a>,
        changed: &HashSet<&str>,
    ) -> Self {
        let located = checkout.locate(&report);
        let mut evidence = Self {
            trees: measured::trees(&located, checkout),
            ..Self::default()
        };
        if located.files.iter().all(Vec::is_empty) {
            evidence.strangers.push(name.into());
        }
        let mut lines = HashMap::<_, Lines>::new();
        for (listed, files) in report.files.into_iter().zip(located.files) {
            if let [file] = files[..] {
                if changed.contains(file) {
                    lines.entry(file).or_default().extend(listed.lines);
                }
                continue;
            }
            for file in files.iter().filter(|file| changed.contains(*file)) {
                evidence.ambiguous.insert(
                    file,
                    format!("{} in {name} may be {}", listed.name, files.join(" or ")),
                );
            }
        }
        evidence.listings = lines
            .into_iter()
            .map(|(file, lines)| (file, lines.into()))
            .collect();
        evidence
    }

    /// An earlier run still shows what is measured, but it ran other code.
    pub fn into_backfill(self) -> Self {
        Self {
            backfilled: self.listings.into_keys().collect(),
            trees: self.trees,
            ..Self::default()
        }
    }

    pub fn merge(mut self, other: Self) -> Self {
        for (file, listing) in other.listings {
            self.listings.entry(file).or_default().absorb(listing);
        }
        self.ambiguous.extend(other.ambiguous);
        self.backfilled.extend(other.backfilled);
        self.trees.extend(other.trees);
        self.strangers.extend(other.strangers);
        self
    }
}
