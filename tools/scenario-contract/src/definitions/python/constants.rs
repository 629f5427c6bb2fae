//! Works out the value of a Python expression that is made only of strings, named constants and `+`.

use std::collections::HashMap;

use gw_python::ast::{self, AnyNodeRef, Expr, InterpolatedStringElement, Operator};
use gw_python::{Nodes, last_name};

use crate::definitions::plain_text::plain_words_at_start;

/// This many parts are evaluated for one expression, which ends any circle of constants.
const MAX_STEPS: usize = 400;

/// The assignments of some modules, found without regard to blocks or functions.
pub struct PythonConstants<'t> {
    /// What each name is assigned, with its spelling, or `None` if it is assigned two different things.
    by_name: HashMap<&'t str, Option<(&'t Expr, &'t str)>>,
    /// Where to look for a name that is not assigned here.
    outer: Option<&'t PythonConstants<'t>>,
}

impl<'t> PythonConstants<'t> {
    pub fn of(modules: impl IntoIterator<Item = &'t Nodes<'t>>, outer: Option<&'t Self>) -> Self {
        let mut by_name = HashMap::new();
        for nodes in modules {
            for node in nodes.all() {
                let (targets, value) = match node.syntax() {
                    AnyNodeRef::StmtAssign(it) => (&it.targets[..], Some(&*it.value)),
                    AnyNodeRef::StmtAnnAssign(it) if it.value.is_some() => {
                        (std::slice::from_ref(&*it.target), it.value.as_deref())
                    }
                    AnyNodeRef::StmtAugAssign(it) => (std::slice::from_ref(&*it.target), None),
                    _ => continue,
                };
                let value = value.map(|value| (value, nodes.tree.spelling_of(value)));
                for name in targets.iter().filter_map(Expr::as_name_expr) {
                    let known = by_name.entry(name.id.as_str()).or_insert(value);
                    if known.map(|(_, spelling)| spelling) != value.map(|(_, spelling)| spelling) {
                        *known = None;
                    }
                }
            }
        }
        Self { by_name, outer }
    }

    /// Returns `None` if the value cannot be known without running the code.
    pub fn value(&self, expression: &Expr) -> Option<String> {
        let mut steps_left = MAX_STEPS;
        self.evaluate(expression, &mut steps_left)
    }

    /// The expression that `name` is assigned, if there is only one.
    pub fn expression(&self, name: &str) -> Option<&'t Expr> {
        Some(self.find(name)?.0)
    }

    /// Also returns where the names in that expression are looked up.
    fn find(&self, name: &str) -> Option<(&'t Expr, &Self)> {
        match self.by_name.get(name) {
            Some(known) => Some(((*known)?.0, self)),
            None => self.outer?.find(name),
        }
    }

    fn evaluate(&self, expression: &Expr, steps_left: &mut usize) -> Option<String> {
        *steps_left = steps_left.checked_sub(1)?;
        match expression {
            Expr::StringLiteral(literal) => Some(literal.value.to_str().into()),
            Expr::BinOp(sum) if sum.op == Operator::Add => Some(
                self.evaluate(&sum.left, steps_left)? + &self.evaluate(&sum.right, steps_left)?,
            ),
            Expr::FString(string) => string
                .value
                .iter()
                .map(|part| self.part(part, steps_left))
                .collect(),
            // In `Patterns.NAME`, the class or module says nothing that is followed here.
            Expr::Name(_) | Expr::Attribute(_) => {
                let (value, scope) = self.find(last_name(expression)?)?;
                scope.evaluate(value, steps_left)
            }
            _ => None,
        }
    }

    fn part(&self, part: &ast::FStringPart, steps_left: &mut usize) -> Option<String> {
        let elements = match part {
            ast::FStringPart::Literal(literal) => return Some(literal.value.to_string()),
            ast::FStringPart::FString(string) => string.elements.iter(),
        };
        let value_of = |element: &InterpolatedStringElement| match element {
            InterpolatedStringElement::Literal(text) => Some(text.value.to_string()),
            InterpolatedStringElement::Interpolation(field) => {
                let is_plain = field.conversion.is_none()
                    && field.format_spec.is_none()
                    && field.debug_text.is_none();
                self.evaluate(is_plain.then_some(&field.expression)?, steps_left)
            }
        };
        elements.map(value_of).collect()
    }
}

/// The plain words that a computed pattern starts with, such as `I pay` in `"I pay " + coins()`.
pub(super) fn known_start(mut expression: &Expr) -> String {
    loop {
        expression = match expression {
            Expr::BinOp(it) if matches!(it.op, Operator::Add | Operator::Mod) => &it.left,
            Expr::Call(call)
                if let Expr::Attribute(method) = &*call.func
                    && &method.attr == "format" =>
            {
                &method.value
            }
            Expr::StringLiteral(literal) if !literal.value.to_str().contains('|') => {
                return plain_words_at_start(literal.value.to_str()).to_owned();
            }
            _ => return String::new(),
        };
    }
}
