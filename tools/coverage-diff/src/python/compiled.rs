//! What Python's compiler makes of each statement, which decides whether coverage.py lists it.
//!
//! In doubt a statement "may be dropped", which keeps a fresh report from looking stale.
//!
//! Here, code *diverges* if control may never pass its end, as with a `return`, a `while True`, or
//! an `if` and `else` that both raise. Whatever follows it in its block may be dropped.

use gw_python::ast::helpers::{any_over_expr, is_docstring_stmt};
use gw_python::ast::{self, ExceptHandler, Expr, Stmt};
use gw_python::{Ranged, Tree};

/// Whether a statement leaves an instruction. The surer answer sorts last.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Emitted {
    Never,
    Maybe,
    Always,
}

/// A simple statement, a decorator, or the header of a clause.
pub struct Header {
    pub line: usize,
    pub emitted: Emitted,
    pub may_branch: bool,
}

#[derive(Debug, Clone)]
pub struct Function {
    pub name: String,
    /// The line of its first decorator, or else of `def`.
    pub first_line: usize,
    pub last_line: usize,
}

pub struct Compiled {
    pub headers: Vec<Header>,
    pub functions: Vec<Function>,
}

impl Compiled {
    pub fn of(text: &str) -> Result<Self, gw_python::Error> {
        gw_python::with_stack_for_trees(|| {
            let tree = Tree::parse(text)?;
            let mut walk = Walk {
                tree: &tree,
                headers: Vec::new(),
                functions: Vec::new(),
            };
            walk.block(tree.body(), false);
            Ok(Self {
                headers: walk.headers,
                functions: walk.functions,
            })
        })
    }
}

/// Each method that returns a `bool` says whether the code diverges. `is_doubtful` says whether it
/// may be dropped.
struct Walk<'t> {
    tree: &'t Tree<'t>,
    headers: Vec<Header>,
    functions: Vec<Function>,
}

