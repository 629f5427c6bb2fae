//! Spots changed docstrings that a program probably reads at run time.
//!
//! It goes by what the file itself shows, and in doubt a docstring counts as read.

use std::collections::HashSet;

use gw_python::ast::{Decorator, Expr, Stmt};
use gw_python::{ImportedNames, Node, Nodes, Scope, ScopeKind, Tree, first_name, last_name};

use crate::docstrings::Edit;
use crate::reader_names::{
    COMMAND_DECORATORS, COMMAND_MAKERS, EXAMPLE_MARKERS, MODEL_BASES, PACKAGES_OF_PLAIN_DECORATORS,
    PLAIN_DECORATORS, ROUTE_DECORATORS, ROUTE_MAKERS, TOOL_DECORATORS, VIEW_BASES, VIEW_METHODS,
};
use crate::side::Side;
use crate::uses::DocstringUses;
use crate::verdict::{EditedDocstring, Note};

pub(crate) struct RuntimeRead {
    pub note: Note,
    /// Whether all that suggests it is an example in the docstring, and the edit lies outside that.
    pub is_beside_an_example: bool,
}

/// Finds those of `edits` whose docstring the file itself shows to be read, and describes all of them
/// for a search of other files.
pub(crate) fn find(
    head: &Side<'_>,
    edits: &[Edit<'_>],
) -> Result<(Vec<RuntimeRead>, Vec<EditedDocstring>), gw_python::Error> {
    if edits.is_empty() {
        return Ok(Default::default());
    }
    gw_python::with_stack_for_trees(|| {
        let tree = Tree::parse(head.text)?;
        let nodes = Nodes::of(&tree);
        let module = Module::read(&nodes);
        let reads = edits
            .iter()
            .filter_map(|edit| Some(RuntimeRead::new(edit, module.usage_of(edit)?)));
        Ok((
            reads.collect(),
            edits.iter().map(|edit| module.describe(edit)).collect(),
        ))
    })
}

impl RuntimeRead {
    fn new(edit: &Edit<'_>, usage: Usage) -> Self {
        let owner = match edit.scope.kind {
            ScopeKind::Module => "the module".to_owned(),
            ScopeKind::Class | ScopeKind::Function => format!("`{}`", edit.scope.name),
        };
        let why = usage.description();
        Self {
            note: Note {
                line: edit.line,
                message: format!("the docstring of {owner} is probably read at run time: {why}"),
            },
            is_beside_an_example: matches!(usage, Usage::Example) && has_the_same_examples(edit),
        }
    }
}

/// What a program does with a docstring.
#[derive(Clone, Copy)]
enum Usage {
    CommandHelp,
    WebRoute,
    ModelTool,
    PydanticSchema,
    PlyRule,
    ReadInThisFile,
    Decorated,
    Example,
}

impl Usage {
    fn description(self) -> &'static str {
        match self {
            Self::CommandHelp => "it is a command's help text",
            Self::WebRoute => "it describes a web route",
            Self::ModelTool => "it describes a tool to a model",
            Self::PydanticSchema => "it goes into a pydantic model's schema",
            Self::PlyRule => "it is a PLY grammar rule",
            Self::ReadInThisFile => "this file reads `__doc__`",
            Self::Decorated => "a decorator from another module can read it",
            Self::Example => "it holds an example that a test may run",
        }
    }
}

/// What the code of the head version shows about its use of docstrings.
struct Module<'n, 't> {
    nodes: &'n Nodes<'t>,
    imported: ImportedNames<'t>,
    /// The classes and functions, in the order of the source.
    definitions: Vec<Node<'n, 't>>,
    /// The [`MODEL_BASES`], and the classes in this file that descend from them.
    model_classes: HashSet<&'t str>,
    /// The same for the [`VIEW_BASES`].
    view_classes: HashSet<&'t str>,
    /// The functions and classes that this file defines at its top level.
    own_names: HashSet<&'t str>,
    uses: DocstringUses,
    /// Whether it reads `__doc__` by itself, which is the module's docstring.
    reads_own_doc: bool,
}

