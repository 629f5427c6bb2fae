//! Finds what a piece of code reads and calls.

use std::collections::BTreeSet;

use ruff_python_ast::visitor::{self, Visitor};
use ruff_python_ast::{
    Decorator, Expr, ExprCall, ExprLambda, InterpolatedStringElement, Parameters, Pattern, Stmt,
    StmtFunctionDef, StringLiteral,
};

use crate::definitions::imports;
use crate::definitions::model::{Import, Reference, Reflection, Root, Uses};
use crate::definitions::scopes::Bindings;

/// A longer string is data, and is no forward reference.
const MAX_FORWARD_REFERENCE_BYTES: usize = 200;

/// A visitor. Its fields hold what it has found in all that it was shown.
#[derive(Default)]
pub(super) struct Finder<'a> {
    pub uses: Uses,
    pub forward_references: BTreeSet<Reference>,
    /// The calls outside any function or lambda.
    pub calls: BTreeSet<Reference>,
    /// See `Definition::reaches_out`.
    pub reaches_out: bool,
    /// The functions around the code that is being visited, outermost first.
    functions: Vec<Bindings<'a>>,
    /// A `__getattr__` only passes on a name that its caller has spelled.
    is_proxy: bool,
}

/// Splits `a.b.c` into `a` and the attributes after it.
pub(super) fn split_attributes(mut expression: &Expr) -> (&Expr, Vec<&str>) {
    let mut attributes = Vec::new();
    while let Expr::Attribute(attribute) = expression {
        attributes.push(attribute.attr.as_str());
        expression = &attribute.value;
    }
    attributes.reverse();
    (expression, attributes)
}

/// The parts of `a.b.c`. It is `None` for anything but a dotted name.
pub(super) fn dotted_name(expression: &Expr) -> Option<Vec<&str>> {
    let (start, mut parts) = split_attributes(expression);
    parts.insert(0, &start.as_name_expr()?.id);
    Some(parts)
}

/// What a decorator or a base is named by: `a.b` for each of `a.b`, `a.b(1)` and `a.b[T]`.
pub(super) fn named_by(expression: &Expr) -> Option<Vec<&str>> {
    match expression {
        Expr::Call(call) => named_by(&call.func),
        Expr::Subscript(subscript) => named_by(&subscript.value),
        _ => dotted_name(expression),
    }
}

impl<'a> Finder<'a> {
    pub fn visit_function_body(&mut self, function: &'a StmtFunctionDef, body: &'a [Stmt]) {
        self.is_proxy = matches!(function.name.as_str(), "__getattr__" | "__getattribute__");
        self.functions
            .push(Bindings::of_function(Some(&function.parameters), body));
        self.visit_body(body);
        self.functions.pop();
    }

    pub fn visit_defaults(&mut self, parameters: &'a Parameters) {
        for default in parameters
            .iter()
            .filter_map(|parameter| parameter.default())
        {
            self.visit_expr(default);
        }
    }

    pub fn visit_annotations(&mut self, function: &'a StmtFunctionDef) {
        let of_parameters = function
            .parameters
            .iter()
            .filter_map(|parameter| parameter.annotation());
        for annotation in of_parameters.chain(function.returns.as_deref()) {
            self.visit_expr(annotation);
        }
        if let Some(type_parameters) = &function.type_params {
            self.visit_type_params(type_parameters);
        }
    }

    fn visit_lambda(&mut self, lambda: &'a ExprLambda) {
        if let Some(parameters) = &lambda.parameters {
            self.visit_defaults(parameters);
        }
        self.functions
            .push(Bindings::of_function(lambda.parameters.as_deref(), &[]));
        self.visit_expr(&lambda.body);
        self.functions.pop();
    }

    /// Notes a dotted name, unless it starts at a local variable.
    fn note_reference(&mut self, parts: &[&str]) {
        let [first, rest @ ..] = parts else { return };
        for function in self.functions.iter().rev() {
            if function.declared_global.contains(first) {
                break;
            }
            let mut is_local = function.is_variable(first);
            for import in function
                .imports
                .iter()
                .filter(|import| import.binds == *first)
            {
                let mut reference = import.target.clone();
                reference.path.extend(rest.iter().map(ToString::to_string));
                self.uses.references.insert(reference);
                is_local = true;
            }
            if is_local {
                return;
            }
        }
        self.uses.references.insert(Reference::global(parts));
        self.uses.reflection.extend(reflection_by_name(first));
    }

