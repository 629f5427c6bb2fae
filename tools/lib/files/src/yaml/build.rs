//! Builds a [`Node`] tree from a YAML parser's events, and enforces the limits on a document.
//!
//! A few lines of nested aliases can stand for gigabytes, so each alias is charged for the size and
//! the depth of the value that it repeats.

use std::collections::{HashMap, HashSet};

use libyaml_safer::{Event, EventData, Parser, ScalarStyle};

use super::error::Error;
use super::tree::{Node, Value};

const MAX_DEPTH: usize = 64;
/// The most that aliases may add to a document's size.
const MAX_ALIASED_BYTES: usize = 4 << 20;
/// A value's size is the bytes of its text, plus this much for each node in it.
const BYTES_PER_NODE: usize = 32;

const MERGE_KEY: &str = "<<";

impl Node {
    /// Reads a text that holds at most one document. An empty text gives a null node.
    pub fn parse(text: &str) -> Result<Self, Error> {
        // libyaml-safer panics on a block scalar that ends the input without a line break.
        let text = if text.ends_with('\n') {
            text
        } else {
            &format!("{text}\n")
        };
        Builder::new(text).document()
    }
}

/// A value that was given an anchor, with what an alias to it costs.
struct Anchored {
    value: Value,
    bytes: usize,
    /// How many levels of lists and mappings lie below the value's own node.
    height: usize,
}

struct Builder<'a> {
    parser: Parser<&'a [u8]>,
    anchors: HashMap<String, Anchored>,
    /// The size of all that was read so far, with aliases expanded.
    bytes: usize,
    /// The part of `bytes` that came from aliases.
    aliased_bytes: usize,
    /// The greatest depth reached inside the node that is being read.
    deepest: usize,
}

impl<'a> Builder<'a> {
    fn new(text: &'a str) -> Self {
        let mut parser = Parser::new();
        parser.set_input(text.as_bytes());
        Self {
            parser,
            anchors: HashMap::new(),
            bytes: 0,
            aliased_bytes: 0,
            deepest: 0,
        }
    }

    fn document(mut self) -> Result<Node, Error> {
        let mut root = Node {
            line: 1,
            value: Value::Null,
        };
        loop {
            let event = self.next_event()?;
            match event.data {
                EventData::StreamEnd => return Ok(root),
                EventData::StreamStart { .. }
                | EventData::DocumentStart { .. }
                | EventData::DocumentEnd { .. } => {}
                _ if root.value == Value::Null => root = self.node(&event, 0)?,
                _ => {
                    let message = "a second document starts here; keep one per file";
                    return Err(error_at(&event, message));
                }
            }
        }
    }

    fn next_event(&mut self) -> Result<Event, Error> {
        self.parser.parse().map_err(|error| {
            let problem = error.problem();
            let context = error.context().unwrap_or_default();
            Error {
                line: error
                    .problem_mark()
                    .map_or(1, |mark| mark.line as usize + 1),
                message: format!("fix the YAML here: {problem} {context}"),
            }
        })
    }

    /// Reads the node that starts with `event`, and measures it in case it has an anchor.
    fn node(&mut self, event: &Event, depth: usize) -> Result<Node, Error> {
        let bytes_before = self.bytes;
        let deepest_before = self.deepest;
        self.deepest = 0;
        self.record_depth(event, depth)?;
        self.bytes += BYTES_PER_NODE;

        let value = self.value(event, depth)?;

        if let Some(name) = anchor_of(event) {
            let anchored = Anchored {
                value: value.clone(),
                bytes: self.bytes - bytes_before,
                height: self.deepest - depth,
            };
            self.anchors.insert(name.to_owned(), anchored);
        }
        self.deepest = self.deepest.max(deepest_before);
        Ok(Node {
            line: line_of(event),
            value,
        })
    }

