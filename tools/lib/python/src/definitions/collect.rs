//! Walks a module's statements, and makes a definition of each.

use std::collections::BTreeSet;
use std::slice;

use ruff_python_ast::visitor::Visitor;
use ruff_python_ast::{CmpOp, Expr, Stmt, StmtClassDef, StmtFunctionDef, StmtIf};
use ruff_text_size::{Ranged, TextRange};

use crate::definitions::fingerprint::{Fingerprint, Tokens};
use crate::definitions::imports;
use crate::definitions::model::{
    Definition, Definitions, Fingerprints, Kind, LineRange, Reference, Uses,
};
use crate::definitions::scopes::Bindings;
use crate::definitions::uses::{Finder, dotted_name};
use crate::error::Error;
use crate::lines::Lines;

struct Collector<'a> {
    tokens: Tokens<'a>,
    lines: Lines,
    list: Vec<Definition>,
}

/// What is around a statement.
#[derive(Clone, Default)]
struct Surroundings {
    /// The position of the outermost class.
    class: Option<usize>,
    /// The names of the classes, each with a dot after it.
    prefix: String,
    /// Covers the conditions that decide whether the statement runs.
    conditions: Fingerprint,
    /// The names that the nearest of those conditions read.
    condition_reads: BTreeSet<Reference>,
}

pub(super) fn definitions(text: &str, module: &[Stmt]) -> Result<Definitions, Error> {
    let mut collector = Collector {
        tokens: Tokens::new(text)?,
        lines: Lines::new(text),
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

    fn fingerprint_of_block(&self, block: &[Stmt]) -> Fingerprint {
        match (block.first(), block.last()) {
            (Some(first), Some(last)) => self.tokens.fingerprint(first.range().cover(last.range())),
            _ => Fingerprint::default(),
        }
    }

    /// Covers a `def` or `class` statement up to its body.
    fn fingerprint_of_header(&self, whole: TextRange, body: &[Stmt]) -> Fingerprint {
        let end = body.first().map_or(whole.end(), Ranged::start);
        self.tokens.fingerprint(TextRange::new(whole.start(), end))
    }

    fn block(&mut self, statements: &[Stmt], around: &Surroundings) {
        for statement in statements {
            match statement {
                Stmt::FunctionDef(function) => self.function(function, around),
                Stmt::ClassDef(class) => self.class(class, around),
                Stmt::If(branches) => self.branches(branches, around),
                Stmt::Import(_) | Stmt::ImportFrom(_) => self.imports(statement, around),
                Stmt::Pass(_) => {}
                // A bare string, such as the one that documents an attribute, does nothing.
                Stmt::Expr(bare) if bare.value.is_literal_expr() => {}
                _ => self.statement(statement, around),
            }
        }
    }

    /// Makes a definition that binds nothing yet. `at_import` has visited all that runs at import.
    fn start(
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
            binds: Vec::new(),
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

    fn add(&mut self, mut definition: Definition, binds: Vec<String>, around: &Surroundings) {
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
        definition.when_run = inside.uses;
        let shape = self.shape(function);
        definition.fingerprints = Fingerprints {
            header: shape.and(self.fingerprint_of_header(function.range, &function.body)),
            shape,
            body: self.fingerprint_of_block(body),
            docstring,
        };
        self.add(definition, vec![function.name.to_string()], around);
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
        let mut definition = self.start(Kind::Statement, statement.range(), finder, around);
        definition.fingerprints.header = self.tokens.fingerprint(statement.range());
        let binds = bindings.names();
        definition.imports = bindings.imports;
        self.add(definition, binds, around);
    }

    fn branches(&mut self, statement: &StmtIf, around: &Surroundings) {
        let later = statement
            .elif_else_clauses
            .iter()
            .map(|clause| (clause.test.as_ref(), &clause.body[..]));
        let mut not_taken = around.clone();
        for (condition, body) in [(Some(&*statement.test), &statement.body[..])]
            .into_iter()
            .chain(later)
        {
            match condition {
                Some(condition) if is_type_checking(condition) => {}
                Some(condition) if is_main(condition) => {
                    self.main_block(condition, body, &not_taken)
                }
                Some(condition) => {
                    let mut taken = self.condition(condition, &not_taken);
                    not_taken = taken.clone();
                    taken.conditions = taken.conditions.and(Fingerprint::of(b"taken"));
                    self.block(body, &taken);
                }
                None => self.block(body, &not_taken),
            }
        }
    }

    /// Adds a definition for the condition, and returns the surroundings of what depends on it.
    ///
    /// That definition binds a name which no code can spell, and the dependants read it. This keeps
    /// a long chain of `elif` from repeating every condition's names in every branch.
    fn condition(&mut self, condition: &Expr, around: &Surroundings) -> Surroundings {
        let mut finder = Finder::default();
        finder.visit_expr(condition);
        let mut definition = self.start(Kind::Statement, condition.range(), finder, around);
        definition.fingerprints.header = self.tokens.fingerprint(condition.range());
        let conditions = around.conditions.and(definition.fingerprints.header);
        let name = format!("if {conditions}");
        let mut binds = Bindings::of_expression(condition).names();
        binds.push(name.clone());
        self.add(definition, binds, around);
        Surroundings {
            conditions,
            condition_reads: BTreeSet::from([Reference::global(&[&name])]),
            ..around.clone()
        }
    }

    fn main_block(&mut self, condition: &Expr, body: &[Stmt], around: &Surroundings) {
        let mut finder = Finder::default();
        finder.visit_body(body);
        let end = body.last().map_or(condition.end(), Ranged::end);
        let range = TextRange::new(condition.start(), end);
        let mut definition = self.start(Kind::Main, range, Finder::default(), around);
        definition.name += "__main__";
        definition.fingerprints.body = self.fingerprint_of_block(body);
        // What the block imports, it can use in any way.
        let imported = Bindings::of(body)
            .imports
            .into_iter()
            .map(|import| import.target);
        definition.when_run = finder.uses;
        definition.when_run.references.extend(imported);
        self.add(definition, Vec::new(), around);
    }
}

/// Only a type checker takes this branch.
fn is_type_checking(condition: &Expr) -> bool {
    dotted_name(condition).is_some_and(|parts| parts.last() == Some(&"TYPE_CHECKING"))
}

fn is_main(condition: &Expr) -> bool {
    let Expr::Compare(comparison) = condition else {
        return false;
    };
    match (
        &*comparison.left,
        &*comparison.ops,
        &*comparison.comparators,
    ) {
        (Expr::Name(name), [CmpOp::Eq], [Expr::StringLiteral(value)]) => {
            name.id == "__name__" && value.value.to_str() == "__main__"
        }
        _ => false,
    }
}
