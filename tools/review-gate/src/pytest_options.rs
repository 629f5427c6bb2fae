//! What the words of a pytest command mean for the gate: which can change an outcome, which name the
//! tests, and which may be secrets.

/// These options of pytest and its plugins change how a run is shown, spread, ordered or debugged,
/// and not what a test uses.
const HARMLESS_FLAGS: &[&str] = &[
    "--cache-clear",
    "--cov-append",
    "--cov-branch",
    "--create-db",
    "--disable-warnings",
    "--exitfirst",
    "--failed-first",
    "--ff",
    "--full-trace",
    "--gatewright",
    "--new-first",
    "--nf",
    "--no-cov",
    "--no-header",
    "--no-summary",
    "--pdb",
    "--quiet",
    "--reuse-db",
    "--showlocals",
    "--trace",
    "--verbose",
];
/// The same for options with a value, which follows a `=` or is the next word.
const HARMLESS_OPTIONS: &[&str] = &[
    "--capture",
    "--code-highlight",
    "--color",
    "--cov",
    "--cov-config",
    "--cov-context",
    "--cov-fail-under",
    "--cov-report",
    "--dist",
    "--durations",
    "--durations-min",
    "--junit-xml",
    "--junitxml",
    "--maxfail",
    "--maxprocesses",
    "--numprocesses",
    "--pdbcls",
    "--show-capture",
    "--tb",
    "--verbosity",
    "-n",
    "-r",
];
/// With these, and with paths, a user asks for a part of the suite.
const NARROWING_FLAGS: &[&str] = &["--last-failed", "--lf"];
const NARROWING_OPTIONS: &[&str] = &["--deselect", "--ignore", "--ignore-glob", "-k", "-m"];
/// These flags can stand together in one word, as in `-xvs`.
const HARMLESS_LETTERS: &str = "lqsvx";
/// The values of these options of pytest name code, and a failure may not repeat without them.
const OPTIONS_THAT_NAME_CODE: &[&str] = &["--import-mode", "-W", "-k", "-m", "-p"];

/// This is shown in place of a value.
pub const HIDDEN: &str = "...";

pub fn split(text: &str) -> Vec<String> {
    shlex::split(text).unwrap_or_else(|| vec![text.to_owned()])
}

pub fn from_environment() -> Vec<String> {
    split(&std::env::var("PYTEST_ADDOPTS").unwrap_or_default())
}

/// The option that a word starts with, without any value that is joined to it.
pub fn name_of(word: &str) -> Option<&str> {
    if word.starts_with("--") {
        return word.split(['=', ' ']).next();
    }
    word.get(..2).filter(|_| word.starts_with('-'))
}

pub fn without_harmless(words: &[String]) -> Vec<String> {
    // What stands before pytest, as in `tox -r`, is not pytest's.
    let pytest = words
        .iter()
        .position(|word| word.ends_with("pytest"))
        .unwrap_or(words.len());
    let mut kept = words[..pytest].to_vec();
    let mut rest = words[pytest..].iter().peekable();
    while let Some(word) = rest.next() {
        let word = word.as_str();
        if HARMLESS_OPTIONS.contains(&word) {
            // `--cov` can go without its value.
            rest.next_if(|value| !value.starts_with('-'));
        } else if word == "-p"
            && rest
                .next_if(|plugin| *plugin == "no:cacheprovider")
                .is_some()
        {
            continue;
        } else if !is_harmless(word) && word != "{targets}" {
            kept.push(word.to_owned());
        }
    }
    kept
}

fn is_harmless(word: &str) -> bool {
    let has_harmless_name = name_of(word).is_some_and(|name| HARMLESS_OPTIONS.contains(&name));
    has_harmless_name || HARMLESS_FLAGS.contains(&word) || is_short_flags(word)
}

fn is_short_flags(word: &str) -> bool {
    let flags = word.strip_prefix('-').unwrap_or_default();
    !flags.is_empty() && flags.chars().all(|flag| HARMLESS_LETTERS.contains(flag))
}

/// Whether the next word may be this one's value. Only pytest knows that of a plugin's option.
fn may_take_value(word: &str) -> bool {
    let is_flag = HARMLESS_FLAGS.contains(&word) || NARROWING_FLAGS.contains(&word);
    name_of(word) == Some(word) && !is_flag && !is_short_flags(word)
}

