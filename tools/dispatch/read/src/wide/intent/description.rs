//! Reads a request with no verb of its own, such as "the export crashes".

use super::evidence::{Evidence, Intent, document_in, head_noun, vote};
use crate::wide::grammar;
use crate::wide::phrases::{Found, Word, spelled};
use crate::wide::prose::Clause;
use crate::wide::vocabulary::{Role, Topic, VOCABULARY};

pub fn read(clauses: &[Clause]) -> Intent {
    let words = clauses.concat();
    let is_title =
        !grammar::is_chat(&words) && !clauses.iter().any(|clause| grammar::is_prohibition(clause));
    if is_title
        && words.len() > 1
        && words.iter().any(grammar::has_content)
        && let Some(document) = document_in(&words)
    {
        let source = format!("the subject '{}'", spelled(document.words));
        return Intent::Implied(Evidence {
            role: document.meaning,
            source,
        });
    }
    let mut cues = Vec::new();
    for clause in clauses {
        if grammar::is_prohibition(clause) {
            continue;
        }
        let subject = head_noun(grammar::noun_phrase(clause));
        for mut cue in VOCABULARY.cues.all(clause) {
            // A fault in the docs or in the plan is for whoever keeps those.
            if cue.meaning == Role::Implementer
                && let Some(Topic::Work(role)) = subject.map(|noun| noun.meaning)
                && role != Role::Researcher
            {
                cue.meaning = role;
            }
            cues.push(cue);
        }
    }
    if cues.is_empty()
        && let Some(first) = clauses.first()
        && let Some(evidence) = read_title(first).or_else(|| read_complaint(first))
    {
        return Intent::Implied(evidence);
    }
    if cues.is_empty()
        && is_title
        && let Some(evidence) = read_subject(&words)
    {
        return Intent::Implied(evidence);
    }
    vote(cues)
}

/// Reads a title that only names its subject, such as "Unicode support in the PDF export".
///
/// Most issues that name a part of a program want it built or mended. That is in doubt if the title
/// has one word alone, names another role's work too, or opens as a how-to does, with "running".
fn read_subject(words: &[Word]) -> Option<Evidence> {
    words
        .iter()
        .filter(|word| grammar::has_content(word))
        .nth(1)?;
    let evidence = |noun: &Found<'_, Topic>, role| Evidence {
        role,
        source: format!("the subject '{}'", spelled(noun.words)),
    };
    if let Some(noun) = head_noun(grammar::noun_phrase(words))
        && let Topic::Work(role) = noun.meaning
    {
        return Some(evidence(&noun, role));
    }
    let nouns = VOCABULARY.nouns.all(words);
    let names_other_work = matches!(nouns.first()?.meaning, Topic::Structure)
        || nouns
            .iter()
            .any(|noun| matches!(noun.meaning, Topic::Work(_) | Topic::Facts));
    let opens_with_a_noun = nouns.first()?.words.first()?.text == words.first()?.text;
    if names_other_work || (words.first()?.text.ends_with("ing") && !opens_with_a_noun) {
        return None;
    }
    let part = nouns
        .iter()
        .find(|noun| matches!(noun.meaning, Topic::Code | Topic::Screen))?;
    Some(evidence(part, Role::Implementer))
}

/// Reads a request that only names what is wanted, such as "wireframes for the checkout".
fn read_title(clause: &[Word]) -> Option<Evidence> {
    let noun = head_noun(grammar::title(clause)?)?;
    let Topic::Work(role) = noun.meaning else {
        return None;
    };
    let source = format!("the subject '{}'", spelled(noun.words));
    Some(Evidence { role, source })
}

/// Reads a complaint that names no fault, such as "the link expires too early".
fn read_complaint(clause: &[Word]) -> Option<Evidence> {
    if grammar::is_prohibition(clause) {
        return None;
    }
    let complaint = clause.iter().find(|word| grammar::is_complaint(word))?;
    let noun = VOCABULARY.nouns.all(clause).into_iter().next()?;
    let role = match noun.meaning {
        Topic::Code | Topic::Screen | Topic::Structure => Role::Implementer,
        Topic::Work(role @ (Role::Curator | Role::Designer)) => role,
        _ => return None,
    };
    let source = format!("'{}', said of '{}',", complaint.text, spelled(noun.words));
    Some(Evidence { role, source })
}
