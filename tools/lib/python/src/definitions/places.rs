//! The places in which a function can leave a value for a later call.

use std::collections::{BTreeSet, HashMap};

use ruff_python_ast::visitor::{self, Visitor};
use ruff_python_ast::{Expr, ExprCall};
use ruff_text_size::TextRange;

use crate::definitions::model::LineRange;
use crate::definitions::scopes::Bindings;
use crate::definitions::uses::dotted_name;
use crate::lines::Lines;

/// The methods by which containers, context variables and caches take a value in.
const STORING_METHODS: &[&str] = &[
    "__setattr__",
    "__setitem__",
    "add",
    "append",
    "appendleft",
    "extend",
    "insert",
    "put",
    "register",
    "set",
    "setdefault",
    "store",
    "update",
];

/// These take a value out. If a change stops that, the next test finds what the last one left.
const CLEARING_METHODS: &[&str] = &["clear", "discard", "pop", "popleft", "remove", "reset"];

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Place<'a> {
    /// A name of the module, with the attributes after it.
    Global(Vec<&'a str>),
    /// An attribute of a class.
    OfClass(&'a str),
    /// An attribute of an argument, such as `self`. It is empty for the argument itself, or for an
    /// attribute whose name is computed.
    OfArgument(&'a str),
    /// A variable of an enclosing function.
    Enclosing(&'a str),
    /// A local variable that holds what a function returned, which may be shared, as a logger is.
    Fetched(&'a str),
    /// The file system, as far as it tells whether a path exists.
    Disk,
}

impl Place<'_> {
    /// Whether reading one of the two places can show what was stored in the other.
    pub fn overlaps(&self, other: &Self) -> bool {
        use Place::{Global, OfArgument, OfClass};
        match (self, other) {
            (Global(one), Global(other)) => one.first() == other.first(),
            (OfClass(one) | OfArgument(one), OfClass(other) | OfArgument(other)) => one == other,
            _ => self == other,
        }
    }
}

/// The names of one function.
pub(super) struct Names<'a, 'b> {
    pub own: &'b Bindings<'a>,
    pub enclosing: &'b [Bindings<'a>],
    pub parameters: BTreeSet<&'a str>,
    /// The places from which each local variable got its value.
    pub sources: HashMap<&'a str, BTreeSet<Place<'a>>>,
    /// The place that a local variable is another name for, as after `cache = self._cache`.
    pub aliases: HashMap<&'a str, Place<'a>>,
}

impl<'a> Names<'a, '_> {
    /// The place in or below which `expression` lies. It is `None` for a function's own objects.
    pub fn place(&self, expression: &'a Expr) -> Option<Place<'a>> {
        match expression {
            Expr::Name(name) => self.place_of_name(&name.id),
            Expr::Subscript(subscript) => match &*subscript.slice {
                Expr::StringLiteral(key) => {
                    Some(below(self.place(&subscript.value)?, key.value.to_str()))
                }
                _ => self.place(&subscript.value),
            },
            Expr::Attribute(attribute) => {
                Some(below(self.place(&attribute.value)?, &attribute.attr))
            }
            Expr::Call(call) => self.place_of_result(call),
            _ => None,
        }
    }

    fn place_of_name(&self, name: &'a str) -> Option<Place<'a>> {
        if let Some(place) = self.aliases.get(name) {
            return Some(place.clone());
        }
        if self.parameters.contains(name) {
            return Some(if name == "cls" {
                Place::OfClass("")
            } else {
                Place::OfArgument("")
            });
        }
        if self.own.is_variable(name) {
            return None;
        }
        let is_enclosing = self.enclosing.iter().any(|scope| scope.is_variable(name));
        if is_enclosing && !self.own.declared_global.contains(name) {
            return Some(Place::Enclosing(name));
        }
        Some(Place::Global(vec![name]))
    }

    fn place_of_result(&self, call: &'a ExprCall) -> Option<Place<'a>> {
        match (dotted_name(&call.func).as_deref(), &*call.arguments.args) {
            (Some(["type"]), [_]) => Some(Place::OfClass("")),
            // What is stored there is found by names that the module's source does not bind.
            (Some(["globals"]), []) => Some(Place::Global(vec!["__getattr__"])),
            (Some([_, .., "exists" | "is_dir" | "is_file" | "isdir" | "isfile"]), _) => {
                Some(Place::Disk)
            }
            (Some(["vars"]), [object]) => self.place(object),
            (Some(["getattr" | "hasattr"]), [object, name, ..]) => self.attribute(object, name),
            (Some([.., "get" | "setdefault"]), _) => {
                self.place(&call.func.as_attribute_expr()?.value)
            }
            _ => None,
        }
    }

    fn attribute(&self, object: &'a Expr, name: &'a Expr) -> Option<Place<'a>> {
        let place = self.place(object)?;
        match name {
            Expr::StringLiteral(name) => Some(below(place, name.value.to_str())),
            _ => Some(place),
        }
    }

    /// The place that a call stores in, as `seen.add(key)` and `setattr(self, "size", 1)` do.
    pub fn stored_by(&self, call: &'a ExprCall) -> Option<Place<'a>> {
        match (dotted_name(&call.func).as_deref(), &*call.arguments.args) {
            (Some(["setattr"] | ["object", "__setattr__"]), [object, name, _]) => {
                self.attribute(object, name)
            }
            _ => {
                let method = call.func.as_attribute_expr()?;
                let name = method.attr.as_str();
                match self.place(&method.value)? {
                    place if STORING_METHODS.contains(&name) => Some(place),
                    // Emptying an argument, as a parser does with its words, keeps nothing.
                    Place::OfArgument("") => None,
                    place @ (Place::Global(_) | Place::OfArgument(_))
                        if CLEARING_METHODS.contains(&name) =>
                    {
                        Some(place)
                    }
                    _ => None,
                }
            }
        }
    }

    /// Every place that `expression` reads, itself or through local variables.
    pub fn read_by(&self, expression: &'a Expr) -> BTreeSet<Place<'a>> {
        let mut reader = Reader {
            names: self,
            places: BTreeSet::new(),
        };
        reader.visit_expr(expression);
        reader.places
    }
}

fn below<'a>(place: Place<'a>, attribute: &'a str) -> Place<'a> {
    match (place, attribute) {
        (place, "__dict__") => place,
        (Place::OfArgument(""), "__class__") => Place::OfClass(""),
        (Place::OfArgument(""), _) => Place::OfArgument(attribute),
        (Place::OfClass(""), _) => Place::OfClass(attribute),
        (Place::Global(mut path), _) => {
            path.push(attribute);
            Place::Global(path)
        }
        (place, _) => place,
    }
}

struct Reader<'a, 'b, 'n> {
    names: &'n Names<'a, 'b>,
    places: BTreeSet<Place<'a>>,
}

impl<'a> Visitor<'a> for Reader<'a, '_, '_> {
    fn visit_expr(&mut self, expression: &'a Expr) {
        self.places.extend(self.names.place(expression));
        if let Expr::Name(name) = expression {
            let sources = self.names.sources.get(name.id.as_str());
            self.places.extend(sources.into_iter().flatten().cloned());
        }
        // `self.size` does not read all of `self`.
        let is_dotted = matches!(expression, Expr::Attribute(attribute) if attribute.value.is_name_expr() && self.names.place(expression).is_some());
        if !is_dotted {
            visitor::walk_expr(self, expression);
        }
    }
}

pub(super) fn lines_of(range: TextRange, lines: &Lines) -> LineRange {
    let last = usize::from(range.end()).saturating_sub(1);
    lines.line_of(range.start().into()) as u32..=lines.line_of(last) as u32
}
