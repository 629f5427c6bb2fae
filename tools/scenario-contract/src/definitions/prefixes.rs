//! Narrows the definitions that a step can match by the plain text that each starts with.

use super::{Definition, Syntax};

/// Plain text that every match starts with, but for case.
pub(super) fn prefix(definition: &Definition) -> &str {
    let text = definition.text.as_deref().unwrap_or_default();
    let text = match definition.syntax {
        Syntax::Regex { start, .. } if text.contains('|') || !(start || text.starts_with('^')) => {
            ""
        }
        Syntax::Regex { .. } => text.trim_start_matches('^'),
        _ => text,
    };
    let plain = &text[..text
        .find(|c: char| !c.is_ascii_alphanumeric() && c != ' ')
        .unwrap_or(text.len())];
    // The last word may be one of some alternatives, and its last letter or space optional.
    &plain[..plain.rfind(' ').unwrap_or_default()]
}

pub(super) struct Prefixes {
    /// In lower case, each with its place among those given.
    sorted: Vec<(String, usize)>,
    /// For each of `sorted`, the nearest earlier one that it starts with.
    parents: Vec<Option<usize>>,
}

impl Prefixes {
    pub fn new<'a>(prefixes: impl Iterator<Item = &'a str>) -> Self {
        let mut all = Self {
            sorted: prefixes.map(str::to_ascii_lowercase).zip(0..).collect(),
            parents: Vec::new(),
        };
        all.sorted.sort();
        for (at, (own, _)) in all.sorted.iter().enumerate() {
            let parent = all
                .ancestry(at.checked_sub(1))
                .find(|&it| own.starts_with(&all.sorted[it].0));
            all.parents.push(parent);
        }
        all
    }

    /// The place of each prefix that `text` starts with. All are ancestors of the last that sorts before it.
    pub fn starting(&self, text: &str) -> impl Iterator<Item = usize> {
        let text = text.to_ascii_lowercase();
        let last = self
            .sorted
            .partition_point(|(prefix, _)| *prefix <= text)
            .checked_sub(1);
        self.ancestry(last)
            .map(|at| &self.sorted[at])
            .filter(move |it| text.starts_with(&it.0))
            .map(|it| it.1)
    }

    fn ancestry(&self, from: Option<usize>) -> impl Iterator<Item = usize> {
        std::iter::successors(from, |&at| self.parents[at])
    }
}

#[test]
fn finds_the_same_prefixes_as_trying_each() {
    let prefixes = ["a b", "", "A", "a b c", "b", "a b", "a c", "ab", "", "a bb"];
    let index = Prefixes::new(prefixes.into_iter());
    for text in prefixes
        .into_iter()
        .chain(["a b d", "A B C D", "a a", "c", "é", "abc", "a bc"])
    {
        let mut found: Vec<usize> = index.starting(text).collect();
        found.sort_unstable();
        let starts = |at: &usize| {
            text.to_lowercase()
                .starts_with(&prefixes[*at].to_lowercase())
        };
        assert_eq!(
            found,
            (0..prefixes.len()).filter(starts).collect::<Vec<_>>(),
            "{text}"
        );
    }
}
