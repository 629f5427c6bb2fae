//! Ruff's parser, which knows the syntax added in Python 3.12 to 3.15, and the scopes that it finds.

use ruff_python_ast::statement_visitor::{StatementVisitor, walk_stmt};
use ruff_python_ast::{Mod, ModModule, PythonVersion, Stmt};
use ruff_python_parser::{Mode, ParseOptions, parse_unchecked};
use ruff_text_size::{Ranged, TextRange};

use crate::error::{Error, ErrorKind};
use crate::scope::{Docstring, Scope, ScopeKind};

pub(crate) fn parse(text: &str) -> Result<ModModule, Error> {
    let options = ParseOptions::from(Mode::Module).with_target_version(PythonVersion::PY315);
    let parsed = parse_unchecked(text, options);
    if let Some(error) = parsed.errors().first() {
        return Err(syntax_error(text, error.location, error.error.to_string()));
    }
    // Ruff parses some syntax that the target version lacks, and lists it apart.
    if let Some(error) = parsed.unsupported_syntax_errors().first() {
        return Err(syntax_error(text, error.range, error.to_string()));
    }
    match parsed.into_syntax() {
        Mod::Module(module) => Ok(module),
        Mod::Expression(_) => Err(syntax_error(text, TextRange::default(), "not a module")),
    }
}

pub(crate) fn scopes(text: &str) -> Result<Vec<Scope>, Error> {
    let module = parse(text)?;
    let mut collector = Collector {
        scopes: vec![Scope::module(docstring(&module.body))],
    };
    collector.visit_body(&module.body);
    Ok(collector.scopes)
}

fn syntax_error(text: &str, range: TextRange, message: impl Into<String>) -> Error {
    let offset = range.start().into();
    Error::at(ErrorKind::Syntax, text.as_bytes(), offset, message)
}

struct Collector {
    scopes: Vec<Scope>,
}

impl StatementVisitor<'_> for Collector {
    fn visit_stmt(&mut self, statement: &Stmt) {
        if let Some(scope) = scope_defined_by(statement) {
            self.scopes.push(scope);
        }
        walk_stmt(self, statement);
    }
}

fn scope_defined_by(statement: &Stmt) -> Option<Scope> {
    match statement {
        Stmt::FunctionDef(function) => Some(Scope {
            kind: ScopeKind::Function,
            name: function.name.to_string(),
            docstring: docstring(&function.body),
        }),
        Stmt::ClassDef(class) => Some(Scope {
            kind: ScopeKind::Class,
            name: class.name.to_string(),
            docstring: docstring(&class.body),
        }),
        _ => None,
    }
}

fn docstring(body: &[Stmt]) -> Option<Docstring> {
    let first_statement = body.first()?.as_expr_stmt()?;
    let literal = first_statement.value.as_string_literal_expr()?;
    Some(Docstring {
        span: literal.range().into(),
        value: literal.value.to_str().to_owned(),
    })
}
