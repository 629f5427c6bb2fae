//! Scopes according to Ruff's parser, for syntax added in Python 3.12 to 3.14.

use ruff_python_ast::statement_visitor::{StatementVisitor, walk_stmt};
use ruff_python_ast::{Mod, PythonVersion, Stmt};
use ruff_python_parser::{Mode, ParseOptions, parse_unchecked};
use ruff_text_size::{Ranged, TextRange};

use crate::{Docstring, Error, ErrorKind, Scope, ScopeKind};

pub(crate) fn scopes(text: &str) -> Result<Vec<Scope>, Error> {
    let parsed = parse_unchecked(
        text,
        ParseOptions::from(Mode::Module).with_target_version(PythonVersion::PY314),
    );
    let invalid = |at: TextRange, why: String| {
        Err(Error::at(
            ErrorKind::Syntax,
            text.as_bytes(),
            at.start().into(),
            why,
        ))
    };
    if let Some(error) = parsed.errors().first() {
        return invalid(error.location, error.error.to_string());
    }
    if let Some(error) = parsed.unsupported_syntax_errors().first() {
        return invalid(error.range, error.to_string());
    }
    let Mod::Module(module) = parsed.syntax() else {
        return invalid(TextRange::default(), "not a module".into());
    };
    let mut collector = Collector(vec![Scope::module(docstring(&module.body))]);
    collector.visit_body(&module.body);
    Ok(collector.0)
}

struct Collector(Vec<Scope>);

impl StatementVisitor<'_> for Collector {
    fn visit_stmt(&mut self, statement: &Stmt) {
        self.0.extend(scope(statement));
        walk_stmt(self, statement);
    }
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
        Stmt::ClassDef(it) => (
            ScopeKind::Class,
            &it.name,
            &it.decorator_list,
            it.bases(),
            &it.body,
        ),
        _ => return None,
    };
    Some(Scope {
        kind,
        name: name.to_string(),
        decorators: decorators
            .iter()
            .map(|it| it.expression.range().into())
            .collect(),
        bases: bases.iter().map(|it| it.range().into()).collect(),
        docstring: docstring(body),
    })
}

fn docstring(body: &[Stmt]) -> Option<Docstring> {
    let literal = body
        .first()?
        .as_expr_stmt()?
        .value
        .as_string_literal_expr()?;
    Some(Docstring {
        span: literal.range().into(),
        value: literal.value.to_str().to_owned(),
    })
}
