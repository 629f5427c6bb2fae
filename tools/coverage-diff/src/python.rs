//! Python by statement, as coverage.py sees it: which statements changed, and which a fresh report must list.

mod exclusions;
mod reachability;

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;

use fancy_regex::Regex;
use gw_python::{Statement, Statements};

use crate::hunks::Hunk;
use crate::report::Listing;

const MAX_SEARCHED_LINES: usize = 20;

/// Whether coverage.py lists a statement. Only the compiler knows for sure, and its versions differ.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Listed {
    Always,
    Maybe,
    /// It compiles to nothing, or the project excludes it.
    Unlikely,
}

pub struct Module<'a> {
    statements: Statements<'a>,
    excluded: Vec<bool>,
}

impl<'a> Module<'a> {
    pub fn read(text: &'a str, exclusions: &[Regex]) -> Result<Self, gw_python::Error> {
        let statements = Statements::read(text)?;
        Ok(Self {
            excluded: exclusions::excluded(text, &statements, exclusions),
            statements,
        })
    }

    /// The index of each statement whose code changed.
    pub fn changed_since(
        &self,
        base: &str,
        exclusions: &[Regex],
        hunks: &[Hunk],
        ignore_whitespace: bool,
    ) -> BTreeSet<usize> {
        if self.all_touched_are_new(base, hunks) {
            return hunks
                .iter()
                .flat_map(|hunk| self.touched(&hunk.head))
                .collect();
        }
        let (base, mut changed) = (Module::read(base, exclusions).ok(), BTreeSet::new());
        let base = base.as_ref();
        if base.is_some_and(|base| {
            base.all_code(ignore_whitespace)
                .eq(self.all_code(ignore_whitespace))
        }) {
            return changed;
        }
        for hunk in hunks {
            let mut before = HashMap::<_, usize>::new();
            for (base, index) in base
                .into_iter()
                .flat_map(|base| base.touched(&hunk.base).map(move |index| (base, index)))
            {
                *before
                    .entry(base.code(index, ignore_whitespace))
                    .or_default() += 1;
            }
            for index in self.touched(&hunk.head) {
                match before.get_mut(&self.code(index, ignore_whitespace)) {
                    Some(left @ 1..) => *left -= 1,
                    _ => drop(changed.insert(index)),
                }
            }
        }
        changed
    }

    /// Saves lexing the base when each touched statement has a token that is nowhere in the lines that it replaces.
    fn all_touched_are_new(&self, base: &str, hunks: &[Hunk]) -> bool {
        let base_lines: Vec<&str> = base.lines().collect();
        let is_new = |hunk: &Hunk, statement: &Statement| {
            let replaced = base_lines
                .get(hunk.base.start - 1..hunk.base.end - 1)
                .unwrap_or_default();
            let is_absent = |token: &&str| {
                !token.contains('\n') && replaced.iter().all(|line| !line.contains(token))
            };
            replaced.len() <= MAX_SEARCHED_LINES
                && hunk.head.contains(statement.lines.start())
                && hunk.head.contains(statement.lines.end())
                && self.statements.code(statement).iter().rev().any(is_absent)
        };
        base.is_empty()
            || hunks.iter().all(|hunk| {
                self.touched(&hunk.head)
                    .all(|index| is_new(hunk, self.statement(index)))
            })
    }

    /// Lifting an exclusion counts as a change, since it brings a statement under the gate.
    fn code(&self, index: usize, ignore_whitespace: bool) -> (&[&'a str], usize, bool) {
        let statement = &self.statements.all[index];
        (
            self.statements.code(statement),
            if ignore_whitespace {
                0
            } else {
                statement.depth
            },
            self.excluded[index],
        )
    }

    fn all_code(&self, ignore_whitespace: bool) -> impl Iterator<Item = (&[&'a str], usize, bool)> {
        (0..self.excluded.len())
            .map(move |index| self.code(index, ignore_whitespace))
            .filter(|code| !code.0.is_empty())
    }

    /// Statements with code on these lines or, where lines were only removed, around the gap.
    fn touched(&self, lines: &Range<usize>) -> impl Iterator<Item = usize> {
        let all = &self.statements.all;
        let first = all.partition_point(|it| *it.lines.end() < lines.start);
        let end = all.partition_point(|it| *it.lines.start() < lines.end);
        (first..end).filter(|&index| !self.statements.code(&all[index]).is_empty())
    }

    pub fn statement(&self, index: usize) -> &Statement {
        &self.statements.all[index]
    }

    /// For each statement.
    pub fn expectations(&self) -> Vec<Listed> {
        let maybe_dead = reachability::maybe_dead(&self.statements);
        let expect = |(index, statement): (usize, &Statement)| match self.statements.code(statement)
        {
            _ if self.excluded[index] => Listed::Unlikely,
            [] | ["else" | "finally", ":"] | ["global" | "nonlocal", ..] => Listed::Unlikely,
            code if maybe_dead[index]
                || statement.holds_docstring
                || may_compile_to_nothing(code) =>
            {
                Listed::Maybe
            }
            _ => Listed::Always,
        };
        self.statements.all.iter().enumerate().map(expect).collect()
    }

    /// Why `listing` cannot have come from this text, if it cannot.
    pub fn contradiction(&self, expectations: &[Listed], listing: &Listing) -> Option<String> {
        let mut listed = listing.lines().peekable();
        for (statement, expected) in self.statements.all.iter().zip(expectations) {
            let start = *statement.lines.start();
            if listed.peek().is_some_and(|line| *line < start) {
                break;
            }
            if listed.next_if_eq(&start).is_none() && *expected == Listed::Always {
                return Some(format!("no report lists the statement on line {start}"));
            }
        }
        let stray = listed.next().filter(|_| !expectations.is_empty())?;
        Some(format!(
            "the reports list line {stray}, where no statement starts"
        ))
    }
}

fn may_compile_to_nothing(code: &[&str]) -> bool {
    let bare_annotation = code.get(1..).is_some_and(|rest| rest.contains(&":"))
        && !reachability::is_header(code)
        && !reachability::outside_brackets(code).any(|(_, token)| token == "=");
    matches!(code[0], "pass" | "try" | "else" | "finally")
        || (code[0] == "case" && reachability::is_header(code))
        || bare_annotation
        || reachability::is_constant(code)
        || reachability::has_constant_test(code)
}
