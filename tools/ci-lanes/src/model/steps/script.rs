//! A step with `run`: which shell reads it, and what it comes to.

use std::collections::HashMap;

use gw_files::yaml::{Node, Value as Yaml};
use gw_shell::{Dialect, Host, Script, Shell};
use gw_symbolic::{Condition, Doubt, Sources, Text};

use super::sequence::Sequence;
use super::setting::text_at;
use super::verdict::{Effect, Hindrance};
use super::{command_file, judges};
use crate::expression::{self, Template};
use crate::model::coerce;
use crate::model::evaluate::{self, Scope};
use crate::model::run::JobScope;
use crate::workflow::Step;

const OUTPUT_FILE: &str = "GITHUB_OUTPUT";
const ENV_FILE: &str = "GITHUB_ENV";

/// The runner also gives a script these properties of the `github` context, as `GITHUB_REF` and so on.
const GITHUB_VARIABLES: [&str; 7] = [
    "actor",
    "base_ref",
    "event_name",
    "head_ref",
    "ref",
    "ref_name",
    "repository",
];

impl Sequence<'_, '_> {
    pub(super) fn script(&mut self, step: &Step<'_>, script: &Node, starts: Condition) -> Effect {
        let first_line = self.reported_line(expression::first_line(script));
        let Ok(template) = Template::of(script) else {
            return Effect::unread(Doubt::Informed, first_line);
        };
        if sleeps_past_its_timeout(step) {
            return Effect::rejecting_when(Condition::TRUE);
        }
        let parts = evaluate::parts(self, &template);
        let Some(shell) = self.shell_of(step) else {
            return self.foreign_script(&parts, starts, first_line);
        };

        for file in [OUTPUT_FILE, ENV_FILE] {
            self.workspace.files.insert(file.into(), Text::default());
        }
        let script = Script {
            parts: &parts,
            shell,
            environment: &self.environment_of(script.text().unwrap_or_default()),
            starts,
            first_line,
            counts_lines: self.outer_line.is_none(),
            host: self.job,
        };
        let outcome = gw_shell::evaluate(&script, self.workspace);

        let mut effect = Effect::rejecting_when(outcome.rejects);
        effect.verdict.fails = outcome.fails;
        effect.verdict.hindrance = outcome.hidden_status.map(Hindrance::HiddenStatus);
        effect.verdict.does_work = outcome.does_work;
        effect.doubt = outcome.doubt;
        // The runner still takes outputs in this older form too.
        if parts
            .iter()
            .any(|part| part.known_characters().contains("::set-output"))
        {
            effect.doubt = effect.doubt.max(Some(Doubt::Judge));
        }
        self.read_command_files(&mut effect);
        effect
    }

    fn environment_of(&self, script: &str) -> Vec<(String, Text)> {
        let mut environment = Vec::new();
        for property in GITHUB_VARIABLES {
            let name = format!("GITHUB_{}", property.to_uppercase());
            if script.contains(&name) {
                environment.push((name, coerce::to_text(&self.context("github", &[property]))));
            }
        }
        for file in [OUTPUT_FILE, ENV_FILE, "GITHUB_STEP_SUMMARY"] {
            environment.push((file.into(), file.into()));
        }
        environment.extend(self.variables.clone());
        environment
    }

    fn read_command_files(&mut self, effect: &mut Effect) {
        // Nothing reads the summary back, so the results in it tell no later step anything.
        self.workspace.files.remove("GITHUB_STEP_SUMMARY");
        let [outputs, exports] = [OUTPUT_FILE, ENV_FILE]
            .map(|name| command_file::entries(&self.workspace.files.remove(name)?));
        if outputs.is_none() || exports.is_none() {
            effect.doubt = effect.doubt.max(Some(Doubt::Informed));
        }
        self.exported = exports.unwrap_or_default();
        let mut known: HashMap<String, Text> = HashMap::new();
        for entry in outputs.unwrap_or_default() {
            let (name, text) = entry.value;
            let old = known.entry(name.to_lowercase()).or_default();
            *old = Text::choose(entry.when, &text, old);
        }
        effect.outputs = known;
    }

    /// The runner's choice of shell, or `None` if that is neither bash nor sh.
    fn shell_of(&self, step: &Step<'_>) -> Option<Shell> {
        const DEFAULT: [&str; 3] = ["defaults", "run", "shell"];
        let job = self.job.job().body;
        let named = text_at(step.body, &["shell"])
            .or_else(|| text_at(job, &DEFAULT))
            .or_else(|| text_at(self.job.run.workflow.tree, &DEFAULT));
        match named {
            Some("bash") => shell_from("bash -eo pipefail"),
            Some("sh") => shell_from("sh -e"),
            Some(command) => shell_from(command),
            None if job.get("runs-on").is_some_and(mentions_windows) => None,
            None if job.get("container").is_some() => shell_from("sh -e"),
            None => shell_from("bash -e"),
        }
    }

