//! Walks a module's statements, and makes a definition of each.

use std::collections::BTreeSet;
use std::slice;

use ruff_python_ast::visitor::Visitor;
use ruff_python_ast::{Stmt, StmtClassDef, StmtFunctionDef};
use ruff_text_size::{Ranged, TextRange};

use crate::definitions::fingerprint::{Fingerprint, Tokens};
use crate::definitions::imports;
use crate::definitions::model::{
    Definition, Definitions, Fingerprints, Kind, LineRange, NestedBodies, Reference, Uses,
};
use crate::definitions::nested;
use crate::definitions::scopes::Bindings;
use crate::definitions::uses::Finder;
use crate::error::Error;
use crate::lines::Lines;

pub(super) struct Collector<'a> {
    pub tokens: Tokens<'a>,
    lines: Lines,
    /// Whether the module has `from __future__ import annotations`.
    postpones_annotations: bool,
    pub list: Vec<Definition>,
}

/// What is around a statement.
#[derive(Clone, Default)]
pub(super) struct Surroundings {
    /// The position of the outermost class.
    pub class: Option<usize>,
    /// The names of the classes, each with a dot after it.
    pub prefix: String,
    /// Covers the conditions that decide whether the statement runs.
    pub conditions: Fingerprint,
    /// The names that the nearest of those conditions read.
    pub condition_reads: BTreeSet<Reference>,
    /// Whether an error of the statement may be caught, so that the module loads all the same.
    pub is_guarded: bool,
}

impl Surroundings {
    /// A statement that moves to another branch must get another fingerprint.
    pub fn in_branch(&self, branch: &str) -> Self {
        Self {
            conditions: self.conditions.and(Fingerprint::of(branch.as_bytes())),
            ..self.clone()
        }
    }

    pub fn guarded(self) -> Self {
        Self {
            is_guarded: true,
            ..self
        }
    }
}

pub(super) fn definitions(text: &str, module: &[Stmt]) -> Result<Definitions, Error> {
    let mut collector = Collector {
        tokens: Tokens::new(text)?,
        lines: Lines::new(text),
        postpones_annotations: module
            .iter()
            .flat_map(imports::of)
            .any(|import| import.module == "__future__" && import.target.last() == "annotations"),
        list: Vec::new(),
    };
    let (docstring, body) = collector.split_docstring(module);
    collector.block(body, &Surroundings::default());
    Ok(Definitions {
        fingerprint: collector.tokens.fingerprint_of_all(),
        docstring,
        list: collector.list,
    })
}

