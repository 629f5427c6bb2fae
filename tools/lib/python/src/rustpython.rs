//! Scopes according to `rustpython-parser`, which knows Python up to 3.11 and part of 3.12.

use rustpython_parser::Parse;
use rustpython_parser::ast::{self, Constant, ExceptHandler, Stmt};

use crate::scope::{Docstring, Scope, ScopeKind};

/// Returns `None` if this parser refuses the text, which may still be valid in a newer Python.
pub(crate) fn scopes(text: &str) -> Option<Vec<Scope>> {
    let module = ast::Suite::parse(text, "").ok()?;
    let mut scopes = vec![Scope::module(docstring(&module))];
    // Statements are pushed in reverse, so that they come off the stack in source order.
    let mut pending: Vec<&Stmt> = module.iter().rev().collect();
    while let Some(statement) = pending.pop() {
        if let Some(scope) = scope_defined_by(statement) {
            scopes.push(scope);
        }
        pending.extend(blocks(statement).into_iter().flatten().rev());
    }
    Some(scopes)
}

fn scope_defined_by(statement: &Stmt) -> Option<Scope> {
    match statement {
        Stmt::FunctionDef(ast::StmtFunctionDef { name, body, .. })
        | Stmt::AsyncFunctionDef(ast::StmtAsyncFunctionDef { name, body, .. }) => Some(Scope {
            kind: ScopeKind::Function,
            name: name.to_string(),
            docstring: docstring(body),
        }),
        Stmt::ClassDef(class) => Some(Scope {
            kind: ScopeKind::Class,
            name: class.name.to_string(),
            docstring: docstring(&class.body),
        }),
        _ => None,
    }
}

/// Lists the blocks directly inside a statement, in source order.
fn blocks(statement: &Stmt) -> Vec<&Vec<Stmt>> {
    match statement {
        Stmt::FunctionDef(ast::StmtFunctionDef { body, .. })
        | Stmt::AsyncFunctionDef(ast::StmtAsyncFunctionDef { body, .. })
        | Stmt::ClassDef(ast::StmtClassDef { body, .. })
        | Stmt::With(ast::StmtWith { body, .. })
        | Stmt::AsyncWith(ast::StmtAsyncWith { body, .. }) => vec![body],
        Stmt::For(ast::StmtFor { body, orelse, .. })
        | Stmt::AsyncFor(ast::StmtAsyncFor { body, orelse, .. })
        | Stmt::While(ast::StmtWhile { body, orelse, .. })
        | Stmt::If(ast::StmtIf { body, orelse, .. }) => vec![body, orelse],
        Stmt::Match(ast::StmtMatch { cases, .. }) => cases.iter().map(|case| &case.body).collect(),
        Stmt::Try(ast::StmtTry {
            body,
            handlers,
            orelse,
            finalbody,
            ..
        })
        | Stmt::TryStar(ast::StmtTryStar {
            body,
            handlers,
            orelse,
            finalbody,
            ..
        }) => {
            let mut blocks = Vec::with_capacity(handlers.len() + 3);
            blocks.push(body);
            for ExceptHandler::ExceptHandler(handler) in handlers {
                blocks.push(&handler.body);
            }
            blocks.extend([orelse, finalbody]);
            blocks
        }
        _ => Vec::new(),
    }
}

fn docstring(body: &[Stmt]) -> Option<Docstring> {
    let constant = body.first()?.as_expr_stmt()?.value.as_constant_expr()?;
    let Constant::Str(value) = &constant.value else {
        return None;
    };
    Some(Docstring {
        span: constant.range.into(),
        value: value.clone(),
    })
}