    /// Of a script in another language, we understand only one that does nothing but fail.
    pub(super) fn foreign_script(&self, parts: &[Text], starts: Condition, line: usize) -> Effect {
        let code: String = parts.iter().map(Text::known_characters).collect();
        if only_fails(&code) {
            return Effect::rejecting_when(Condition::TRUE);
        }
        let is_handed_news = parts
            .iter()
            .any(|part| part.depends_on(Sources::NEWS_OF_RESULTS));
        let doubt = match is_handed_news || self.is_informed(starts) {
            true if gw_shell::has_failing_word(&code) => Doubt::Judge,
            true => Doubt::Informed,
            false => Doubt::Chore,
        };
        Effect::unread(doubt, line)
    }
}

/// Some gates do this on purpose, so that they time out when a job that they need did.
fn sleeps_past_its_timeout(step: &Step<'_>) -> bool {
    let seconds = step
        .text("run")
        .trim()
        .strip_prefix("sleep ")
        .map(str::parse::<f64>);
    match (seconds, step.text("timeout-minutes").parse::<f64>()) {
        (Some(Ok(seconds)), Ok(minutes)) => seconds > 60.0 * minutes,
        _ => false,
    }
}

/// Reads a command such as `bash -euo pipefail {0}`.
fn shell_from(command: &str) -> Option<Shell> {
    let mut words = command.split_whitespace();
    let dialect = match words.next()?.rsplit('/').next()? {
        "bash" => Dialect::Bash,
        "sh" => Dialect::Posix,
        _ => return None,
    };
    let mut shell = Shell {
        dialect,
        errexit: false,
        pipefail: false,
    };
    for word in words {
        match word {
            "pipefail" => shell.pipefail = true,
            "errexit" => shell.errexit = true,
            "{0}" | "--login" | "--noprofile" | "--norc" | "nounset" | "xtrace" => {}
            _ if word
                .strip_prefix('-')?
                .chars()
                .all(|letter| "eElouvx".contains(letter)) =>
            {
                shell.errexit |= word.contains('e');
            }
            _ => return None,
        }
    }
    Some(shell)
}

fn mentions_windows(runner: &Node) -> bool {
    match &runner.value {
        Yaml::List(labels) => labels.iter().any(mentions_windows),
        Yaml::Map(entries) => entries.iter().any(|(_, value)| mentions_windows(value)),
        _ => runner
            .text()
            .is_some_and(|label| label.to_lowercase().contains("windows")),
    }
}

/// Whether a script in PowerShell, Python or JavaScript prints at most, and then fails.
fn only_fails(code: &str) -> bool {
    const EXITS: [&str; 4] = [
        "exit 1",
        "exit(1)",
        "sys.exit(1)",
        "import sys; sys.exit(1)",
    ];
    let mut lines = code.lines().map(|line| line.trim().trim_end_matches(';'));
    let Some(line) = lines.find(|line| !is_inert(line)) else {
        return false;
    };
    EXITS.contains(&line) || line.starts_with("throw ") || line.starts_with("core.setFailed(")
}

/// Whether a line of such a script is a comment, or one whole statement that only prints.
fn is_inert(line: &str) -> bool {
    const PRINTS: [&str; 7] = [
        "echo ",
        "Write-",
        "print(",
        "console.log(",
        "core.info(",
        "core.error(",
        "core.warning(",
    ];
    let is_paired = |one, other| line.matches(one).count() == line.matches(other).count();
    let is_whole = is_paired('(', ')')
        && !line.contains([';', '`'])
        && ['"', '\'']
            .iter()
            .all(|&quote| line.matches(quote).count().is_multiple_of(2));
    matches!(line, "" | "import sys")
        || line.starts_with('#')
        || line.starts_with("//")
        || (is_whole && PRINTS.iter().any(|start| line.starts_with(start)))
}

/// The one program that a script can call and that the shell library does not know is our own.
impl Host for JobScope<'_, '_> {
    fn fails(&self, program: &str, arguments: &[Text]) -> Option<Condition> {
        let words: Vec<String> = arguments
            .iter()
            .map(|each| each.known().unwrap_or_default())
            .collect();
        let has = |flag: &str| {
            words
                .iter()
                .any(|word| word.split('=').next() == Some(flag))
        };
        let is_run_by_bazel = matches!(program, "bazel" | "bazelisk")
            && matches!(&words[..], [run, target, dashes, ..] if run == "run" && dashes == "--" && target.rsplit(['/', ':']).next() == Some("ci-lanes"));
        if program != "ci-lanes" && !is_run_by_bazel {
            return None;
        }
        if !has("gate") || has("--help") || has("-h") {
            return None;
        }
        let needs = arguments.get(words.iter().position(|word| word == "--needs")? + 1)?;
        let mut fails = judges::our_gate(needs)?;
        // With the workflow, it also blocks a skip that the routing does not intend.
        if has("--workflow") {
            fails |= Condition::any(self.job().needs.iter().map(|&need| self.run.loses(need)));
        }
        Some(fails)
    }
}
