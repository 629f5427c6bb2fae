//! YAML as a tree that remembers lines, for messages that must point into a file.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use libyaml_safer::{Event, EventData, Parser, ScalarStyle};

use super::Error;

const MAX_DEPTH: usize = 64;
/// What aliases may add to a document, in bytes of text plus a charge for each node.
const MAX_ALIASED_BYTES: usize = 4 << 20;
const NODE_BYTES: usize = 32;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Node {
    pub line: usize,
    pub value: Value,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Value {
    Null,
    /// As written: `true` and `1` are text too. The text of a `|` or `>` block starts on the line after the node's.
    Scalar {
        text: Arc<str>,
        block: bool,
    },
    List(Arc<[Node]>),
    Map(Arc<[(Node, Node)]>),
}

impl Node {
    pub fn parse(text: &str) -> Result<Self, Error> {
        let mut parser = Parser::new();
        // libyaml-safer panics on a block scalar that ends the input without a line break.
        let terminated = format!("{text}\n");
        parser.set_input(if text.ends_with('\n') {
            text.as_bytes()
        } else {
            terminated.as_bytes()
        });
        Builder {
            parser,
            anchors: HashMap::new(),
            bytes: 0,
            aliased_bytes: 0,
            deepest: 0,
        }
        .document()
    }

    pub fn text(&self) -> Option<&str> {
        match &self.value {
            Value::Scalar { text, .. } => Some(text),
            _ => None,
        }
    }

    /// Empty unless this is a mapping.
    pub fn entries(&self) -> &[(Node, Node)] {
        match &self.value {
            Value::Map(entries) => entries,
            _ => &[],
        }
    }

    /// The items of a list; any other value but null counts as a list of one.
    pub fn items(&self) -> &[Node] {
        match &self.value {
            Value::List(items) => items,
            Value::Null => &[],
            _ => std::slice::from_ref(self),
        }
    }

    pub fn get(&self, key: &str) -> Option<&Node> {
        self.entries()
            .iter()
            .find(|(name, _)| name.text() == Some(key))
            .map(|(_, value)| value)
    }

    pub fn error(&self, message: impl Into<String>) -> Error {
        Error {
            line: self.line,
            message: message.into(),
        }
    }
}

struct Anchored {
    node: Node,
    bytes: usize,
    height: usize,
}

struct Builder<'a> {
    parser: Parser<&'a [u8]>,
    anchors: HashMap<String, Anchored>,
    bytes: usize,
    aliased_bytes: usize,
    deepest: usize,
}

