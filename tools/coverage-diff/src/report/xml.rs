//! Reads Cobertura, JaCoCo, Clover and SonarQube's generic XML. Their elements do not clash, so one
//! parser serves all.
//!
//! | Format    | A file                 | A line                     |
//! |-----------|------------------------|----------------------------|
//! | Cobertura | `<class filename=..>`  | `<line number=.. hits=..>` |
//! | JaCoCo    | `<sourcefile name=..>` | `<line nr=.. ci=..>`       |
//! | Clover    | `<file path=..>`       | `<line num=.. count=..>`   |
//! | SonarQube | `<file path=..>`       | `<lineToCover covered=..>` |

use std::borrow::Cow;
use std::io::BufRead;
use std::sync::LazyLock;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use anyhow::{Context, Result, bail, ensure};
use bstr::{ByteSlice, Finder};
use gw_project::RepoPath;
use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};

use super::claims::{Claim, Place};
use super::contents::{Report, Wanted};
use super::fields::{MAX_ITEM_BYTES, is_positive, line_number};
use super::lines::{BranchNaming, Line, UntakenBranches};
use crate::language;

/// The XML reader remembers every open element, so their number is limited.
const MAX_DEPTH: usize = 64;

/// A line has one of these if branches were measured: in Cobertura, JaCoCo, Clover and SonarQube.
/// The searchers are built once, since a report has millions of lines.
static BRANCH_ATTRIBUTES: LazyLock<[Finder<'static>; 4]> = LazyLock::new(|| {
    ["condition-coverage", " mb=", "truecount", "branchesToCover"].map(Finder::new)
});

pub(super) fn parse(source: impl BufRead, wanted: Wanted<'_>) -> Result<Report> {
    let mut reader = Reader::from_reader(source.take(MAX_ITEM_BYTES));
    let mut builder = Builder::new(wanted);
    let mut buffer = Vec::new();
    let mut depth = 0;
    loop {
        buffer.clear();
        reader.get_mut().set_limit(MAX_ITEM_BYTES);
        let event = reader.read_event_into(&mut buffer);
        let offset = reader.buffer_position();
        ensure!(
            reader.get_ref().limit() > 0,
            "the item at byte {offset} is over the limit of 1 MiB; check the path"
        );

        match event.with_context(|| broken_at(offset))? {
            Event::Empty(tag) if depth == 0 => check_root(&tag)?,
            Event::Empty(tag) => {
                builder.element(&tag).with_context(|| broken_at(offset))?;
                if builder.file_is_wanted && builder.open_method.is_none() {
                    take_plain_lines(&mut reader, &mut builder.report)?;
                }
            }
            Event::Start(tag) => {
                ensure!(
                    depth < MAX_DEPTH,
                    "it nests over {MAX_DEPTH} deep, which no coverage report does; check the path"
                );
                match tag.name().as_ref() {
                    _ if depth == 0 => {
                        check_root(&tag)?;
                        builder.report.made_at = time_in(&tag, &["timestamp", "generated"]);
                    }
                    b"lines" if !builder.file_is_wanted => {
                        skip_lines(&mut reader, &mut builder.report)?
                    }
                    b"source" => builder.open_source = Some(String::new()),
                    _ => builder.element(&tag).with_context(|| broken_at(offset))?,
                }
                depth += 1;
            }
            Event::End(tag) => {
                depth -= 1;
                if tag.name().as_ref() == b"method" {
                    builder.open_method = None;
                }
                builder.end_element();
            }
            Event::Text(text) => builder.text(&text),
            Event::CData(text) => builder.text(&text),
            Event::GeneralRef(name) => {
                let reference = format!("&{};", name.as_bstr());
                let text =
                    quick_xml::escape::unescape(&reference).with_context(|| broken_at(offset))?;
                builder.text(text.as_bytes());
            }
            Event::DocType(text) => ensure!(
                !text.contains_str("<!ENTITY"),
                "it declares entities, which are never expanded; remove them"
            ),
            Event::Eof if depth > 0 => bail!(broken_at(offset)),
            Event::Eof => return Ok(builder.report),
            _ => {}
        }
    }
}

fn broken_at(offset: u64) -> String {
    format!("write it again; it is broken or cut short at byte {offset}")
}

fn check_root(tag: &BytesStart<'_>) -> Result<()> {
    match tag.name().as_ref() {
        b"coverage" | b"report" => Ok(()),
        b"testsuites" | b"testsuite" => {
            bail!("it holds JUnit test results; give the coverage report")
        }
        other => bail!(
            "<{}> starts no coverage report; give Cobertura, JaCoCo or Clover",
            other.as_bstr()
        ),
    }
}