impl<'n, 't> Module<'n, 't> {
    fn read(nodes: &'n Nodes<'t>) -> Self {
        let imported = ImportedNames::of(nodes);
        let is_definition = |it: &Node<'_, '_>| {
            it.syntax().is_stmt_class_def() || it.syntax().is_stmt_function_def()
        };
        let definitions: Vec<_> = nodes.all().filter(is_definition).collect();
        let own_name = |statement: &'t Stmt| match statement {
            Stmt::FunctionDef(function) => Some(function.name.as_str()),
            Stmt::ClassDef(class) => Some(class.name.as_str()),
            _ => None,
        };
        Self {
            nodes,
            model_classes: descendants(MODEL_BASES, &definitions, &imported),
            view_classes: descendants(VIEW_BASES, &definitions, &imported),
            own_names: nodes.tree.body().iter().filter_map(own_name).collect(),
            uses: DocstringUses::of(nodes, &imported),
            reads_own_doc: nodes.all().any(|it| {
                it.syntax().expr_name().is_some_and(|it| it.id == "__doc__")
                    || it.as_text() == Some("__doc__")
            }),
            imported,
            definitions,
        }
    }

    /// The module comes first among the scopes, and has no node.
    fn node_of(&self, edit: &Edit<'_>) -> Option<Node<'n, 't>> {
        self.definitions.get(edit.position.checked_sub(1)?).copied()
    }

    fn describe(&self, edit: &Edit<'_>) -> EditedDocstring {
        let node = self.node_of(edit);
        let class = node
            .and_then(|it| it.ancestors().next())
            .filter(|it| it.syntax().is_stmt_class_def());
        let is_foreign = |base: &Expr| {
            let package = first_name(base).and_then(|it| self.imported.package_of(it));
            // A base of this very file may have a foreign one in turn.
            let is_own = first_name(base).is_some_and(|it| self.own_names.contains(it));
            may_be_a_model(base)
                && (is_own || package.is_some_and(|it| !gw_python::is_standard_module(it)))
        };
        EditedDocstring {
            kind: edit.scope.kind,
            name: edit.scope.name.clone(),
            line: edit.line,
            is_method: class.is_some() && edit.scope.kind == ScopeKind::Function,
            is_decorated: decorators_of(node)
                .iter()
                .any(|it| !self.is_plain(&it.expression)),
            may_inherit: [node, class].into_iter().flat_map(bases_of).any(is_foreign),
        }
    }

    fn usage_of(&self, edit: &Edit<'_>) -> Option<Usage> {
        let (scope, node) = (edit.scope, self.node_of(edit));
        let is_wrapped_by =
            |names| self.has_decorator(node, names) || self.uses.is_passed_to(&scope.name, names);
        if is_wrapped_by(COMMAND_DECORATORS) || self.is_made_a_command(scope) {
            Some(Usage::CommandHelp)
        } else if self.has_decorator(node, ROUTE_DECORATORS) || self.is_made_a_route(scope) {
            Some(Usage::WebRoute)
        } else if is_wrapped_by(TOOL_DECORATORS) {
            Some(Usage::ModelTool)
        } else if self.is_model_class(scope, node) {
            Some(Usage::PydanticSchema)
        } else if self.is_ply_rule(edit) {
            Some(Usage::PlyRule)
        } else if self.may_read_doc_of(scope) {
            Some(Usage::ReadInThisFile)
        } else if decorators_of(node)
            .iter()
            .any(|it| self.is_unknown(&it.expression))
        {
            Some(Usage::Decorated)
        } else if edit.values().any(holds_example) {
            Some(Usage::Example)
        } else {
            None
        }
    }

    fn has_decorator(&self, node: Option<Node<'n, 't>>, names: &[&str]) -> bool {
        decorators_of(node).iter().any(|decorator| {
            let expression = &decorator.expression;
            // `unittest.mock.patch` has the same name as the decorator for HTTP's PATCH.
            let is_mock = matches!(first_name(expression), Some("patch" | "mock" | "unittest"));
            !is_mock
                && last_name(expression)
                    .is_some_and(|it| names.contains(&self.imported.original(it)))
        })
    }

    /// Whether the decorator is known to make nothing of a docstring.
    fn is_plain(&self, decorator: &Expr) -> bool {
        let first = first_name(decorator).unwrap_or_default();
        let is_plain_package =
            |it| gw_python::is_standard_module(it) || PACKAGES_OF_PLAIN_DECORATORS.contains(&it);
        matches!(first, "property" | "staticmethod" | "classmethod")
            || last_name(decorator).is_some_and(|it| PLAIN_DECORATORS.contains(&it))
            || self
                .imported
                .package_of(first)
                .is_some_and(is_plain_package)
    }

    /// Whether the decorator's code is in another file. One of this file shows by itself what it reads.
    fn is_unknown(&self, decorator: &Expr) -> bool {
        let is_own = first_name(decorator).is_some_and(|it| self.own_names.contains(it));
        !self.is_plain(decorator) && (!is_own || self.uses.hands_parameters_to_readers)
    }

    fn is_made_a_command(&self, scope: &Scope) -> bool {
        let is_function = scope.kind == ScopeKind::Function;
        self.uses.is_passed_to(&scope.name, COMMAND_MAKERS)
            || (self.nodes.has_word("typer") && self.uses.is_passed_to(&scope.name, &["run", "Typer"]))
            // Python Fire offers every method of a class, or every function of the module.
            || (is_function && self.nodes.has_word("Fire"))
            // The standard library's `cmd` prints these for `help`.
            || (is_function && self.nodes.has_word("Cmd") && scope.name.starts_with("do_"))
    }

    fn is_made_a_route(&self, scope: &Scope) -> bool {
        let has_views = self.view_classes.len() > VIEW_BASES.len();
        self.uses.is_passed_to(&scope.name, ROUTE_MAKERS)
            || self.view_classes.contains(scope.name.as_str())
            || (has_views && VIEW_METHODS.contains(&scope.name.as_str()))
    }

    /// Beside pydantic, a base from another file may be a model, and an enum is in a schema too.
    fn is_model_class(&self, scope: &Scope, node: Option<Node<'n, 't>>) -> bool {
        let uses_pydantic = self.nodes.has_any_word(&["pydantic", "sqlmodel"]);
        let may_be_one =
            bases_of(node).iter().any(may_be_a_model) || self.has_decorator(node, &["dataclass"]);
        scope.kind == ScopeKind::Class
            && (self.model_classes.contains(scope.name.as_str()) || (uses_pydantic && may_be_one))
    }

    /// The parser generator PLY takes its grammar from the docstrings of functions named `p_*`, and
    /// its tokens from those named `t_*`. They may lie in a module that never imports it.
    fn is_ply_rule(&self, edit: &Edit<'_>) -> bool {
        let name = &edit.scope.name;
        let is_marked = self.nodes.has_any_word(&["yacc", "lex", "ply", "tokens"]);
        let is_grammar =
            |docstring: &str| matches!(docstring.split_whitespace().nth(1), Some(":" | "::="));
        let is_raw = edit
            .new
            .is_some_and(|new| self.nodes.tree.text[new.span.start..].starts_with(['r', 'R']));
        edit.scope.kind == ScopeKind::Function
            && ((name.starts_with("p_") && (is_marked || edit.values().any(is_grammar)))
                || (name.starts_with("t_") && (is_marked || is_raw)))
    }

    fn may_read_doc_of(&self, scope: &Scope) -> bool {
        self.uses.reads_any() || (scope.kind == ScopeKind::Module && self.reads_own_doc)
    }
}

