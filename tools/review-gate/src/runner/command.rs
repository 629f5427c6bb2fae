//! The test command as a shell script. Placeholders become references to arguments and variables,
//! so no path is ever part of the script's text.

use std::env;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use gw_project::RepoPath;

use crate::pytest_options;
use crate::runner::private_values::PrivateValues;

pub const OUTPUT_VARIABLE: &str = "GATEWRIGHT_OUTPUT_FILE";

/// The cache goes elsewhere so that `--last-failed` in a project's options cannot narrow a run.
const PYTEST: &str =
    "-m pytest -q --maxfail=0 --continue-on-collection-errors -o cache_dir={output_file}.cache";
const JUNIT_OPTION: &str = "--junitxml={output_file}";

/// The flags with which jest, cargo-nextest and Bazel stop at the first failure.
const FAIL_FAST_FLAGS: [&str; 3] = ["--bail", "--fail-fast", "--notest_keep_going"];

#[derive(Clone)]
pub struct TestCommand {
    script: String,
    /// The same, if it can be made to write JUnit XML to `{output_file}`.
    script_with_junit: Option<String>,
    /// The default command with no option of the gate's own. Any other command has none.
    plain_script: Option<String>,
    /// The command as a person would type it, still with its placeholders, and without secrets.
    shown: String,
    /// The words of the user's command, of `PYTEST_ADDOPTS` and after `--`, in pytest's order.
    words: Vec<String>,
    pub private_values: PrivateValues,
    pub takes_targets: bool,
    pub may_fail_fast: bool,
    /// The interpreter, quoted for a shell, if the command is the default one.
    python: Option<String>,
}

impl TestCommand {
    /// Runs pytest in `folder`, with the project's own interpreter unless `python` names one. The
    /// plugin reports all that pytest's XML would, so `--junitxml` is left to the user.
    pub fn pytest(root: &Path, folder: RepoPath<'_>, python: Option<PathBuf>) -> Result<Self> {
        let python = python.unwrap_or_else(|| find_python(root, &root.join(folder.as_str())));
        let shown = match python.strip_prefix(root) {
            Ok(inside) => folder.way_to(RepoPath::new(&inside.display().to_string())),
            Err(_) => python.display().to_string(),
        };
        let python = format!("'{}'", python.display().to_string().replace('\'', r"'\''"));
        let script = |options: &str| -> Result<String> {
            Ok(format!("{python} {} \"$@\"", to_script(options)?))
        };
        Ok(Self {
            script: script(PYTEST)?,
            script_with_junit: Some(script(&format!("{PYTEST} {JUNIT_OPTION}"))?),
            plain_script: Some(format!("exec {}", script("-m pytest")?)),
            shown: format!("{} -m pytest {{targets}}", quote(&shown)),
            words: vec!["pytest".into()],
            private_values: PrivateValues::default(),
            takes_targets: true,
            may_fail_fast: false,
            python: Some(python),
        })
    }

    /// The shell may have put a secret into a command that `--test-command` gives.
    pub fn from_command_line(template: &str, folder: &Path) -> Result<Self> {
        let mut command = Self::new(template)?;
        command.shown = command
            .private_values
            .hide_in_script(&command.shown, folder);
        Ok(command)
    }

    pub fn new(template: &str) -> Result<Self> {
        let template = template
            .replace("\"{targets}\"", "{targets}")
            .replace("'{targets}'", "{targets}");
        let has = |flag: &str| {
            template
                .split_whitespace()
                .any(|word| word.split('=').next() == Some(flag))
        };
        // cargo-nextest stops at a failure unless it is told not to.
        let may_fail_fast =
            FAIL_FAST_FLAGS.into_iter().any(has) || (has("nextest") && !has("--no-fail-fast"));
        let script = to_script(&template)?;
        Ok(Self {
            script_with_junit: template.contains("{output_file}").then(|| script.clone()),
            script,
            plain_script: None,
            words: pytest_options::split(&template),
            private_values: PrivateValues::default(),
            takes_targets: template.contains("{targets}"),
            may_fail_fast,
            shown: template,
            python: None,
        })
    }

    /// Gives every run these arguments, in front of its targets. `folder` is where it runs.
    pub fn with_arguments(mut self, arguments: &[String], folder: &Path) -> Result<Self> {
        let from_environment = pytest_options::from_environment();
        self.private_values.hide_in_words(&from_environment, folder);
        self.words.extend(from_environment);
        if arguments.is_empty() {
            return Ok(self);
        }
        ensure!(
            self.takes_targets,
            "the test command has no place for pytest's arguments; add {{targets}} to it"
        );
        self.words.extend_from_slice(arguments);
        let shown = quote_all(&self.private_values.hide_in_words(arguments, folder));
        self.shown = self
            .shown
            .replace("{targets}", &format!("{shown} {{targets}}"));
        let with_targets = format!("{} \"$@\"", quote_all(arguments));
        for script in [&mut self.script]
            .into_iter()
            .chain(&mut self.script_with_junit)
            .chain(&mut self.plain_script)
        {
            *script = script.replace("\"$@\"", &with_targets);
        }
        Ok(self)
    }