    fn visit_attributes(&mut self, expression: &'a Expr, is_read: bool) {
        let (start, attributes) = split_attributes(expression);
        self.uses
            .attributes
            .extend(attributes.iter().map(ToString::to_string));
        // `f.__doc__ = text` reads no docstring.
        let read = &attributes[..attributes.len() - usize::from(!is_read)];
        for attribute in read {
            self.uses
                .reflection
                .extend(reflection_by_attribute(attribute));
        }
        match dotted_name(expression) {
            Some(parts) => {
                // pytest gives a fixture the test's module as `request.module`.
                if matches!(
                    parts[..],
                    ["sys", "modules", ..]
                        | ["item" | "metafunc" | "request", "module", ..]
                        | [_, "node", "module", ..]
                ) {
                    self.uses.reflection.insert(Reflection::Modules);
                }
                self.note_reference(&parts);
            }
            None => self.visit_expr(start),
        }
    }

    fn note_call(&mut self, call: &'a ExprCall) {
        let name = dotted_name(&call.func);
        match (name.as_deref(), &*call.arguments.args) {
            (Some(["getattr" | "hasattr"]), [_, Expr::StringLiteral(attribute), ..]) => {
                self.uses
                    .reflection
                    .extend(reflection_by_attribute(attribute.value.to_str()));
            }
            (Some(["getattr" | "hasattr"]), _) if self.is_proxy => {}
            (Some(["locals"]), []) if !self.functions.is_empty() => {}
            (Some(["vars" | "dir" | "locals"]), []) => {
                self.uses.reflection.insert(Reflection::OwnNames);
            }
            (Some(["getattr" | "hasattr" | "vars" | "dir"]), _) => {
                self.uses.reflection.insert(Reflection::Attributes);
            }
            _ => {}
        }
        if self.functions.is_empty() {
            self.note_callee(&call.func);
        }
    }

    fn note_callee(&mut self, callee: &Expr) {
        if let Some(parts) = dotted_name(callee) {
            self.calls.insert(Reference::global(&parts));
            return;
        }
        // A method of a literal, as in `" ".join(words)`, changes nothing else. In `f(a)(b)` the
        // inner call is noted, and answers for both.
        let is_harmless = match callee {
            Expr::Attribute(method) => method.value.is_literal_expr(),
            _ => callee.is_call_expr(),
        };
        self.reaches_out |= !is_harmless;
    }

    fn note_words(&mut self, text: &str) {
        let is_in_name = |character: char| character.is_alphanumeric() || "_.".contains(character);
        for dotted in text.split(|character| !is_in_name(character)) {
            let words: Vec<&str> = dotted.split('.').filter(|word| !word.is_empty()).collect();
            self.uses
                .attributes
                .extend(words.iter().map(ToString::to_string));
            if !words.is_empty()
                && text.len() <= MAX_FORWARD_REFERENCE_BYTES
                && self.functions.is_empty()
            {
                self.forward_references.insert(Reference::global(&words));
            }
        }
    }
}

