//! As much English grammar as it takes to find a clause's verb and that verb's object.

use super::phrases::Word;
use super::vocabulary::{GRAMMAR, VOCABULARY};
use crate::words::STOP_WORDS;

/// A subject such as "order history page" is seldom longer than this.
const MAX_SUBJECT_WORDS: usize = 4;

pub fn is_wish(word: &Word) -> bool {
    GRAMMAR.wishes.has(word)
}

pub fn is_appeal(word: &Word) -> bool {
    GRAMMAR.appeals.has(word) || is_wish(word)
}

pub fn is_also_a_noun(word: &Word) -> bool {
    GRAMMAR.also_nouns.has(word)
}

pub fn is_complaint(word: &Word) -> bool {
    GRAMMAR.complaints.has(word)
}

/// Whether the words after a noun make it a mere modifier, as "name" does in "plan name".
pub fn is_compound_tail(words: &[Word]) -> bool {
    words
        .first()
        .is_some_and(|next| has_content(next) && !GRAMMAR.empty_heads.has(next) && !next.is_past())
}

/// Whether a question asks how a thing works, as "how is the discount calculated" does.
pub fn asks_how_it_works(question: &[Word]) -> bool {
    let [first, .., last] = question else {
        return false;
    };
    first.text == "how" && (last.is_past() || last.is_in(&["work", "works"]))
}

/// Whether a question asks for news, as "how is the launch going" does.
pub fn asks_how_it_goes(question: &[Word]) -> bool {
    let [first, .., last] = question else {
        return false;
    };
    first.text == "how" && last.is_in(&["going", "progressing"])
}

pub fn is_speaker(word: &Word) -> bool {
    GRAMMAR.speakers.has(word)
}

/// Whether a clause has the shape of a command, as "frobnicate the parser" has.
pub fn has_unknown_verb(words: &[Word]) -> bool {
    let [verb, rest @ ..] = words else {
        return false;
    };
    let object = match rest {
        [particle, object @ ..] if GRAMMAR.particles.has(particle) => object,
        _ => rest,
    };
    let may_be_verb = has_content(verb) && !verb.is_inflected() && !is_speaker(verb);
    may_be_verb && !GRAMMAR.finite_verbs.has(verb) && starts_with_object(object)
}

/// Returns "how it works" of "tell me how it works".
pub fn reported_question(words: &[Word]) -> Option<&[Word]> {
    match after_fillers(words) {
        [verb, listener, question @ ..] if listener.is_in(&["me", "us"]) => {
            verb.is_in(&["tell", "show"]).then_some(question)
        }
        [verb, question @ ..] if verb.is_in(&["see", "know", "wonder"]) => Some(question),
        _ => None,
    }
}

/// Whether a clause is talk between people, as "thanks for the file" and "I love this app" are.
pub fn is_chat(clause: &[Word]) -> bool {
    clause.iter().any(|word| GRAMMAR.words_of_chat.has(word))
}

pub fn is_the_team(word: &Word) -> bool {
    word.is_in(&["we", "our"])
}

pub fn has_content(word: &Word) -> bool {
    let lists = [
        &GRAMMAR.fillers,
        &GRAMMAR.determiners,
        &GRAMMAR.phrase_ends,
        &GRAMMAR.plain_words,
    ];
    !word.is_code() && !word.is_in(STOP_WORDS) && !lists.iter().any(|list| list.has(word))
}

/// Skips the words that lead up to a verb, such as "could you please".
pub fn after_fillers(mut words: &[Word]) -> &[Word] {
    while let [first, rest @ ..] = words {
        let is_filler = GRAMMAR.fillers.has(first) || is_appeal(first);
        // A filler can also start a verb, as in "go over" and "have a look".
        if !is_filler || VOCABULARY.verbs.longest(words).is_some() {
            break;
        }
        words = rest;
    }
    words
}

/// Splits a clause wherever another verb may start.
pub fn parts(clause: &[Word]) -> impl Iterator<Item = &[Word]> {
    let parts = clause.split(|word| word.is_in(&["and", "then", "but"]));
    parts.filter(|part| !after_fillers(part).is_empty())
}

/// Yields the rest of the clause from each word at which a request may start.
pub fn inner_requests(words: &[Word]) -> impl Iterator<Item = &[Word]> {
    let suffixes = (1..words.len()).map(|start| &words[start..]);
    suffixes.filter(|suffix| match suffix {
        [first, ..] if is_wish(first) => first.text != "like",
        [first, ..] if first.is_in(&["please", "we", "someone"]) => {
            let fillers = &suffix[..suffix.len() - after_fillers(suffix).len()];
            fillers.iter().any(is_appeal)
        }
        [first, second, ..] if second.text == "you" => {
            GRAMMAR.appeals.has(first) || first.text == "if"
        }
        // "It should be fixed" is a request, but "it should report errors" describes the product.
        [first, second, ..] => first.is_in(&["should", "must", "to"]) && second.text == "be",
        _ => false,
    })
}