    pub fn script(&self) -> &str {
        &self.script
    }

    pub fn plain_script(&self) -> &str {
        self.plain_script.as_ref().unwrap_or(&self.script)
    }

    /// tox hands its commands only the variables that it is told to.
    pub fn runs_tox(&self) -> bool {
        self.words
            .iter()
            .any(|word| word.rsplit('/').next() == Some("tox"))
    }

    pub fn script_with_junit(&self) -> Option<&str> {
        self.script_with_junit.as_deref()
    }

    /// The script by which baselines are stored, so its spelling is part of their format.
    pub fn identity(&self) -> &str {
        self.script_with_junit().unwrap_or(&self.script)
    }

    pub fn words(&self) -> &[String] {
        &self.words
    }

    /// Whether this is the default command, which runs pytest once and nothing else.
    pub fn is_default(&self) -> bool {
        self.python.is_some()
    }

    /// The script that reports what is installed. Only running a command shows which Python it uses.
    pub fn probe_script(&self) -> String {
        match &self.python {
            Some(python) => {
                format!("{python} -c 'from _gatewright import probe; probe.report_and_exit()'")
            }
            None => self.script.clone(),
        }
    }

    pub fn mentions_pytest(&self) -> bool {
        self.python.is_some() || self.script.contains("pytest")
    }

    /// The command that a person can paste into a shell to run these targets.
    pub fn for_a_person(&self, targets: &[String]) -> String {
        let command = self.shown.replace("{output_file}", "/tmp/junit.xml");
        command
            .replace("{targets}", &quote_all(targets))
            .trim()
            .to_owned()
    }
}

/// Quotes one word for a shell. A NUL byte cannot be quoted, and no path or id has one.
pub fn quote(word: &str) -> String {
    shlex::try_quote(word).unwrap_or_default().into_owned()
}

pub fn quote_all(words: &[String]) -> String {
    let quoted: Vec<String> = words.iter().map(|word| quote(word)).collect();
    quoted.join(" ")
}

/// Prefers the active environment, then the usual ones in the checkout, and then PATH.
fn find_python(root: &Path, folder: &Path) -> PathBuf {
    let active = env::var_os("VIRTUAL_ENV").map(PathBuf::from);
    let usual = [folder, root].map(|place| [place.join(".venv"), place.join("venv")]);
    for environment in active.into_iter().chain(usual.into_iter().flatten()) {
        for program in ["bin/python", "Scripts/python.exe"] {
            if environment.join(program).exists() {
                return environment.join(program);
            }
        }
    }
    let path = env::var_os("PATH").unwrap_or_default();
    let is_on_path =
        |name: &&str| env::split_paths(&path).any(|folder| folder.join(name).is_file());
    ["python", "python3"]
        .into_iter()
        .find(is_on_path)
        .unwrap_or("python")
        .into()
}

/// Replaces the placeholders, following the shell's quotes to see where each one stands.
fn to_script(template: &str) -> Result<String> {
    let mut script = String::new();
    let mut open_quote: Option<char> = None;
    let mut is_escaped = false;
    let mut rest = template;
    while let Some(character) = rest.chars().next() {
        if !is_escaped && let Some(after) = rest.strip_prefix("{targets}") {
            ensure!(
                open_quote.is_none(),
                "{{targets}} is inside quotes, where a path could run as code; \
                 make it a word of its own"
            );
            script += "\"$@\"";
            rest = after;
            continue;
        }
        if !is_escaped && let Some(after) = rest.strip_prefix("{output_file}") {
            // An open quote is closed before the variable, and opened again after it.
            let quote = open_quote.map(String::from).unwrap_or_default();
            script += &format!("{quote}\"${OUTPUT_VARIABLE}\"{quote}");
            rest = after;
            continue;
        }
        match (character, open_quote) {
            _ if is_escaped => is_escaped = false,
            ('\\', None | Some('"')) => is_escaped = true,
            ('\'' | '"', None) => open_quote = Some(character),
            (_, Some(quote)) if character == quote => open_quote = None,
            _ => {}
        }
        script.push(character);
        rest = &rest[character.len_utf8()..];
    }
    Ok(script)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn placeholders_work_in_any_quotes_and_targets_never_reach_an_inner_shell() {
        let script = TestCommand::new(
            r#"t {output_file} "a={output_file}" 'b={output_file}' \" "{targets}""#,
        )
        .unwrap()
        .script;
        assert_eq!(
            script.replace(OUTPUT_VARIABLE, "F"),
            r#"t "$F" "a=""$F""" 'b='"$F"'' \" "$@""#
        );
        assert!(TestCommand::new(r#"sh -c "pytest {targets}""#).is_err());
    }
}
