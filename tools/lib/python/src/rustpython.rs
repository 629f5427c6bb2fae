//! Scopes according to `rustpython-parser`, which knows Python up to 3.11 and part of 3.12.

use rustpython_parser::Parse;
use rustpython_parser::ast::{self, Constant, ExceptHandler, Expr, Ranged, Stmt};

use crate::{Docstring, Scope, ScopeKind};

pub(crate) fn scopes(text: &str) -> Option<Vec<Scope>> {
    let module = ast::Suite::parse(text, "").ok()?;
    let mut scopes = vec![Scope::module(docstring(&module))];
    let mut pending: Vec<&Stmt> = module.iter().rev().collect();
    while let Some(statement) = pending.pop() {
        scopes.extend(scope(statement));
        pending.extend(blocks(statement).into_iter().flatten().rev());
    }
    Some(scopes)
}

fn scope(statement: &Stmt) -> Option<Scope> {
    let (kind, name, decorators, bases, body) = match statement {
        Stmt::FunctionDef(it) => (
            ScopeKind::Function,
            &it.name,
            &it.decorator_list,
            &[][..],
            &it.body,
        ),
        Stmt::AsyncFunctionDef(it) => (
            ScopeKind::Function,
            &it.name,
            &it.decorator_list,
            &[][..],
            &it.body,
        ),
        Stmt::ClassDef(it) => (
            ScopeKind::Class,
            &it.name,
            &it.decorator_list,
            &it.bases[..],
            &it.body,
        ),
        _ => return None,
    };
    let spans = |expressions: &[Expr]| expressions.iter().map(|it| it.range().into()).collect();
    let (decorators, bases) = (spans(decorators), spans(bases));
    Some(Scope {
        kind,
        name: name.to_string(),
        decorators,
        bases,
        docstring: docstring(body),
    })
}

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
        Stmt::Match(it) => it.cases.iter().map(|case| &case.body).collect(),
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
            let handlers = handlers
                .iter()
                .map(|ExceptHandler::ExceptHandler(handler)| &handler.body);
            [body]
                .into_iter()
                .chain(handlers)
                .chain([orelse, finalbody])
                .collect()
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