/// pytest's arguments, without those that ask for a part of the suite.
pub fn without_narrowing(arguments: &[String]) -> Vec<String> {
    let mut kept = Vec::new();
    let mut previous = "";
    for word in arguments {
        let narrows = match name_of(word) {
            Some(name) => NARROWING_FLAGS.contains(&name) || NARROWING_OPTIONS.contains(&name),
            None => NARROWING_OPTIONS.contains(&previous) || !may_take_value(previous),
        };
        if !narrows {
            kept.push(word.clone());
        }
        previous = word;
    }
    kept
}

/// Whether pytest may stop in a debugger, which needs the user's terminal.
pub fn asks_for_debugger(words: &[String]) -> bool {
    words
        .iter()
        .any(|word| word == "--pdb" || word == "--trace")
}

/// The words that are certainly neither options nor their values.
pub fn operands(words: &[String]) -> Vec<&str> {
    let mut operands = Vec::new();
    let mut previous = "";
    for word in words {
        if !word.starts_with(['-', '@']) && !may_take_value(previous) {
            operands.push(word.as_str());
        }
        previous = word;
    }
    operands
}

/// Whether the user asks for a JUnit report of their own.
pub fn asks_for_junit(words: &[String]) -> bool {
    let is_junit = |word: &String| matches!(name_of(word), Some("--junitxml" | "--junit-xml"));
    let mut rest = words.iter();
    while let Some(word) = rest.find(|word| is_junit(word)) {
        let value = word.split_once('=').map(|(_, value)| value);
        let value = value.or_else(|| rest.next().map(String::as_str));
        if value.is_some_and(|value| !value.contains("{output_file}")) {
            return true;
        }
    }
    false
}

/// The end of `word` that is the value of an option or a variable, and so may be a secret.
pub fn private_value<'w>(previous: &str, word: &'w str) -> Option<&'w str> {
    let (name, value) = match name_of(word) {
        Some(_) if is_short_flags(word) => return None,
        Some(name) => (name, word[name.len()..].trim_start_matches('=')),
        None if may_take_value(previous) => (previous, word),
        None => word.split_once('=').filter(|(name, _)| is_variable(name))?,
    };
    let is_public = HARMLESS_OPTIONS.contains(&name) || OPTIONS_THAT_NAME_CODE.contains(&name);
    Some(value).filter(|value| !is_public && !value.is_empty())
}

fn is_variable(name: &str) -> bool {
    name.chars().all(|it| it.is_alphanumeric() || it == '_')
}

#[cfg(test)]
mod tests {
    use super::*;

    fn kept(command: &str) -> String {
        without_harmless(&split(command)).join(" ")
    }

    #[test]
    fn only_options_that_can_change_an_outcome_are_kept() {
        assert_eq!(
            kept("pytest -q -n 4 -nauto --cov --cov=shop --tb short -xv -ra -p no:cacheprovider"),
            "pytest"
        );
        assert_eq!(
            kept("pytest -m slow -n 2 -W error tests/unit -p other -s --pdb --ff"),
            "pytest -m slow -W error tests/unit -p other"
        );
        assert_eq!(
            kept("conda run -n old pytest -n 2 {targets}"),
            "conda run -n old pytest"
        );
    }

    #[test]
    fn paths_and_expressions_narrow_and_other_values_do_not() {
        let words = split("a.py::b -k 'x or y' --ds web -mslow --lf c -W error --deselect=d -x e");
        assert_eq!(without_narrowing(&words).join(" "), "--ds web -W error -x");
    }

    #[test]
    fn a_word_that_may_be_a_value_is_no_operand() {
        let words = split("a -q b --cov c --tb=short d --other e -xv f");
        assert_eq!(operands(&words), ["a", "b", "d", "f"]);
    }

    #[test]
    fn a_value_is_private_however_it_is_joined_to_its_name() {
        for (previous, word, value) in [
            ("", "--database=a=b", Some("a=b")),
            ("--database", "a", Some("a")),
            ("", "-okey=a", Some("key=a")),
            ("", "TOKEN=a", Some("a")),
            ("-m", "not slow", None),
            ("-q", "tests", None),
            ("", "-xv", None),
            ("--database", "--other", None),
        ] {
            assert_eq!(private_value(previous, word), value, "{previous} {word}");
        }
    }

    #[test]
    fn the_gates_own_report_is_not_the_users() {
        assert!(asks_for_junit(&split(
            "--junitxml {output_file} --junit-xml=a.xml"
        )));
        assert!(!asks_for_junit(&split("--junitxml={output_file} -q")));
    }
}