    fn value(&mut self, event: &Event, depth: usize) -> Result<Value, Error> {
        match &event.data {
            EventData::Alias { anchor } => self.alias(event, anchor, depth),
            // An unquoted pattern such as `!docs/**` is a tag with no value after it.
            EventData::Scalar {
                tag: Some(tag),
                value,
                ..
            } if tag.starts_with('!') && value.is_empty() => {
                let message = format!("YAML reads {tag} as a tag; put it in quotes");
                Err(error_at(event, message))
            }
            EventData::Scalar { value, style, .. } => {
                self.bytes += value.len();
                Ok(scalar(value, *style))
            }
            EventData::SequenceStart { .. } => Ok(Value::List(self.children(depth)?.into())),
            EventData::MappingStart { .. } => mapping(&self.children(depth)?),
            _ => Err(error_at(event, "fix the YAML here: a value is missing")),
        }
    }

    /// Reads the nodes up to the end of the open list or mapping.
    fn children(&mut self, depth: usize) -> Result<Vec<Node>, Error> {
        let mut children = Vec::new();
        loop {
            let event = self.next_event()?;
            if matches!(event.data, EventData::SequenceEnd | EventData::MappingEnd) {
                return Ok(children);
            }
            children.push(self.node(&event, depth + 1)?);
        }
    }

    fn alias(&mut self, event: &Event, name: &str, depth: usize) -> Result<Value, Error> {
        // An anchor is recorded once its value ends, so a value cannot contain itself.
        let Some(anchored) = self.anchors.get(name) else {
            let message =
                format!("*{name} names no finished anchor; define it first, or quote the value");
            return Err(error_at(event, message));
        };
        self.bytes += anchored.bytes;
        self.aliased_bytes += anchored.bytes;
        if self.aliased_bytes > MAX_ALIASED_BYTES {
            let mebibytes = MAX_ALIASED_BYTES >> 20;
            let message = format!("aliases expand to over {mebibytes} MiB; use fewer");
            return Err(error_at(event, message));
        }
        let value = anchored.value.clone();
        self.record_depth(event, depth + anchored.height)?;
        Ok(value)
    }

    fn record_depth(&mut self, event: &Event, depth: usize) -> Result<(), Error> {
        if depth > MAX_DEPTH {
            let message = format!("values nest over {MAX_DEPTH} deep; flatten them");
            return Err(error_at(event, message));
        }
        self.deepest = self.deepest.max(depth);
        Ok(())
    }
}

fn scalar(text: &str, style: ScalarStyle) -> Value {
    // These are the spellings of null in YAML 1.2's core schema.
    if style == ScalarStyle::Plain && matches!(text, "" | "~" | "null" | "Null" | "NULL") {
        return Value::Null;
    }
    Value::Scalar {
        text: text.into(),
        block: matches!(style, ScalarStyle::Literal | ScalarStyle::Folded),
    }
}

/// Makes a mapping from `children`, in which keys and values alternate.
///
/// The mapping's own keys win over those that `<<` brings in, and an earlier merge over a later.
fn mapping(children: &[Node]) -> Result<Value, Error> {
    let mut entries = Vec::new();
    let mut names = HashSet::new();
    let mut merged_mappings = Vec::new();
    for [key, value] in children.as_chunks().0 {
        if key.text() == Some(MERGE_KEY) {
            merged_mappings.extend(value.items());
            continue;
        }
        if let Some(name) = key.text()
            && !names.insert(name)
        {
            return Err(key.error(format!("the key `{name}` is given twice; keep one")));
        }
        entries.push((key.clone(), value.clone()));
    }
    for (key, value) in merged_mappings.into_iter().flat_map(Node::entries) {
        let is_new = key.text().is_none_or(|name| names.insert(name));
        if is_new {
            entries.push((key.clone(), value.clone()));
        }
    }
    Ok(Value::Map(entries.into()))
}

/// Returns the `&name` that the node starting with `event` was given.
fn anchor_of(event: &Event) -> Option<&str> {
    match &event.data {
        EventData::Scalar { anchor, .. }
        | EventData::SequenceStart { anchor, .. }
        | EventData::MappingStart { anchor, .. } => anchor.as_deref(),
        _ => None,
    }
}

fn line_of(event: &Event) -> usize {
    event.start_mark.line as usize + 1
}

fn error_at(event: &Event, message: impl Into<String>) -> Error {
    Error {
        line: line_of(event),
        message: message.into(),
    }
}
