//! Finds the same test in two runs, even if its file has moved or its parameter id is random.

use std::collections::{HashMap, VecDeque};

use gw_project::RepoPath;

use crate::plan::TestEdits;
use crate::test_run::Test;

/// What two tests must share to count as one.
#[derive(Clone, Copy)]
enum Likeness {
    /// The same name in the same file.
    Exact,
    /// The same name, in a file that has moved to another folder.
    Moved,
    /// The same name, in a file that has a new name.
    Renamed,
    /// The same function with another parameter id, such as a fresh UUID.
    OtherParameter,
    RenamedWithOtherParameter,
}

/// Only the tests that a stricter likeness has left over are tried with a looser one.
const STRICTEST_FIRST: [Likeness; 5] = [
    Likeness::Exact,
    Likeness::Moved,
    Likeness::Renamed,
    Likeness::OtherParameter,
    Likeness::RenamedWithOtherParameter,
];

#[derive(PartialEq, Eq, Hash)]
struct Key<'a> {
    place: &'a str,
    name: &'a str,
}

impl Likeness {
    /// Returns `None` for a test to which this likeness does not apply.
    fn key<'a>(self, test: &'a Test, edits: Option<&TestEdits>) -> Option<Key<'a>> {
        let may_have_moved = edits
            .is_some_and(|it| it.added.contains(&test.file) || it.deleted.contains(&test.file));
        let has_parameter = test.function() != test.name;
        let (place, name) = match self {
            Self::Exact => (test.file.as_str(), test.name.as_str()),
            Self::Moved if may_have_moved => (RepoPath::new(&test.file).name(), &*test.name),
            Self::Renamed if may_have_moved => ("", test.name.as_str()),
            Self::OtherParameter if has_parameter && !test.file.is_empty() => {
                (test.file.as_str(), test.function())
            }
            Self::RenamedWithOtherParameter if may_have_moved && has_parameter => {
                ("", test.function())
            }
            _ => return None,
        };
        Some(Key { place, name })
    }
}

/// Gives each of `tests` its partner among `others`, if it has one. No test has two partners, and
/// tests that are alike are paired in their order. `edits` is `None` for two runs of the same side.
pub fn partners<'o>(
    tests: &[Test],
    others: &'o [Test],
    edits: Option<&TestEdits>,
) -> Vec<Option<&'o Test>> {
    let mut partners = vec![None; tests.len()];
    let mut is_taken = vec![false; others.len()];
    for likeness in STRICTEST_FIRST {
        let mut free = HashMap::<Key<'_>, VecDeque<usize>>::new();
        for (index, other) in others.iter().enumerate() {
            if !is_taken[index]
                && let Some(key) = likeness.key(other, edits)
            {
                free.entry(key).or_default().push_back(index);
            }
        }
        for (test, partner) in tests.iter().zip(&mut partners) {
            if partner.is_none()
                && let Some(key) = likeness.key(test, edits)
                && let Some(index) = free.get_mut(&key).and_then(VecDeque::pop_front)
            {
                *partner = Some(&others[index]);
                is_taken[index] = true;
            }
        }
    }
    partners
}
