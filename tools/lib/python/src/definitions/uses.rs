//! Finds what a piece of code reads and calls.

use ruff_python_ast::visitor::{self, Visitor};
use ruff_python_ast::{
    Decorator, Expr, ExprCall, ExprLambda, InterpolatedStringElement, Parameters, Pattern, Stmt,
    StmtFunctionDef, StringLiteral, TypeParam,
};

use crate::definitions::imports;
use crate::definitions::model::{Action, Import, Reference, Reflection, Root, Uses};
use crate::definitions::scopes::Bindings;

/// A visitor. Its fields hold what it has found in all that it was shown.
#[derive(Default)]
pub(super) struct Finder<'a> {
    pub uses: Uses,
    /// The calls outside any function or lambda whose result is dropped.
    pub actions: Vec<Action>,
    /// Whether anything outside a function or lambda may do more than give a name its value.
    pub does_more: bool,
    pub has_inner_code: bool,
    /// Whether a function's body defines a function or a class, whose annotations a call may evaluate.
    pub defines_when_run: bool,
    /// The functions around the code that is being visited, outermost first.
    functions: Vec<Bindings<'a>>,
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

/// The name with which a chain such as `a.b(1)[2].c` begins.
fn first_name(mut expression: &Expr) -> Option<&str> {
    loop {
        expression = match expression {
            Expr::Name(name) => return Some(&name.id),
            Expr::Attribute(attribute) => &attribute.value,
            Expr::Call(call) => &call.func,
            Expr::Subscript(subscript) => &subscript.value,
            _ => return None,
        }
    }
}

fn action_of(call: &ExprCall) -> Option<Action> {
    let name = first_name(&call.func)?.to_owned();
    Some(match *call.func {
        Expr::Name(_) => Action::Calls(name),
        _ => Action::CallsInto(name),
    })
}

impl<'a> Finder<'a> {
    pub fn visit_function_body(&mut self, function: &'a StmtFunctionDef, body: &'a [Stmt]) {
        self.has_inner_code = true;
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
        self.has_inner_code = true;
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

    fn visit_attributes(&mut self, expression: &'a Expr) {
        let (start, attributes) = split_attributes(expression);
        let first = start.as_name_expr().map_or("", |name| name.id.as_str());
        let chain: Vec<&str> = [first].into_iter().chain(attributes).chain([""]).collect();
        for pair in chain.windows(2) {
            self.uses.pairs.insert((pair[0].into(), pair[1].into()));
            self.uses
                .reflection
                .extend(reflection_by_pair(pair[0], pair[1]));
        }
        match dotted_name(expression) {
            Some(parts) => self.note_reference(&parts),
            None => self.visit_expr(start),
        }
    }

    fn note_call(&mut self, call: &'a ExprCall) {
        let name = dotted_name(&call.func);
        match (name.as_deref(), &*call.arguments.args) {
            (Some(["vars" | "dir" | "locals"]), []) if self.functions.is_empty() => {
                self.uses.reflection.insert(Reflection::OwnNames);
            }
            (Some([.., "attrgetter" | "methodcaller" | "__getattribute__"]), arguments)
                if !arguments.iter().any(Expr::is_string_literal_expr) =>
            {
                self.uses.reflection.insert(Reflection::Attributes);
            }
            _ => {}
        }
    }

    fn note_words(&mut self, text: &str) {
        let words = text.split(|character: char| !character.is_alphanumeric() && character != '_');
        let names = words.filter(|word| word.starts_with(|first: char| !first.is_numeric()));
        self.uses.words.extend(names.map(String::from));
    }

    fn note_more(&mut self, is_more: bool) {
        self.does_more |= is_more && self.functions.is_empty();
    }
}

impl<'a> Visitor<'a> for Finder<'a> {
    fn visit_stmt(&mut self, statement: &'a Stmt) {
        self.note_more(!matches!(statement, Stmt::Assign(_) | Stmt::AnnAssign(_)));
        self.defines_when_run |= !self.functions.is_empty()
            && matches!(statement, Stmt::FunctionDef(_) | Stmt::ClassDef(_));
        match statement {
            Stmt::FunctionDef(function) => {
                for decorator in &function.decorator_list {
                    self.visit_decorator(decorator);
                }
                self.visit_defaults(&function.parameters);
                self.visit_annotations(function);
                self.visit_function_body(function, &function.body);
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
            Stmt::Expr(bare) if self.functions.is_empty() => {
                self.actions
                    .extend(bare.value.as_call_expr().and_then(action_of));
            }
            _ => {}
        }
        visitor::walk_stmt(self, statement);
    }

    fn visit_decorator(&mut self, decorator: &'a Decorator) {
        self.note_more(true);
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
                self.note_more(!attribute.ctx.is_load());
                self.visit_attributes(expression);
            }
            Expr::Subscript(subscript) => {
                self.note_more(!subscript.ctx.is_load());
                self.note_module_lookup(&subscript.value, &subscript.slice);
                visitor::walk_expr(self, expression);
            }
            Expr::Call(call) => {
                self.note_more(true);
                self.note_call(call);
                visitor::walk_expr(self, expression);
            }
            Expr::Lambda(lambda) => self.visit_lambda(lambda),
            _ => visitor::walk_expr(self, expression),
        }
    }

    /// Python evaluates a bound or a default only when somebody asks for it.
    fn visit_type_param(&mut self, parameter: &'a TypeParam) {
        self.has_inner_code = true;
        visitor::walk_type_param(self, parameter);
    }

    fn visit_pattern(&mut self, pattern: &'a Pattern) {
        if let Pattern::MatchClass(class) = pattern {
            let keywords = class.arguments.keywords.iter();
            self.uses
                .pairs
                .extend(keywords.map(|keyword| (String::new(), keyword.attr.to_string())));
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
        "globals" => Some(Reflection::OwnNames),
        "getmodule" | "modules" => Some(Reflection::Modules),
        _ => None,
    }
}

fn reflection_by_pair(owner: &str, attribute: &str) -> Option<Reflection> {
    match (owner, attribute) {
        // pytest gives a fixture the test's module as `request.module`.
        ("sys", "modules") | ("item" | "metafunc" | "node" | "request", "module") => {
            Some(Reflection::Modules)
        }
        ("__globals__" | "f_globals" | "getmodule", _) => Some(Reflection::Modules),
        ("__subclasses__", _) => Some(Reflection::Subclasses),
        // pytest's format for a log has the line of each call.
        ("lineno" | "f_lineno" | "tb_lineno" | "co_firstlineno", _)
        | ("caplog", "text")
        | ("traceback", "format_exc" | "format_exception" | "format_stack" | "format_tb") => {
            Some(Reflection::LineNumbers)
        }
        _ => None,
    }
}
