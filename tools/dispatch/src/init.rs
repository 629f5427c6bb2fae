//! `init`: a starter profile for each role. It replaces nothing.

use std::path::Path;

use anyhow::{Context, Result};
use dispatch_read::{ACTIVATION_KEY, Charter, Layer, Roster};
use gw_cli::{Common, Outcome, output};
use gw_files::{input, journal, yaml};
use serde_json::json;

/// Role, name and purpose. An earlier one wins a request that has verbs of both.
const STARTERS: [(&str, &str, &str); 8] = [
    (
        "implementer",
        "Implementer",
        "Writes and repairs code, with the tests that prove it.",
    ),
    (
        "reviewer",
        "Reviewer",
        "Reads a change and says what would break, and why.",
    ),
    (
        "planner",
        "Planner",
        "Cuts work into steps that can each be finished and checked.",
    ),
    (
        "architect",
        "Architect",
        "Settles what must be built, and where its parts meet.",
    ),
    ("designer", "Designer", "Shapes what people see and do."),
    (
        "researcher",
        "Researcher",
        "Finds out what is true, and shows the evidence.",
    ),
    (
        "curator",
        "Curator",
        "Keeps documents and terms tidy and consistent.",
    ),
    (
        "manager",
        "Manager",
        "Keeps track of who does what, and of what is blocked.",
    ),
];

pub fn run(root: &Path, common: &Common) -> Result<Outcome> {
    let charter = Charter::load(root)?;
    // Profiles in this folder are active whatever a charter lists.
    let folder = root.join(".kittify/profiles");
    let advice = || {
        format!(
            "cannot write in {}; check its permissions",
            folder.display()
        )
    };
    std::fs::create_dir_all(&folder).with_context(advice)?;
    let mut written = Vec::new();
    for (rank, (role, name, purpose)) in STARTERS.into_iter().enumerate() {
        let file = format!(".kittify/profiles/{role}.agent.yaml");
        if root.join(&file).symlink_metadata().is_err() {
            let rest = format!(
                "purpose: {purpose}\nspecialization:\n  primary-focus: {purpose}\nspecialization-context:\n  domain-keywords: []\n"
            );
            let text = format!(
                "profile-id: {role}\nname: {name}\nroles: [{role}]\nrouting-priority: {}\n{rest}",
                39 - rank
            );
            std::fs::write(root.join(&file), text).with_context(advice)?;
            written.push(file);
        }
    }
    if charter.is_empty() {
        activate(root, &Roster::load(root, &charter))?;
        written.push(".kittify/config.yaml".into());
    }
    if common.json {
        crate::json::print(&json!({"written": written}))?;
    } else {
        let lines: String = written
            .iter()
            .map(|file| format!("wrote {file}\n"))
            .collect();
        output::text(&format!(
            "{lines}Try: dispatch \"fix the login form\" --dry-run\n"
        ))?;
    }
    Ok(Outcome::Pass)
}

/// Without a list, a project with no charter sends every request to the generic agent.
fn activate(root: &Path, roster: &Roster) -> Result<()> {
    let config = root.join(".kittify/config.yaml");
    let ids: Vec<&str> = roster
        .active
        .iter()
        .filter(|it| it.layer != Layer::BuiltIn)
        .map(|it| it.id.as_str())
        .collect();
    let line = format!("{ACTIVATION_KEY}: {}\n", json!(ids));
    let advice = || {
        format!(
            "add this to {} yourself: {}",
            config.display(),
            line.trim_end()
        )
    };
    let before = if config.exists() {
        input::text(&config)?
    } else {
        String::new()
    };
    yaml::Node::parse(&format!("{before}\n{line}")).with_context(advice)?;
    journal::append(&config, &line).with_context(advice)
}
