//! The shape of `vocabulary.toml`, whose comments say what each list is for.

use serde::Deserialize;

use super::meaning::{Question, Role, Topic, Verb};
use crate::wide::phrases::{Phrases, Word};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct File {
    pub labels: Vec<Group<Role>>,
    pub verbs: Vec<Group<Verb>>,
    pub nouns: Vec<Group<Topic>>,
    pub questions: Vec<Group<Question>>,
    pub cues: Vec<Group<Role>>,
    pub documents: Vec<Group<Role>>,
    pub grammar: Grammar,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Group<T> {
    meaning: T,
    phrases: WordList,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Grammar {
    pub wishes: WordList,
    pub appeals: WordList,
    pub fillers: WordList,
    pub determiners: WordList,
    pub particles: WordList,
    pub phrase_ends: WordList,
    pub finite_verbs: WordList,
    pub take_a_clause: WordList,
    pub negations: WordList,
    pub complaints: WordList,
    pub empty_heads: WordList,
    pub speakers: WordList,
    pub plain_words: WordList,
    pub also_nouns: WordList,
    pub words_of_chat: WordList,
}

#[derive(Deserialize)]
#[serde(from = "String")]
pub struct WordList(Vec<String>);

impl From<String> for WordList {
    fn from(text: String) -> Self {
        let entries = text
            .split(',')
            .map(str::trim)
            .filter(|entry| !entry.is_empty());
        Self(entries.map(String::from).collect())
    }
}

impl WordList {
    pub fn has(&self, word: &Word) -> bool {
        self.0.contains(&word.text)
    }
}

impl File {
    pub fn read() -> Self {
        toml::from_str(include_str!("../../../vocabulary.toml"))
            .expect("a test has read this very file")
    }
}

pub fn table<T: Copy>(groups: &[Group<T>]) -> Phrases<T> {
    let mut table = Phrases::new();
    for group in groups {
        for phrase in &group.phrases.0 {
            table.insert_inflections(phrase, group.meaning);
        }
    }
    table
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    fn assert_no_repeats<T>(groups: &[Group<T>]) {
        let mut seen = HashSet::new();
        for phrase in groups.iter().flat_map(|group| &group.phrases.0) {
            assert!(seen.insert(phrase), "{phrase:?} is listed twice");
            assert!(!phrase.contains('\n'), "{phrase:?} lacks a comma");
        }
    }

    #[test]
    fn no_phrase_has_two_meanings() {
        let file = File::read();
        assert_no_repeats(&file.labels);
        assert_no_repeats(&file.verbs);
        assert_no_repeats(&file.nouns);
        assert_no_repeats(&file.questions);
        assert_no_repeats(&file.cues);
    }
}
