//! Keeps the values of options out of the output, since one of them can be a password.

use std::collections::HashSet;
use std::path::Path;

use regex::{Captures, Regex};

use crate::pytest_options::{self, HIDDEN};
use crate::whole_paths;

/// A shorter value is no secret worth the name, and would match ordinary words of a traceback.
const MIN_CHARACTERS_TO_SCRUB: usize = 6;

/// A word of a shell script, with its quotes.
const SHELL_WORD: &str = r#"(?:[^\s'"\\;&|<>]|\\.|'[^']*'|"(?:[^"\\]|\\.)*")+|[;&|<>]"#;

/// pytest shortens a long value around `...`. What is left on either side gives it away from this
/// many characters on.
const MIN_CHARACTERS_OF_A_PIECE: usize = 4;

#[derive(Default, Clone)]
pub struct PrivateValues(Vec<PrivateValue>);

#[derive(Clone)]
struct PrivateValue {
    text: String,
    /// This tells the values apart, as in the id `test_page[<value 2>]`.
    placeholder: String,
}

impl PrivateValues {
    /// Notes the values among `words`, and returns the words without them. A path that exists in
    /// `folder` is no secret.
    pub fn hide_in_words(&mut self, words: &[String], folder: &Path) -> Vec<String> {
        let mut shown = Vec::new();
        let mut previous = "";
        for word in words {
            let value = pytest_options::private_value(previous, word);
            shown.push(match value.filter(|value| !is_path(value, folder)) {
                Some(value) => self.hide(word, value),
                None => word.clone(),
            });
            previous = word;
        }
        shown
    }

    /// The same for a shell script, whose other words stay just as they are written.
    pub fn hide_in_script(&mut self, script: &str, folder: &Path) -> String {
        let shell_word = Regex::new(SHELL_WORD).expect("a valid pattern");
        let mut previous = String::new();
        let shown = shell_word.replace_all(script, |found: &Captures<'_>| {
            let written = &found[0];
            let word = pytest_options::split(written).concat();
            let value = pytest_options::private_value(&previous, &word);
            let shown = match value.filter(|it| !is_script(it, written) && !is_path(it, folder)) {
                Some(value) => self.hide(&word, value),
                None => written.to_owned(),
            };
            previous = word.clone();
            shown
        });
        shown.into_owned()
    }

    /// `value` is the end of `word`.
    fn hide(&mut self, word: &str, value: &str) -> String {
        // A test may print only the part after `-o name=`, or only a URL's password.
        let after_name = value.split_once('=').map(|(_, rest)| rest);
        let user_and_password = value.rsplit_once('@').map(|(start, _)| start);
        let password = user_and_password.and_then(|start| start.rsplit(':').next());
        let escaped = value.replace('\\', r"\\");
        let known: HashSet<&String> = self.0.iter().map(|it| &it.placeholder).collect();
        let placeholder = format!("<value {}>", known.len() + 1);
        for part in [Some(value), Some(&escaped), after_name, password]
            .into_iter()
            .flatten()
        {
            if part.chars().count() >= MIN_CHARACTERS_TO_SCRUB {
                self.0.push(PrivateValue {
                    text: part.to_owned(),
                    placeholder: placeholder.clone(),
                });
            }
        }
        format!("{}{HIDDEN}", &word[..word.len() - value.len()])
    }

    /// Takes the values out of a text that the runner wrote.
    pub fn scrub(&self, text: &mut String) {
        for value in &self.0 {
            if text.contains(&value.text) {
                *text = value.replaced_in(text);
            }
            if text.contains(HIDDEN) {
                *text = value.without_pieces(text);
            }
        }
    }
}

impl PrivateValue {
    /// The value stays where it is only a part of a longer word.
    fn replaced_in(&self, text: &str) -> String {
        let is_in_word = |it: char| it.is_alphanumeric() || it == '_';
        let mut scrubbed = String::new();
        let mut done = 0;
        for (start, _) in text.match_indices(&self.text) {
            let end = start + self.text.len();
            if !text[..start].ends_with(is_in_word) && !text[end..].starts_with(is_in_word) {
                scrubbed.extend([&text[done..start], &self.placeholder]);
                done = end;
            }
        }
        scrubbed + &text[done..]
    }

    /// Drops the value's start before each `...`, and its end after it.
    fn without_pieces(&self, text: &str) -> String {
        let cuts = || {
            self.text
                .char_indices()
                .map(|(index, _)| self.text.split_at(index))
        };
        let is_telling = |piece: &&str| piece.len() >= MIN_CHARACTERS_OF_A_PIECE;
        let mut parts: Vec<&str> = text.split(HIDDEN).collect();
        let last = parts.len() - 1;
        for (index, part) in parts.iter_mut().enumerate() {
            let mut longest_starts = cuts().rev().map(|(start, _)| start).filter(is_telling);
            if index < last
                && let Some(rest) = longest_starts.find_map(|it| part.strip_suffix(it))
            {
                *part = rest;
            }
            let mut longest_ends = cuts().map(|(_, end)| end).filter(is_telling);
            if index > 0
                && let Some(rest) = longest_ends.find_map(|it| part.strip_prefix(it))
            {
                *part = rest;
            }
        }
        parts.join(HIDDEN)
    }
}

fn is_path(value: &str, folder: &Path) -> bool {
    folder.join(whole_paths::path_of(value).as_str()).exists()
}

/// Whether a word belongs to the script itself: a placeholder, a variable, an operator, or pytest.
fn is_script(value: &str, written: &str) -> bool {
    let has_placeholder = value.contains("{targets}") || value.contains("{output_file}");
    let is_quoted_as_text = written.contains(['\'', '\\']);
    let is_syntax = value.starts_with(['$', ';', '&', '|', '<', '>']) && !is_quoted_as_text;
    has_placeholder || is_syntax || value == "pytest"
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_script_keeps_its_shape_and_loses_its_values() {
        let mut values = PrivateValues::default();
        let script = r#"KEY=opensesame uv run --frozen pytest --db 'pg://ci:swordfish@db' -m "not slow" --x="$X" --flag {targets} --last; echo"#;
        assert_eq!(
            values.hide_in_script(script, Path::new("/nowhere")),
            r#"KEY=... uv run --frozen pytest --db ... -m "not slow" --x="$X" --flag {targets} --last; echo"#
        );
        let mut text = "url = 'pg://ci:swordfish@db', swordfish, test_swordfish".to_owned();
        values.scrub(&mut text);
        assert_eq!(text, "url = '<value 2>', <value 2>, test_swordfish");
    }

    #[test]
    fn a_value_that_pytest_has_shortened_or_escaped_is_hidden_too() {
        let mut values = PrivateValues::default();
        let script = r"pytest --token='$ab1cd2ef3\gh4ij5kl6'";
        assert_eq!(
            values.hide_in_script(script, Path::new("/nowhere")),
            "pytest --token=..."
        );
        let mut text = r"'$ab1cd...ij5kl6' == '$ab1cd2ef3\\gh4ij5kl6', and so on...".to_owned();
        values.scrub(&mut text);
        assert_eq!(text, "'...' == '<value 1>', and so on...");
    }
}
