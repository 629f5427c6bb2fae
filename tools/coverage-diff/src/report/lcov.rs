//! Reads LCOV tracefiles. Each file has a record of `KEY:VALUE` lines, from `SF:PATH` to
//! `end_of_record`.

use std::collections::{BTreeMap, HashMap};
use std::io::{BufRead, Read};

use anyhow::{Context, Result, bail, ensure};
use bstr::ByteSlice;

use super::claims::{Claim, Place};
use super::contents::{Report, Wanted};
use super::fields::{MAX_ITEM_BYTES, is_positive, line_number};
use super::lines::{BranchNaming, Line, UntakenBranches};

const FIELD_IS_MISSING: &str = "a field is missing";

pub(super) fn parse(mut source: impl BufRead, wanted: Wanted<'_>) -> Result<Report> {
    let mut report = Report::default();
    let mut open_record: Option<Record> = None;
    let mut buffer = Vec::new();
    for number in 1.. {
        buffer.clear();
        let mut limited = source.by_ref().take(MAX_ITEM_BYTES);
        if limited.read_until(b'\n', &mut buffer)? == 0 {
            break;
        }
        ensure!(
            (buffer.len() as u64) < MAX_ITEM_BYTES,
            "line {number} is over the limit of 1 MiB; check the path"
        );

        let line = buffer.trim_ascii().to_str_lossy();
        let (key, value) = line.split_once(':').unwrap_or((&line, ""));
        let is_entry = line.contains(':') && key.bytes().all(|byte| byte.is_ascii_uppercase());
        match (key, &mut open_record) {
            ("SF", None) => {
                open_record = Some(Record {
                    is_wanted: report.start_file(value.trim(), wanted),
                    ..Record::default()
                });
            }
            ("SF", Some(_)) => {
                bail!("the record before line {number} has no end_of_record; write it again")
            }
            ("end_of_record", Some(record)) => {
                std::mem::take(record).add_to(&mut report);
                open_record = None;
            }
            (_, Some(record)) if is_entry => {
                report.has_lines |= matches!(key, "DA" | "BRDA" | "FN");
                report.has_branches |= key == "BRDA";
                if record.is_wanted {
                    record
                        .read_entry(key, value)
                        .with_context(|| format!("write it again; line {number} is broken"))?;
                }
            }
            // A test's name and a version may come between records.
            ("TN" | "VER", None) => {}
            _ if line.is_empty() || line.starts_with('#') => {}
            _ => bail!(
                "line {number} is neither XML nor LCOV; have your coverage tool write Cobertura or LCOV"
            ),
        }
    }
    ensure!(
        open_record.is_none(),
        "it is cut short before an end_of_record; write it again"
    );
    Ok(report)
}

/// What the record of one file has said so far.
#[derive(Default)]
struct Record {
    is_wanted: bool,
    /// Whether each line ran, by its number.
    lines: BTreeMap<usize, bool>,
    /// Whether each branch was taken, by its line and then its name.
    branches: BTreeMap<usize, BTreeMap<String, bool>>,
    /// The line that each function starts on, by its name.
    function_lines: HashMap<String, usize>,
    /// Whether each function was called, by its name.
    function_calls: HashMap<String, bool>,
    /// The line that each function starts on, by the number under which LCOV 2.2 lists it.
    lines_by_function_number: HashMap<String, usize>,
    claims: Vec<Claim>,
}

impl Record {
    fn read_entry(&mut self, key: &str, value: &str) -> Result<()> {
        match key {
            "DA" => self.read_line(value),
            "BRDA" => self.read_branch(value),
            "FN" => self.read_function(value),
            "FNDA" => self.read_function_calls(value),
            "FNL" => self.read_function_number(value),
            "FNA" => self.read_function_name(value),
            _ => Ok(()),
        }
    }

