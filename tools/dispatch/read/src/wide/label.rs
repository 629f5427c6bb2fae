//! Reads what stands before a title: a type such as `feat(login):`, or a tag such as `[Bug]`.

use super::phrases::{Word, spelled};
use super::vocabulary::{Role, VOCABULARY};
use super::{grammar, prose};

/// A longer label, such as "could you review this:", is a part of the request.
const MAX_WORDS: usize = 2;
const MAX_LABELS: usize = 4;

pub struct Labelled<'r> {
    /// The first label that names a kind of work, and whose work that is.
    pub kind: Option<(String, Role)>,
    /// The request after its labels. The others name a part of the project, or a ticket.
    pub title: &'r str,
}

pub fn read(request: &str) -> Labelled<'_> {
    let mut labelled = Labelled {
        kind: None,
        title: request.trim_start(),
    };
    for _ in 0..MAX_LABELS {
        let Some((words, title)) = split_label(labelled.title) else {
            break;
        };
        let known = VOCABULARY
            .labels
            .longest(&words)
            .filter(|found| found.words.len() == words.len());
        match known {
            Some(found) => {
                labelled
                    .kind
                    .get_or_insert((spelled(&words), found.meaning));
            }
            // As in "Review: the parser" or "Why: it hangs", this is the request itself.
            None if labelled.title.starts_with(char::is_alphabetic) && opens_a_request(&words) => {
                break;
            }
            None => {}
        }
        labelled.title = title.trim_start_matches([':', '-', ' ']);
    }
    labelled
}

fn split_label(text: &str) -> Option<(Vec<Word>, &str)> {
    let (label, title) = match text.strip_prefix('[') {
        Some(inside) => inside.split_once(']')?,
        None => text.split_once(": ")?,
    };
    // A Conventional Commits type can have a scope, and a `!` for a breaking change.
    let kind = label.split('(').next()?.trim_end_matches('!');
    let is_label = kind.split_whitespace().nth(MAX_WORDS).is_none() && !label.contains('\n');
    (is_label && !title.trim().is_empty()).then(|| (prose::clauses(kind).concat(), title))
}

fn opens_a_request(words: &[Word]) -> bool {
    let words = grammar::after_fillers(words);
    let has_verb =
        VOCABULARY.verbs.longest(words).is_some() && !words.iter().all(grammar::is_also_a_noun);
    has_verb || VOCABULARY.questions.longest(words).is_some()
}