/// Jumps to `</lines>` without parsing, if that is already in the buffer. This saves most of the
/// work, because most of a report is the lines of unchanged files.
fn skip_lines(reader: &mut Reader<impl BufRead>, report: &mut Report) -> Result<()> {
    let mut stream = reader.stream();
    let buffered = stream.fill_buf()?;
    if let Some(distance) = buffered.find("</lines>") {
        // Only Cobertura has `<lines>`.
        note_lines(&buffered[..distance], &BRANCH_ATTRIBUTES[..1], report);
        stream.consume(distance);
    }
    Ok(())
}

/// Takes the lines that follow in the buffer, as long as they have the plainest form. Most have,
/// and the XML reader needs several times as long for each.
fn take_plain_lines(reader: &mut Reader<impl BufRead>, report: &mut Report) -> Result<()> {
    let mut stream = reader.stream();
    let buffered = stream.fill_buf()?;
    let mut rest = buffered;
    while let Some((line, after)) = plain_line(rest) {
        report.has_lines = true;
        report.add_line(line);
        rest = after;
    }
    let taken = buffered.len() - rest.len();
    stream.consume(taken);
    Ok(())
}

/// Reads `<line number="7" hits="1"/>`, and returns the text after it too.
fn plain_line(text: &[u8]) -> Option<(Line, &[u8])> {
    let text = text.trim_ascii_start().strip_prefix(br#"<line number=""#)?;
    let (digits, text) = text.split_at(text.iter().position(|byte| !byte.is_ascii_digit())?);
    let (hits, text) = text.strip_prefix(br#"" hits=""#)?.split_first()?;
    let after = text
        .strip_prefix(br#""/>"#)
        .filter(|_| hits.is_ascii_digit())?;
    let line = Line {
        number: line_number(str::from_utf8(digits).ok()?).ok()?,
        hit: *hits != b'0',
        untaken: None,
    };
    Some((line, after))
}

/// Notes what the text of some lines shows about the whole report, without parsing it. Any of
/// `attributes` shows that branches were measured.
fn note_lines(text: &[u8], attributes: &[Finder<'_>], report: &mut Report) {
    report.has_lines = report.has_lines || text.contains_str("line");
    report.has_branches =
        report.has_branches || attributes.iter().any(|name| name.find(text).is_some());
}

/// Builds a report from elements as they stream past.
struct Builder<'a> {
    report: Report,
    wanted: Wanted<'a>,
    /// The last `<package>`, within which JaCoCo names its files.
    package: String,
    /// Whether the lines of the current file are wanted.
    file_is_wanted: bool,
    /// The text so far, while inside a `<source>`.
    open_source: Option<String>,
    /// The name of Cobertura's `<method>`, until its first line has been read.
    open_method: Option<String>,
}

impl<'a> Builder<'a> {
    fn new(wanted: Wanted<'a>) -> Self {
        Self {
            report: Report::default(),
            wanted,
            package: String::new(),
            file_is_wanted: false,
            open_source: None,
            open_method: None,
        }
    }

    fn element(&mut self, tag: &BytesStart<'_>) -> Result<()> {
        match tag.name().as_ref() {
            b"line" | b"lineToCover" if self.file_is_wanted => {
                let line = line(tag)?;
                self.report.has_lines = true;
                self.report.has_branches |= line.untaken.is_some();
                self.claim_function_on(line.number, tag)?;
                self.report.add_line(line);
            }
            b"method" if self.file_is_wanted => self.method(tag)?,
            // JaCoCo lists the sessions in which the tests ran.
            b"sessioninfo" => {
                self.report.made_at = self.report.made_at.max(time_in(tag, &["dump"]))
            }
            b"line" | b"lineToCover" => note_lines(tag, &*BRANCH_ATTRIBUTES, &mut self.report),
            b"package" => self.package = attribute(tag, "name")?.unwrap_or_default().into_owned(),
            b"class" => {
                // Clover's `<class>` names no file. JaCoCo's comes before its file's lines.
                if let Some(name) = attribute(tag, "filename")? {
                    self.start_file(&name);
                } else if let Some(name) = attribute(tag, "sourcefilename")? {
                    self.start_file(&format!("./{}/{name}", self.package));
                }
            }
            b"sourcefile" => {
                if let Some(name) = attribute(tag, "name")? {
                    self.start_file(&format!("./{}/{name}", self.package));
                }
            }
            b"file" => {
                if let Some(name) = attribute(tag, "path")?.or(attribute(tag, "name")?) {
                    self.start_file(&name);
                }
            }
            _ => {}
        }
        Ok(())
    }

    /// JaCoCo gives a method's first line that runs as an attribute, and Cobertura as its first `<line>`.
    fn method(&mut self, tag: &BytesStart<'_>) -> Result<()> {
        let name = attribute(tag, "name")?.unwrap_or_default();
        match attribute(tag, "line")? {
            Some(line) => self.report.add_claims(Claim::of_function(
                &name,
                line_number(&line)?,
                Place::Inside,
            )),
            None => self.open_method = Some(name.into_owned()),
        }
        Ok(())
    }

    fn claim_function_on(&mut self, line: usize, tag: &BytesStart<'_>) -> Result<()> {
        if let Some(name) = self.open_method.take() {
            // istanbul gives the line on which the function is declared.
            let is_script = self
                .report
                .files
                .last()
                .is_some_and(|it| language::of(RepoPath::new(&it.name)) == "js");
            let place = if is_script {
                Place::Start
            } else {
                Place::Inside
            };
            self.report
                .add_claims(Claim::of_function(&name, line, place));
        } else if tag.contains_str("method")
            && let Some(name) = attribute(tag, "name")?
        {
            // Clover has a line of the type `method` for each declaration.
            self.report
                .add_claims(Claim::of_function(&name, line, Place::Start));
        }
        Ok(())
    }

    fn start_file(&mut self, name: &str) {
        self.open_method = None;
        self.file_is_wanted = self.report.start_file(name, self.wanted);
    }

    fn text(&mut self, text: &[u8]) {
        if let Some(source) = &mut self.open_source {
            source.push_str(&text.to_str_lossy());
        }
    }

    fn end_element(&mut self) {
        if let Some(source) = self.open_source.take() {
            self.report.sources.push(source.trim().replace('\\', "/"));
        }
    }
}

/// Reads a `<line>` of any of the formats.
fn line(tag: &BytesStart<'_>) -> Result<Line> {
    let mut number = None;
    let mut hit = None;
    let mut any_untaken = None;
    let mut untaken_targets = None;
    let (mut true_count, mut false_count) = (None, None);
    let (mut branches, mut taken_branches) = (None, 0);
    // Checking for repeated attributes would slow down the most frequent element.
    for attribute in tag.attributes().with_checks(false) {
        let attribute = attribute?;
        let value = str::from_utf8(&attribute.value)?;
        match attribute.key.as_ref() {
            b"number" | b"nr" | b"num" | b"lineNumber" => number = Some(line_number(value)?),
            b"hits" | b"ci" | b"count" => hit = Some(is_positive(value)?),
            // JaCoCo counts the missed branches.
            b"mb" => any_untaken = Some(is_positive(value)?),
            // Cobertura gives the share of branches taken, and coverage.py names the others.
            b"condition-coverage" => any_untaken = is_partial(value),
            b"missing-branches" => {
                untaken_targets = Some(value.split(',').map(str::to_owned).collect());
            }
            b"truecount" => true_count = Some(is_positive(value)?),
            b"falsecount" => false_count = Some(is_positive(value)?),
            b"covered" => hit = Some(matches!(value.trim(), "true" | "1")),
            b"branchesToCover" => branches = Some(line_number(value)?),
            b"coveredBranches" => taken_branches = line_number(value)?,
            _ => {}
        }
    }
    if let Some(branches) = branches {
        any_untaken = Some(taken_branches < branches);
    }
    match (hit, true_count, false_count) {
        // istanbul gives the line a count of its own, and then counts taken and untaken branches.
        (Some(_), Some(_), Some(has_untaken)) => any_untaken = Some(has_untaken),
        // Clover itself counts how often the condition was true and how often it was false.
        (None, Some(was_true), Some(was_false)) => {
            hit = Some(was_true || was_false);
            any_untaken = Some(!was_true || !was_false);
        }
        _ => {}
    }

    let (Some(number), Some(hit)) = (number, hit) else {
        bail!("a <line> lacks its number or its count");
    };
    let untaken = match untaken_targets {
        Some(targets) => Some(UntakenBranches::named(BranchNaming::Target, targets)),
        None => any_untaken.map(UntakenBranches::unnamed),
    };
    Ok(Line {
        number,
        hit,
        untaken,
    })
}

/// Reads the first of these attributes as a time since 1970, which tools give in seconds or in milliseconds.
fn time_in(tag: &BytesStart<'_>, names: &[&str]) -> Option<SystemTime> {
    // As seconds, this would lie thousands of years ahead.
    const SURELY_MILLISECONDS: u64 = 100_000_000_000;
    let number: u64 = names
        .iter()
        .find_map(|name| attribute(tag, name).ok()?)?
        .parse()
        .ok()?;
    let since = if number < SURELY_MILLISECONDS {
        Duration::from_secs(number + 1)
    } else {
        Duration::from_millis(number)
    };
    UNIX_EPOCH.checked_add(since)
}

fn attribute<'a>(tag: &'a BytesStart<'_>, name: &str) -> Result<Option<Cow<'a, str>>> {
    let Some(attribute) = tag.try_get_attribute(name)? else {
        return Ok(None);
    };
    Ok(Some(attribute.normalized_value(XmlVersion::Implicit1_0)?))
}

/// Whether a value such as `50% (1/2)` says that some branch was not taken. Returns `None` for a
/// value of any other form.
fn is_partial(condition_coverage: &str) -> Option<bool> {
    let (_percent, fraction) = condition_coverage.split_once('(')?;
    let (taken, all) = fraction.trim_end_matches(')').split_once('/')?;
    Some(taken.trim() != all.trim())
}
