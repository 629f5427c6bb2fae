//! Finds the role that a request asks for.
//!
//! A label such as `feat:` decides first, then a command, then a question, then a verb that may only be telling what happened.
//! Among equals the earliest decides. With none of these, telling phrases such as "crashes" vote.

mod command;
mod description;
mod evidence;
mod question;

use super::prose::{self, Clause};
use super::{grammar, label};
pub use evidence::{Evidence, Intent};
use evidence::{Mood, Reading};

pub fn read(request: &str) -> Intent {
    let labelled = label::read(request);
    match labelled.kind {
        Some((label, role)) => {
            let source = format!("the label '{label}'");
            Intent::Asked(Evidence { role, source })
        }
        None => read_clauses(&prose::clauses(labelled.title)),
    }
}

fn read_clauses(clauses: &[Clause]) -> Intent {
    let mut readings = Vec::new();
    let mut is_first = true;
    for clause in clauses {
        if grammar::after_fillers(clause).is_empty() {
            continue;
        }
        readings.extend(question::read(clause));
        for part in grammar::parts(clause) {
            readings.extend(command::read(part, is_first));
            is_first = false;
        }
    }
    match readings.into_iter().min_by_key(|reading| reading.mood) {
        Some(Reading { mood, evidence }) => match mood {
            Mood::Command | Mood::Aside => Intent::Asked(evidence),
            Mood::Question | Mood::Guess => Intent::Implied(evidence),
        },
        None => description::read(clauses),
    }
}
