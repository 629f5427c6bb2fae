//! An overview as one HTML page, which loads nothing and runs nothing.

use std::path::Path;

use anyhow::{Context, Result};
use gw_cli::output::{count, printable};
use gw_files::atomic;

use crate::render::overview::{Chart, Overview, duration};

const STYLE: &str = "
:root { color-scheme: light dark; --bar: #2f7d5b; --line: #8884; }
body { font: 16px/1.5 system-ui, sans-serif; max-width: 56rem; margin: 2rem auto; padding: 0 1rem; }
h1 { font-size: 1rem; opacity: .7; }
h2 { font-size: 1.1rem; margin-top: 2.5rem; }
.lead { font-size: 1.6rem; line-height: 1.25; font-weight: 600; }
svg { width: 100%; }
svg text { font-size: 13px; fill: currentColor; opacity: .7; }
svg line { stroke: var(--line); }
rect.bar { fill: var(--bar); }
rect.place { fill: transparent; }
g:hover rect.place { fill: var(--line); }
table { border-collapse: collapse; width: 100%; }
th, td { border-bottom: 1px solid var(--line); padding: .4rem .75rem .4rem 0; text-align: left; vertical-align: top; }
td { overflow-wrap: anywhere; }
td:first-child { white-space: nowrap; }
summary { cursor: pointer; }
";

const SHOWN_ROWS: usize = 25;
const CHART_WIDTH: f64 = 900.0;
const CHART_HEIGHT: f64 = 220.0;
/// The room for the labels of the axes.
const LEFT: f64 = 64.0;
const MARGIN: f64 = 24.0;
const WIDEST_BAR: f64 = 48.0;

pub fn write(overview: &Overview<'_>, file: &Path) -> Result<()> {
    atomic::write(file, of(overview).as_bytes())
        .with_context(|| format!("cannot write {}; pass another --html", file.display()))
}

fn of(overview: &Overview<'_>) -> String {
    let title = escape(overview.title);
    let mut body = format!("<h1>{title}</h1>\n");
    for (index, headline) in overview.headlines.iter().enumerate() {
        let class = if index == 0 { " class=\"lead\"" } else { "" };
        body += &format!("<p{class}>{}</p>\n", escape(headline));
    }
    body += &chart(&overview.chart);
    let causes = overview.causes.iter();
    let causes = causes.map(|it| {
        [
            count(it.times, overview.occasion),
            it.reason.clone(),
            it.remedy.clone(),
        ]
    });
    body += &section(
        "Why everything ran",
        ["How often", "Cause", "Remedy"],
        causes.collect(),
    );
    if let Some(always_run) = overview.always_run {
        let rows = always_run.causes.iter().map(|it| {
            let share = format!("{:.1}%", it.share * 100.0);
            [share, it.tests.to_string(), it.reason.clone()]
        });
        body += &section(
            "What runs on every change",
            ["Share of time", "Tests", "Why"],
            rows.collect(),
        );
    }
    let flaky = overview
        .flaky
        .iter()
        .map(|it| [count(it.times, "run"), it.id.clone()]);
    body += &section("The flakiest tests", ["Flaky in", "Test"], flaky.collect());
    format!(
        "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n\
         <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
         <meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src 'unsafe-inline'\">\n\
         <title>{title}</title>\n<style>{STYLE}</style>\n{body}</html>\n"
    )
}

fn chart(chart: &Chart) -> String {
    let (Some(first), Some(last)) = (chart.bars.first(), chart.bars.last()) else {
        return String::new();
    };
    let most = chart
        .bars
        .iter()
        .map(|bar| bar.seconds_saved)
        .fold(0.0, f64::max);
    let (floor, height) = (CHART_HEIGHT - MARGIN, CHART_HEIGHT - 2.0 * MARGIN);
    let step = ((CHART_WIDTH - LEFT) / chart.bars.len() as f64).min(WIDEST_BAR);
    let mut marks = String::new();
    for part in [0.0, 0.5, 1.0] {
        let (y, label) = (floor - part * height, duration(part * most));
        marks += &format!(
            r#"<line x1="{LEFT}" x2="{CHART_WIDTH}" y1="{y}" y2="{y}"/><text x="{}" y="{}" text-anchor="end">{label}</text>"#,
            LEFT - 8.0,
            y + 4.0
        );
    }
    for (index, bar) in chart.bars.iter().enumerate() {
        let (x, width) = (LEFT + index as f64 * step, step * 0.8);
        let own = height * bar.seconds_saved / most.max(f64::MIN_POSITIVE);
        let tip = escape(&format!(
            "{} {}: {}",
            bar.label,
            bar.detail,
            duration(bar.seconds_saved)
        ));
        marks += &format!(
            "\n<g><title>{tip}</title>\
             <rect class=\"place\" x=\"{x:.1}\" y=\"{MARGIN}\" width=\"{step:.2}\" height=\"{height}\"/>\
             <rect class=\"bar\" x=\"{x:.1}\" y=\"{:.1}\" width=\"{width:.2}\" height=\"{own:.1}\"/></g>",
            floor - own
        );
    }
    let (title, span) = (
        escape(&chart.title),
        escape(&format!("{} to {}", first.label, last.label)),
    );
    let rows = chart.bars.iter().rev();
    let rows = rows.map(|bar| {
        [
            duration(bar.seconds_saved),
            bar.label.clone(),
            bar.detail.clone(),
        ]
    });
    format!(
        "<h2>{title}</h2>\n<svg viewBox=\"0 0 {CHART_WIDTH} {CHART_HEIGHT}\" role=\"img\" aria-label=\"{title}\">{marks}\n\
         <text x=\"{LEFT}\" y=\"{}\">{span}</text></svg>\n\
         <details><summary>The same as a table</summary>\n{}</details>\n",
        CHART_HEIGHT - 4.0,
        table(["Saved", "When", "What"], &rows.collect::<Vec<_>>())
    )
}

fn section<const N: usize>(heading: &str, columns: [&str; N], rows: Vec<[String; N]>) -> String {
    let content = match rows.len() {
        0 => "<p>There is none.</p>\n".into(),
        1..=SHOWN_ROWS => table(columns, &rows),
        all => {
            table(columns, &rows[..SHOWN_ROWS])
                + &format!("<p>And {} more.</p>\n", all - SHOWN_ROWS)
        }
    };
    format!("<h2>{heading}</h2>\n{content}")
}

fn table<const N: usize>(columns: [&str; N], rows: &[[String; N]]) -> String {
    let mut html = format!(
        "<table>\n<tr>{}</tr>\n",
        columns.map(|it| format!("<th>{it}</th>")).concat()
    );
    for row in rows {
        let cells = row
            .each_ref()
            .map(|cell| format!("<td>{}</td>", escape(cell)));
        html += &format!("<tr>{}</tr>\n", cells.concat());
    }
    html + "</table>\n"
}

/// The result is safe in an element, and in an attribute between double quotes.
fn escape(text: &str) -> String {
    let text = printable(text).replace('&', "&amp;");
    text.replace('<', "&lt;")
        .replace('>', "&gt;")
        .replace('"', "&quot;")
}
