//! Reads coverage reports as streams. Every file's name is kept, but lines are kept only for the
//! files that are asked for, so memory does not grow with the size of a report.

mod claims;
mod contents;
mod fields;
mod json;
mod lcov;
mod lines;
mod xml;

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};

pub use claims::{Claim, FunctionClaim, Place};
pub use contents::{Report, Wanted};
pub use lines::{Lines, Listing};

/// A large buffer lets the XML reader skip most unwanted files' lines in one step.
const BUFFER_BYTES: usize = 128 << 10;

pub fn read(path: &Path, wanted: Wanted<'_>) -> Result<Report> {
    let file = File::open(path)
        .with_context(|| format!("cannot read {}; check the path", path.display()))?;
    parse(BufReader::with_capacity(BUFFER_BYTES, file), wanted)
        .with_context(|| format!("cannot use {}", path.display()))
}

/// Parses XML, JSON or LCOV, whichever the first character shows it to be.
pub fn parse(mut source: impl BufRead, wanted: Wanted<'_>) -> Result<Report> {
    let start = source.fill_buf()?;
    let text = gw_files::input::without_bom(start);
    ensure!(
        !text.starts_with(b"SQLite format 3") && !text.starts_with(b"!coverage.py:"),
        "it is coverage.py's data file, and not a report; run `coverage xml`, and pass the coverage.xml that it writes"
    );
    ensure!(
        !text.iter().take(16).any(|&byte| byte == 0),
        "it is binary or UTF-16; give XML, JSON or LCOV in UTF-8"
    );
    ensure!(
        !text.starts_with(b"mode: "),
        "it is a profile of Go's; convert it with gcov2lcov or gocover-cobertura"
    );
    let first_character = text.trim_ascii_start().first().copied();
    let bom_length = start.len() - text.len();
    source.consume(bom_length);

    let mut report = match first_character {
        None => bail!("it is empty; check the step that writes it"),
        Some(b'<') => xml::parse(source, wanted)?,
        Some(b'{') => json::parse(source, wanted)?,
        Some(_) => lcov::parse(source, wanted)?,
    };
    // A change can reach no test, and then review-gate's report lists nothing.
    ensure!(
        !report.files.is_empty() || report.measures_all_source,
        "it lists no file; check that the tests ran with coverage on"
    );
    // coverage.py lists an empty module without a line. Elsewhere we may have missed the lines.
    ensure!(
        report.has_lines || report.files.iter().all(|file| file.name.ends_with(".py")),
        "it lists files, but no line in a form that we read; give Cobertura, JaCoCo, Clover, LCOV, SonarQube's generic XML or coverage.py's JSON"
    );
    report.join_repeats();
    Ok(report)
}

#[cfg(test)]
mod tests {
    use super::fields::MAX_ITEM_BYTES;
    use super::*;

    /// Merges the reports, and says for each listed line whether it is covered.
    fn covered(texts: &[&str], with_branches: bool) -> Vec<(usize, bool)> {
        let mut all = Listing::default();
        for text in texts {
            for file in parse(text.as_bytes(), &|_| true).unwrap().files {
                all.absorb(file.lines.into());
            }
        }
        all.lines()
            .map(|number| (number, all.get(number).unwrap().is_covered(with_branches)))
            .collect()
    }

    // In each of these, line 1 ran, line 2 did not, and line 3 took one of its two branches.
    const FORMATS: [&str; 7] = [COBERTURA, JACOCO, CLOVER, ISTANBUL, SONAR, JSON, LCOV];
    const ISTANBUL: &str = r#"<coverage clover="3"><file name="a" path="/x/a">
        <line num="1" count="2" type="cond" truecount="2" falsecount="0"/>
        <line num="2" count="0" type="stmt"/>
        <line num="3" count="1" type="cond" truecount="1" falsecount="1"/>
        </file></coverage>"#;
    const SONAR: &str = r#"<coverage version="1"><file path="a">
        <lineToCover lineNumber="1" covered="true"/>
        <lineToCover lineNumber="2" covered="false"/>
        <lineToCover lineNumber="3" covered="true" branchesToCover="2" coveredBranches="1"/>
        </file></coverage>"#;
    const JSON: &str = r#"{"meta": {"branch_coverage": true}, "files": {"a": {
        "executed_lines": [1, 3, 9], "missing_lines": [2], "excluded_lines": [9],
        "executed_branches": [[3, 1]], "missing_branches": [[3, -1]], "functions": {}}}}"#;
    const COBERTURA: &str = r#"<coverage><class filename="a">
        <line number="1" hits="1e3"/>
        <line number="2" hits="0"/>
        <line number="3" hits="1" branch="True" condition-coverage="50% (1/2)"/>
        </class></coverage>"#;
    const JACOCO: &str = r#"<!DOCTYPE report PUBLIC "-//JACOCO//DTD" "report.dtd">
        <report name="r"><package name="p"><class name="p/A"/><sourcefile name="A.java">
        <line nr="1" ci="2" mb="0" cb="0"/>
        <line nr="2" mi="1" ci="0"/>
        <line nr="3" ci="1" mb="1" cb="1"/>
        </sourcefile></package></report>"#;
    const CLOVER: &str = r#"<coverage clover="3"><file name="a" path="/x/a"><class name="A"/>
        <line num="1" count="1" type="stmt"/>
        <line num="2" count="0"/>
        <line num="3" type="cond" truecount="1" falsecount="0"/>
        </file></coverage>"#;
    const LCOV: &str = "\u{feff}TN:\r\nSF:a\r\n\
        FN:1,f\r\nFNDA:1,f\r\n\
        DA:2,0\r\n\
        DA:3,4,sum\r\nBRDA:3,0,0,4\r\nBRDA:3,0,1,-\r\n\
        end_of_record";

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
    fn a_report_says_whether_it_has_branches_even_if_no_line_is_wanted() {
        let has_branches = |text: &str| parse(text.as_bytes(), &|_| false).unwrap().has_branches;
        for text in FORMATS {
            assert!(has_branches(text), "{text}");
        }
        assert!(!has_branches("SF:a\nDA:1,1\nBRF:0\nend_of_record"));
        assert!(!has_branches(&JSON.replace("true", "false")));
    }

    #[test]
    fn what_is_no_report_that_we_read_is_refused_with_the_fix() {
        for (text, advice) in [
            ("mode: set\na.go:1.2,3.4 1 1\n", "gcov2lcov"),
            ("SQLite format 3\0", "run `coverage xml`"),
            (r#"{"/ci/a.js": {"statementMap": {}}}"#, "`coverage json`"),
            (
                r#"<coverage><file path="a.js"><row at="1"/></file></coverage>"#,
                "no line in a form",
            ),
        ] {
            let error = parse(text.as_bytes(), &|_| true).unwrap_err();
            assert!(error.to_string().contains(advice), "{error}");
        }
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
                r#"<line number="1" hits="1" condition-coverage="50% (1/2)"
                   missing-branches="{missing}"/>"#
            );
            format!(r#"<coverage><class filename="a">{line}</class></coverage>"#)
        };
        assert_eq!(covered(&[&shard("2"), &shard("exit")], true), [(1, true)]);
        assert_eq!(covered(&[&shard("2"), &shard("2")], true), [(1, false)]);
    }
}
