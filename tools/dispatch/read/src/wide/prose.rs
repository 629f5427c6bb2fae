//! Cuts a request into clauses of words. Paths, URLs, code and quotations say what the work is
//! about and not what the work is, so each becomes one word that is no verb.

use super::phrases::Word;
use crate::words;

/// What is asked for stands near the start, and a pasted log must not cost time or outvote it.
const MAX_WORDS: usize = 400;

/// This stands for whatever is hidden. Like any word with `_` in it, it counts as code.
const HIDDEN: &str = "_";
/// This stands for the path of a document, and the vocabulary knows it as a noun.
const HIDDEN_DOCUMENT: &str = "a_document";
const DOCUMENT_ENDINGS: [&str; 4] = [".adoc", ".md", ".mdx", ".rst"];

/// Each mark that opens code or a quotation, and the mark that closes it. Longer ones come first.
const ENCLOSURES: [(&str, &str); 9] = [
    ("```", "```"),
    ("~~~", "~~~"),
    ("``", "``"),
    ("`", "`"),
    ("\"", "\""),
    ("“", "”"),
    ("«", "»"),
    ("'", "'"),
    ("‘", "’"),
];

const CLAUSE_ENDS: [char; 7] = ['.', ',', ';', ':', '!', '?', '…'];
const BRACKETS: [char; 5] = ['(', ')', '[', ']', '*'];
const CODE_SIGNS: [char; 12] = ['/', '\\', '.', ':', '(', '=', '@', '$', '#', '<', '{', '~'];

/// Contractions that do not split at their apostrophe, or that are often typed without one.
const CONTRACTIONS: [(&str, &[&str]); 13] = [
    ("can't", &["can", "not"]),
    ("cannot", &["can", "not"]),
    ("cant", &["can", "not"]),
    ("doesnt", &["does", "not"]),
    ("dont", &["do", "not"]),
    ("isnt", &["is", "not"]),
    ("let's", &["let", "us"]),
    ("lets", &["let", "us"]),
    ("shan't", &["shall", "not"]),
    ("whats", &["what", "is"]),
    ("whos", &["who", "is"]),
    ("won't", &["will", "not"]),
    ("wont", &["will", "not"]),
];
const CONTRACTED_ENDINGS: [(&str, &str); 6] = [
    ("n't", "not"),
    ("'d", "would"),
    ("'ll", "will"),
    ("'m", "am"),
    ("'re", "are"),
    ("'ve", "have"),
];
/// After these words `'s` means "is". After any other it marks a possessive.
const BEFORE_IS: [&str; 9] = [
    "here", "how", "it", "that", "there", "what", "when", "where", "who",
];

pub type Clause = Vec<Word>;

pub fn clauses(request: &str) -> Vec<Clause> {
    let text = hide_enclosed(request).to_lowercase().replace('’', "'");
    let text = text.replace(['—', '–'], " - ");
    let mut clauses = Vec::new();
    let mut words_left = MAX_WORDS;
    // A line that starts with `>` is a quotation, as in Markdown and in mail.
    for line in text
        .lines()
        .filter(|line| !line.trim_start().starts_with('>'))
    {
        let mut clause = Clause::new();
        for chunk in line.split_whitespace() {
            for word in words_of(chunk).into_iter().take(words_left) {
                clause.push(Word::new(word));
                words_left -= 1;
            }
            if chunk == "-" || chunk.trim_end_matches(BRACKETS).ends_with(CLAUSE_ENDS) {
                end_clause(&mut clause, &mut clauses);
            }
        }
        end_clause(&mut clause, &mut clauses);
    }
    clauses
}

fn end_clause(clause: &mut Clause, clauses: &mut Vec<Clause>) {
    if !clause.is_empty() {
        clauses.push(std::mem::take(clause));
    }
}

