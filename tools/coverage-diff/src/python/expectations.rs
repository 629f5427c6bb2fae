//! Which lines of a Python file a fresh report must list, and which it cannot.

use super::compiled::{Compiled, Emitted, Function};
use crate::report::Listing;

/// Whether coverage.py lists a statement. Only the compiler knows for sure, and versions differ.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Listed {
    Always,
    Maybe,
    /// The project excludes the statement, or it is a docstring that some versions list.
    Unlikely,
    /// The statement compiles to nothing in any version.
    Never,
}

#[derive(Debug, Clone, Copy)]
struct ExpectedLine {
    line: usize,
    expected: Listed,
}

/// Where the statements of a file lie.
pub struct Layout(pub(super) Vec<StatementLines>);

pub(super) struct StatementLines {
    pub first: usize,
    pub last: usize,
    pub depth: usize,
    pub holds_docstring: bool,
    pub is_excluded: bool,
    pub has_code: bool,
    pub may_be_nothing: bool,
}

/// What a fresh report of a Python file must agree with.
pub struct Expectations {
    /// There is one for each statement.
    statements: Vec<ExpectedLine>,
    pub functions: Vec<Function>,
    /// Whether any statement that is not excluded could go more than one way.
    pub may_branch: bool,
}

impl Layout {
    /// Whether the report lists exactly the statements that have code. Most fresh reports do, and
    /// then the file need not be parsed.
    pub fn is_plainly_that_of(&self, listing: &Listing) -> bool {
        let with_code = self
            .0
            .iter()
            .filter(|it| it.has_code && !it.is_excluded && !it.may_be_nothing);
        with_code.map(|it| it.first).eq(listing.lines())
    }

    /// `text` is what the layout was read from.
    pub fn expectations(&self, text: &str) -> Result<Expectations, gw_python::Error> {
        let all = &self.0;
        let Compiled { headers, functions } = Compiled::of(text)?;
        // A line such as `else:` has no header, and one such as `if a: b` has two.
        let mut emitted = vec![Emitted::Never; all.len()];
        let (mut index, mut may_branch) = (0, false);
        for header in headers {
            while all.get(index).is_some_and(|it| it.last < header.line) {
                index += 1;
            }
            if let Some(of_statement) = emitted.get_mut(index) {
                *of_statement = header.emitted.max(*of_statement);
                may_branch |= header.may_branch && !all[index].is_excluded;
            }
        }
        let expect = |(index, emitted): (usize, Emitted)| ExpectedLine {
            line: all[index].first,
            expected: self.expectation(index, emitted),
        };
        Ok(Expectations {
            statements: emitted.into_iter().enumerate().map(expect).collect(),
            functions,
            may_branch,
        })
    }

    fn expectation(&self, index: usize, emitted: Emitted) -> Listed {
        let statement = &self.0[index];
        // Python 3.9 puts the return or jump that ends a block on its last statement, whatever that is.
        let ends_block = self
            .0
            .get(index + 1)
            .is_none_or(|next| next.depth < statement.depth);
        match emitted {
            Emitted::Never if !ends_block => Listed::Never,
            _ if statement.is_excluded || !statement.has_code => Listed::Unlikely,
            Emitted::Always if !statement.holds_docstring => Listed::Always,
            _ => Listed::Maybe,
        }
    }
}

impl Expectations {
    /// Whether a report is likely to list the statement that starts on this line.
    pub fn lists(&self, line: usize) -> bool {
        let found = self.statements.binary_search_by_key(&line, |it| it.line);
        found.is_ok_and(|index| {
            matches!(
                self.statements[index].expected,
                Listed::Always | Listed::Maybe
            )
        })
    }

    /// Returns the reason why `listing` cannot have been measured on a text with these statements, if there is one.
    pub fn contradiction(&self, listing: &Listing) -> Option<String> {
        let statements = &self.statements;
        // Some versions of coverage.py list a line in a module that has no statement.
        if statements.is_empty() {
            return None;
        }
        let mut listed = listing.lines().peekable();
        for &ExpectedLine {
            line: start,
            expected,
        } in statements
        {
            if listed.peek().is_some_and(|line| *line < start) {
                break;
            }
            let is_listed = listed.next_if_eq(&start).is_some();
            if is_listed && expected == Listed::Never {
                return Some(format!(
                    "the reports list line {start}, which holds nothing to run"
                ));
            }
            if !is_listed && expected == Listed::Always {
                return Some(format!("no report lists the statement on line {start}"));
            }
        }
        let unexplained = listed.next()?;
        Some(format!(
            "the reports list line {unexplained}, where no statement starts"
        ))
    }
}
