//! The state of one scenario.

use gw_testkit::{Run, Sandbox};

#[derive(Debug, Default, cucumber::World)]
pub struct Project {
    pub sandbox: Sandbox,
    pub last_run: Option<Run>,
    /// The slug that Spec Kitty gave the scenario's mission.
    pub mission: Option<String>,
}

impl Project {
    pub fn last_run(&self) -> &Run {
        self.last_run
            .as_ref()
            .expect("no command has run yet; add a `When I run` step")
    }
}

/// A step's doc string. The parser keeps the line break that follows the opening quotes.
pub fn doc_string(step: &cucumber::gherkin::Step) -> &str {
    let text = step.docstring().expect("this step needs a doc string");
    text.strip_prefix('\n').unwrap_or(text)
}