    /// Reads `LINE,COUNT` or `LINE,COUNT,CHECKSUM`.
    fn read_line(&mut self, value: &str) -> Result<()> {
        let (number, rest) = value.split_once(',').context(FIELD_IS_MISSING)?;
        let (count, checksum) = rest.split_once(',').unwrap_or((rest, ""));
        let number = line_number(number)?;
        *self.lines.entry(number).or_default() |= is_positive(count)?;
        self.claims.extend(Claim::of_checksum(number, checksum));
        Ok(())
    }

    /// Reads `LINE,BLOCK,BRANCH,COUNT`. The count is `-` if the line never ran.
    fn read_branch(&mut self, value: &str) -> Result<()> {
        let (number, rest) = value.split_once(',').context(FIELD_IS_MISSING)?;
        let (name, count) = rest.rsplit_once(',').context(FIELD_IS_MISSING)?;
        let taken = count.trim() != "-" && is_positive(count)?;
        let branches = self.branches.entry(line_number(number)?).or_default();
        *branches.entry(name.into()).or_default() |= taken;
        Ok(())
    }

    /// Reads `LINE,NAME` or `LINE,END_LINE,NAME`. The name may itself hold commas.
    fn read_function(&mut self, value: &str) -> Result<()> {
        let (number, rest) = value.split_once(',').context(FIELD_IS_MISSING)?;
        let name = match rest.split_once(',') {
            Some((end_line, name)) if line_number(end_line).is_ok() => name,
            _ => rest,
        };
        let number = line_number(number)?;
        self.function_lines.insert(name.into(), number);
        self.claims
            .extend(Claim::of_function(name, number, Place::Start));
        Ok(())
    }

    /// Reads `NUMBER,LINE` or `NUMBER,LINE,END_LINE`.
    fn read_function_number(&mut self, value: &str) -> Result<()> {
        let (number, lines) = value.split_once(',').context(FIELD_IS_MISSING)?;
        let line = line_number(lines.split(',').next().unwrap_or(lines))?;
        self.lines_by_function_number.insert(number.into(), line);
        Ok(())
    }

    /// Reads `NUMBER,COUNT,NAME`.
    fn read_function_name(&mut self, value: &str) -> Result<()> {
        let (number, rest) = value.split_once(',').context(FIELD_IS_MISSING)?;
        let (_count, name) = rest.split_once(',').context(FIELD_IS_MISSING)?;
        let line = self.lines_by_function_number.get(number);
        self.claims
            .extend(line.and_then(|line| Claim::of_function(name, *line, Place::Start)));
        Ok(())
    }

    /// Reads `COUNT,NAME`.
    fn read_function_calls(&mut self, value: &str) -> Result<()> {
        let (count, name) = value.split_once(',').context(FIELD_IS_MISSING)?;
        *self.function_calls.entry(name.into()).or_default() |= is_positive(count)?;
        Ok(())
    }

    /// Adds the record's lines to the report's last file. A line that has no count of its own
    /// takes it from its branches, or from the function that starts on it.
    fn add_to(mut self, report: &mut Report) {
        for (number, branches) in &self.branches {
            let any_taken = branches.values().any(|taken| *taken);
            self.lines.entry(*number).or_insert(any_taken);
        }
        // coverage.py counts every statement, and may start a function on a line that is not one.
        let last_file = report.files.last();
        if last_file.is_some_and(|file| !file.name.ends_with(".py")) {
            for (name, number) in &self.function_lines {
                let was_called = self.function_calls.get(name) == Some(&true);
                self.lines.entry(*number).or_insert(was_called);
            }
        }
        report.add_claims(self.claims);
        for (number, hit) in self.lines {
            report.add_line(Line {
                number,
                hit,
                untaken: self.branches.remove(&number).map(untaken_among),
            });
        }
    }
}

fn untaken_among(branches: BTreeMap<String, bool>) -> Box<UntakenBranches> {
    let names = branches
        .into_iter()
        .filter(|(_, taken)| !taken)
        .map(|(name, _)| name);
    UntakenBranches::named(BranchNaming::Lcov, names.collect())
}
