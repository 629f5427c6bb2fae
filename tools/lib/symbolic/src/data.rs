//! The types of text and of JSON values. Each can hold the other, so they are defined together.
//! Their operations are in `text` and `value`.

use std::rc::Rc;

use crate::case::Case;
use crate::condition::Condition;
use crate::unknown::Unknown;

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Text {
    pub(crate) pieces: Vec<Case<Piece>>,
    /// The length of all the known pieces together.
    pub(crate) bytes: usize,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Piece {
    /// This is never empty.
    Known(Rc<str>),
    Unknown(Unknown),
    /// An array or an object that is not spelled out yet, so that `jq` can have it back whole.
    Json(Value, Layout),
}

/// All the kinds that a value can be. Exactly one of them applies at a time.
#[derive(Debug, Clone, PartialEq)]
pub struct Value(pub(crate) Rc<[Case<Kind>]>);

#[derive(Debug, Clone, PartialEq)]
pub enum Kind {
    Null,
    Boolean(Condition),
    Number(f64),
    Text(Text),
    /// Each item is there under its own condition.
    Array(Rc<[Case<Value>]>),
    Object(Rc<[Case<Field>]>),
    /// Not even its type is known.
    Unknown(Unknown),
}

#[derive(Debug, Clone, PartialEq)]
pub struct Field {
    pub name: Rc<str>,
    pub value: Value,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Layout {
    /// This is how both `toJSON` and `jq` write: one entry a line, indented by two spaces.
    Indented,
    /// This is the indented form with each run of white space made one space.
    OneLine,
    /// This has no white space, as with `jq -c`.
    Compact,
}
