//! Finds the functions that a function defines, whose bodies run only when something calls them.

use std::collections::BTreeSet;

use ruff_python_ast::visitor::{self, Visitor};
use ruff_python_ast::{Expr, Stmt, StmtFunctionDef};

use crate::definitions::fingerprint::Fingerprint;
use crate::definitions::scopes::Bindings;

/// The outermost functions in a body, those in its classes included.
pub(super) fn functions_in(body: &[Stmt]) -> Vec<&StmtFunctionDef> {
    let mut finder = Functions(Vec::new());
    finder.visit_body(body);
    finder.0
}

/// Covers what a nested body decides even if it is never entered: whether a call gives a generator,
/// and which variables of `outer` the function keeps alive.
pub(super) fn effect_of_defining(
    nested: &StmtFunctionDef,
    outer: &BTreeSet<String>,
) -> Fingerprint {
    let own = Bindings::of_function(Some(&nested.parameters), &nested.body);
    let mut names = Names(BTreeSet::new());
    names.visit_body(&nested.body);
    names.0.retain(|name| {
        let is_of_class = matches!(*name, "super" | "__class__");
        (is_of_class || outer.contains(*name)) && !own.is_variable(name)
    });
    Fingerprint::of(format!("{} {:?}", own.yields, names.0).as_bytes())
}

struct Functions<'a>(Vec<&'a StmtFunctionDef>);

impl<'a> Visitor<'a> for Functions<'a> {
    fn visit_stmt(&mut self, statement: &'a Stmt) {
        match statement {
            Stmt::FunctionDef(function) => self.0.push(function),
            _ => visitor::walk_stmt(self, statement),
        }
    }

    /// No expression holds a `def`.
    fn visit_expr(&mut self, _: &'a Expr) {}
}

struct Names<'a>(BTreeSet<&'a str>);

impl<'a> Visitor<'a> for Names<'a> {
    fn visit_stmt(&mut self, statement: &'a Stmt) {
        if let Stmt::Nonlocal(nonlocal) = statement {
            self.0.extend(nonlocal.names.iter().map(|it| it.as_str()));
        }
        visitor::walk_stmt(self, statement);
    }

    fn visit_expr(&mut self, expression: &'a Expr) {
        if let Expr::Name(name) = expression {
            self.0.insert(&name.id);
        }
        visitor::walk_expr(self, expression);
    }
}
