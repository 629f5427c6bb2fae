//! Reads a request with no verb of its own, such as "the export crashes".

use super::evidence::{Evidence, Intent, head_noun, vote};
use crate::wide::grammar;
use crate::wide::phrases::{Word, spelled};
use crate::wide::prose::Clause;
use crate::wide::vocabulary::{CURATOR, DESIGNER, IMPLEMENTER, RESEARCHER, Topic, VOCABULARY};

pub fn read(clauses: &[Clause]) -> Intent {
    let mut cues = Vec::new();
    for clause in clauses {
        if grammar::is_prohibition(clause) {
            continue;
        }
        let subject = head_noun(grammar::noun_phrase(clause));
        for mut cue in VOCABULARY.cues.all(clause) {
            // A fault in the docs or in the plan is for whoever keeps those.
            if cue.meaning == IMPLEMENTER
                && let Some(Topic::Work(role)) = subject.map(|noun| noun.meaning)
                && role != RESEARCHER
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
    vote(cues)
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
        Topic::Code | Topic::Screen | Topic::Structure => IMPLEMENTER,
        Topic::Work(role @ (CURATOR | DESIGNER)) => role,
        _ => return None,
    };
    let source = format!("'{}', said of '{}',", complaint.text, spelled(noun.words));
    Some(Evidence { role, source })
}
