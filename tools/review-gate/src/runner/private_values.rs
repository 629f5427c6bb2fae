//! Keeps the values of options out of the output, since one of them can be a password.

use std::path::Path;

use regex::{Captures, Regex};

use crate::pytest_options::{self, HIDDEN};
use crate::whole_paths;

/// A shorter value is no secret worth the name, and would match ordinary words of a traceback.
const MIN_CHARACTERS_TO_SCRUB: usize = 6;

/// A word of a shell script, with its quotes.
const SHELL_WORD: &str = r#"(?:[^\s'"\\;&|<>]|\\.|'[^']*'|"(?:[^"\\]|\\.)*")+|[;&|<>]"#;

#[derive(Default)]
pub struct PrivateValues(Vec<String>);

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
            let shown = match value.filter(|it| !is_script(it) && !is_path(it, folder)) {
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
        for part in [Some(value), after_name, password].into_iter().flatten() {
            if part.chars().count() >= MIN_CHARACTERS_TO_SCRUB {
                self.0.push(part.to_owned());
            }
        }
        format!("{}{HIDDEN}", &word[..word.len() - value.len()])
    }

    /// Replaces each value in a text that the runner wrote, where it is no part of a longer word.
    pub fn scrub(&self, text: &mut String) {
        let is_in_word = |it: char| it.is_alphanumeric() || it == '_';
        for value in &self.0 {
            if !text.contains(value) {
                continue;
            }
            let mut scrubbed = String::new();
            let mut done = 0;
            for (start, _) in text.match_indices(value) {
                let end = start + value.len();
                if !text[..start].ends_with(is_in_word) && !text[end..].starts_with(is_in_word) {
                    scrubbed.extend([&text[done..start], HIDDEN]);
                    done = end;
                }
            }
            *text = scrubbed + &text[done..];
        }
    }
}

fn is_path(value: &str, folder: &Path) -> bool {
    folder.join(whole_paths::path_of(value).as_str()).exists()
}

/// Whether a word belongs to the script itself: a placeholder, a variable, an operator, or pytest.
fn is_script(value: &str) -> bool {
    let has_placeholder = value.contains("{targets}") || value.contains("{output_file}");
    has_placeholder || value.starts_with(['$', ';', '&', '|', '<', '>']) || value == "pytest"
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
        assert_eq!(text, "url = '...', ..., test_swordfish");
    }
}
