//! Which names a function or a statement binds, by Python's scope rules.

use std::collections::{BTreeSet, HashSet};

use ruff_python_ast::visitor::{self, Visitor};
use ruff_python_ast::{Comprehension, ExceptHandler, Expr, Parameters, Pattern, Stmt};

use crate::definitions::imports;
use crate::definitions::model::Import;

/// The bindings of one scope. Those of the functions and classes inside it are left out.
#[derive(Default)]
pub(super) struct Bindings<'a> {
    /// The names that anything but an import binds.
    pub assigned: BTreeSet<&'a str>,
    pub imports: Vec<Import>,
    pub declared_global: HashSet<&'a str>,
    pub declared_nonlocal: HashSet<&'a str>,
    pub yields: bool,
}

impl<'a> Bindings<'a> {
    pub fn of(statements: &'a [Stmt]) -> Self {
        let mut bindings = Self::default();
        bindings.visit_body(statements);
        bindings
    }

    pub fn of_function(parameters: Option<&'a Parameters>, body: &'a [Stmt]) -> Self {
        let mut bindings = Self::of(body);
        for parameter in parameters.into_iter().flatten() {
            bindings.assigned.insert(parameter.name().as_str());
        }
        bindings
    }

    pub fn of_expression(expression: &'a Expr) -> Self {
        let mut bindings = Self::default();
        bindings.visit_expr(expression);
        bindings
    }

    /// Whether `name` is a variable of this scope.
    pub fn is_variable(&self, name: &str) -> bool {
        self.assigned.contains(name)
            && !self.declared_global.contains(name)
            && !self.declared_nonlocal.contains(name)
    }

    pub fn names(&self) -> Vec<String> {
        let imported = self.imports.iter().map(|import| import.binds.as_str());
        let all: BTreeSet<&str> = self.assigned.iter().copied().chain(imported).collect();
        all.into_iter().map(String::from).collect()
    }
}

impl<'a> Visitor<'a> for Bindings<'a> {
    fn visit_stmt(&mut self, statement: &'a Stmt) {
        match statement {
            Stmt::FunctionDef(function) => {
                self.assigned.insert(&function.name);
            }
            Stmt::ClassDef(class) => {
                self.assigned.insert(&class.name);
            }
            Stmt::Import(_) | Stmt::ImportFrom(_) => self.imports.extend(imports::of(statement)),
            Stmt::Global(global) => {
                self.declared_global
                    .extend(global.names.iter().map(|name| name.as_str()));
            }
            Stmt::Nonlocal(nonlocal) => {
                self.declared_nonlocal
                    .extend(nonlocal.names.iter().map(|name| name.as_str()));
            }
            _ => visitor::walk_stmt(self, statement),
        }
    }

    fn visit_expr(&mut self, expression: &'a Expr) {
        match expression {
            Expr::Name(name) if !name.ctx.is_load() => {
                self.assigned.insert(&name.id);
            }
            Expr::Lambda(_) => {}
            _ => {
                self.yields |= matches!(expression, Expr::Yield(_) | Expr::YieldFrom(_));
                visitor::walk_expr(self, expression);
            }
        }
    }

    /// A comprehension's own variable is no name of the scope around it.
    fn visit_comprehension(&mut self, comprehension: &'a Comprehension) {
        self.visit_expr(&comprehension.iter);
        for condition in &comprehension.ifs {
            self.visit_expr(condition);
        }
    }

    fn visit_except_handler(&mut self, handler: &'a ExceptHandler) {
        let ExceptHandler::ExceptHandler(clause) = handler;
        self.assigned.extend(clause.name.as_deref());
        visitor::walk_except_handler(self, handler);
    }

    fn visit_pattern(&mut self, pattern: &'a Pattern) {
        self.assigned.extend(match pattern {
            Pattern::MatchAs(capture) => capture.name.as_deref(),
            Pattern::MatchStar(rest) => rest.name.as_deref(),
            Pattern::MatchMapping(mapping) => mapping.rest.as_deref(),
            _ => None,
        });
        visitor::walk_pattern(self, pattern);
    }
}
