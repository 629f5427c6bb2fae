//! The wide router's English: what each verb, noun, question and telling phrase means.
//!
//! An entry is written in its plain American form, and matches its inflections too. One that is
//! written inflected, such as "blocked", matches only that form.

mod cues;
mod meaning;
mod nouns;
mod questions;
mod verbs;

use std::sync::LazyLock;

use super::phrases::{Phrases, Word};
use crate::roles::ROLES;
pub use meaning::{
    ARCHITECT, CURATOR, DESIGNER, IMPLEMENTER, MANAGER, PLANNER, Question, RESEARCHER, REVIEWER,
    RoleName, Topic, Verb,
};

pub struct Vocabulary {
    pub verbs: Phrases<Verb>,
    /// The verbs of Spec Kitty's table.
    pub canonical_verbs: Phrases<RoleName>,
    pub nouns: Phrases<Topic>,
    pub questions: Phrases<Question>,
    /// Phrases that point to a role wherever they stand.
    pub cues: Phrases<RoleName>,
}

pub static VOCABULARY: LazyLock<Vocabulary> = LazyLock::new(|| Vocabulary {
    verbs: Phrases::from_groups(verbs::GROUPS),
    canonical_verbs: Phrases::from_groups(&ROLES.map(|role| (role.name, role.verbs))),
    nouns: Phrases::from_groups(nouns::GROUPS),
    questions: Phrases::from_groups(questions::GROUPS),
    cues: Phrases::from_groups(cues::GROUPS),
});

impl Vocabulary {
    /// Whether a word tells of a kind of work, and not of a subject.
    pub fn is_about_work(&self, word: &[Word]) -> bool {
        self.verbs.longest(word).is_some() || self.cues.longest(word).is_some()
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    fn assert_no_repeats<T>(groups: &[(T, &[&str])]) {
        let mut seen = HashSet::new();
        for phrase in groups.iter().flat_map(|(_, phrases)| *phrases) {
            assert!(seen.insert(phrase), "{phrase:?} is listed twice");
        }
    }

    #[test]
    fn no_phrase_has_two_meanings() {
        assert_no_repeats(verbs::GROUPS);
        assert_no_repeats(nouns::GROUPS);
        assert_no_repeats(questions::GROUPS);
        assert_no_repeats(cues::GROUPS);
    }

    #[test]
    fn each_verb_of_spec_kitty_keeps_its_role() {
        for role in ROLES {
            // Alone, "order" is as likely to be about lunch, so it needs an object.
            for verb in role.verbs.iter().filter(|verb| **verb != "order") {
                let words = [Word::new(verb)];
                let found = VOCABULARY.verbs.longest(&words);
                let usual = found.and_then(|found| found.meaning.usual_role());
                assert_eq!(usual, Some(role.name), "{verb}");
            }
        }
    }
}
