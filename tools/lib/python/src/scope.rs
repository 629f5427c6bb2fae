//! The modules, classes and functions of a file: whatever can have a docstring.

use crate::token::Span;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ScopeKind {
    Module,
    Class,
    Function,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Docstring {
    /// The span runs from the first string to the last, without any parentheses around them.
    pub span: Span,
    /// The text that `__doc__` is made from, with its escapes decoded.
    pub value: String,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Scope {
    pub kind: ScopeKind,
    /// A module's name is empty.
    pub name: String,
    pub docstring: Option<Docstring>,
}

impl Scope {
    pub(crate) fn module(docstring: Option<Docstring>) -> Self {
        Self {
            kind: ScopeKind::Module,
            name: String::new(),
            docstring,
        }
    }

    /// Returns a copy in which every span lies `distance` bytes later.
    pub(crate) fn shifted(&self, distance: usize) -> Self {
        let mut scope = self.clone();
        if let Some(docstring) = &mut scope.docstring {
            shift(&mut docstring.span, distance);
        }
        scope
    }
}

fn shift(span: &mut Span, distance: usize) {
    span.start += distance;
    span.end += distance;
}
