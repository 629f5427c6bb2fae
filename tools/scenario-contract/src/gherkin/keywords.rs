//! Gherkin's keywords, in each of its languages.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::sync::LazyLock;

use serde_json::Value;

const TABLE: &str = include_str!("../../../../third_party/gherkin/gherkin-languages.json");

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Heading {
    Feature,
    Rule,
    Background,
    Scenario,
    Outline,
    Examples,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum StepKind {
    Given,
    When,
    Then,
}

#[derive(Debug)]
pub struct Keywords {
    pub language: String,
    pub headings: Vec<(String, Heading)>,
    /// Longest first, since one can start another. Most end in a space.
    pub steps: Vec<(String, Option<StepKind>)>,
}

static LANGUAGES: LazyLock<HashMap<String, Keywords>> = LazyLock::new(|| {
    let table: HashMap<String, Value> =
        serde_json::from_str(TABLE).expect("the keyword table is valid JSON");
    table
        .into_iter()
        .map(|(language, words)| (language.clone(), Keywords::new(language, &words)))
        .collect()
});

impl Keywords {
    fn new(language: String, words: &Value) -> Self {
        fn tagged<T: Copy>(words: &Value, kinds: &[(&str, T)]) -> Vec<(String, T)> {
            let of_kind = |&(key, kind): &(&str, T)| {
                words[key]
                    .as_array()
                    .into_iter()
                    .flatten()
                    .filter_map(move |word| Some((word.as_str()?.to_owned(), kind)))
            };
            kinds.iter().flat_map(of_kind).collect()
        }
        use Heading::{Background, Examples, Feature, Outline, Rule, Scenario};
        use StepKind::{Given, Then, When};
        let headings = [
            ("feature", Feature),
            ("rule", Rule),
            ("background", Background),
            ("scenario", Scenario),
            ("scenarioOutline", Outline),
            ("examples", Examples),
        ];
        let mut steps = tagged(
            words,
            &[
                ("and", None),
                ("but", None),
                ("given", Some(Given)),
                ("when", Some(When)),
                ("then", Some(Then)),
            ],
        );
        steps.sort_by_key(|(word, _)| Reverse(word.len()));
        Self {
            language,
            headings: tagged(words, &headings),
            steps,
        }
    }

    pub fn of(language: &str) -> Option<&'static Self> {
        LANGUAGES.get(language)
    }

    pub fn english() -> &'static Self {
        &LANGUAGES["en"]
    }

    pub fn all() -> impl Iterator<Item = &'static Self> {
        LANGUAGES.values()
    }

    /// With the name after it.
    pub fn heading<'a>(&self, line: &'a str) -> Option<(Heading, &'a str)> {
        let (word, name) = line.split_once(':')?;
        self.headings
            .iter()
            .find(|(own, _)| same_words(own, word))
            .map(|(_, heading)| (*heading, name.trim()))
    }

    pub fn step<'a>(&self, line: &'a str) -> Option<(Option<StepKind>, &'a str)> {
        let after = |word: &str| {
            line.strip_prefix(word).or_else(|| {
                line.strip_prefix(word.strip_suffix(' ')?)?
                    .strip_prefix('\u{a0}')
            })
        };
        self.steps
            .iter()
            .find_map(|(word, kind)| Some((*kind, after(word)?.trim())))
    }
}

/// A no-break space reads as a space.
fn same_words(one: &str, other: &str) -> bool {
    one.chars()
        .eq(other.chars().map(|c| if c == '\u{a0}' { ' ' } else { c }))
}
