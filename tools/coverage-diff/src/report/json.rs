//! Reads the report of `coverage json`.

use std::collections::{BTreeMap, HashSet};
use std::fmt;
use std::io::BufRead;

use anyhow::{Context, Result};
use serde::de::{DeserializeSeed, Error, IgnoredAny, MapAccess, Visitor};
use serde::{Deserialize, Deserializer};

use super::claims::{Claim, Place};
use super::contents::{Report, Wanted};
use super::lines::{BranchNaming, Line, UntakenBranches};

pub(super) fn parse(source: impl BufRead, wanted: Wanted<'_>) -> Result<Report> {
    let mut report = Report::default();
    let mut reader = serde_json::Deserializer::from_reader(source);
    let document = Object {
        report: &mut report,
        wanted,
        is_document: true,
    };
    document
        .deserialize(&mut reader)
        .and_then(|()| reader.end())
        .context(
            "it is not the whole output of `coverage json`; of other tools, give LCOV or Cobertura",
        )?;
    Ok(report)
}

#[derive(Deserialize)]
struct Meta {
    #[serde(default)]
    branch_coverage: bool,
    /// `review-gate run --coverage` adds this key.
    #[serde(default)]
    measures_all_source: bool,
}

#[derive(Deserialize)]
struct File {
    executed_lines: Vec<usize>,
    missing_lines: Vec<usize>,
    #[serde(default)]
    excluded_lines: HashSet<usize>,
    /// Each branch is the line that it leaves and the line that it goes to, which is negative for
    /// an exit from the function.
    #[serde(default)]
    executed_branches: Vec<(usize, i64)>,
    #[serde(default)]
    missing_branches: Vec<(usize, i64)>,
    /// The names are qualified, and that of the module's own lines is empty.
    #[serde(default)]
    functions: BTreeMap<String, Function>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Function {
    executed_lines: Vec<usize>,
    missing_lines: Vec<usize>,
    /// Older versions of coverage.py do not give this.
    start_line: Option<usize>,
}

impl Function {
    fn claim(&self, name: &str) -> Option<Claim> {
        if let Some(line) = self.start_line {
            return Claim::of_function(name, line, Place::Start);
        }
        let first = self
            .executed_lines
            .iter()
            .chain(&self.missing_lines)
            .min()?;
        Claim::of_function(name, *first, Place::Inside)
    }
}

/// Reads the whole document, or the object under its `files`, one entry at a time.
struct Object<'a> {
    report: &'a mut Report,
    wanted: Wanted<'a>,
    is_document: bool,
}

impl<'de> DeserializeSeed<'de> for Object<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_map(self)
    }
}

impl<'de> Visitor<'de> for Object<'_> {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("an object")
    }

    fn visit_map<M: MapAccess<'de>>(self, mut entries: M) -> Result<(), M::Error> {
        let Self {
            report,
            wanted,
            is_document,
        } = self;
        let mut has_files = !is_document;
        while let Some(key) = entries.next_key::<String>()? {
            match key.as_str() {
                name if !is_document => add_file(report, name, entries.next_value()?, wanted),
                "meta" => {
                    let meta: Meta = entries.next_value()?;
                    report.has_branches = meta.branch_coverage;
                    report.measures_all_source = meta.measures_all_source;
                }
                "files" => {
                    has_files = true;
                    entries.next_value_seed(Object {
                        report,
                        wanted,
                        is_document: false,
                    })?;
                }
                _ => {
                    entries.next_value::<IgnoredAny>()?;
                }
            }
        }
        if !has_files {
            return Err(M::Error::missing_field("files"));
        }
        Ok(())
    }
}

fn add_file(report: &mut Report, name: &str, file: File, wanted: Wanted<'_>) {
    report.has_lines |= !file.executed_lines.is_empty() || !file.missing_lines.is_empty();
    if !report.start_file(name, wanted) {
        return;
    }
    report.add_claims(
        file.functions
            .iter()
            .filter_map(|(name, it)| it.claim(name)),
    );
    let mut untaken: BTreeMap<usize, Vec<String>> = BTreeMap::new();
    for (line, _) in file.executed_branches {
        untaken.entry(line).or_default();
    }
    for (line, target) in file.missing_branches {
        // These are the names that the XML report has, so the two can complete each other.
        let name = if target < 0 {
            "exit".into()
        } else {
            target.to_string()
        };
        untaken.entry(line).or_default().push(name);
    }
    for (lines, hit) in [(file.executed_lines, true), (file.missing_lines, false)] {
        // An excluded line that ran is among the executed ones.
        for number in lines
            .into_iter()
            .filter(|line| !file.excluded_lines.contains(line))
        {
            let names = untaken.remove(&number);
            let untaken = names.map(|names| UntakenBranches::named(BranchNaming::Target, names));
            report.add_line(Line {
                number,
                hit,
                untaken,
            });
        }
    }
}
