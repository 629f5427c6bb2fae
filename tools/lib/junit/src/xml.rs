//! Streams a JUnit file's XML, within limits on depth and size.

use std::io::BufRead;

use quick_xml::Reader;
use quick_xml::events::Event;

use crate::collect::{Collector, Report};

const MAX_DEPTH: usize = 256;
/// The most that one tag, or one run of captured output, may take up. Only one such item is in
/// memory at a time, so the file as a whole needs no limit.
const MAX_ITEM_BYTES: u64 = 64 << 20;

/// Reads as far as it can. If the XML is faulty, the report keeps the cases before the fault and is
/// marked as cut short.
pub(crate) fn parse(source: impl BufRead) -> Report {
    let mut reader = Reader::from_reader(source.take(MAX_ITEM_BYTES));
    // Some runners do not escape the output that they capture.
    reader.config_mut().allow_dangling_amp = true;
    let mut collector = Collector::default();
    let mut buffer = Vec::new();
    let mut depth = 0;
    let mut has_suite = false;

    let fault = loop {
        buffer.clear();
        reader.get_mut().set_limit(MAX_ITEM_BYTES);
        let event = reader.read_event_into(&mut buffer);
        // The reader takes the limit for the end of the file, so the event cannot be trusted then.
        if reader.get_ref().limit() == 0 {
            break format!("has an item over the limit of {} MiB", MAX_ITEM_BYTES >> 20);
        }
        if let Ok(Event::Start(tag) | Event::Empty(tag)) = &event {
            has_suite = has_suite
                || matches!(
                    tag.local_name().as_ref(),
                    b"testsuites" | b"testsuite" | b"testcase"
                );
        }
        match event {
            Ok(Event::Start(tag)) if depth < MAX_DEPTH => {
                collector.open(&tag);
                depth += 1;
            }
            Ok(Event::Empty(tag)) => {
                collector.open(&tag);
                collector.close(tag.local_name().as_ref());
            }
            Ok(Event::End(tag)) => {
                collector.close(tag.local_name().as_ref());
                depth -= 1;
            }
            Ok(Event::Eof) if depth == 0 && has_suite => return collector.finish(),
            Ok(Event::Eof) if depth == 0 => break "ends with no test suite".to_owned(),
            Ok(Event::Start(_) | Event::Eof) | Err(_) => {
                if depth == MAX_DEPTH {
                    break format!("nests over {MAX_DEPTH} deep");
                }
                break "is broken or cut short".to_owned();
            }
            // Text, comments and declarations hold no results.
            Ok(_) => {}
        }
    };

    let position = reader.buffer_position();
    let mut report = collector.finish();
    report.cut_short = Some(format!("the JUnit XML {fault} at byte {position}"));
    report
}