pub fn is_prohibition(words: &[Word]) -> bool {
    match after_fillers(words) {
        [first, second, ..] if first.text == "do" => second.text == "not",
        [first, second, ..] if first.text == "no" => second.text == "need",
        // "I can not log in" is a complaint.
        [first, ..] => GRAMMAR.negations.has(first) && !words.iter().any(|word| word.text == "can"),
        [] => false,
    }
}

pub fn starts_with_object(words: &[Word]) -> bool {
    words
        .first()
        .is_some_and(|first| GRAMMAR.determiners.has(first) || first.is_code())
}

/// Whether what looks like a verb starts a subject, as in "report export is broken".
pub fn is_subject(verb: &[Word], rest: &[Word]) -> bool {
    // A verb of several words, such as "decide how", is often followed by a whole clause.
    let [head] = verb else {
        return rest
            .first()
            .is_some_and(|next| next.is_in(&["is", "are", "was", "were"]));
    };
    if head.is_inflected() {
        return rest.iter().any(|word| GRAMMAR.finite_verbs.has(word));
    }
    for (index, word) in rest.iter().take(MAX_SUBJECT_WORDS).enumerate() {
        if GRAMMAR.determiners.has(word) || GRAMMAR.phrase_ends.has(word) || word.is_code() {
            return false;
        }
        // "Fix broken links" has an object, and "build broken" has none.
        let is_adjective =
            word.is_in(&["broken", "failed"]) && starts_with_noun(&rest[index + 1..]);
        if GRAMMAR.finite_verbs.has(word) && !is_adjective {
            return index == 0 || !GRAMMAR.take_a_clause.has(head);
        }
    }
    false
}

/// Whether what looks like a verb only starts a name, as in "search results page".
///
/// Spec Kitty's verbs are what people type to choose a role, so they stay verbs.
pub fn is_noun(verb: &[Word], rest: &[Word]) -> bool {
    let has_object =
        starts_with_object(rest) || rest.first().is_some_and(|next| GRAMMAR.particles.has(next));
    let [only] = verb else {
        return false;
    };
    // "Running on a cluster" names a subject, and "running the tests" a task.
    let is_topic = only.text.ends_with("ing")
        && rest
            .first()
            .is_some_and(|next| next.is_in(&["on", "in", "with"]));
    let is_canonical = !only.is_inflected() && VOCABULARY.canonical_verbs.longest(verb).is_some();
    is_topic || (is_also_a_noun(only) && !has_object && !is_canonical)
}

fn starts_with_noun(words: &[Word]) -> bool {
    words.first().is_some_and(has_content)
}

/// Returns the noun phrase that `words` start with.
pub fn noun_phrase(words: &[Word]) -> &[Word] {
    let start = words
        .iter()
        .take_while(|word| GRAMMAR.particles.has(word))
        .count();
    let words = &words[start..];
    let mut length = usize::from(starts_with_object(words));
    while let Some(word) = words.get(length) {
        // A known phrase may hold a preposition, as "pair of eyes" does.
        match VOCABULARY.nouns.longest(&words[length..]) {
            Some(noun) => length += noun.words.len(),
            None if GRAMMAR.phrase_ends.has(word) || GRAMMAR.finite_verbs.has(word) => break,
            None => length += 1,
        }
    }
    &words[..length]
}

/// Returns "the docs" of "add a note to the docs".
pub fn destination(after_verb: &[Word]) -> Option<&[Word]> {
    for (index, word) in after_verb.iter().enumerate() {
        let place = &after_verb[index + 1..];
        if word.is_in(&["to", "in", "into", "from"]) {
            // Without a determiner, a verb may follow, as in "a plan to move".
            return starts_with_object(place).then(|| noun_phrase(place));
        }
        if word.is_in(&["for", "that", "which", "about", "of"]) {
            break;
        }
    }
    None
}

/// Returns "new icons" of "new icons for the toolbar". A clause with a verb is no title.
pub fn title(clause: &[Word]) -> Option<&[Word]> {
    let phrase = noun_phrase(clause);
    let next = clause.get(phrase.len())?;
    let has_verb = clause.iter().any(|word| GRAMMAR.finite_verbs.has(word));
    // "Nice design on" and "any plans for" open small talk.
    let is_request = !has_verb && !clause.first()?.is_in(&["any", "nice", "good", "great"]);
    (is_request && next.is_in(&["for", "of", "on"])).then_some(phrase)
}
