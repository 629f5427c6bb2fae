//! Reads a question, such as "why is the build slow".

use super::evidence::{Evidence, Intent, Mood, Reading, vote};
use crate::wide::grammar;
use crate::wide::phrases::{Found, Word, spelled};
use crate::wide::vocabulary::{Question, Role, Topic, VOCABULARY};

/// Finds the opening of a question. "Can you" opens a command, so the table lacks it.
pub fn opening(words: &[Word]) -> Option<(Found<'_, Question>, &[Word])> {
    let filler_count = words.len() - grammar::after_fillers(words).len();
    if let Some(reported) = grammar::reported_question(words) {
        return Some((VOCABULARY.questions.longest(reported)?, reported));
    }
    for start in 0..=filler_count {
        // "We should" and "we are" only look like the questions "should" and "are".
        if words[..start].last().is_some_and(grammar::is_speaker) {
            break;
        }
        // "If" asks only after a verb such as "see". At the start it sets a condition.
        if let Some(opening) = VOCABULARY.questions.longest(&words[start..])
            && spelled(opening.words) != "if"
        {
            return Some((opening, &words[start..]));
        }
    }
    None
}

pub fn read(clause: &[Word]) -> Option<Reading> {
    let (opening, words) = opening(clause)?;
    let mut source = format!("the question '{}'", spelled(opening.words));
    let role = if let Question::Firm(role) = opening.meaning {
        role
    } else if let Intent::Implied(cue) = vote(question_cues(opening.meaning, words)) {
        source += &format!(" with {}", cue.source);
        cue.role
    } else {
        role_by_subject(opening.meaning, words)?
    };
    Some(Reading {
        mood: Mood::Question,
        evidence: Evidence { role, source },
    })
}

/// Whoever asks about a fault wants it explained, and has not yet asked for a repair.
fn question_cues(question: Question, words: &[Word]) -> Vec<Found<'_, Role>> {
    let mut cues = VOCABULARY.cues.all(words);
    if matches!(question, Question::Advice) {
        // An API can "look like" something too, and not to a designer.
        let subject = VOCABULARY.nouns.all(words).first().map(|noun| noun.meaning);
        if matches!(subject, Some(Topic::Structure)) {
            cues.retain(|cue| cue.meaning != Role::Designer);
        }
    } else if cues.iter().all(|cue| cue.meaning == Role::Implementer) {
        for cue in &mut cues {
            cue.meaning = Role::Researcher;
        }
    }
    cues.retain(|cue| cue.meaning != Role::Implementer);
    cues
}

/// A question about nothing that a project has, such as the weather, gets no role.
fn role_by_subject(question: Question, words: &[Word]) -> Option<Role> {
    if grammar::asks_how_it_goes(words) {
        return Some(Role::Manager);
    }
    let nouns = VOCABULARY.nouns.all(words);
    // In "how should the error screen look", the subject is the screen.
    let subject = nouns
        .iter()
        .find(|noun| !matches!(noun.meaning, Topic::Code));
    let topic = match subject.or(nouns.first()) {
        Some(noun) => noun.meaning,
        None if words.iter().any(Word::is_code) => Topic::Code,
        None if words.iter().any(grammar::is_the_team) => Topic::Code,
        None if grammar::asks_how_it_works(words) => Topic::Code,
        None => return None,
    };
    match (question, topic) {
        (Question::Advice, Topic::Work(role)) => Some(role),
        (Question::Advice, Topic::Screen) => Some(Role::Designer),
        (Question::Advice | Question::YesOrNo, Topic::Change) => Some(Role::Reviewer),
        (Question::Advice, _) => Some(Role::Architect),
        (_, Topic::Work(role @ (Role::Manager | Role::Planner))) => Some(role),
        _ => Some(Role::Researcher),
    }
}
