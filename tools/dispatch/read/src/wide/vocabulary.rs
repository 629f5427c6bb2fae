//! The wide router's English: what each verb, noun, question and telling phrase means.
//!
//! The words stand in `vocabulary.toml`, which is built into the program.

mod file;
mod meaning;

use std::sync::LazyLock;

use super::phrases::{Phrases, Word};
use crate::roles::ROLES;
use file::{File, Grammar};
pub use meaning::{Question, Role, Topic, Verb};

pub struct Vocabulary {
    /// The words that can stand before a title, as in `feat:` or `[Bug]`.
    pub labels: Phrases<Role>,
    pub verbs: Phrases<Verb>,
    /// The verbs of Spec Kitty's table.
    pub canonical_verbs: Phrases<()>,
    pub nouns: Phrases<Topic>,
    pub questions: Phrases<Question>,
    /// Phrases that point to a role wherever they stand.
    pub cues: Phrases<Role>,
    /// The nouns that make any edit the work of whoever keeps the documents.
    pub documents: Phrases<Role>,
}

static FILE: LazyLock<File> = LazyLock::new(File::read);

pub static GRAMMAR: LazyLock<&Grammar> = LazyLock::new(|| &FILE.grammar);

pub static VOCABULARY: LazyLock<Vocabulary> = LazyLock::new(|| {
    let mut canonical_verbs = Phrases::new();
    for verb in ROLES.iter().flat_map(|role| role.verbs) {
        canonical_verbs.insert_inflections(verb, ());
    }
    Vocabulary {
        labels: file::table(&FILE.labels),
        verbs: file::table(&FILE.verbs),
        canonical_verbs,
        nouns: file::table(&FILE.nouns),
        questions: file::table(&FILE.questions),
        cues: file::table(&FILE.cues),
        documents: file::table(&FILE.documents),
    }
});

impl Vocabulary {
    /// Whether a word tells of a kind of work, and not of a subject.
    pub fn is_about_work(&self, word: &[Word]) -> bool {
        self.verbs.longest(word).is_some() || self.cues.longest(word).is_some()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_verb_of_spec_kitty_keeps_its_role() {
        for role in ROLES {
            // Alone, "order" is as likely to be about lunch, so it needs an object.
            for verb in role.verbs.iter().filter(|verb| **verb != "order") {
                let words = [Word::new(verb)];
                let found = VOCABULARY.verbs.longest(&words);
                let usual = found.and_then(|found| found.meaning.usual_role());
                assert_eq!(usual.map(Role::name), Some(role.name), "{verb}");
            }
        }
    }
}
