//! Reads a command, such as "could you write a spec".

use super::evidence::{Evidence, Intent, Mood, Reading, document_in, head_noun, vote};
use super::question;
use crate::wide::grammar;
use crate::wide::phrases::{Found, Word, spelled};
use crate::wide::vocabulary::{Role, Topic, VOCABULARY, Verb};

pub fn read(part: &[Word], is_first: bool) -> Option<Reading> {
    if question::opening(part).is_some() || grammar::is_prohibition(part) {
        return None;
    }
    if let Some(reading) = read_opening(part, is_first) {
        return Some(reading);
    }
    // The request may start in mid-clause, as in "the parser needs to be reviewed".
    grammar::inner_requests(part).find_map(|inner| read_opening(inner, is_first))
}

/// Reads the verb that `words` open with, after any polite words.
fn read_opening(words: &[Word], is_first: bool) -> Option<Reading> {
    let opening = grammar::after_fillers(words);
    let fillers = &words[..words.len() - opening.len()];
    let is_wish = fillers.iter().any(grammar::is_wish);
    let Some(verb) = VOCABULARY.verbs.longest(opening) else {
        // "We need a plan" asks for as much as "make a plan" does.
        if !is_wish {
            return read_unknown_verb(opening);
        }
        let wish = Found {
            words: fillers,
            meaning: Verb::Light,
        };
        return Some(Reading {
            mood: Mood::Command,
            evidence: weigh_verb(wish, opening)?,
        });
    };
    let rest = &opening[verb.words.len()..];
    let head = verb.words.first()?;
    let mood = if fillers.iter().any(grammar::is_appeal) {
        Mood::Command
    } else if grammar::is_subject(verb.words, rest) || grammar::is_noun(verb.words, rest) {
        return None;
    } else if head.is_inflected() && (!is_first || fillers.iter().any(grammar::is_speaker)) {
        // This only describes, as in "I reviewed it" or "it stops and reports an error".
        return None;
    } else if rest.is_empty() && matches!(verb.meaning, Verb::Make | Verb::Mend) {
        // In "fix and extend the guide", only the next verb has the object that decides.
        Mood::Guess
    } else if head.is_past() || !(is_first || grammar::starts_with_object(rest)) {
        Mood::Aside
    } else {
        Mood::Command
    };
    let evidence = weigh_verb(verb, rest)?;
    Some(Reading { mood, evidence })
}

/// No list holds every verb, so one that is not known takes its role from its object.
fn read_unknown_verb(words: &[Word]) -> Option<Reading> {
    if !grammar::has_unknown_verb(words) {
        return None;
    }
    let (words, rest) = words.split_at_checked(1)?;
    let meaning = Verb::Light;
    Some(Reading {
        mood: Mood::Guess,
        evidence: weigh_verb(Found { words, meaning }, rest)?,
    })
}

/// Works out a verb's role from the verb itself and the words after it.
fn weigh_verb(verb: Found<'_, Verb>, rest: &[Word]) -> Option<Evidence> {
    let source = format!("the leading verb '{}'", spelled(verb.words));
    let edits = matches!(verb.meaning, Verb::Make | Verb::Mend | Verb::Tidy);
    if edits && let Some(document) = document_in(rest) {
        return Some(Evidence {
            role: document.meaning,
            source: format!("{source} with '{}'", spelled(document.words)),
        });
    }
    let is_vague = verb.meaning.usual_role().is_none();
    let mut object = object_of(rest);
    // A vague verb has nothing else to go on, so any later noun will do.
    if is_vague && object.is_none() {
        object = VOCABULARY.nouns.all(rest).into_iter().next();
    }
    let names_work = object.is_some_and(|noun| matches!(noun.meaning, Topic::Work(_)));
    // In "make the page prettier", the last word says more than the object does.
    if is_vague
        && !names_work
        && let Intent::Implied(cue) = vote(cues_after(verb.meaning, rest))
    {
        return Some(Evidence {
            role: cue.role,
            source: format!("{source} with {}", cue.source),
        });
    }
    if let Some(noun) = object
        && let Some(role) = role_for(verb.meaning, noun.meaning)
    {
        return Some(Evidence {
            role,
            source: format!("{source} with the object '{}'", spelled(noun.words)),
        });
    }
    Some(Evidence {
        role: verb.meaning.usual_role()?,
        source,
    })
}

/// To "propose a way to handle errors" is no report of a fault.
fn cues_after(verb: Verb, rest: &[Word]) -> Vec<Found<'_, Role>> {
    let mut cues = VOCABULARY.cues.all(rest);
    if matches!(verb, Verb::Shape(_) | Verb::ShapeAnything) {
        cues.retain(|cue| cue.meaning != Role::Implementer);
    }
    cues
}

/// Finds the noun that a verb acts on. In "add a note to the docs", the place says the most.
fn object_of(rest: &[Word]) -> Option<Found<'_, Topic>> {
    let object = grammar::noun_phrase(rest);
    let place = grammar::destination(rest).and_then(head_noun);
    place.or_else(|| head_noun(object))
}

/// Returns the role that an object gives a verb, or `None` if it leaves the verb as it is.
fn role_for(verb: Verb, object: Topic) -> Option<Role> {
    match (verb, object) {
        (Verb::Mend, Topic::Work(Role::Curator)) => Some(Role::Curator),
        (Verb::Firm(_) | Verb::Mend, _) => None,
        (Verb::Examine(_) | Verb::Light, Topic::Change) => Some(Role::Reviewer),
        (Verb::Examine(_), Topic::Work(Role::Manager)) => Some(Role::Manager),
        (Verb::Examine(_), Topic::Facts) => Some(Role::Researcher),
        (Verb::Examine(_), _) => None,
        // To "add metrics" is to write code, though to "gather metrics" is research.
        (Verb::Make | Verb::Tidy, Topic::Facts) => Some(Role::Implementer),
        (_, Topic::Facts) => Some(Role::Researcher),
        (_, Topic::Work(role)) => Some(role),
        (Verb::Shape(_) | Verb::ShapeAnything, Topic::Structure)
        | (Verb::ShapeAnything, Topic::Code) => Some(Role::Architect),
        (Verb::Shape(_) | Verb::ShapeAnything, Topic::Screen) => Some(Role::Designer),
        (Verb::Shape(_) | Verb::ShapeAnything, _) => None,
        (Verb::Make | Verb::Tidy | Verb::Light, _) => Some(Role::Implementer),
    }
}
