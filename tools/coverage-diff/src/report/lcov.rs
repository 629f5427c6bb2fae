//! LCOV tracefiles.

use std::collections::{BTreeMap, HashMap};
use std::io::{BufRead, Read};

use anyhow::{Context, Result, bail, ensure};
use bstr::ByteSlice;

use super::{Line, MAX_ITEM_BYTES, Report, Untaken, Wanted, is_positive, line_number};

pub(super) fn parse(mut source: impl BufRead, wanted: Wanted<'_>) -> Result<Report> {
    let (mut report, mut record, mut buffer) = (Report::default(), None::<Record>, Vec::new());
    for number in 1.. {
        buffer.clear();
        if source
            .by_ref()
            .take(MAX_ITEM_BYTES)
            .read_until(b'\n', &mut buffer)?
            == 0
        {
            break;
        }
        ensure!(
            (buffer.len() as u64) < MAX_ITEM_BYTES,
            "line {number} is over the limit of 1 MiB; check the path"
        );
        let line = buffer.trim_ascii().to_str_lossy();
        let (key, value) = line.split_once(':').unwrap_or((&line, ""));
        let is_key = line.contains(':') && key.bytes().all(|byte| byte.is_ascii_uppercase());
        match (key, &mut record) {
            ("SF", None) => {
                record = Some(Record {
                    wanted: report.open(value.trim(), wanted),
                    ..Record::default()
                })
            }
            ("end_of_record", Some(_)) => record
                .take()
                .into_iter()
                .for_each(|whole| whole.add_to(&mut report)),
            ("SF", Some(_)) => {
                bail!("the record before line {number} has no end_of_record; write it again")
            }
            (_, Some(record)) if is_key && record.wanted => {
                record
                    .read(key, value)
                    .with_context(|| format!("write it again; line {number} is broken"))?;
            }
            (_, Some(_)) if is_key => {}
            ("TN" | "VER", None) => {}
            _ if line.is_empty() || line.starts_with('#') => {}
            _ => bail!(
                "line {number} is neither XML nor LCOV; give a report from `coverage xml` or `coverage lcov`"
            ),
        }
    }
    ensure!(
        record.is_none(),
        "it is cut short before an end_of_record; write it again"
    );
    Ok(report)
}

#[derive(Default)]
struct Record {
    wanted: bool,
    lines: BTreeMap<usize, bool>,
    /// For each line, whether each branch was taken.
    branches: BTreeMap<usize, BTreeMap<String, bool>>,
    function_lines: HashMap<String, usize>,
    function_calls: HashMap<String, bool>,
}

impl Record {
    fn read(&mut self, key: &str, value: &str) -> Result<()> {
        let first_and_rest = || value.split_once(',').context("a field is missing");
        match key {
            "DA" => {
                let (number, rest) = first_and_rest()?;
                *self.lines.entry(line_number(number)?).or_default() |=
                    is_positive(rest.split(',').next().unwrap_or(rest))?;
            }
            "BRDA" => {
                let (number, rest) = first_and_rest()?;
                let (name, count) = rest.rsplit_once(',').context("a field is missing")?;
                let taken = count.trim() != "-" && is_positive(count)?;
                *self
                    .branches
                    .entry(line_number(number)?)
                    .or_default()
                    .entry(name.into())
                    .or_default() |= taken;
            }
            "FN" => {
                let (number, rest) = first_and_rest()?;
                let name = rest
                    .split_once(',')
                    .filter(|(end, _)| line_number(end).is_ok())
                    .map_or(rest, |it| it.1);
                self.function_lines
                    .insert(name.into(), line_number(number)?);
            }
            "FNDA" => {
                let (count, name) = first_and_rest()?;
                *self.function_calls.entry(name.into()).or_default() |= is_positive(count)?;
            }
            _ => {}
        }
        Ok(())
    }

    /// Branches and functions fill in for lines with no count of their own.
    fn add_to(mut self, report: &mut Report) {
        for (number, branches) in &self.branches {
            self.lines
                .entry(*number)
                .or_insert(branches.values().any(|taken| *taken));
        }
        // coverage.py counts every statement, and may start a function on a line that is none.
        if report
            .files
            .last()
            .is_some_and(|file| !file.name.ends_with(".py"))
        {
            for (name, number) in &self.function_lines {
                self.lines
                    .entry(*number)
                    .or_insert(self.function_calls.get(name) == Some(&true));
            }
        }
        for (number, hit) in self.lines {
            let untaken = self.branches.remove(&number).map(|branches| {
                Untaken::new(
                    "lcov",
                    branches
                        .into_iter()
                        .filter(|(_, taken)| !taken)
                        .map(|(name, _)| name)
                        .collect(),
                )
            });
            report.add(number, Line { hit, untaken });
        }
    }
}
