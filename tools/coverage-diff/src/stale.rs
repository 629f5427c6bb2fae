//! Looks for proof that a report was measured on another version of a file.

use std::cell::LazyCell;
use std::collections::{BTreeMap, HashSet};

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use bstr::ByteSlice;
use gw_project::RepoPath;
use md5::{Digest, Md5};

use crate::function_starts::{FunctionStarts, words_in};
use crate::language;
use crate::python::{Expectations, Function};
use crate::report::{Claim, FunctionClaim, Listing};

/// Python's `splitlines` also ends a line at these, and coverage.py then hashes the wrong lines.
const ODD_LINE_ENDS: [&str; 8] = [
    "\x0b", "\x0c", "\x1c", "\x1d", "\x1e", "\u{85}", "\u{2028}", "\u{2029}",
];

/// One version of a file, and what the reports say of it.
pub struct Comparison<'a> {
    pub path: &'a str,
    pub text: &'a [u8],
    /// The version before the change. It is empty for Python, whose syntax tree tells more.
    pub base: &'a [u8],
    /// Only a Python file that was parsed has these.
    pub expectations: Option<&'a Expectations>,
    pub listing: &'a Listing,
    /// There is a list for each report that makes any.
    pub claims: &'a [Vec<Claim>],
}

impl Comparison<'_> {
    pub fn why_stale(&self) -> Option<String> {
        let of_lines = match self.expectations {
            Some(expectations) => expectations.contradiction(self.listing),
            None => self.line_past_the_end(),
        };
        if of_lines.is_some() || self.claims.is_empty() {
            return of_lines;
        }
        let lines: Vec<&[u8]> = self.text.lines().collect();
        let starts = self
            .expectations
            .is_none()
            .then(|| FunctionStarts::in_lines(&lines));
        self.wrong_checksum(&lines)
            .or_else(|| self.misplaced_function(starts.as_ref()))
            .or_else(|| self.renamed_function(starts.as_ref()?))
    }

    fn line_past_the_end(&self) -> Option<String> {
        // Kotlin numbers the lines of an inlined function past the end of the file that calls it.
        if self.path.ends_with(".kt") || self.path.ends_with(".kts") {
            return None;
        }
        let (last, length) = (self.listing.last_line()?, self.text.lines().count());
        // Some compilers put a function's return on the line after its end.
        (last > length + 1)
            .then(|| format!("the reports list line {last}, and the file has {length}"))
    }

    fn wrong_checksum(&self, lines: &[&[u8]]) -> Option<String> {
        if self.expectations.is_some()
            && ODD_LINE_ENDS.iter().any(|end| self.text.contains_str(end))
        {
            return None;
        }
        self.claims.iter().flatten().find_map(|claim| {
            let Claim::Checksum { line, md5 } = claim else {
                return None;
            };
            let text = lines.get(line.checked_sub(1)?).copied().unwrap_or_default();
            // A tool may have hashed the carriage return or the byte order mark, which `text` lacks.
            let starts = ["", "\u{feff}"]
                .into_iter()
                .take(if *line == 1 { 2 } else { 1 });
            let fits = starts
                .flat_map(|start| [(start, ""), (start, "\r")])
                .any(|(start, end)| {
                    let digest = Md5::new()
                        .chain_update(start)
                        .chain_update(text)
                        .chain_update(end);
                    STANDARD_NO_PAD.encode(digest.finalize()) == *md5
                });
            (!fits).then(|| format!("a report's checksum of line {line} is that of other text"))
        })
    }

    /// A compiler can make helpers under a function's name, so one fitting claim in a report is enough.
    fn misplaced_function(&self, starts: Option<&FunctionStarts<'_>>) -> Option<String> {
        let mut in_python: BTreeMap<&str, Vec<&Function>> = BTreeMap::new();
        for function in self.expectations.iter().flat_map(|it| &it.functions) {
            in_python.entry(&function.name).or_default().push(function);
        }
        let fits = |claim: &&FunctionClaim| match starts {
            Some(starts) => !starts.contradicts(claim),
            None => in_python
                .get(claim.name.as_str())
                .into_iter()
                .flatten()
                .any(|it| fits_in_python(claim, it)),
        };
        for of_report in self.claims {
            let mut by_name: BTreeMap<&str, Vec<&FunctionClaim>> = BTreeMap::new();
            for claim in functions_among(of_report) {
                by_name.entry(&claim.name).or_default().push(claim);
            }
            if let Some(claims) = by_name.values().find(|claims| !claims.iter().any(fits)) {
                let FunctionClaim { name, line, .. } = claims[0];
                return Some(format!(
                    "a report has `{name}` on line {line}, where the file does not"
                ));
            }
        }
        None
    }

    /// Finds a function that the file lacks, listed at the place of one that the report lacks.
    ///
    /// A macro or a compiler can give a function another name. So the listed name must be one that the base
    /// defines, except in a script, which has neither.
    fn renamed_function(&self, starts: &FunctionStarts<'_>) -> Option<String> {
        let base_lines: LazyCell<Vec<&[u8]>, _> = LazyCell::new(|| self.base.lines().collect());
        let in_base = LazyCell::new(|| FunctionStarts::in_lines(&base_lines));
        let is_script = language::of(RepoPath::new(self.path)) == "js";
        let words: LazyCell<HashSet<&[u8]>, _> = LazyCell::new(|| words_in(self.text).collect());
        for of_report in self.claims {
            let listed: HashSet<&str> = functions_among(of_report).map(|it| &*it.name).collect();
            for claim @ FunctionClaim { name, line, .. } in functions_among(of_report) {
                let Some(own) = starts.name_at(claim).filter(|own| !listed.contains(own)) else {
                    continue;
                };
                // A bundler adds to a name, as in `total2`, and starts those of its own helpers with `_`.
                let is_from_source = is_script && !name.contains(own) && !name.starts_with('_');
                let was_defined = || {
                    in_base.defines(name) || (is_from_source && !words.contains(name.as_bytes()))
                };
                if !starts.defines(name) && was_defined() && !in_base.defines(own) {
                    return Some(format!(
                        "a report has `{name}` on line {line}, where the file has `{own}`"
                    ));
                }
            }
        }
        None
    }
}

fn functions_among(claims: &[Claim]) -> impl Iterator<Item = &FunctionClaim> {
    claims.iter().filter_map(|claim| match claim {
        Claim::Function(function) => Some(function),
        Claim::Checksum { .. } => None,
    })
}

/// coverage.py gives the line of `def` in one format, and that of the first statement in another.
fn fits_in_python(claim: &FunctionClaim, function: &Function) -> bool {
    (function.first_line..=function.last_line).contains(&claim.line)
}
