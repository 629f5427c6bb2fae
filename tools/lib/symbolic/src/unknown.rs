//! Values that could be anything.

use std::rc::Rc;

use crate::condition::Condition;
use crate::source::{Doubt, Source, Sources};
use crate::store::{self, Store};
use crate::table::{Subject, UnknownIndex, Variable};

/// A value that could be any text.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Unknown(pub(crate) UnknownIndex);

impl Unknown {
    /// Two mentions with the same name and source are the same unknown.
    pub fn named(name: &str, source: Source) -> Self {
        store::with(|store| Self(store.unknowns.find_or_add(name, source, None)))
    }

    /// A new unknown for something that could not be worked out. It is unlike every other.
    pub fn unread(doubt: Doubt, line: Option<usize>) -> Self {
        store::with(|store| {
            let name = format!("unread value {}", store.unknowns.subjects.len());
            let source = Source::Unread { doubt, line };
            Self(store.unknowns.add(name.into(), source, None))
        })
    }

    /// A new unknown for a result that has too many cases, or that mixes several unknowns.
    pub fn undecided() -> Self {
        Self::unread(Doubt::Informed, None)
    }

    /// The unknown result of an operation on this one alone. `name` tells it from others.
    pub fn derive(self, name: &str) -> Self {
        store::with(|store| {
            let Subject { source, origin, .. } = store.unknowns.subjects[self.0];
            Self(store.unknowns.find_or_add(name, source, Some(origin)))
        })
    }

    pub fn name(self) -> Rc<str> {
        store::with(|store| store.unknowns.subjects[self.0].name.clone())
    }

    pub fn source(self) -> Source {
        store::with(|store| store.unknowns.subjects[self.0].source)
    }

    pub fn comes_from(self, sources: Sources) -> bool {
        self.source().kind().overlaps(sources)
    }

    /// The unknown that this one was derived from in the first place, or else itself.
    pub fn origin(self) -> Self {
        store::with(|store| Self(store.unknowns.subjects[self.0].origin))
    }

    /// When it has this value.
    ///
    /// It has one value at a time. So a value's variable counts only if the variables of the
    /// values that were asked about before it are all false.
    pub fn equals(self, value: &str) -> Condition {
        store::with(|Store { diagram, unknowns }| {
            let key = (self.0, Rc::from(value));
            if let Some(&known) = unknowns.conditions.get(&key) {
                return Condition::of_edge(known);
            }
            let subject = &mut unknowns.subjects[self.0];
            let number = unknowns.sources.len() as u32;
            unknowns.sources.push(subject.source.kind());
            unknowns.variables.push(Variable {
                unknown: self.0,
                value: key.1.clone(),
            });
            let variable = diagram.variable(number, subject.source.kind());
            let is_free = subject.is_something_else;
            let condition = diagram.and(is_free, variable, &unknowns.sources);
            subject.is_something_else = diagram.and(is_free, !variable, &unknowns.sources);
            unknowns.conditions.insert(key, condition);
            Condition::of_edge(condition)
        })
    }

    /// When it is true, for an unknown that can only be true or false.
    pub fn holds(self) -> Condition {
        self.equals("true")
    }
}

/// The unknown result of the operation with this name.
pub(crate) fn applied(operation: &str, unknown: Unknown) -> Unknown {
    unknown.derive(&format!("{} {operation}", unknown.name()))
}
