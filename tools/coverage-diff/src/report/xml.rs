//! Cobertura, JaCoCo and Clover. Their elements do not clash, so one reader serves all three.

use std::borrow::Cow;
use std::io::BufRead;

use anyhow::{Context, Result, bail, ensure};
use bstr::ByteSlice;
use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};

use super::{Line, MAX_ITEM_BYTES, Report, Untaken, Wanted, is_positive, line_number};

const MAX_DEPTH: usize = 64;

pub(super) fn parse(source: impl BufRead, wanted: Wanted<'_>) -> Result<Report> {
    let mut reader = Reader::from_reader(source.take(MAX_ITEM_BYTES));
    let mut state = State {
        report: Report::default(),
        package: String::new(),
        keeps_lines: false,
        wanted,
    };
    let (mut buffer, mut depth, mut source_text) = (Vec::new(), 0, None::<String>);
    loop {
        buffer.clear();
        reader.get_mut().set_limit(MAX_ITEM_BYTES);
        let event = reader.read_event_into(&mut buffer);
        let offset = reader.buffer_position();
        ensure!(
            reader.get_ref().limit() > 0,
            "the item at byte {offset} is over the limit of 1 MiB; check the path"
        );
        let place = || format!("write it again; it is broken or cut short at byte {offset}");
        match event.with_context(place)? {
            Event::Empty(tag) if depth > 0 => state.element(&tag).with_context(place)?,
            ref whole @ (Event::Start(ref tag) | Event::Empty(ref tag)) => {
                match (depth, tag.name().as_ref()) {
                    (0, b"testsuites" | b"testsuite") => {
                        bail!("it holds JUnit test results; give the coverage report")
                    }
                    (0, b"coverage" | b"report") => {}
                    (0, other) => {
                        bail!(
                            "<{}> starts no coverage report; give Cobertura, JaCoCo or Clover",
                            other.as_bstr()
                        )
                    }
                    (MAX_DEPTH, _) => {
                        bail!(
                            "it nests over {MAX_DEPTH} deep, which no coverage report does; check the path"
                        )
                    }
                    (_, b"lines") if !state.keeps_lines => skip_to(b"</lines>", &mut reader)?,
                    (_, b"source") => source_text = Some(String::new()),
                    _ => state.element(tag).with_context(place)?,
                }
                depth += usize::from(matches!(whole, Event::Start(_)));
            }
            Event::End(_) => {
                depth -= 1;
                state.report.sources.extend(
                    source_text
                        .take()
                        .map(|text| text.trim().replace('\\', "/")),
                );
            }
            Event::Text(text) => source_text
                .iter_mut()
                .for_each(|source| *source += &text.to_str_lossy()),
            Event::CData(text) => source_text
                .iter_mut()
                .for_each(|source| *source += &text.to_str_lossy()),
            Event::GeneralRef(name) => {
                let text = quick_xml::escape::unescape(&format!("&{};", name.as_bstr()))
                    .with_context(place)?
                    .into_owned();
                source_text.iter_mut().for_each(|source| *source += &text);
            }
            Event::DocType(text) => {
                ensure!(
                    !text.contains_str("<!ENTITY"),
                    "it declares entities, which are never expanded; remove them"
                )
            }
            Event::Eof if depth > 0 => bail!(place()),
            Event::Eof => return Ok(state.report),
            _ => {}
        }
    }
}

/// Most of a report is the lines of unchanged files. This passes over those that are already in the buffer.
fn skip_to(end_tag: &[u8], reader: &mut Reader<impl BufRead>) -> Result<()> {
    let mut stream = reader.stream();
    let length = stream.fill_buf()?.find(end_tag).unwrap_or_default();
    stream.consume(length);
    Ok(())
}

struct State<'a> {
    report: Report,
    /// JaCoCo names a file within its package.
    package: String,
    keeps_lines: bool,
    wanted: Wanted<'a>,
}

impl State<'_> {
    fn element(&mut self, tag: &BytesStart<'_>) -> Result<()> {
        let name = match tag.name().as_ref() {
            b"line" if self.keeps_lines => return self.line(tag),
            b"package" => {
                self.package = attribute(tag, "name")?.unwrap_or_default().into_owned();
                None
            }
            b"class" => attribute(tag, "filename")?,
            b"file" => attribute(tag, "path")?.or(attribute(tag, "name")?),
            b"sourcefile" => {
                attribute(tag, "name")?.map(|name| format!("./{}/{name}", self.package).into())
            }
            _ => None,
        };
        if let Some(name) = name {
            self.keeps_lines = self.report.open(&name, self.wanted);
        }
        Ok(())
    }

    fn line(&mut self, tag: &BytesStart<'_>) -> Result<()> {
        let (mut number, mut hit, mut untaken, mut named) = (None, None, None, None);
        let mut outcomes = Vec::new();
        for attribute in tag.attributes().with_checks(false) {
            let attribute = attribute?;
            let value = str::from_utf8(&attribute.value)?;
            match attribute.key.as_ref() {
                b"number" | b"nr" | b"num" => number = Some(line_number(value)?),
                b"hits" | b"ci" | b"count" => hit = Some(is_positive(value)?),
                b"mb" => untaken = Some(is_positive(value)?),
                b"condition-coverage" => untaken = is_partial(value),
                b"missing-branches" => named = Some(value.split(',').map(str::to_owned).collect()),
                b"truecount" | b"falsecount" => outcomes.push(is_positive(value)?),
                _ => {}
            }
        }
        if !outcomes.is_empty() {
            (hit, untaken) = (
                hit.or(Some(outcomes.contains(&true))),
                Some(outcomes.contains(&false)),
            );
        }
        let (number, hit) = number
            .zip(hit)
            .context("a <line> lacks its number or its count")?;
        let untaken = named
            .map(|names| Untaken::new("target", names))
            .or(untaken.map(Untaken::unnamed));
        self.report.add(number, Line { hit, untaken });
        Ok(())
    }
}

fn attribute<'a>(tag: &'a BytesStart<'_>, name: &str) -> Result<Option<Cow<'a, str>>> {
    Ok(tag
        .try_get_attribute(name)?
        .map(|found| found.normalized_value(XmlVersion::Implicit1_0))
        .transpose()?)
}

/// From `50% (1/2)`.
fn is_partial(conditions: &str) -> Option<bool> {
    let (taken, all) = conditions
        .split_once('(')?
        .1
        .trim_end_matches(')')
        .split_once('/')?;
    Some(taken.trim() != all.trim())
}
