//! `profiles list` and `profiles lint`.

use std::path::Path;

use anyhow::Result;
use dispatch_read::{Charter, Layer, Profile, ROLES, Roster, can_match};
use gw_cli::finding::{self, Finding, Severity};
use gw_cli::{Common, Outcome, output};
use serde_json::json;

use crate::{json, text};

pub fn list(root: &Path, common: &Common) -> Result<Outcome> {
    let charter = Charter::load(root)?;
    let roster = Roster::load(root, &charter);
    roster
        .problems
        .iter()
        .for_each(|it| output::warning(&format!("{}:{}: {}", it.file, it.line, it.message)));
    if charter.is_empty() {
        output::warning(
            "there is no charter, so every request goes to generic-agent; run `dispatch init`",
        );
    }
    if common.json {
        let entry = |it: &Profile| {
            let keywords: Vec<_> = it.keywords.iter().map(|keyword| &keyword.written).collect();
            json!({"profile_id": it.id, "name": it.name, "role": it.role, "routing_priority": it.priority, "keywords": keywords, "layer": it.layer, "file": it.file})
        };
        json::print(&roster.active.iter().map(entry).collect())?;
    } else {
        let row = |it: &Profile, note: String| {
            [
                it.id.clone(),
                it.role.clone(),
                it.priority.to_string(),
                note,
            ]
        };
        let active = roster.active.iter().map(|it| {
            row(
                it,
                if it.layer == Layer::BuiltIn {
                    "built in".into()
                } else {
                    it.file.clone()
                },
            )
        });
        let inactive = roster
            .inactive
            .iter()
            .map(|(it, why)| row(it, format!("unused: {why}")));
        let header = ["PROFILE", "ROLE", "PRIORITY", "FROM"].map(String::from);
        output::text(&text::table(
            &[header]
                .into_iter()
                .chain(active)
                .chain(inactive)
                .collect::<Vec<_>>(),
        ))?;
    }
    Ok(Outcome::Pass)
}

pub fn lint(root: &Path, common: &Common) -> Result<Outcome> {
    let roster = Roster::load(root, &Charter::load(root)?);
    let own = roster
        .active
        .iter()
        .chain(roster.inactive.iter().map(|(profile, _)| profile))
        .filter(|it| it.layer != Layer::BuiltIn);
    let mut findings: Vec<Finding> = roster
        .problems
        .iter()
        .cloned()
        .chain(own.flat_map(unreachable))
        .collect();
    finding::sort(&mut findings);
    if common.json {
        json::print(&json!({"findings": findings}))?;
    } else {
        output::text(&format!(
            "{}{}\n",
            findings.iter().map(Finding::text).collect::<String>(),
            finding::tally(&findings)
        ))?;
    }
    if common.github {
        finding::to_github("dispatch profiles lint", &findings, common.json)?;
    }
    Ok(Outcome::pass_if(!finding::has_error(&findings)))
}

fn unreachable(profile: &Profile) -> Vec<Finding> {
    let warning = |rule, line, message| Finding {
        rule,
        severity: Severity::Warning,
        file: profile.file.clone(),
        line,
        message,
    };
    let dead = profile
        .keywords
        .iter()
        .filter(|keyword| !can_match(&keyword.written));
    let mut findings: Vec<_> = dead
        .map(|it| {
            warning(
                "DEAD_KEYWORD",
                it.line,
                format!(
                    "{:?} can never match; use one word that is no stop word",
                    it.written
                ),
            )
        })
        .collect();
    if findings.len() == profile.keywords.len()
        && ROLES.iter().all(|role| role.name != profile.role)
    {
        findings.push(warning(
            "UNROUTABLE",
            1,
            format!(
                "the role `{}` has no verbs, so only --profile reaches this; add a keyword",
                profile.role
            ),
        ));
    }
    findings
}
