//! Findings as a SARIF 2.1.0 log, in the subset that GitHub code scanning reads.
//!
//! Suppressed findings are left out, because code scanning would open an alert for each.

use std::collections::HashMap;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use crate::finding::Finding;
use crate::rule::{Rule, RuleSet, Severity};

const SCHEMA: &str =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";

/// Everything but the separator and the unreserved characters of RFC 3986.
const ENCODED_IN_PATH: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'/')
    .remove(b'-')
    .remove(b'.')
    .remove(b'_')
    .remove(b'~');

pub struct Tool<'a> {
    pub name: &'a str,
    pub version: &'a str,
    pub rules: RuleSet,
}

/// Where a finding's file is. Both kinds of path have `/` as their separator.
pub enum Location {
    /// A path from the root of the repository.
    InRepository(String),
    /// An absolute path.
    Outside(String),
}

impl Location {
    fn uri(&self) -> String {
        match self {
            Self::InRepository(path) if path.is_empty() => ".".to_owned(),
            Self::InRepository(path) => utf8_percent_encode(path, ENCODED_IN_PATH).to_string(),
            Self::Outside(path) => {
                let path = path.trim_start_matches('/');
                format!("file:///{}", utf8_percent_encode(path, ENCODED_IN_PATH))
            }
        }
    }
}

/// `locate` is asked once for each file that the findings name.
pub fn log(tool: &Tool<'_>, findings: &[Finding], locate: impl Fn(&str) -> Location) -> Value {
    let mut uris: HashMap<&str, String> = HashMap::new();
    let mut results = Vec::new();
    for finding in findings {
        let uri = uris
            .entry(&finding.file)
            .or_insert_with(|| locate(&finding.file).uri());
        results.push(result(finding, uri));
    }
    let rules: Vec<Value> = tool.rules.iter().map(descriptor).collect();
    json!({
        "$schema": SCHEMA,
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {"name": tool.name, "version": tool.version, "rules": rules}},
            "results": results,
        }],
    })
}

fn descriptor(rule: &Rule) -> Value {
    let first_sentence = rule.reason.split_inclusive(". ").next().unwrap_or_default();
    let help = format!("{}\n\n{}", rule.reason, rule.fix);
    json!({
        "id": rule.id,
        "shortDescription": {"text": first_sentence.trim_end()},
        "fullDescription": {"text": rule.reason},
        "help": {"text": help, "markdown": help},
        "defaultConfiguration": {"level": level(rule.severity)},
    })
}

fn result(finding: &Finding, uri: &str) -> Value {
    json!({
        "ruleId": finding.rule.id,
        "level": level(finding.severity),
        "message": {"text": finding.message()},
        "locations": [{
            "physicalLocation": {
                "artifactLocation": {"uri": uri},
                "region": {"startLine": finding.line.max(1)},
            },
        }],
    })
}

fn level(severity: Severity) -> &'static str {
    match severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
        Severity::Info => "note",
    }
}
