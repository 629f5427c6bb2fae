//! Reads definitions for behave and pytest-bdd, which both use decorators such as `@given(..)`.

mod constants;
mod types;

use gw_python::ast::{Decorator, Expr, ExprCall, StmtFunctionDef};
use gw_python::{ImportedNames, Node, Nodes, Tree, first_name, last_name};

use super::definition::{Anchoring, Definition, Parameter, Parameters, Presence, Syntax};
use super::glue::{Glue, StepFile, UnreadableFile};
use super::source::step_kind;
use crate::runner::Runner;
pub use constants::PythonConstants;
use constants::known_start;
pub use types::assume_unknown_types;
use types::{Types, own_types_in};

/// Python's name for each flag of a regular expression that changes what one line matches.
const REGEX_FLAGS: [(&str, &str, &str); 3] = [
    ("I", "IGNORECASE", "(?i)"),
    ("S", "DOTALL", "(?s)"),
    ("X", "VERBOSE", "(?x)"),
];
/// These have a `given` or a `step` decorator of their own.
const FOREIGN_LIBRARIES: [&str; 4] = ["hypothesis", "allure", "allure_commons", "testit"];

/// Reads all the Python files of a suite, which share constants and parameter types.
/// `default_runner` is that of a file which names neither.
pub(super) fn read(files: &[&StepFile], default_runner: Runner, glue: &mut Glue) {
    gw_python::with_stack_for_trees(|| {
        let mut trees = Vec::new();
        for file in files {
            match Tree::parse(&file.text) {
                Ok(tree) => trees.push((&file.path, tree)),
                Err(error) => glue.unreadable.push(UnreadableFile {
                    path: file.path.clone(),
                    error: error.into(),
                }),
            }
        }
        let modules: Vec<_> = trees
            .iter()
            .map(|(path, tree)| (path, Nodes::of(tree)))
            .collect();
        // Imports are not followed. A name that a file does not define is looked up in all of them.
        let all_constants = PythonConstants::of(modules.iter().map(|(_, nodes)| nodes), None);
        let mut types = Types::default();
        for (path, nodes) in &modules {
            let mut reader = Reader {
                path,
                runner: runner_named_in(nodes).unwrap_or(default_runner),
                constants: PythonConstants::of([nodes], Some(&all_constants)),
                imports: ImportedNames::of(nodes),
                types: &mut types,
            };
            glue.definitions.extend(
                nodes
                    .calls()
                    .filter_map(|(node, call)| reader.call(node, call)),
            );
        }
        types.add_to(&mut glue.types);
    });
}

fn runner_named_in(nodes: &Nodes<'_>) -> Option<Runner> {
    if nodes.has_word("pytest_bdd") {
        return Some(Runner::PytestBdd);
    }
    nodes.has_word("behave").then_some(Runner::Behave)
}

struct Reader<'r, 't> {
    path: &'t str,
    runner: Runner,
    constants: PythonConstants<'t>,
    imports: ImportedNames<'t>,
    types: &'r mut Types,
}

/// pytest-bdd's parameter for a pattern is called `name`.
fn pattern_in(call: &ExprCall) -> Option<&Expr> {
    call.arguments.find_argument_value("name", 0)
}

