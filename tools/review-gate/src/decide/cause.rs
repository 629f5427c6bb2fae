//! When two failures of one test are the same failure, for the same cause.

use std::collections::HashMap;
use std::sync::LazyLock;

use regex::Regex;

use crate::test_run::{Failure, Phase};

/// Text that differs between two checkouts or two runs, and what is put in its place.
const VOLATILE: &[(&str, &str)] = &[
    // pytest shortens a long value around `...`, at a place that depends on the checkout's path.
    (r"\S*\.\.\.\S*", " "),
    // The address of an object, and the id of a mock.
    (r"\b0x[0-9a-fA-F]{4,}\b|\bid='\d+'", " "),
    // A UUID.
    (
        r"\b[0-9a-fA-F]{8}(-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}\b",
        " ",
    ),
    // A date with a time, a time of day, and a Unix time.
    (
        r"\b\d{4}-\d\d-\d\d[T ]\d\d:\d\d[\d:.]*|\b\d\d?:\d\d:\d\d[\d.]*|\b1\d{9}(\.\d+)?\b",
        " ",
    ),
    // The time of day in the `repr` of a `datetime`.
    (r"datetime\((\d+, \d+, \d+)(, \d+)+", "datetime($1"),
    // A measured duration.
    (r"\b\d+\.\d+ ?(ms|s|secs?|seconds)\b", " "),
    // A temporary file. The runner spells the system's temporary folder as `/tmp`.
    (r#"/tmp/[^\s'"]*"#, " "),
    // A line number.
    (r"\bline \d+|(\.\w+):\d+(:\d+)?", "$1"),
    // The name of a pytest-xdist worker.
    (r"\bgw\d+\b", " "),
];

static VOLATILE_PATTERNS: LazyLock<Vec<Regex>> = LazyLock::new(|| {
    let compile = |(pattern, _): &(&str, &str)| Regex::new(pattern).expect("a valid pattern");
    VOLATILE.iter().map(compile).collect()
});

/// Where and how a test failed, without the wording of the message.
#[derive(PartialEq, Eq, Hash)]
struct Site<'a> {
    phase: Phase,
    subtest: Vec<String>,
    kind: &'a str,
    statement: String,
}

impl<'a> Site<'a> {
    fn of(failure: &'a Failure) -> Self {
        // A formatter may have changed the statement's spacing and quotes.
        let is_style = |c: char| c.is_whitespace() || matches!(c, '"' | '\'');
        Self {
            phase: failure.phase,
            subtest: words(&failure.subtest),
            kind: &failure.kind,
            statement: failure.statement.replace(is_style, ""),
        }
    }
}

/// A failure that was seen at the head, with what stays the same in its message.
#[derive(Debug, Clone)]
pub struct Cause {
    pub failure: Failure,
    /// The words that the message had every time, sorted, because sets print in any order.
    steady_words: Vec<String>,
    /// Whether the message had other words too, such as a random number.
    varies: bool,
}

impl Cause {
    pub fn seen_once(failure: &Failure) -> Self {
        Self {
            failure: failure.clone(),
            steady_words: words(&failure.message),
            varies: false,
        }
    }

    /// The failures of a test that a second run of it repeats, at the same site.
    pub fn seen_twice(first: &[Failure], second: &[Failure]) -> Vec<Self> {
        let mut repeats = BySite::new(second);
        let mut causes = Vec::new();
        for failure in first {
            let Some(repeat) = repeats.take(failure, |_| true) else {
                continue;
            };
            let first_words = words(&failure.message);
            let second_words = words(&repeat.message);
            let mut steady_words = first_words.clone();
            steady_words.retain(|word| second_words.binary_search(word).is_ok());
            causes.push(Self {
                failure: failure.clone(),
                steady_words,
                varies: first_words != second_words,
            });
        }
        causes
    }

    fn fits_message(&self, message: &str) -> bool {
        let words = words(message);
        if !self.varies {
            return words == self.steady_words;
        }
        self.steady_words
            .iter()
            .all(|word| words.binary_search(word).is_ok())
    }
}

/// Those of `causes` that none of `failures` has. Each failure accounts for one cause at most.
pub fn not_among<'c>(causes: &'c [Cause], failures: &[Failure]) -> Vec<&'c Cause> {
    let mut others = BySite::new(failures);
    let mut unmatched = Vec::new();
    for cause in causes {
        let same = others.take(&cause.failure, |other| cause.fits_message(&other.message));
        if same.is_none() {
            unmatched.push(cause);
        }
    }
    unmatched
}

/// A test's failures, arranged so that thousands of failed subtests can be matched quickly.
struct BySite<'a>(HashMap<Site<'a>, Vec<&'a Failure>>);

impl<'a> BySite<'a> {
    fn new(failures: &'a [Failure]) -> Self {
        let mut by_site = HashMap::<_, Vec<_>>::new();
        // They are taken from the end, so the first failure goes in last.
        for failure in failures.iter().rev() {
            by_site.entry(Site::of(failure)).or_default().push(failure);
        }
        Self(by_site)
    }

    /// Removes the first failure that is at the site of `like` and that `fits`.
    fn take(&mut self, like: &'a Failure, fits: impl Fn(&Failure) -> bool) -> Option<&'a Failure> {
        let at_site = self.0.get_mut(&Site::of(like))?;
        let index = at_site.iter().rposition(|failure| fits(failure))?;
        Some(at_site.remove(index))
    }
}

/// The sorted words of a text, without its volatile parts.
fn words(text: &str) -> Vec<String> {
    let mut text = text.to_owned();
    for (pattern, (_, replacement)) in VOLATILE_PATTERNS.iter().zip(VOLATILE) {
        text = pattern.replace_all(&text, *replacement).into_owned();
    }
    let is_separator = |c: char| c.is_whitespace() || ",;:()[]{}<>'\"".contains(c);
    let words = text.split(is_separator).filter(|word| !word.is_empty());
    let mut words: Vec<String> = words.map(String::from).collect();
    words.sort_unstable();
    words
}
