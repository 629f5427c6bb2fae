//! Findings in GitHub Actions: an annotation for each, and a table for the job summary.

use crate::escape::markdown_table;
use crate::finding::Finding;
use crate::report::Report;
use crate::rule::Severity;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Level {
    Notice,
    Warning,
    Error,
}

/// A message that GitHub shows beside the lines that it is about.
#[derive(Debug)]
pub struct Annotation {
    pub level: Level,
    pub title: String,
    pub file: Option<String>,
    /// The first line and the last.
    pub lines: Option<(usize, usize)>,
    pub message: String,
}

impl Annotation {
    pub fn of(finding: &Finding) -> Self {
        Self {
            level: match finding.severity {
                Severity::Error => Level::Error,
                Severity::Warning => Level::Warning,
                Severity::Info => Level::Notice,
            },
            title: finding.rule.id.to_owned(),
            file: Some(finding.file.clone()),
            lines: Some((finding.line, finding.line)),
            message: finding.message(),
        }
    }

    /// The line that makes the Actions runner show this annotation.
    pub fn command(&self) -> String {
        let mut command = String::from(match self.level {
            Level::Notice => "::notice ",
            Level::Warning => "::warning ",
            Level::Error => "::error ",
        });
        if let Some(file) = &self.file {
            command += &format!("file={},", escape_property(file));
        }
        if let Some((first, last)) = self.lines {
            command += &format!("line={first},endLine={last},");
        }
        let title = escape_property(&self.title);
        command + &format!("title={title}::{}\n", escape_data(&self.message))
    }
}

fn escape_data(text: &str) -> String {
    text.replace('%', "%25")
        .replace('\r', "%0D")
        .replace('\n', "%0A")
}

fn escape_property(text: &str) -> String {
    escape_data(text).replace(':', "%3A").replace(',', "%2C")
}

/// The Markdown for the job summary.
pub fn summary(title: &str, report: &Report) -> String {
    let rows = report.findings.iter().map(|finding| {
        [
            format!("{}:{}", finding.file, finding.line),
            format!("{} {}", finding.severity.word(), finding.rule.id),
            finding.message(),
        ]
    });
    let table = markdown_table(["Place", "Rule", "Message"], rows);
    format!("### {title}: {}\n\n{table}", report.tally())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_annotation_is_one_command() {
        let annotation = Annotation {
            level: Level::Notice,
            title: "t".into(),
            file: Some("a,b::c".into()),
            lines: Some((2, 3)),
            message: "100%\n::error::x".into(),
        };
        assert_eq!(
            annotation.command(),
            "::notice file=a%2Cb%3A%3Ac,line=2,endLine=3,title=t::100%25%0A::error::x\n"
        );
    }
}