impl Walk<'_> {
    fn add(&mut self, part: impl Ranged, is_doubtful: bool) -> &mut Header {
        self.headers.push_mut(Header {
            line: self.tree.line_of(part),
            emitted: if is_doubtful {
                Emitted::Maybe
            } else {
                Emitted::Always
            },
            may_branch: false,
        })
    }

    fn block(&mut self, body: &[Stmt], is_doubtful: bool) -> bool {
        let mut diverges = false;
        for statement in body {
            diverges |= self.statement(statement, is_doubtful || diverges);
        }
        diverges
    }

    fn statement(&mut self, statement: &Stmt, is_doubtful: bool) -> bool {
        match statement {
            Stmt::If(branches) => return self.branches(branches, is_doubtful),
            Stmt::Try(attempt) => return self.attempt(attempt, is_doubtful),
            Stmt::Match(choice) => return self.cases(choice, is_doubtful),
            Stmt::For(it) => {
                self.add(it, is_doubtful).may_branch = true;
                self.block(&it.body, is_doubtful);
                return self.block(&it.orelse, is_doubtful);
            }
            Stmt::While(it) => {
                let is_known = is_decided(&it.test);
                self.add(it, is_doubtful || is_known).may_branch = true;
                self.block(&it.body, is_doubtful || is_known);
                return self.block(&it.orelse, is_doubtful || is_known) || is_known;
            }
            Stmt::FunctionDef(function) => self.function(function, is_doubtful),
            Stmt::ClassDef(class) => {
                self.decorated(&class.decorator_list, &class.name, is_doubtful);
                self.block(&class.body, is_doubtful);
            }
            // A `with` may swallow an exception, so it never diverges.
            Stmt::With(it) => {
                self.add(it, is_doubtful);
                self.block(&it.body, is_doubtful);
            }
            simple => return self.simple(simple, is_doubtful),
        }
        false
    }

    fn simple(&mut self, statement: &Stmt, is_doubtful: bool) -> bool {
        let (may_be_nothing, diverges) = match statement {
            Stmt::Return(_) | Stmt::Raise(_) | Stmt::Break(_) | Stmt::Continue(_) => (false, true),
            Stmt::Assert(it) => (is_decided(&it.test), is_decided(&it.test)),
            Stmt::AnnAssign(it) => (it.value.is_none(), false),
            Stmt::Expr(it) => (is_constant(&it.value), false),
            other => (other.is_pass_stmt(), false),
        };
        let header = self.add(statement, is_doubtful || may_be_nothing);
        if matches!(statement, Stmt::Global(_) | Stmt::Nonlocal(_)) {
            header.emitted = Emitted::Never;
        }
        diverges
    }

    fn decorated(
        &mut self,
        decorators: &[ast::Decorator],
        name: &ast::Identifier,
        is_doubtful: bool,
    ) {
        for decorator in decorators {
            self.add(decorator, is_doubtful);
        }
        self.add(name, is_doubtful);
    }

    fn function(&mut self, function: &ast::StmtFunctionDef, is_doubtful: bool) {
        self.decorated(&function.decorator_list, &function.name, is_doubtful);
        self.functions.push(Function {
            name: function.name.to_string(),
            first_line: self.tree.line_of(function),
            last_line: self.tree.last_line_of(function),
        });
        // A function's docstring is kept as a constant, and no instruction stores it.
        let has_docstring = function.body.first().is_some_and(is_docstring_stmt);
        self.block(&function.body[usize::from(has_docstring)..], is_doubtful);
    }

    fn branches(&mut self, first: &ast::StmtIf, is_doubtful: bool) -> bool {
        let later = first.elif_else_clauses.iter();
        let later = later.map(|it| (it.range(), it.test.as_ref(), &it.body));
        let clauses = [(first.range(), Some(&*first.test), &first.body)]
            .into_iter()
            .chain(later);
        let (mut any_is_known, mut has_else) = (false, false);
        let mut diverging = Vec::new();
        for (range, test, body) in clauses {
            // A constant test may rule out its own block, or else every later clause.
            any_is_known |= test.is_some_and(is_decided);
            has_else |= test.is_none();
            if test.is_some() {
                self.add(range, is_doubtful || any_is_known).may_branch = true;
            }
            diverging.push(self.block(body, is_doubtful || any_is_known));
        }
        if any_is_known {
            // The compiler may keep any one of the branches alone.
            return diverging.contains(&true);
        }
        has_else && !diverging.contains(&false)
    }

    fn attempt(&mut self, attempt: &ast::StmtTry, is_doubtful: bool) -> bool {
        self.add(attempt, is_doubtful);
        let body_diverges = self.block(&attempt.body, is_doubtful);
        let mut handlers_diverge = true;
        for ExceptHandler::ExceptHandler(handler) in &attempt.handlers {
            self.add(handler, is_doubtful);
            handlers_diverge &= self.block(&handler.body, is_doubtful);
        }
        // The `else` runs only if control passes the end of the `try` block.
        let success_diverges =
            self.block(&attempt.orelse, is_doubtful || body_diverges) || body_diverges;
        self.block(&attempt.finalbody, is_doubtful) || (success_diverges && handlers_diverge)
    }

    fn cases(&mut self, choice: &ast::StmtMatch, mut is_doubtful: bool) -> bool {
        self.add(choice, is_doubtful);
        let mut all_diverge = true;
        for case in &choice.cases {
            is_doubtful |= case.guard.as_deref().is_some_and(is_decided);
            self.add(case, true).may_branch = true;
            all_diverge &= self.block(&case.body, is_doubtful);
        }
        all_diverge
    }
}

/// Whether the compiler may know the outcome of a test. One operand can decide it, as in `x and False`.
fn is_decided(test: &Expr) -> bool {
    match test {
        Expr::BoolOp(operation) => operation.values.iter().any(is_decided),
        Expr::UnaryOp(operation) if operation.op == ast::UnaryOp::Not => {
            is_decided(&operation.operand)
        }
        Expr::If(choice) => [&choice.test, &choice.body, &choice.orelse]
            .iter()
            .any(|it| is_decided(it)),
        other => is_constant(other),
    }
}

/// Whether it is only literals and arithmetic, which the compiler folds. It leaves comparisons alone.
fn is_constant(expression: &Expr) -> bool {
    !any_over_expr(expression, |part| match part {
        Expr::Name(name) => name.id != "__debug__",
        Expr::Compare(_) | Expr::Call(_) | Expr::Await(_) | Expr::Yield(_) | Expr::YieldFrom(_) => {
            true
        }
        _ => false,
    })
}
