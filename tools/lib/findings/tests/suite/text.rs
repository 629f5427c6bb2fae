//! Text output, with awkward files and names.

use gw_findings::text::{Colours, render};
use gw_findings::{Finding, Source, Sources};

use crate::rules::FIRST_RULE;

fn shown(file: &str, content: &[u8], line: usize) -> String {
    let sources = Sources::from([(file.to_owned(), Source::new(content))]);
    let finding = Finding::new(FIRST_RULE, file, line, "wrong");
    render(&[finding], &sources, Colours::Off)
}

#[test]
fn any_encoding_shows_the_right_line() {
    assert!(shown("a", b"\xef\xbb\xbfone\r\ntwo", 1).contains("1 | one\n"));
    assert!(shown("a", b"one\rtwo \xff\r\n", 2).contains("2 | two \u{fffd}\n"));
}

#[test]
fn a_finding_without_a_line_still_shows_the_rules_fix() {
    for line in [0, 1, 9] {
        let text = shown("a", b"", line);
        assert!(text.starts_with(&format!("a:{line}: error FIRST_RULE: wrong\n")));
        assert!(text.contains("help: Make it right."), "{text}");
    }
}

#[test]
fn a_long_line_is_cut() {
    assert!(shown("a", "é".repeat(100_000).as_bytes(), 1).len() < 600);
}

#[test]
fn users_text_stays_text() {
    let line = "::error::x \u{1b}[2J ##[error] ##\u{200d}[error]";
    for file in [":", "::error::\n::error::##[x]"] {
        let text = shown(file, line.as_bytes(), 1);
        assert!(!text.contains("##[") && !text.contains('\u{1b}'), "{text}");
        assert!(text.lines().all(|line| !line.trim().starts_with("::")));
    }
}
