//! The faults that parse, and that Python's compiler then refuses. Ruff knows them, and asks where a node stands.

use std::cell::RefCell;

use ruff_python_ast::visitor::{self, Visitor};
use ruff_python_ast::{Expr, PythonVersion, Stmt, StmtFunctionDef};
use ruff_python_parser::semantic_errors::{
    LazyImportContext, SemanticSyntaxChecker, SemanticSyntaxContext, SemanticSyntaxError,
};
use ruff_text_size::TextRange;

use crate::error::{Error, ErrorKind};
use crate::tree::{Tree, with_stack_for_trees};

pub fn check_compiles(tree: &Tree<'_>) -> Result<(), Error> {
    let mut walk = Walk {
        checker: SemanticSyntaxChecker::new(),
        place: Place {
            text: tree.text,
            around: Vec::new(),
            first_error: RefCell::new(None),
        },
    };
    with_stack_for_trees(|| walk.visit_body(tree.body()));
    walk.place.first_error.take().map_or(Ok(()), |error| {
        let (text, offset) = (tree.text.as_bytes(), error.range.start().into());
        Err(Error::at(
            ErrorKind::Syntax,
            text,
            offset,
            error.to_string(),
        ))
    })
}

#[derive(Clone, Copy)]
enum Construct<'t> {
    Function(&'t StmtFunctionDef),
    Class,
    Loop,
    Lambda,
    Generator,
}

struct Walk<'t> {
    checker: SemanticSyntaxChecker,
    place: Place<'t>,
}

struct Place<'t> {
    text: &'t str,
    /// The innermost is last.
    around: Vec<Construct<'t>>,
    first_error: RefCell<Option<SemanticSyntaxError>>,
}

impl<'t> Visitor<'t> for Walk<'t> {
    fn visit_stmt(&mut self, statement: &'t Stmt) {
        self.checker.visit_stmt(statement, &self.place);
        let construct = match statement {
            Stmt::FunctionDef(function) => Some(Construct::Function(function)),
            Stmt::ClassDef(_) => Some(Construct::Class),
            Stmt::For(_) | Stmt::While(_) => Some(Construct::Loop),
            _ => None,
        };
        self.within(construct, |walk| visitor::walk_stmt(walk, statement));
    }

    fn visit_expr(&mut self, expression: &'t Expr) {
        self.checker.visit_expr(expression, &self.place);
        let construct = match expression {
            Expr::Lambda(_) => Some(Construct::Lambda),
            Expr::Generator(_) => Some(Construct::Generator),
            _ => None,
        };
        self.within(construct, |walk| visitor::walk_expr(walk, expression));
    }
}

impl<'t> Walk<'t> {
    fn within(&mut self, construct: Option<Construct<'t>>, visit: impl FnOnce(&mut Self)) {
        let depth = self.place.around.len();
        self.place.around.extend(construct);
        visit(self);
        self.place.around.truncate(depth);
    }
}

impl<'t> Place<'t> {
    fn outwards(&self) -> impl Iterator<Item = Construct<'t>> {
        self.around.iter().rev().copied()
    }

    fn functions(&self) -> impl Iterator<Item = &'t StmtFunctionDef> {
        self.outwards().filter_map(|construct| match construct {
            Construct::Function(function) => Some(function),
            _ => None,
        })
    }

    fn scope(&self) -> Option<Construct<'t>> {
        self.outwards().find(|it| !matches!(it, Construct::Loop))
    }
}

/// A header counts as inside its statement here. So where the answer is not known, it is the one that finds no fault.
impl SemanticSyntaxContext for Place<'_> {
    fn report_semantic_error(&self, error: SemanticSyntaxError) {
        self.first_error.borrow_mut().get_or_insert(error);
    }

    fn source(&self) -> &str {
        self.text
    }

    fn python_version(&self) -> PythonVersion {
        PythonVersion::PY315
    }

    fn in_module_scope(&self) -> bool {
        self.scope().is_none()
    }

    fn in_function_scope(&self) -> bool {
        matches!(
            self.scope(),
            Some(Construct::Function(_) | Construct::Lambda)
        )
    }

    fn in_loop_context(&self) -> bool {
        matches!(self.around.last(), Some(Construct::Loop))
    }

    fn in_async_context(&self) -> bool {
        self.functions().next().is_some_and(|it| it.is_async)
    }

    fn in_generator_context(&self) -> bool {
        self.outwards().any(|it| matches!(it, Construct::Generator))
    }

    fn in_await_allowed_context(&self) -> bool {
        self.in_generator_context() || self.functions().next().is_some()
    }

    fn in_yield_allowed_context(&self) -> bool {
        self.outwards()
            .any(|it| matches!(it, Construct::Function(_) | Construct::Lambda))
    }

    fn is_bound_parameter(&self, name: &str) -> bool {
        matches!(self.scope(), Some(Construct::Function(it)) if it.parameters.includes(name))
    }

    fn has_nonlocal_binding(&self, name: &str) -> bool {
        let scopes = self.outwards().filter(|it| !matches!(it, Construct::Loop));
        let mut outer = scopes.skip(1);
        name == "__class__" || outer.any(|it| matches!(it, Construct::Function(_)))
    }

    fn lazy_import_context(&self) -> Option<LazyImportContext> {
        self.functions().next().map(|_| LazyImportContext::Function)
    }

    fn global(&self, _: &str) -> Option<TextRange> {
        None
    }

    fn future_annotations_or_stub(&self) -> bool {
        false
    }

    fn in_sync_comprehension(&self) -> bool {
        false
    }

    fn in_class_body_comprehension(&self) -> bool {
        false
    }

    fn in_notebook(&self) -> bool {
        false
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_statement_compiles_only_in_its_place() {
        let compiles =
            |text: &str| Tree::parse(text).is_ok_and(|tree| check_compiles(&tree).is_ok());
        for (good, bad) in [
            ("def f(): return", "def f():\n  class C: return"),
            ("async def f(): await a", "def f(): await a"),
            ("f = lambda: (yield)", "yield"),
            ("while a:\n  if b: break", "while a:\n  def f(): break"),
            ("def f(a, b): pass", "def f(a, *a): pass"),
            (
                "'Doc.'\nfrom __future__ import annotations",
                "import a\nfrom __future__ import annotations",
            ),
            (
                "from __future__ import division",
                "from __future__ import annotation",
            ),
            ("if a:\n  from b import *", "def f():\n  from b import *"),
            ("def f(a):\n  def g(): nonlocal a", "def f(): nonlocal a"),
            (
                "a = (await b for c in d)",
                "async def f():\n  def g():\n    async with a: pass",
            ),
            ("f(a=1, **b, **c)", "f(a=1, a=2)"),
        ] {
            assert!(compiles(good) && !compiles(bad), "{bad}");
        }
    }
}