fn decorators_of<'t>(node: Option<Node<'_, 't>>) -> &'t [Decorator] {
    let of_class = node
        .and_then(|it| it.syntax().stmt_class_def())
        .map(|it| &it.decorator_list[..]);
    of_class
        .or(node
            .and_then(Node::as_function)
            .map(|it| &it.decorator_list[..]))
        .unwrap_or_default()
}

fn bases_of<'t>(node: Option<Node<'_, 't>>) -> &'t [Expr] {
    node.and_then(|it| it.syntax().stmt_class_def())
        .map_or(&[], |class| class.bases())
}

fn may_be_a_model(base: &Expr) -> bool {
    let name = last_name(base).unwrap_or_default();
    !name.ends_with("Error") && !matches!(name, "Exception" | "Protocol" | "ABC" | "object")
}

/// A base is defined before the classes that use it, so one pass in source order finds them all.
fn descendants<'t>(
    roots: &[&'t str],
    definitions: &[Node<'_, 't>],
    imported: &ImportedNames<'t>,
) -> HashSet<&'t str> {
    let mut classes: HashSet<&str> = roots.iter().copied().collect();
    for class in definitions
        .iter()
        .filter_map(|it| it.syntax().stmt_class_def())
    {
        let mut bases = class.bases().iter().filter_map(last_name);
        if bases.any(|base| classes.contains(imported.original(base))) {
            classes.insert(&class.name);
        }
    }
    classes
}

fn holds_example(docstring: &str) -> bool {
    EXAMPLE_MARKERS
        .iter()
        .any(|marker| docstring.contains(marker))
}

fn has_the_same_examples(edit: &Edit<'_>) -> bool {
    let [old, new] = [edit.old, edit.new].map(|docstring| examples_in(&docstring?.value));
    old == new
}

/// Everything from the line of the first example on, since an example need not have a mark at its end.
fn examples_in(docstring: &str) -> Option<&str> {
    let first = EXAMPLE_MARKERS
        .iter()
        .filter_map(|marker| docstring.find(marker))
        .min()?;
    let line_start = docstring[..first].rfind('\n').map_or(0, |end| end + 1);
    Some(&docstring[line_start..])
}
