//! Words, and tables in which a phrase is found however its words are inflected.

use std::collections::HashMap;

use rust_stemmers::{Algorithm, Stemmer};

/// Past participles that no stemmer can trace to their verb.
const IRREGULAR: [(&str, &str); 6] = [
    ("built", "build"),
    ("drawn", "draw"),
    ("rebuilt", "rebuild"),
    ("rewritten", "rewrite"),
    ("written", "write"),
    ("wrote", "write"),
];

/// British endings, and the American ones that the vocabulary uses.
const SPELLINGS: [(&str, &str); 8] = [
    ("ise", "ize"),
    ("ised", "ized"),
    ("ises", "izes"),
    ("ising", "izing"),
    ("yse", "yze"),
    ("ysed", "yzed"),
    ("yses", "yzes"),
    ("ysing", "yzing"),
];

/// One word, in lower case.
#[derive(Clone)]
pub struct Word {
    pub text: String,
    stem: String,
}

impl Word {
    pub fn new(text: &str) -> Self {
        let stemmer = Stemmer::create(Algorithm::English);
        let mut stem = stemmer.stem(&regular_spelling(text)).into_owned();
        // The stemmer takes one `d` from "adding", as it must from "padding", and leaves "add" whole.
        if stem.ends_with("dd") {
            stem.pop();
        }
        Self {
            stem,
            text: text.into(),
        }
    }

    pub fn is_in(&self, list: &[&str]) -> bool {
        list.contains(&self.text.as_str())
    }

    pub fn is_code(&self) -> bool {
        self.text.contains('_')
    }

    pub fn is_past(&self) -> bool {
        (self.text.ends_with("ed") && !self.text.ends_with("eed") && self.text != self.stem)
            || IRREGULAR.iter().any(|(past, _)| *past == self.text)
    }

    pub fn is_inflected(&self) -> bool {
        let has_ending = self.text.ends_with("ing") || self.text.ends_with('s');
        self.is_past() || (has_ending && self.text != self.stem)
    }

    /// A shared stem is not enough, because "designer" and "important" are not "design" and
    /// "import". An entry that is itself inflected, such as "failing", matches only that form.
    fn is_form_of(&self, entry: &Self) -> bool {
        let is_plural_of_derived =
            self.text.ends_with('s') && self.text.len() > entry.text.len() + 2;
        if self.stem != entry.stem || is_plural_of_derived {
            return false;
        }
        self.text == entry.text
            || regular_spelling(&self.text) == regular_spelling(&entry.text)
            || (self.is_inflected() && !entry.is_inflected())
    }
}

fn regular_spelling(text: &str) -> String {
    if let Some((_, verb)) = IRREGULAR.iter().find(|(past, _)| *past == text) {
        return (*verb).into();
    }
    for (british, american) in SPELLINGS {
        if let Some(start) = text.strip_suffix(british) {
            return format!("{start}{american}");
        }
    }
    text.into()
}

pub fn spelled(words: &[Word]) -> String {
    let texts: Vec<&str> = words.iter().map(|word| word.text.as_str()).collect();
    texts.join(" ")
}

/// Phrases, each with a meaning.
pub struct Phrases<T> {
    by_first_stem: HashMap<String, Vec<Entry<T>>>,
}

struct Entry<T> {
    phrase: Vec<Word>,
    meaning: T,
    /// Whether any word with the same stem will do, so that "deployment" matches "deploy".
    takes_any_form: bool,
}

impl<T> Entry<T> {
    fn matches(&self, words: &[Word]) -> bool {
        words.iter().zip(&self.phrase).all(|(word, own)| {
            if self.takes_any_form {
                word.stem == own.stem
            } else {
                word.is_form_of(own)
            }
        })
    }
}

/// A phrase of a table, as the request words it.
#[derive(Clone, Copy)]
pub struct Found<'w, T> {
    pub words: &'w [Word],
    pub meaning: T,
}

impl<T: Copy> Phrases<T> {
    pub fn new() -> Self {
        Self {
            by_first_stem: HashMap::new(),
        }
    }

    /// The phrase will match its inflections, but not the words that are derived from it.
    pub fn insert_inflections(&mut self, phrase: &str, meaning: T) {
        self.insert(Entry {
            phrase: phrase.split(' ').map(Word::new).collect(),
            meaning,
            takes_any_form: false,
        });
    }

    pub fn insert_any_form(&mut self, phrase: Vec<Word>, meaning: T) {
        self.insert(Entry {
            phrase,
            meaning,
            takes_any_form: true,
        });
    }

    fn insert(&mut self, entry: Entry<T>) {
        if let Some(first) = entry.phrase.first() {
            let entries = self.by_first_stem.entry(first.stem.clone()).or_default();
            entries.push(entry);
        }
    }

    /// Yields every phrase that `words` start with, in the order of insertion.
    pub fn starting<'w>(&self, words: &'w [Word]) -> impl Iterator<Item = Found<'w, T>> {
        let entries = words
            .first()
            .and_then(|first| self.by_first_stem.get(&first.stem));
        entries.into_iter().flatten().filter_map(|entry| {
            let words = words.get(..entry.phrase.len())?;
            entry.matches(words).then_some(Found {
                words,
                meaning: entry.meaning,
            })
        })
    }

    /// Finds the longest phrase that `words` start with.
    pub fn longest<'w>(&self, words: &'w [Word]) -> Option<Found<'w, T>> {
        self.starting(words).max_by_key(|found| found.words.len())
    }

    /// Finds the phrases anywhere in `words`, from left to right and without overlap.
    pub fn all<'w>(&self, mut words: &'w [Word]) -> Vec<Found<'w, T>> {
        let mut all = Vec::new();
        while !words.is_empty() {
            let found = self.longest(words);
            words = &words[found.map_or(1, |found| found.words.len())..];
            all.extend(found);
        }
        all
    }
}

#[cfg(test)]
mod tests {
    use super::Word;

    #[test]
    fn inflections_and_british_spellings_match_but_derived_words_do_not() {
        for (word, entry, expected) in [
            ("planning", "plan", true),
            ("adding", "add", true),
            ("ad", "add", false),
            ("fixes", "fix", true),
            ("prioritised", "prioritize", true),
            ("analyse", "analyze", true),
            ("rewritten", "rewrite", true),
            ("designer", "design", false),
            ("reviewers", "review", false),
            ("important", "import", false),
            ("block", "blocked", false),
        ] {
            let actual = Word::new(word).is_form_of(&Word::new(entry));
            assert_eq!(actual, expected, "{word}");
        }
    }
}
