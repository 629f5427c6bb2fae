//! One step of a job, and what its text suggests about how it can fail.
//!
//! Shell scripts are not evaluated, so those answers are guesses from a script's words.

use gw_files::yaml::{Error, Node};
use gw_routing::Invocation;

use crate::expression::Template;

/// The words of a shell, Python or JavaScript script that can make it fail on purpose.
const FAILING_WORDS: [&str; 10] = [
    "exit",       // shell
    "false",      // shell
    "test",       // shell
    "[",          // shell
    "[[",         // Bash
    "jq",         // with `--exit-status`
    "grep",       // fails if nothing matches
    "assert",     // Python
    "SystemExit", // Python
    "setFailed",  // actions/github-script
];

pub struct Step<'a> {
    pub body: &'a Node,
    pub condition: Option<Template<'a>>,
}

impl<'a> Step<'a> {
    pub(super) fn read(body: &'a Node) -> Result<Self, Error> {
        let condition = Template::condition_of(body)?;
        Ok(Self { body, condition })
    }

    /// The text under a key such as `run`, which is empty if the step has no such key.
    pub fn text(&self, key: &str) -> &'a str {
        self.body.get(key).and_then(Node::text).unwrap_or_default()
    }

    /// One of the inputs under `with`.
    pub fn input(&self, name: &str) -> Option<&'a Node> {
        self.body.get("with")?.get(name)
    }

    /// Whether it uses `re-actors/alls-green`, an action that passes or fails by jobs' results.
    pub fn is_alls_green(&self) -> bool {
        self.text("uses").to_lowercase().contains("alls-green")
    }

    /// Its call of `ci-lanes gate`, if it has one.
    pub fn gate_invocation(&self) -> Option<Invocation> {
        Invocation::find(self.body, "ci-lanes", "gate")
    }

    /// Whether its script does nothing but print messages and then fail.
    pub fn always_fails(&self) -> bool {
        let lines = self.text("run").split(['\n', ';']);
        for command in lines.flat_map(|line| line.split("&&")).map(str::trim) {
            if command.is_empty() || command.starts_with('#') || command.starts_with("echo") {
                continue;
            }
            return match command.strip_prefix("exit ") {
                Some(status) => status.parse::<u8>().is_ok_and(|status| status != 0),
                None => command == "false",
            };
        }
        false
    }

    /// Whether it looks like a step that tests something, and fails if the test does.
    pub fn can_fail_on_purpose(&self) -> bool {
        let script = self.text("run");
        let action_script = self.input("script").and_then(Node::text);
        self.is_alls_green()
            || self.gate_invocation().is_some()
            || script.contains("gate")
            || has_failing_word(script)
            || action_script.is_some_and(has_failing_word)
    }
}

fn has_failing_word(script: &str) -> bool {
    script
        .split(|character: char| !character.is_alphanumeric() && character != '[')
        .any(|word| FAILING_WORDS.contains(&word))
}
