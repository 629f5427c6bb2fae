//! A Python file by statement, as coverage.py sees it: which statements changed, and which of
//! them a fresh report must list.

mod compiled;
mod exclusions;
mod expectations;

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;

use gw_python::{Statement, Statements};

use crate::coverage_config::Exclusion;
pub use compiled::Function;
use expectations::StatementLines;
pub use expectations::{Expectations, Layout};
use gw_changes::hunks::{Hunk, Whitespace};

/// Searching a hunk for tokens takes quadratic time, so for a longer one the base is lexed.
const MAX_SEARCHED_LINES: usize = 20;
/// A line that starts with one of these compiles to nothing, unless a statement follows on it.
const WORDS_OF_NO_CODE: [&str; 4] = ["else", "finally", "global", "nonlocal"];

/// One version of a Python file. Its statements are known by their index.
pub struct Module<'a> {
    statements: Statements<'a>,
    /// For each statement, whether the project excludes it from coverage.
    excluded: Vec<bool>,
}

/// What must be equal for a statement to count as unchanged.
#[derive(PartialEq, Eq, Hash)]
struct Identity<'a> {
    tokens: &'a [&'a str],
    depth: usize,
    /// Lifting an exclusion counts as a change, since it brings a statement under the gate.
    excluded: bool,
}

/// Gives equal statements the same number. A long statement can be in many hunks, and its tokens
/// are then still compared only once.
#[derive(Default)]
struct Numbering<'m>(HashMap<Identity<'m>, usize>);

impl<'m> Numbering<'m> {
    /// The number of each statement that overlaps one of the ranges of lines, by its index.
    fn of<'r>(
        &mut self,
        module: &'m Module<'_>,
        ranges: impl Iterator<Item = &'r Range<usize>>,
        whitespace: Whitespace,
    ) -> HashMap<usize, usize> {
        let mut numbers = HashMap::new();
        for index in ranges.flat_map(|lines| module.touched(lines)) {
            numbers.entry(index).or_insert_with(|| {
                let next = self.0.len();
                *self
                    .0
                    .entry(module.identity(index, whitespace))
                    .or_insert(next)
            });
        }
        numbers
    }
}

impl<'a> Module<'a> {
    pub fn read(text: &'a str, exclusions: &[Exclusion]) -> Result<Self, gw_python::Error> {
        let statements = Statements::read(text)?;
        Ok(Self {
            excluded: exclusions::excluded(text, &statements, exclusions),
            statements,
        })
    }

    pub fn statement(&self, index: usize) -> &Statement {
        &self.statements.all[index]
    }

    /// Returns the index of each statement whose code changed, and not only its comments or layout.
    pub fn changed_since(
        &self,
        base: &str,
        exclusions: &[Exclusion],
        hunks: &[Hunk],
        whitespace: Whitespace,
    ) -> BTreeSet<usize> {
        if self.all_touched_are_new(base, hunks) {
            return self.all_touched(hunks);
        }
        let Ok(base) = Module::read(base, exclusions) else {
            return self.all_touched(hunks);
        };
        let mut changed = BTreeSet::new();
        if base.identities(whitespace).eq(self.identities(whitespace)) {
            return changed;
        }

        // Within a hunk, each statement of the base accounts for one equal statement of the head.
        let mut numbering = Numbering::default();
        let old_numbers = numbering.of(&base, hunks.iter().map(|hunk| &hunk.base), whitespace);
        let new_numbers = numbering.of(self, hunks.iter().map(|hunk| &hunk.head), whitespace);
        for hunk in hunks {
            let mut unmatched = HashMap::<usize, usize>::new();
            for index in base.touched(&hunk.base) {
                *unmatched.entry(old_numbers[&index]).or_default() += 1;
            }
            for index in self.touched(&hunk.head) {
                match unmatched.get_mut(&new_numbers[&index]) {
                    Some(count) if *count > 0 => *count -= 1,
                    _ => {
                        changed.insert(index);
                    }
                }
            }
        }
        changed
    }

    /// Whether a plain text search shows that every touched statement is new. This is the common
    /// case, and it saves lexing the base.
    fn all_touched_are_new(&self, base: &str, hunks: &[Hunk]) -> bool {
        if base.is_empty() {
            return true;
        }
        let base_lines: Vec<&str> = base.lines().collect();
        for hunk in hunks {
            let replaced = base_lines
                .get(hunk.base.start - 1..hunk.base.end - 1)
                .unwrap_or_default();
            for index in self.touched(&hunk.head) {
                if !self.is_plainly_new(self.statement(index), hunk, replaced) {
                    return false;
                }
            }
        }
        true
    }

    /// Whether the statement lies wholly in the hunk and has a token that `replaced` lacks.
    fn is_plainly_new(&self, statement: &Statement, hunk: &Hunk, replaced: &[&str]) -> bool {
        let lies_in_hunk = hunk.head.contains(statement.lines.start())
            && hunk.head.contains(statement.lines.end());
        if !lies_in_hunk || replaced.len() > MAX_SEARCHED_LINES {
            return false;
        }
        // An edit is more often near the end of a statement, so the search starts there.
        for token in self.statements.code(statement).iter().rev() {
            // A token of several lines would never be found in a single one.
            if !token.contains('\n') && !replaced.iter().any(|line| line.contains(token)) {
                return true;
            }
        }
        false
    }

    fn identity(&self, index: usize, whitespace: Whitespace) -> Identity<'_> {
        let statement = self.statement(index);
        Identity {
            tokens: self.statements.code(statement),
            depth: match whitespace {
                Whitespace::Compare => statement.depth,
                Whitespace::Ignore => 0,
            },
            excluded: self.excluded[index],
        }
    }

    /// Yields the identity of every statement that has code, which a docstring does not.
    fn identities(&self, whitespace: Whitespace) -> impl Iterator<Item = Identity<'_>> {
        (0..self.statements.all.len())
            .map(move |index| self.identity(index, whitespace))
            .filter(|identity| !identity.tokens.is_empty())
    }

    fn all_touched(&self, hunks: &[Hunk]) -> BTreeSet<usize> {
        hunks
            .iter()
            .flat_map(|hunk| self.touched(&hunk.head))
            .collect()
    }

    /// Yields the statements with code that overlap `lines`. An empty range, where lines were only
    /// removed, touches the statement that it lies inside.
    fn touched(&self, lines: &Range<usize>) -> impl Iterator<Item = usize> {
        let all = &self.statements.all;
        let start = all.partition_point(|statement| *statement.lines.end() < lines.start);
        let end = all.partition_point(|statement| *statement.lines.start() < lines.end);
        (start..end).filter(|&index| !self.statements.code(&all[index]).is_empty())
    }

    /// What must be kept of the module in order to compare it with a report.
    pub fn layout(&self) -> Layout {
        let describe = |(statement, &is_excluded): (&Statement, &bool)| StatementLines {
            first: *statement.lines.start(),
            last: *statement.lines.end(),
            depth: statement.depth,
            holds_docstring: statement.holds_docstring,
            is_excluded,
            has_code: !self.statements.code(statement).is_empty(),
            may_be_nothing: self
                .statements
                .code(statement)
                .first()
                .is_some_and(|word| WORDS_OF_NO_CODE.contains(word)),
        };
        Layout(
            self.statements
                .all
                .iter()
                .zip(&self.excluded)
                .map(describe)
                .collect(),
        )
    }
}
