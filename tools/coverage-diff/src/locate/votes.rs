//! Chooses between the ways of mapping a report's folders onto the checkout's.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use super::paths::is_site_packages;
use super::reported_path::ReportedPath;

/// A path that starts with `from` in the report starts with `to` in the checkout.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Mapping<'m> {
    pub from: &'m str,
    pub to: &'m str,
}

/// A file of the checkout that a reported path may mean.
pub(super) struct Candidate<'r, 'a> {
    pub reported: &'r ReportedPath,
    pub file: &'a str,
    /// The mapping that turns the reported path into `file`.
    pub mapping: Mapping<'r>,
}

/// How believable a mapping is. The greater rank wins, and the fields are compared in order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Rank {
    votes: usize,
    /// It is better to drop less of the reported path.
    dropped_length: Reverse<usize>,
    /// It is better to map onto a folder that comes earlier among the expected ones.
    expected_position: Reverse<usize>,
}

/// Each file of a report gives one vote to every mapping that would find it in the checkout.
pub(super) struct Votes<'r> {
    ranks: HashMap<Mapping<'r>, Rank>,
    winner: Option<Mapping<'r>>,
}

impl<'r> Votes<'r> {
    /// `candidates` has a list for each file of the report.
    pub fn count(candidates: &[Vec<Candidate<'r, '_>>], expected_folders: &[String]) -> Self {
        let mut ranks = HashMap::<Mapping<'r>, Rank>::new();
        for of_one_file in candidates {
            let mappings: HashSet<_> = of_one_file
                .iter()
                .map(|candidate| candidate.mapping)
                .collect();
            for mapping in mappings {
                let rank = ranks
                    .entry(mapping)
                    .or_insert_with(|| Rank::without_votes(mapping, expected_folders));
                rank.votes += 1;
            }
        }
        // The folders' names break a tie, so that the order of the hash map does not.
        let winner = ranks
            .iter()
            .max_by_key(|(mapping, rank)| (**rank, mapping.from, mapping.to))
            .map(|(mapping, _)| *mapping);
        Self { ranks, winner }
    }

    /// Yields those of one file's candidates that rank highest. They must have been counted.
    pub fn best<'c, 'a>(
        &self,
        candidates: &'c [Candidate<'r, 'a>],
    ) -> impl Iterator<Item = &'c Candidate<'r, 'a>> {
        let highest = candidates
            .iter()
            .map(|candidate| self.ranks[&candidate.mapping])
            .max();
        candidates
            .iter()
            .filter(move |candidate| Some(self.ranks[&candidate.mapping]) == highest)
            .filter(|candidate| !self.is_mere_namesake(candidate))
    }

    /// Whether the candidate shares only its file name with the reported path, while a mapping
    /// with more votes puts that path where the checkout has no file. The report then means a
    /// generated file with a common name, such as `version.py`.
    fn is_mere_namesake(&self, candidate: &Candidate<'r, '_>) -> bool {
        let Some(winner) = self.winner else {
            return false;
        };
        let shared_ending = &candidate.file[candidate.mapping.to.len()..];
        !shared_ending.contains('/')
            && candidate.reported.path.starts_with(winner.from)
            && self.ranks[&winner].votes > self.ranks[&candidate.mapping].votes
            && !is_site_packages(candidate.mapping.from)
    }
}

impl Rank {
    fn without_votes(mapping: Mapping<'_>, expected_folders: &[String]) -> Self {
        let position = expected_folders
            .iter()
            .position(|folder| folder == mapping.to);
        Self {
            votes: 0,
            dropped_length: Reverse(mapping.from.len()),
            expected_position: Reverse(position.unwrap_or(usize::MAX)),
        }
    }
}