impl<'a> Visitor<'a> for Finder<'a> {
    fn visit_stmt(&mut self, statement: &'a Stmt) {
        match statement {
            Stmt::FunctionDef(function) => {
                for decorator in &function.decorator_list {
                    self.visit_decorator(decorator);
                }
                self.visit_defaults(&function.parameters);
                self.visit_annotations(function);
                let was_proxy = self.is_proxy;
                self.visit_function_body(function, &function.body);
                self.is_proxy = was_proxy;
                return;
            }
            // The statement fails if a name is gone, even where nothing then uses the name.
            Stmt::ImportFrom(_) => {
                let targets = imports::of(statement)
                    .into_iter()
                    .map(|import| import.target);
                self.uses.references.extend(targets);
            }
            // Any function can use a module that was imported under a global name.
            Stmt::Import(_) => {
                let globals = self
                    .functions
                    .last()
                    .map(|function| &function.declared_global);
                let is_global = |import: &Import| {
                    globals.is_some_and(|names| names.contains(import.binds.as_str()))
                };
                let shared = imports::of(statement).into_iter().filter(is_global);
                self.uses
                    .references
                    .extend(shared.map(|import| import.target));
            }
            // The value is changed in place, and may be shared.
            Stmt::AugAssign(_) | Stmt::Raise(_) | Stmt::Assert(_) | Stmt::With(_) => {
                self.reaches_out |= self.functions.is_empty();
            }
            _ => {}
        }
        visitor::walk_stmt(self, statement);
    }

    fn visit_decorator(&mut self, decorator: &'a Decorator) {
        if self.functions.is_empty() {
            self.note_callee(&decorator.expression);
        }
        visitor::walk_decorator(self, decorator);
    }

    fn visit_expr(&mut self, expression: &'a Expr) {
        match expression {
            Expr::Name(name) => {
                // A function that assigns a global shares it with those that read it.
                if name.ctx.is_load() || !self.functions.is_empty() {
                    self.note_reference(&[name.id.as_str()]);
                }
            }
            Expr::Attribute(attribute) => {
                self.reaches_out |= !attribute.ctx.is_load() && self.functions.is_empty();
                self.visit_attributes(expression, attribute.ctx.is_load());
            }
            Expr::Subscript(subscript) => {
                self.reaches_out |= !subscript.ctx.is_load() && self.functions.is_empty();
                self.note_module_lookup(&subscript.value, &subscript.slice);
                visitor::walk_expr(self, expression);
            }
            Expr::Call(call) => {
                self.note_call(call);
                visitor::walk_expr(self, expression);
            }
            Expr::Lambda(lambda) => self.visit_lambda(lambda),
            _ => visitor::walk_expr(self, expression),
        }
    }

    fn visit_pattern(&mut self, pattern: &'a Pattern) {
        if let Pattern::MatchClass(class) = pattern {
            let keywords = class.arguments.keywords.iter();
            self.uses
                .attributes
                .extend(keywords.map(|keyword| keyword.attr.to_string()));
        }
        visitor::walk_pattern(self, pattern);
    }

    fn visit_string_literal(&mut self, literal: &'a StringLiteral) {
        self.note_words(&literal.value);
    }

    fn visit_interpolated_string_element(&mut self, element: &'a InterpolatedStringElement) {
        if let InterpolatedStringElement::Literal(literal) = element {
            self.note_words(&literal.value);
        }
        visitor::walk_interpolated_string_element(self, element);
    }
}

impl Finder<'_> {
    /// `sys.modules[key]` gives the whole of a module, and the key often says which.
    fn note_module_lookup(&mut self, table: &Expr, key: &Expr) {
        if dotted_name(table).is_none_or(|parts| parts != ["sys", "modules"]) {
            return;
        }
        match key {
            Expr::StringLiteral(name) => {
                self.uses.references.insert(Reference {
                    root: Root::Import { level: 0 },
                    path: name.value.to_str().split('.').map(String::from).collect(),
                });
            }
            Expr::Name(name) if name.id == "__name__" => {
                self.uses.reflection.insert(Reflection::OwnNames);
            }
            _ => {}
        }
    }
}

fn reflection_by_name(name: &str) -> Option<Reflection> {
    match name {
        "globals" | "eval" | "exec" => Some(Reflection::OwnNames),
        "getmodule" | "modules" => Some(Reflection::Modules),
        "getmembers" | "attrgetter" | "methodcaller" | "getattr_static" => {
            Some(Reflection::Attributes)
        }
        _ => None,
    }
}

fn reflection_by_attribute(attribute: &str) -> Option<Reflection> {
    match attribute {
        "__dict__" | "getmembers" | "attrgetter" | "methodcaller" | "getattr_static" => {
            Some(Reflection::Attributes)
        }
        "__globals__" | "f_globals" | "getmodule" => Some(Reflection::Modules),
        "__doc__" => Some(Reflection::Docstrings),
        "__annotations__" | "get_annotations" => Some(Reflection::Annotations),
        "__subclasses__" => Some(Reflection::Subclasses),
        "lineno" | "f_lineno" | "tb_lineno" | "co_firstlineno" => Some(Reflection::LineNumbers),
        _ => None,
    }
}
