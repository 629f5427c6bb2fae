//! A JSON value that depends on unknowns.

mod parse;
mod spell;

use std::rc::Rc;

use crate::case::{self, Case};
use crate::condition::Condition;
use crate::data::{Field, Kind, Text, Value};
use crate::source::Sources;
use crate::unknown::Unknown;

impl Field {
    pub fn new(name: &str, value: impl Into<Value>) -> Self {
        Self {
            name: name.into(),
            value: value.into(),
        }
    }
}

impl Value {
    pub fn null() -> Self {
        Kind::Null.into()
    }

    pub fn array(items: impl IntoIterator<Item = Case<Self>>) -> Self {
        let items = items.into_iter().filter(|item| item.when.is_possible());
        Kind::Array(items.collect()).into()
    }

    /// No two fields of the same name may be there at once.
    pub fn object(fields: impl IntoIterator<Item = Case<Field>>) -> Self {
        let fields = fields.into_iter().filter(|field| field.when.is_possible());
        Kind::Object(fields.collect()).into()
    }

    pub fn kinds(&self) -> &[Case<Kind>] {
        &self.0
    }

    /// One of several values, whose conditions exclude each other. It is null where none holds.
    pub fn one_of(alternatives: impl IntoIterator<Item = Case<Self>>) -> Self {
        let mut kinds = Vec::new();
        let mut covered = Condition::FALSE;
        for alternative in alternatives {
            covered |= alternative.when;
            for kind in alternative.value.kinds() {
                add_kind(&mut kinds, alternative.when & kind.when, &kind.value);
            }
        }
        add_kind(&mut kinds, !covered, &Kind::Null);
        Self(kinds.into())
    }

    /// `then` where the condition holds, and `otherwise` elsewhere.
    pub fn choose(condition: Condition, then: &Self, otherwise: &Self) -> Self {
        match condition {
            Condition::TRUE => then.clone(),
            Condition::FALSE => otherwise.clone(),
            _ => Self::one_of([
                Case::new(condition, then.clone()),
                Case::new(!condition, otherwise.clone()),
            ]),
        }
    }

    /// Applies a function to whichever kind the value is.
    pub fn map(&self, mut function: impl FnMut(&Kind) -> Self) -> Self {
        if let [only] = self.kinds() {
            return function(&only.value);
        }
        let kinds = self.kinds().iter();
        Self::one_of(kinds.map(|kind| Case::new(kind.when, function(&kind.value))))
    }

    /// When the value passes a test.
    pub fn when(&self, mut test: impl FnMut(&Kind) -> Condition) -> Condition {
        Condition::any(
            self.kinds()
                .iter()
                .map(|kind| kind.when & test(&kind.value)),
        )
    }

    /// Turns whichever kind the value is into text.
    pub fn to_text(&self, mut convert: impl FnMut(&Kind) -> Text) -> Text {
        let mut text = Text::default();
        for kind in self.kinds() {
            text.push_when(kind.when, &convert(&kind.value));
        }
        text
    }

    /// Whether an unknown from one of these sources is in it, or decides what is in it.
    pub fn depends_on(&self, sources: Sources) -> bool {
        let decides =
            |when: Condition, value: &Self| when.depends_on(sources) || value.depends_on(sources);
        self.kinds().iter().any(|kind| {
            kind.when.depends_on(sources)
                || match &kind.value {
                    Kind::Null | Kind::Number(_) => false,
                    Kind::Boolean(condition) => condition.depends_on(sources),
                    Kind::Text(text) => text.depends_on(sources),
                    Kind::Array(items) => items.iter().any(|item| decides(item.when, &item.value)),
                    Kind::Object(fields) => {
                        let mut fields = fields.iter();
                        fields.any(|field| decides(field.when, &field.value.value))
                    }
                    Kind::Unknown(unknown) => unknown.comes_from(sources),
                }
        })
    }
}

/// Two texts become one text, and so on, which keeps a value to a few kinds.
fn add_kind(kinds: &mut Vec<Case<Kind>>, when: Condition, new: &Kind) {
    if when.is_false() {
        return;
    }
    for old in kinds.iter_mut() {
        old.value = match (new, &old.value) {
            (Kind::Boolean(a), Kind::Boolean(b)) => Kind::Boolean(when.choose(*a, *b)),
            (Kind::Text(a), Kind::Text(b)) => Kind::Text(Text::choose(when, a, b)),
            (Kind::Array(a), Kind::Array(b)) => Kind::Array(case::choose_row(when, a, b).into()),
            (a, b) if a == b => new.clone(),
            _ => continue,
        };
        old.when |= when;
        return;
    }
    kinds.push(Case::new(when, new.clone()));
}

impl From<Kind> for Value {
    fn from(kind: Kind) -> Self {
        Self(Rc::new([Case::always(kind)]))
    }
}

impl From<Condition> for Value {
    fn from(condition: Condition) -> Self {
        Kind::Boolean(condition).into()
    }
}

impl From<f64> for Value {
    fn from(number: f64) -> Self {
        Kind::Number(number).into()
    }
}

impl From<Text> for Value {
    fn from(text: Text) -> Self {
        Kind::Text(text).into()
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Text::from(text).into()
    }
}

impl From<Unknown> for Value {
    fn from(unknown: Unknown) -> Self {
        Kind::Unknown(unknown).into()
    }
}
