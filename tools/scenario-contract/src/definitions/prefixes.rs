//! Narrows the definitions that a step can match by the plain text that each starts with, so that
//! a step is tried against a few regular expressions and not against thousands.

use super::definition::{Anchoring, Definition, Syntax};

/// Returns plain text that every matching step starts with, ignoring case. It may be empty.
pub(super) fn prefix(definition: &Definition) -> &str {
    let mut text = definition.text.as_deref().unwrap_or_default();
    if let Syntax::Regex(anchoring) = definition.syntax {
        let matches_from_start = anchoring != Anchoring::Anywhere || text.starts_with('^');
        if !matches_from_start || text.contains('|') {
            return "";
        }
        text = text.trim_start_matches('^');
    }
    let plain_length = text
        .find(|c: char| !c.is_ascii_alphanumeric() && c != ' ')
        .unwrap_or(text.len());
    // The last word is left out, because the mark after it may make it optional, as in `carts?`,
    // or one of several, as in `cart/basket`.
    let last_space = text[..plain_length].rfind(' ').unwrap_or_default();
    &text[..last_space]
}

/// A set of prefixes, sorted and linked into a tree.
pub(super) struct Prefixes {
    sorted: Vec<Node>,
}

struct Node {
    /// The prefix, in lower case.
    text: String,
    /// The prefix's position in the order that it was given in.
    id: usize,
    /// The nearest earlier node that this one starts with.
    parent: Option<usize>,
}

impl Prefixes {
    pub fn new<'a>(prefixes: impl Iterator<Item = &'a str>) -> Self {
        let mut texts: Vec<(String, usize)> =
            prefixes.map(str::to_ascii_lowercase).zip(0..).collect();
        texts.sort();

        let mut tree = Self {
            sorted: Vec::with_capacity(texts.len()),
        };
        for (text, id) in texts {
            let previous = tree.sorted.len().checked_sub(1);
            let parent = tree
                .ancestry(previous)
                .find(|&at| text.starts_with(&tree.sorted[at].text));
            tree.sorted.push(Node { text, id, parent });
        }
        tree
    }

    /// Yields the original position of each prefix that `text` starts with.
    pub fn of(&self, text: &str) -> impl Iterator<Item = usize> {
        let text = text.to_ascii_lowercase();
        // Every prefix of `text` is the last node that sorts before it, or an ancestor of that.
        let count_before = self.sorted.partition_point(|node| node.text <= text);
        self.ancestry(count_before.checked_sub(1))
            .map(|at| &self.sorted[at])
            .filter(move |node| text.starts_with(&node.text))
            .map(|node| node.id)
    }

    /// Yields `node`, its parent, that one's parent, and so on.
    fn ancestry(&self, node: Option<usize>) -> impl Iterator<Item = usize> {
        std::iter::successors(node, |&at| self.sorted[at].parent)
    }
}

#[test]
fn finds_the_same_prefixes_as_trying_each() {
    let prefixes = ["a b", "", "A", "a b c", "b", "a b", "a c", "ab", "", "a bb"];
    let other_texts = ["a b d", "A B C D", "a a", "c", "é", "abc", "a bc"];
    let tree = Prefixes::new(prefixes.into_iter());
    for text in prefixes.into_iter().chain(other_texts) {
        let mut found: Vec<usize> = tree.of(text).collect();
        found.sort_unstable();
        let lower = text.to_lowercase();
        let expected: Vec<usize> = (0..prefixes.len())
            .filter(|&at| lower.starts_with(&prefixes[at].to_lowercase()))
            .collect();
        assert_eq!(found, expected, "{text}");
    }
}
