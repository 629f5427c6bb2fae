//! One page that needs no other file and runs no script.

use html_escape::encode_text as escape;

use super::{Mark, excerpts, explanation, line_list, shown_percent, verdict_word};
use crate::verdict::{FileScore, Remark, Score};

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
    let word = verdict_word(score);
    let remark = |(path, remark): (&str, &Remark)| {
        vec![
            escape(path).into_owned(),
            escape(&remark.message).into_owned(),
        ]
    };
    let files = score.scored().enumerate().map(|(index, file)| {
        let name = if file.missing.is_empty() {
            escape(&file.path).into_owned()
        } else {
            format!("<a href=\"#f{index}\">{}</a>", escape(&file.path))
        };
        vec![
            name,
            shown_percent(file.percent()),
            line_list(&file.missing),
        ]
    });
    [
        HEAD.into(),
        format!("<h1>Diff coverage: <span class=\"{word}\">{word}</span></h1>\n"),
        format!(
            "<p>{} <span class=\"change\">({})</span></p>\n",
            escape(&explanation(score)),
            escape(&score.change)
        ),
        table("Bad evidence", &["File", "Why"], score.errors().map(remark)),
        table("Scored", &["File", "Covered", "Missing lines"], files),
        score
            .scored()
            .enumerate()
            .filter(|(_, file)| !file.missing.is_empty())
            .map(source)
            .collect(),
        table("Not scored", &["File", "Why"], score.excluded().map(remark)),
        "</html>\n".into(),
    ]
    .concat()
}

/// Cells are HTML already.
fn table(title: &str, header: &[&str], rows: impl Iterator<Item = Vec<String>>) -> String {
    let body: String = rows
        .map(|cells| format!("<tr><td>{}\n", cells.join("<td>")))
        .collect();
    if body.is_empty() {
        body
    } else {
        format!(
            "<h2>{title}</h2>\n<table>\n<tr><th>{}\n{body}</table>\n",
            header.join("<th>")
        )
    }
}

fn source((index, file): (usize, &FileScore)) -> String {
    let line = |(number, mark, text): (usize, Mark, &str)| {
        // The sign says it too, for those who cannot tell the colours apart.
        let (class, sign) = match mark {
            Mark::Missing => ("missing", '✗'),
            Mark::Covered => ("covered", '✓'),
            Mark::Context => ("", ' '),
        };
        format!(
            "<span class=\"{class}\">{number:>5} {sign} {}</span>",
            escape(text)
        )
    };
    let runs = excerpts(file).into_iter().map(|run| {
        format!(
            "<pre>{}</pre>\n",
            run.into_iter().map(line).collect::<String>()
        )
    });
    format!(
        "<h2 id=\"f{index}\">{}</h2>\n{}",
        escape(&file.path),
        runs.collect::<String>()
    )
}
