//! Findings as text for people.
//!
//! ```text
//! ci.yml:59: error GATE_CAN_SKIP: if `lint` fails, `gate` is skipped
//!    |
//! 59 |   gate:
//!    |   ^^^^^
//!    |
//!    = help: give it `if: always()`
//! ```
//!
//! The first line has the form that editors and `grep` understand.

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use anstyle::{AnsiColor, Style};

use crate::escape::{printable, without_legacy_commands};
use crate::finding::Finding;
use crate::rule::Severity;
use crate::source::Sources;

/// A longer source line is cut.
const MAX_LINE_CHARACTERS: usize = 120;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Colours {
    On,
    Off,
}

/// A finding whose file or line is not among `sources` is shown without its source line.
pub fn render(findings: &[Finding], sources: &Sources, colours: Colours) -> String {
    let renderer = match colours {
        Colours::On => Renderer::styled(),
        Colours::Off => Renderer::plain(),
    };
    // Lines are cut before the renderer sees them, so that a long one costs nothing extra.
    let renderer = renderer.term_width(usize::from(u16::MAX));
    let mut text = String::new();
    for finding in findings {
        // Information asks for no action, and drafts can give a lot of it, so it gets one line.
        if finding.severity == Severity::Info {
            text += &headline(finding, &finding.message(), colours);
            continue;
        }
        text += &headline(finding, &finding.problem, colours);
        // The renderer drops some invisible characters, which could join `##` to a `[`.
        text += &without_legacy_commands(&renderer.render(&[details(finding, sources)]));
        text += "\n\n";
    }
    text
}

fn headline(finding: &Finding, message: &str, colours: Colours) -> String {
    let (severity_style, rule_style) = match colours {
        Colours::On => (style_of(finding.severity), Style::new().bold()),
        Colours::Off => (Style::new(), Style::new()),
    };
    format!(
        "{}: {severity_style}{}{severity_style:#} {rule_style}{}{rule_style:#}: {}\n",
        printable(&format!("{}:{}", finding.file, finding.line)),
        finding.severity.word(),
        finding.rule.id,
        printable(message)
    )
}

fn style_of(severity: Severity) -> Style {
    match severity {
        Severity::Error => AnsiColor::Red.on_default().bold(),
        Severity::Warning => AnsiColor::Yellow.on_default().bold(),
        Severity::Info => Style::new().dimmed(),
    }
}

/// The underlined source line, and the fix.
fn details<'a>(finding: &'a Finding, sources: &Sources) -> Group<'a> {
    let mut group = Group::with_level(match finding.severity {
        Severity::Error => Level::ERROR,
        Severity::Warning => Level::WARNING,
        Severity::Info => Level::INFO,
    });
    if let Some(line) = source_line(finding, sources) {
        let indentation = line.len() - line.trim_start().len();
        let underline = AnnotationKind::Primary.span(indentation..line.len());
        let snippet = Snippet::source(line).line_start(finding.line);
        group = group.element(snippet.annotation(underline));
    }
    let fix = finding.fix.as_deref().unwrap_or(finding.rule.fix);
    group.element(Level::HELP.message(printable(fix)))
}

/// The finding's line, cut and made printable. A blank line or binary data is not worth showing.
fn source_line(finding: &Finding, sources: &Sources) -> Option<String> {
    let line = sources.get(&finding.file)?.line(finding.line)?;
    let mut shown: String = line.chars().take(MAX_LINE_CHARACTERS).collect();
    if shown.trim().is_empty() || shown.contains('\0') {
        return None;
    }
    if shown.len() < line.len() {
        shown += "...";
    }
    Some(printable(shown.trim_end()).into_owned())
}