impl Builder<'_> {
    fn document(mut self) -> Result<Node, Error> {
        let mut root = Node {
            line: 1,
            value: Value::Null,
        };
        loop {
            let event = self.event()?;
            match event.data {
                EventData::StreamEnd => return Ok(root),
                EventData::StreamStart { .. }
                | EventData::DocumentStart { .. }
                | EventData::DocumentEnd { .. } => {}
                _ if root.value == Value::Null => root = self.node(event, 0)?,
                _ => {
                    return Err(fault(
                        &event,
                        "a second document starts here; keep one per file",
                    ));
                }
            }
        }
    }

    fn event(&mut self) -> Result<Event, Error> {
        self.parser.parse().map_err(|error| Error {
            line: error
                .problem_mark()
                .map_or(1, |mark| mark.line as usize + 1),
            message: format!(
                "fix the YAML here: {} {}",
                error.problem(),
                error.context().unwrap_or_default()
            ),
        })
    }

    fn node(&mut self, event: Event, depth: usize) -> Result<Node, Error> {
        let (bytes_before, deepest_before) = (self.bytes, std::mem::replace(&mut self.deepest, 0));
        self.reach(&event, depth)?;
        self.bytes += NODE_BYTES;
        let (anchor, value) = match &event.data {
            EventData::Alias { anchor } => (&None, self.alias(&event, anchor, depth)?),
            EventData::Scalar {
                anchor,
                value,
                style,
                tag,
                ..
            } => {
                self.bytes += value.len();
                if let Some(tag) = tag
                    .as_ref()
                    .filter(|tag| tag.starts_with('!') && value.is_empty())
                {
                    return Err(fault(
                        &event,
                        format!("YAML reads {tag} as a tag; put it in quotes"),
                    ));
                }
                let null = *style == ScalarStyle::Plain
                    && matches!(value.as_str(), "" | "~" | "null" | "Null" | "NULL");
                let block = matches!(style, ScalarStyle::Literal | ScalarStyle::Folded);
                (
                    anchor,
                    if null {
                        Value::Null
                    } else {
                        Value::Scalar {
                            text: value.as_str().into(),
                            block,
                        }
                    },
                )
            }
            EventData::SequenceStart { anchor, .. } => {
                (anchor, Value::List(self.children(depth)?.into()))
            }
            EventData::MappingStart { anchor, .. } => (anchor, mapping(self.children(depth)?)?),
            _ => return Err(fault(&event, "fix the YAML here: a value is missing")),
        };
        let node = Node {
            line: event.start_mark.line as usize + 1,
            value,
        };
        if let Some(name) = anchor {
            let (bytes, height) = (self.bytes - bytes_before, self.deepest - depth);
            self.anchors.insert(
                name.clone(),
                Anchored {
                    node: node.clone(),
                    bytes,
                    height,
                },
            );
        }
        self.deepest = self.deepest.max(deepest_before);
        Ok(node)
    }

    fn children(&mut self, depth: usize) -> Result<Vec<Node>, Error> {
        let mut children = Vec::new();
        loop {
            let event = self.event()?;
            if matches!(event.data, EventData::SequenceEnd | EventData::MappingEnd) {
                return Ok(children);
            }
            children.push(self.node(event, depth + 1)?);
        }
    }

    fn alias(&mut self, event: &Event, name: &str, depth: usize) -> Result<Value, Error> {
        let unknown = || {
            fault(
                event,
                format!("*{name} names no finished anchor; define it first, or quote the value"),
            )
        };
        let Anchored {
            node,
            bytes,
            height,
        } = self.anchors.get(name).ok_or_else(unknown)?;
        let (value, height) = (node.value.clone(), *height);
        self.bytes += bytes;
        self.aliased_bytes += bytes;
        if self.aliased_bytes > MAX_ALIASED_BYTES {
            return Err(fault(
                event,
                format!(
                    "aliases expand to over {} MiB; use fewer",
                    MAX_ALIASED_BYTES >> 20
                ),
            ));
        }
        self.reach(event, depth + height)?;
        Ok(value)
    }

    fn reach(&mut self, event: &Event, depth: usize) -> Result<(), Error> {
        self.deepest = self.deepest.max(depth);
        if depth > MAX_DEPTH {
            Err(fault(
                event,
                format!("values nest over {MAX_DEPTH} deep; flatten them"),
            ))
        } else {
            Ok(())
        }
    }
}

/// Pairs keys with values. A mapping's own keys win over those that `<<` brings, and earlier merges over later.
fn mapping(children: Vec<Node>) -> Result<Value, Error> {
    let (merges, own): (Vec<_>, Vec<_>) = children
        .chunks_exact(2)
        .partition(|pair| pair[0].text() == Some("<<"));
    let mut seen = HashSet::new();
    let mut entries = Vec::new();
    for pair in own {
        if let Some(key) = pair[0].text().filter(|key| !seen.insert(*key)) {
            return Err(pair[0].error(format!("the key `{key}` is given twice; keep one")));
        }
        entries.push((pair[0].clone(), pair[1].clone()));
    }
    let merged = merges
        .iter()
        .flat_map(|pair| pair[1].items())
        .flat_map(Node::entries);
    entries.extend(
        merged
            .filter(|(key, _)| key.text().is_none_or(|key| seen.insert(key)))
            .cloned(),
    );
    Ok(Value::Map(entries.into()))
}

fn fault(event: &Event, message: impl Into<String>) -> Error {
    Error {
        line: event.start_mark.line as usize + 1,
        message: message.into(),
    }
}