impl<'t> Reader<'_, 't> {
    /// Notes what the call says of types, and returns the step that it defines, if any.
    fn call(&mut self, node: Node<'_, 't>, call: &'t ExprCall) -> Option<Definition> {
        let name = self.name_called_by(call)?;
        let pattern = || self.constants.value(pattern_in(call)?);
        match name {
            "with_pattern" => self
                .types
                .add_converter(&node.statement().as_function()?.name, pattern()),
            "register_type" => self.types.register(call),
            "ParameterType" | "define_parameter_type_with" => self.types.assume(pattern()),
            _ if step_kind(name).is_some() || name.eq_ignore_ascii_case("step") => {
                let definition = self.step(node, call)?;
                return Some(Definition {
                    kind: step_kind(name),
                    ..definition
                });
            }
            _ => {}
        }
        None
    }

    fn name_called_by(&self, call: &'t ExprCall) -> Option<&'t str> {
        match &*call.func {
            Expr::Name(name) => Some(self.imports.original(&name.id)),
            Expr::Attribute(attribute) => Some(&attribute.attr),
            _ => None,
        }
    }

    /// behave's definitions are all read as `parse` formats. Which matcher is really in use
    /// depends on the order of loading, which `runners::behave` works out.
    fn step(&mut self, node: Node<'_, 't>, call: &'t ExprCall) -> Option<Definition> {
        let owner = first_name(&call.func)?;
        let is_runners = matches!(
            self.imports.original(owner),
            "behave" | "pytest_bdd" | "bdd"
        );
        let is_foreign = self
            .imports
            .package_of(owner)
            .is_some_and(|it| FOREIGN_LIBRARIES.contains(&it));
        if is_foreign || !(call.func.is_name_expr() || is_runners) {
            return None;
        }
        let mut definition =
            Definition::new(self.path, node.line(), self.runner, Syntax::Literal, None);
        let around = node.parent()?.syntax();
        // A function that returns the call makes decorators of its own, whose patterns are not known here.
        if around.is_stmt_return() || !node.is_at_top_level() {
            definition.presence = Presence::Possible;
        }
        if around.is_stmt_return() {
            return Some(definition);
        }
        // A decorator can also be called by hand, as in `given("a cart")(function)`.
        if !around.is_decorator() && !node.is_called() {
            return None;
        }
        if self.runner == Runner::Behave {
            definition.syntax = Syntax::Parse;
            self.set_pattern(&mut definition, pattern_in(call));
            if around.is_decorator() {
                definition.parameters = node
                    .statement()
                    .as_function()
                    .and_then(|it| self.parameters_of(it));
            }
        } else {
            definition.scope = self.path.into();
            self.set_pytest_bdd_pattern(&mut definition, pattern_in(call));
        }
        Some(definition)
    }

    /// Any other decorator than a step's may change what the function takes.
    fn parameters_of(&self, function: &'t StmtFunctionDef) -> Option<Parameters> {
        let is_step = |decorator: &'t Decorator| {
            let name = decorator
                .expression
                .as_call_expr()
                .and_then(|call| self.name_called_by(call));
            name.is_some_and(|name| step_kind(name).is_some() || name.eq_ignore_ascii_case("step"))
        };
        let all = &function.parameters;
        if !function.decorator_list.iter().all(is_step)
            || all.vararg.is_some()
            || all.kwarg.is_some()
        {
            return None;
        }
        let after_context = all.iter_non_variadic_params().skip(1);
        let parameters = after_context.map(|it| Parameter {
            name: it.name().to_string(),
            has_default: it.default.is_some(),
        });
        Some(Parameters::Named(parameters.collect()))
    }

    fn set_pattern(&self, definition: &mut Definition, pattern: Option<&Expr>) {
        definition.text = pattern.and_then(|it| self.constants.value(it));
        definition.known_start = pattern.map(known_start).unwrap_or_default();
    }

    /// `pattern` is a bare string, a parser such as `parsers.parse("..")`, or a name for either.
    fn set_pytest_bdd_pattern(&mut self, definition: &mut Definition, pattern: Option<&'t Expr>) {
        let named = pattern.and_then(|it| self.constants.expression(&it.as_name_expr()?.id));
        let call = named.or(pattern).and_then(Expr::as_call_expr);
        let parser = call.and_then(|call| self.name_called_by(call));
        let (Some(call), Some(parser @ ("parse" | "cfparse" | "re" | "string"))) = (call, parser)
        else {
            return self.set_pattern(definition, pattern);
        };
        self.set_pattern(definition, pattern_in(call));
        let arguments = &call.arguments;
        let all = arguments
            .args
            .iter()
            .chain(arguments.keywords.iter().map(|it| &it.value));
        let options: Vec<&Expr> = all.skip(1).collect();
        match parser {
            "re" => {
                definition.syntax = Syntax::Regex(Anchoring::WholeStep);
                definition.text = definition
                    .text
                    .take()
                    .map(|text| regex_flags(&options) + &text);
            }
            "parse" | "cfparse" => {
                definition.syntax = Syntax::Parse;
                let case_sensitive = arguments.find_argument_value("case_sensitive", 2);
                definition.ignores_case = !case_sensitive
                    .and_then(Expr::as_boolean_literal_expr)
                    .is_some_and(|it| it.value);
                for extra_types in &options {
                    self.types.register_extra(extra_types);
                }
                let is_pytest_bdds = first_name(&call.func)
                    .and_then(|it| self.imports.package_of(it))
                    == Some("pytest_bdd");
                definition.lacks_types = is_pytest_bdds
                    && options.is_empty()
                    && definition
                        .text
                        .as_deref()
                        .is_some_and(|text| own_types_in(text).next().is_some());
                // The types may be in a dictionary that is made elsewhere, or come with a parser
                // such as `parse = partial(parsers.cfparse, extra_types=..)`.
                if !options.is_empty() || self.constants.expression(parser).is_some() {
                    self.types
                        .assume_those_in(definition.text.as_deref().unwrap_or_default());
                }
            }
            _ => {}
        }
    }
}

/// Writes the flags in the further arguments of `parsers.re` as a regular expression would.
fn regex_flags(options: &[&Expr]) -> String {
    let (mut pending, mut names) = (options.to_vec(), Vec::new());
    while let Some(option) = pending.pop() {
        let is_flag = |name: &str| {
            REGEX_FLAGS
                .iter()
                .any(|(short, long, _)| name == *short || name == *long)
        };
        match option {
            Expr::BinOp(both) => pending.extend([&*both.left, &*both.right]),
            _ if option.is_attribute_expr() || last_name(option).is_some_and(is_flag) => {
                names.extend(last_name(option))
            }
            // Flags that are named elsewhere most often ignore case, which matches the most.
            _ => names.push("I"),
        }
    }
    let given = REGEX_FLAGS
        .iter()
        .filter(|(short, long, _)| names.contains(short) || names.contains(long));
    given.map(|(_, _, inline)| *inline).collect()
}
