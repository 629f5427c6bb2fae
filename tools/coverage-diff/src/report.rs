//! Coverage reports, streamed: every file's name is kept, and lines only for the files that are asked for.

mod lcov;
mod xml;

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};

#[derive(Debug, Default)]
pub struct Report {
    /// The folders that file names are relative to.
    pub sources: Vec<String>,
    pub files: Vec<Listed>,
}

#[derive(Debug)]
pub struct Listed {
    pub name: String,
    pub lines: Lines,
}

/// By number, as a report gives them: in any order, and perhaps repeated.
pub type Lines = Vec<(usize, Line)>;

/// Each line once, in order.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Listing(Lines);

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Line {
    pub hit: bool,
    /// `None` where the report says nothing of branches.
    pub untaken: Option<Box<Untaken>>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Untaken {
    /// Formats name branches differently, so only names of one scheme can be compared.
    pub scheme: &'static str,
    pub names: Vec<String>,
}

impl Untaken {
    fn new(scheme: &'static str, names: Vec<String>) -> Box<Self> {
        Box::new(Self { scheme, names })
    }

    fn unnamed(any: bool) -> Box<Self> {
        Self::new(
            "unnamed",
            if any { vec![String::new()] } else { Vec::new() },
        )
    }
}

impl Line {
    pub fn is_covered(&self, with_branches: bool) -> bool {
        self.hit
            && !(with_branches
                && self
                    .untaken
                    .as_ref()
                    .is_some_and(|untaken| !untaken.names.is_empty()))
    }

    /// What any shard ran has run.
    fn absorb(&mut self, other: Self) {
        self.hit |= other.hit;
        match (&mut self.untaken, other.untaken) {
            (Some(old), Some(new)) if old.scheme == new.scheme || new.names.is_empty() => {
                old.names.retain(|name| new.names.contains(name));
            }
            (slot @ None, new) => *slot = new,
            _ => {}
        }
    }
}

impl From<Lines> for Listing {
    fn from(mut lines: Lines) -> Self {
        lines.sort_by_key(|(number, _)| *number);
        lines.dedup_by(|(number, line), (kept_number, kept)| {
            let repeats = number == kept_number;
            if repeats {
                kept.absorb(std::mem::take(line));
            }
            repeats
        });
        Self(lines)
    }
}

impl Listing {
    pub fn get(&self, number: usize) -> Option<&Line> {
        Some(
            &self.0[self
                .0
                .binary_search_by_key(&number, |(number, _)| *number)
                .ok()?]
            .1,
        )
    }

    /// In order.
    pub fn lines(&self) -> impl Iterator<Item = usize> {
        self.0.iter().map(|(number, _)| *number)
    }

    pub fn last_line(&self) -> Option<usize> {
        self.0.last().map(|(number, _)| *number)
    }

    pub fn absorb(&mut self, mut other: Self) {
        if self.0.is_empty() {
            return *self = other;
        }
        self.0.append(&mut other.0);
        *self = std::mem::take(&mut self.0).into();
        self.0.shrink_to_fit();
    }
}

/// Says, from the last part of a file's name, whether its lines are wanted.
pub type Wanted<'a> = &'a (dyn Fn(&str) -> bool + Sync);

/// One line or tag of a report is held in memory at a time.
const MAX_ITEM_BYTES: u64 = 1 << 20;

pub fn read(path: &Path, wanted: Wanted<'_>) -> Result<Report> {
    let file = File::open(path)
        .with_context(|| format!("cannot read {}; check the path", path.display()))?;
    parse(BufReader::with_capacity(1 << 17, file), wanted)
        .with_context(|| format!("cannot use {}", path.display()))
}

pub fn parse(mut source: impl BufRead, wanted: Wanted<'_>) -> Result<Report> {
    let start = source.fill_buf()?;
    let text = gw_files::input::without_bom(start);
    ensure!(
        !text.iter().take(16).any(|&byte| byte == 0),
        "it is binary or UTF-16; give XML or LCOV in UTF-8, as from `coverage xml`"
    );
    let (mark, first) = (
        start.len() - text.len(),
        text.trim_ascii_start().first().copied(),
    );
    source.consume(mark);
    let report = match first {
        None => bail!("it is empty; check the step that writes it"),
        Some(b'<') => xml::parse(source, wanted)?,
        Some(_) => lcov::parse(source, wanted)?,
    };
    ensure!(
        !report.files.is_empty(),
        "it lists no file; check that the tests ran with coverage on"
    );
    Ok(report)
}

impl Report {
    /// Starts a file, and says whether its lines are wanted.
    fn open(&mut self, name: &str, wanted: Wanted<'_>) -> bool {
        self.files.push(Listed {
            name: name.replace('\\', "/"),
            lines: Lines::new(),
        });
        wanted(name.rsplit(['/', '\\']).next().unwrap_or(name))
    }

    fn add(&mut self, number: usize, line: Line) {
        // Some versions of coverage.py list a line 0 in an empty module.
        if let Some(file) = self.files.last_mut().filter(|_| number > 0) {
            file.lines.push((number, line));
        }
    }
}

/// Counters overflow and some tools write them as floats, so only the sign is read.
fn is_positive(count: &str) -> Result<bool> {
    if let [digit @ b'0'..=b'9'] = count.as_bytes() {
        return Ok(*digit != b'0');
    }
    Ok(count
        .trim()
        .parse::<f64>()
        .with_context(|| format!("{count:?} is not a count"))?
        > 0.0)
}

fn line_number(text: &str) -> Result<usize> {
    Ok(text
        .trim()
        .parse::<u32>()
        .with_context(|| format!("{text:?} is not a line number"))? as usize)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn covered(texts: &[&str], with_branches: bool) -> Vec<(usize, bool)> {
        let mut all = Listing::default();
        for text in texts {
            for file in parse(text.as_bytes(), &|_| true).unwrap().files {
                all.absorb(file.lines.into());
            }
        }
        all.0
            .iter()
            .map(|(number, line)| (*number, line.is_covered(with_branches)))
            .collect()
    }

    const FORMATS: [&str; 4] = [
        r#"<coverage><class filename="a"><line number="1" hits="1e3"/><line number="2" hits="0"/>
           <line number="3" hits="1" branch="True" condition-coverage="50% (1/2)"/></class></coverage>"#,
        r#"<!DOCTYPE report PUBLIC "-//JACOCO//DTD" "report.dtd"><report name="r"><package name="p"><class name="p/A"/>
           <sourcefile name="A.java"><line nr="1" ci="2" mb="0" cb="0"/><line nr="2" mi="1" ci="0"/>
           <line nr="3" ci="1" mb="1" cb="1"/></sourcefile></package></report>"#,
        r#"<coverage clover="3"><file name="a" path="/x/a"><class name="A"/><line num="1" count="1" type="stmt"/>
           <line num="2" count="0"/><line num="3" type="cond" truecount="1" falsecount="0"/></file></coverage>"#,
        "\u{feff}TN:\r\nSF:a\r\nFN:1,f\r\nFNDA:1,f\r\nDA:2,0\r\nDA:3,4,sum\r\nBRDA:3,0,0,4\r\nBRDA:3,0,1,-\r\nend_of_record",
    ];

    #[test]
    fn every_format_reads_alike() {
        for text in FORMATS {
            assert_eq!(
                covered(&[text], false),
                [(1, true), (2, false), (3, true)],
                "{text}"
            );
            assert_eq!(
                covered(&[text], true),
                [(1, true), (2, false), (3, false)],
                "{text}"
            );
        }
        assert_eq!(covered(&FORMATS, true), [(1, true), (2, false), (3, false)]);
    }

    #[test]
    fn lines_come_in_any_order_and_may_repeat() {
        let lines = [(3, 0), (2, 1), (1, 0), (2, 0), (3, 1)]
            .map(|(n, hits)| format!("<line nr='{n}' ci='{hits}'/>"));
        let report = format!(
            "<coverage><class filename='a'>{}</class></coverage>",
            lines.concat()
        );
        assert_eq!(
            covered(&[&report], false),
            [(1, false), (2, true), (3, true)]
        );
    }

    #[test]
    fn an_item_over_the_limit_is_refused_as_such() {
        let long = "x".repeat(MAX_ITEM_BYTES as usize);
        for text in [
            format!("<coverage><a b='{long}'/></coverage>"),
            format!("SF:{long}\nend_of_record"),
        ] {
            assert!(
                parse(text.as_bytes(), &|_| true)
                    .unwrap_err()
                    .to_string()
                    .contains("over the limit")
            );
        }
    }

    #[test]
    fn a_report_cut_anywhere_is_refused() {
        for text in FORMATS {
            assert!(
                (0..text.len()).all(|end| parse(&text.as_bytes()[..end], &|_| true).is_err()),
                "{text}"
            );
        }
    }

    #[test]
    fn shards_complete_a_line_only_by_taking_different_branches() {
        let shard = |missing| {
            let line = format!(
                r#"<line number="1" hits="1" condition-coverage="50% (1/2)" missing-branches="{missing}"/>"#
            );
            format!(r#"<coverage><class filename="a">{line}</class></coverage>"#)
        };
        assert_eq!(covered(&[&shard("2"), &shard("exit")], true), [(1, true)]);
        assert_eq!(covered(&[&shard("2"), &shard("2")], true), [(1, false)]);
    }
}
