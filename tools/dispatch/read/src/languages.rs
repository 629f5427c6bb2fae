//! Infers a project's languages from its answers in Spec Kitty's charter interview.

use gw_files::yaml::Node;

use crate::words;

/// Each language, with the words in an answer that show that a project uses it.
const LANGUAGE_WORDS: [(&str, &[&str]); 8] = [
    ("python", &["python", "pytest", "mypy", "ruff"]),
    ("typescript", &["typescript", "tsc"]),
    (
        "javascript",
        &["javascript", "jest", "node", "npm", "pnpm", "yarn"],
    ),
    ("rust", &["rust", "cargo", "rustc"]),
    ("java", &["java", "junit", "gradle", "maven"]),
    ("swift", &["swift", "xctest"]),
    ("ruby", &["ruby", "rspec", "rails"]),
    ("php", &["php", "phpunit"]),
];

/// `answers` maps each question to a text, or to a list of texts. The question about languages
/// decides if its answer names any, and otherwise all the answers are searched.
pub(crate) fn infer(answers: &Node) -> Vec<String> {
    if let Some(answer) = answers.get("languages_frameworks") {
        let declared = named_in(&[answer]);
        if !declared.is_empty() {
            return declared;
        }
    }
    let all_answers: Vec<&Node> = answers.entries().iter().map(|(_, answer)| answer).collect();
    named_in(&all_answers)
}

fn named_in(answers: &[&Node]) -> Vec<String> {
    let mut texts = Vec::new();
    for answer in answers {
        texts.extend(answer.items().iter().filter_map(Node::text));
    }
    let text = texts.join(" ").to_lowercase();

    let mut languages = Vec::new();
    for (language, known_words) in LANGUAGE_WORDS {
        if words::split(&text).any(|word| known_words.contains(&word)) {
            languages.push(language.to_owned());
        }
    }
    languages
}
