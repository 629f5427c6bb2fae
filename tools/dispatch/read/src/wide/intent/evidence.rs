//! What the words of a request say about its role, and how that is weighed.

use std::fmt;

use crate::wide::grammar;
use crate::wide::phrases::{Found, Word, spelled};
use crate::wide::vocabulary::{Role, Topic, VOCABULARY};

pub enum Intent {
    /// A verb says what is wanted.
    Asked(Evidence),
    /// A question or a description points to one role.
    Implied(Evidence),
    /// The request points to several roles equally, or to none.
    Unclear(Vec<Evidence>),
}

pub struct Evidence {
    pub role: Role,
    /// The words that point to the role, and the part that they play.
    pub(super) source: String,
}

impl fmt::Display for Evidence {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} points to {}", self.source, self.role.name())
    }
}

/// How surely a part of a request says what is wanted. The surest comes first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Mood {
    Command,
    Question,
    /// The verb may be a noun in a list, or tell of work that is done.
    Aside,
    /// The verb is not in the vocabulary.
    Guess,
}

pub(super) struct Reading {
    pub(super) mood: Mood,
    pub(super) evidence: Evidence,
}

/// The last noun of an English phrase is its head: a "review page" is a page.
pub(super) fn head_noun(phrase: &[Word]) -> Option<Found<'_, Topic>> {
    let noun = VOCABULARY.nouns.all(phrase).pop()?;
    let last = noun.words.last()?;
    let tail = phrase.rsplit(|word| word.text == last.text).next()?;
    // A "plan selector" is no plan, though a "README badge" is still the curator's.
    match noun.meaning {
        Topic::Work(role) if role != Role::Curator && grammar::is_compound_tail(tail) => None,
        _ => Some(noun),
    }
}

/// The role with the most phrases wins.
pub(super) fn vote(cues: Vec<Found<'_, Role>>) -> Intent {
    let votes = |role| cues.iter().filter(|cue| cue.meaning == role).count();
    let most = cues.iter().map(|cue| votes(cue.meaning)).max();
    let mut leaders: Vec<Evidence> = Vec::new();
    for cue in &cues {
        let role = cue.meaning;
        if Some(votes(role)) == most && leaders.iter().all(|leader| leader.role != role) {
            let source = format!("the phrase '{}'", spelled(cue.words));
            leaders.push(Evidence { role, source });
        }
    }
    if leaders.len() == 1 {
        Intent::Implied(leaders.remove(0))
    } else {
        Intent::Unclear(leaders)
    }
}

/// Finds a document that the words are about. In "the docs build", they are about a build.
pub(super) fn document_in(words: &[Word]) -> Option<Found<'_, Role>> {
    (0..words.len()).find_map(|start| {
        let document = VOCABULARY.documents.longest(&words[start..])?;
        let next = VOCABULARY
            .nouns
            .longest(&words[start + document.words.len()..]);
        let is_modifier = next.is_some_and(|noun| matches!(noun.meaning, Topic::Code));
        (!is_modifier).then_some(document)
    })
}