impl Collector<'_> {
    fn split_docstring<'s>(&self, body: &'s [Stmt]) -> (Fingerprint, &'s [Stmt]) {
        match body {
            [Stmt::Expr(first), rest @ ..] if first.value.is_string_literal_expr() => {
                (self.tokens.fingerprint(first.range), rest)
            }
            _ => (Fingerprint::default(), body),
        }
    }

    pub fn fingerprint_of_block(&self, block: &[Stmt]) -> Fingerprint {
        range_of(block).map_or_else(Fingerprint::default, |it| self.tokens.fingerprint(it))
    }

    /// Covers a `def` or `class` statement up to its body.
    fn fingerprint_of_header(&self, whole: TextRange, body: &[Stmt]) -> Fingerprint {
        let end = body.first().map_or(whole.end(), Ranged::start);
        self.tokens.fingerprint(TextRange::new(whole.start(), end))
    }

    /// Returns the surroundings of a statement that would come next.
    pub fn block(&mut self, statements: &[Stmt], around: &Surroundings) -> Surroundings {
        let mut around = around.clone();
        for statement in statements {
            let first = self.list.len();
            self.any_statement(statement, &around);
            if around.is_guarded {
                around = self.after_guarded(first, around);
            }
        }
        around
    }

    fn any_statement(&mut self, statement: &Stmt, around: &Surroundings) {
        match statement {
            Stmt::FunctionDef(function) => self.function(function, around),
            Stmt::ClassDef(class) => self.class(class, around),
            Stmt::If(branches) => self.branches(branches, around),
            Stmt::Try(attempt) => self.try_statement(attempt, around),
            // With `as`, the block hands things to the context manager, so the two stay together.
            Stmt::With(with) if with.items.iter().all(|it| it.optional_vars.is_none()) => {
                self.with_statement(with, around)
            }
            Stmt::Import(_) | Stmt::ImportFrom(_) if !around.is_guarded => {
                self.imports(statement, around)
            }
            Stmt::Pass(_) => {}
            // A bare string, such as the one that documents an attribute, does nothing.
            Stmt::Expr(bare) if bare.value.is_literal_expr() => {}
            _ => self.statement(statement, around),
        }
    }

    /// Makes a definition that binds nothing yet. `at_import` has visited all that runs at import.
    pub fn start(
        &self,
        kind: Kind,
        range: TextRange,
        at_import: Finder<'_>,
        around: &Surroundings,
    ) -> Definition {
        let mut uses = at_import.uses;
        uses.references
            .extend(around.condition_reads.iter().cloned());
        if around.class.is_some() {
            // In a class's body, a bare name can be another member.
            let first_parts = uses.references.iter().filter_map(|name| name.path.first());
            uses.pairs
                .extend(first_parts.map(|name| (String::new(), name.clone())));
        }
        Definition {
            name: around.prefix.clone(),
            kind,
            class: around.class,
            lines: self.lines_of(range),
            fingerprints: Fingerprints::default(),
            nested: None,
            lines_of_nested: Vec::new(),
            binds: Vec::new(),
            decides: Vec::new(),
            imports: Vec::new(),
            at_import: uses,
            when_run: Uses::default(),
            actions: at_import.actions,
            has_inner_code: at_import.has_inner_code,
            is_conditional: !around.condition_reads.is_empty(),
            only_binds: !at_import.does_more && matches!(kind, Kind::Function | Kind::Statement),
        }
    }

    fn lines_of(&self, range: TextRange) -> LineRange {
        let last = usize::from(range.end()).saturating_sub(1);
        self.lines.line_of(range.start().into()) as u32..=self.lines.line_of(last) as u32
    }

    pub fn add(&mut self, mut definition: Definition, binds: Vec<String>, around: &Surroundings) {
        definition.name += &binds.join(", ");
        definition.binds = binds;
        definition.fingerprints.header = around.conditions.and(definition.fingerprints.header);
        definition.fingerprints.shape = around.conditions.and(definition.fingerprints.shape);
        self.list.push(definition);
    }

    fn function(&mut self, function: &StmtFunctionDef, around: &Surroundings) {
        let (docstring, body) = self.split_docstring(&function.body);
        let mut header = Finder::default();
        for decorator in &function.decorator_list {
            header.visit_decorator(decorator);
        }
        header.visit_defaults(&function.parameters);
        header.visit_annotations(function);
        let mut inside = Finder::default();
        inside.visit_function_body(function, body);

        let mut definition = self.start(Kind::Function, function.range, header, around);
        let nested = nested::functions_in(body);
        definition.nested = self.nested_bodies(function, &nested, &inside);
        definition.lines_of_nested = nested.iter().map(|it| self.lines_of(it.range)).collect();
        let body = self.as_compiled(self.fingerprint_of_block(body), &inside);
        definition.when_run = inside.uses;
        let shape = self.shape(function);
        definition.fingerprints = Fingerprints {
            header: shape.and(self.fingerprint_of_header(function.range, &function.body)),
            shape,
            body,
            docstring,
        };
        self.add(definition, vec![function.name.to_string()], around);
    }

    fn nested_bodies(
        &self,
        outer: &StmtFunctionDef,
        nested: &[&StmtFunctionDef],
        inside: &Finder<'_>,
    ) -> Option<NestedBodies> {
        let whole = range_of(self.split_docstring(&outer.body).1).filter(|_| !nested.is_empty())?;
        // A nested function's docstring can be read without a call, so it belongs to the rest.
        let bodies = Vec::from_iter(nested.iter().map(|it| self.split_docstring(&it.body).1));
        let holes = Vec::from_iter(bodies.iter().filter_map(|body| range_of(body)));
        let variables = Bindings::of_function(Some(&outer.parameters), &outer.body).names();
        let variables = BTreeSet::from_iter(variables);
        let mut rest = self.as_compiled(self.tokens.fingerprint_around(whole, &holes), inside);
        for function in nested {
            rest = rest.and(nested::effect_of_defining(function, &variables));
        }
        let bodies = bodies.iter().map(|body| self.fingerprint_of_block(body));
        Some(NestedBodies {
            bodies: bodies.collect(),
            rest,
        })
    }

    /// The same tokens give other code when the module begins or ceases to postpone its annotations.
    fn as_compiled(&self, tokens: Fingerprint, code: &Finder<'_>) -> Fingerprint {
        if self.postpones_annotations && code.defines_when_run {
            return tokens.and(Fingerprint::of(b"postponed"));
        }
        tokens
    }

    fn shape(&self, function: &StmtFunctionDef) -> Fingerprint {
        let parameters = &function.parameters;
        // A call of a generator does not enter it, so a first `yield` matters to every caller.
        let mut spelled = format!(
            "{} {} {} {} {} {}",
            function.is_async,
            Bindings::of(&function.body).yields,
            parameters.posonlyargs.len(),
            parameters.args.len(),
            parameters.kwonlyargs.len(),
            parameters.vararg.is_some(),
        );
        for parameter in parameters.iter() {
            spelled += &format!(" {}={}", parameter.name(), parameter.default().is_some());
        }
        let mut shape = Fingerprint::of(spelled.as_bytes());
        for decorator in &function.decorator_list {
            shape = shape.and(self.tokens.fingerprint(decorator.range));
        }
        if let Some(type_parameters) = &function.type_params {
            shape = shape.and(self.tokens.fingerprint(type_parameters.range));
        }
        shape
    }

    fn class(&mut self, class: &StmtClassDef, around: &Surroundings) {
        let (docstring, body) = self.split_docstring(&class.body);
        let mut header = Finder::default();
        for decorator in &class.decorator_list {
            header.visit_decorator(decorator);
        }
        if let Some(arguments) = &class.arguments {
            header.visit_arguments(arguments);
        }
        if let Some(type_parameters) = &class.type_params {
            header.visit_type_params(type_parameters);
        }
        let mut definition = self.start(Kind::Class, class.range, header, around);
        definition.fingerprints.header = self.fingerprint_of_header(class.range, &class.body);
        definition.fingerprints.docstring = docstring;

        let inside = Surroundings {
            class: around.class.or(Some(self.list.len())),
            prefix: format!("{}{}.", around.prefix, class.name),
            is_guarded: around.is_guarded,
            ..Surroundings::default()
        };
        self.add(definition, vec![class.name.to_string()], around);
        self.block(body, &inside);
    }

    fn imports(&mut self, statement: &Stmt, around: &Surroundings) {
        for import in imports::of(statement) {
            let mut definition =
                self.start(Kind::Import, statement.range(), Finder::default(), around);
            let spelled = format!("{} {}", import.module, import.target.path.join("."));
            definition.fingerprints.header = Fingerprint::of(spelled.as_bytes());
            let binds = vec![import.binds.clone()];
            definition.imports.push(import);
            self.add(definition, binds, around);
        }
    }

    fn statement(&mut self, statement: &Stmt, around: &Surroundings) {
        let mut finder = Finder::default();
        finder.visit_stmt(statement);
        let bindings = Bindings::of(slice::from_ref(statement));
        let header = self.as_compiled(self.tokens.fingerprint(statement.range()), &finder);
        let mut definition = self.start(Kind::Statement, statement.range(), finder, around);
        definition.fingerprints.header = header;
        let binds = bindings.names();
        definition.imports = bindings.imports;
        self.add(definition, binds, around);
    }
}

fn range_of(block: &[Stmt]) -> Option<TextRange> {
    Some(block.first()?.range().cover(block.last()?.range()))
}