/// Returns the words in a run of text without spaces.
fn words_of(chunk: &str) -> Vec<&str> {
    // The subject of a conventional commit, such as `fix(login):`, does name the work.
    if chunk.ends_with("):")
        && let Some((kind, _scope)) = chunk.split_once('(')
        && kind.chars().all(char::is_alphabetic)
    {
        return words::split(kind).collect();
    }
    let core = chunk
        .trim_start_matches(BRACKETS)
        .trim_end_matches(|last| BRACKETS.contains(&last) || CLAUSE_ENDS.contains(&last));
    if DOCUMENT_ENDINGS.iter().any(|ending| core.ends_with(ending)) {
        return vec![HIDDEN_DOCUMENT];
    }
    if is_code(core) || chunk.contains("()") {
        return vec![HIDDEN];
    }
    if let Some((_, long)) = CONTRACTIONS.iter().find(|(short, _)| *short == core) {
        return long.to_vec();
    }
    for (ending, long) in CONTRACTED_ENDINGS {
        if let Some(start) = core.strip_suffix(ending) {
            return words::split(start).chain([long]).collect();
        }
    }
    match core.strip_suffix("'s") {
        Some(start) if BEFORE_IS.contains(&start) => vec![start, "is"],
        Some(owner) => words::split(owner).collect(),
        None => words::split(core).collect(),
    }
}

fn is_code(core: &str) -> bool {
    let is_flag = core.starts_with('-') && core.len() > 1;
    // English joins two words with a hyphen, and the name of a branch or a package often more.
    let is_slug = core.matches('-').count() > 1 && !core.contains("-to-") && !core.contains("-of-");
    is_flag || is_slug || core.contains(CODE_SIGNS)
}

fn hide_enclosed(request: &str) -> String {
    let mut shown = String::with_capacity(request.len());
    // A mark that is never closed is searched for only once, which keeps this linear.
    let mut marks = ENCLOSURES.to_vec();
    let mut rest = request;
    while let Some(next) = rest.chars().next() {
        // Inside a word the mark is an apostrophe, or means inches.
        let may_open = !next.is_alphanumeric() && !shown.ends_with(char::is_alphanumeric);
        if may_open && let Some(index) = marks.iter().position(|(open, _)| rest.starts_with(open)) {
            let (open, close) = marks[index];
            match after_closing(&rest[open.len()..], close) {
                Some(after) => {
                    shown += HIDDEN;
                    rest = after;
                }
                // As in Markdown, a fence that is never closed runs to the end.
                None if matches!(open, "```" | "~~~") => return shown + HIDDEN,
                None => drop(marks.remove(index)),
            }
            continue;
        }
        shown.push(next);
        rest = &rest[next.len_utf8()..];
    }
    shown
}

/// Returns the text after the closing mark. An apostrophe inside a word closes nothing.
fn after_closing<'a>(text: &'a str, close: &str) -> Option<&'a str> {
    let may_be_apostrophe = matches!(close, "'" | "’");
    text.match_indices(close)
        .map(|(start, _)| &text[start + close.len()..])
        .find(|after| !(may_be_apostrophe && after.starts_with(char::is_alphanumeric)))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::wide::phrases::spelled;

    fn read(request: &str) -> String {
        let clauses: Vec<String> = clauses(request).iter().map(|one| spelled(one)).collect();
        clauses.join(" | ")
    }

    #[test]
    fn paths_urls_code_and_quotations_are_hidden() {
        for hidden in [
            "src/review/plan.rs",
            "C:\\design\\fix",
            "https://example.invalid/fix?a=b",
            "plan.txt",
            "review()",
            "--check",
            "fix-the-plan",
            "`cargo build`",
            "```\nfix it\n```",
            "\"fix it, then review\"",
            "'don't fix it'",
            "“fix it”",
        ] {
            assert_eq!(read(&format!("see {hidden} now")), "see _ now", "{hidden}");
        }
        assert_eq!(read("> fix it\nsee\n```\nplan"), "see | _");
    }

    #[test]
    fn apostrophes_and_lone_marks_hide_nothing() {
        assert_eq!(
            read("Don't touch Ann's code, it's the users' \"job"),
            "do not touch ann code | it is the users job"
        );
        assert_eq!(read("fix(login): retry"), "fix | retry");
    }

    #[test]
    fn a_huge_request_is_cut_short() {
        let clauses = clauses(&"“a 'b ".repeat(150_000));
        assert_eq!(clauses.concat().len(), MAX_WORDS);
    }
}
