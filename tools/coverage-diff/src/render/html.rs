//! A score as one HTML page that needs no other file and runs no script.

use html_escape::encode_text as escape;

use super::excerpts::{Mark, SourceLine, excerpts};
use super::wording::{explanation, line_list, shown_percent, verdict_word};
use crate::verdict::{FileRemark, FileScore, Score};

const HEAD: &str = r#"<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>Diff coverage</title>
<style>
:root { color-scheme: light dark }
body { font: 15px/1.5 system-ui, sans-serif; max-width: 64rem; margin: 2rem auto; padding: 0 1rem }
h2 { font-size: 1.05rem; margin: 2rem 0 .5rem; overflow-wrap: anywhere }
table { border-collapse: collapse; width: 100% }
th, td { text-align: left; padding: .3rem .6rem; border-bottom: 1px solid #8884; overflow-wrap: anywhere }
pre { border: 1px solid #8884; border-radius: 6px; overflow-x: auto; margin: .5rem 0; display: grid }
pre span { padding: 0 .6rem }
.pass { color: #1a8a44 } .fail { color: #d63a3a } .change { opacity: .7 }
.missing { background: #e5484d33 } .covered { background: #30a46c26 }
</style>
"#;

pub(super) fn page(score: &Score) -> String {
    let verdict = verdict_word(score);
    let mut page = String::from(HEAD);
    page += &format!("<h1>Diff coverage: <span class=\"{verdict}\">{verdict}</span></h1>\n");
    page += &format!(
        "<p>{} <span class=\"change\">({})</span></p>\n",
        escape(&explanation(score)),
        escape(&score.change)
    );
    page += &remark_table("Bad evidence", score.errors());
    page += &scored_table(score);
    for (index, file) in score.scored().enumerate() {
        if !file.missing.is_empty() {
            page += &source(index, file);
        }
    }
    page += &remark_table("Not scored", score.excluded());
    page + "</html>\n"
}

fn remark_table<'a>(title: &str, remarks: impl Iterator<Item = FileRemark<'a>>) -> String {
    let rows: String = remarks
        .map(|remark| row(&[&escape(remark.path), &escape(remark.message)]))
        .collect();
    table(title, &["File", "Why"], &rows)
}

fn scored_table(score: &Score) -> String {
    let mut rows = String::new();
    for (index, file) in score.scored().enumerate() {
        let mut name = escape(&file.path).into_owned();
        if !file.missing.is_empty() {
            name = format!("<a href=\"#f{index}\">{name}</a>");
        }
        let percent = shown_percent(file.percent());
        rows += &row(&[&name, &percent, &line_list(&file.missing)]);
    }
    table("Scored", &["File", "Covered", "Missing lines"], &rows)
}

/// The cells must be HTML already.
fn row(cells: &[&str]) -> String {
    format!("<tr><td>{}\n", cells.join("<td>"))
}

/// A table with no rows is left out, with its title.
fn table(title: &str, header: &[&str], rows: &str) -> String {
    if rows.is_empty() {
        return String::new();
    }
    let header = header.join("<th>");
    format!("<h2>{title}</h2>\n<table>\n<tr><th>{header}\n{rows}</table>\n")
}

/// Shows a file's missing lines. `index` makes the anchor that the table of files links to.
fn source(index: usize, file: &FileScore) -> String {
    let mut html = format!("<h2 id=\"f{index}\">{}</h2>\n", escape(&file.path));
    for excerpt in excerpts(file) {
        let lines: String = excerpt.iter().map(source_line).collect();
        html += &format!("<pre>{lines}</pre>\n");
    }
    html
}

fn source_line(line: &SourceLine<'_>) -> String {
    // The sign repeats what the colour says, for readers who cannot tell the colours apart.
    let (class, sign) = match line.mark {
        Mark::Missing => ("missing", '✗'),
        Mark::Covered => ("covered", '✓'),
        Mark::Context => ("", ' '),
    };
    format!(
        "<span class=\"{class}\">{:>5} {sign} {}</span>",
        line.number,
        escape(line.text)
    )
}
