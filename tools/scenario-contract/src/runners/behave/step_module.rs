//! What one Python module means to behave, besides the steps that it defines.

use std::cell::LazyCell;
use std::path::{Path, PathBuf};

use gw_python::ast::{Expr, ExprCall};
use gw_python::{Node, Nodes, first_name, last_name};

use crate::definitions::{Anchoring, PythonConstants, Syntax};
use crate::python::{self, Facts, Import};
use crate::skips::Skips;

/// The tags by which behave's `ActiveTagMatcher` switches a scenario off.
const ACTIVE_TAGS: [&str; 5] = [
    "use.with_",
    "not.with_",
    "only.with_",
    "active.with_",
    "not_active.with_",
];

#[derive(Default)]
pub(super) struct StepModule {
    /// Each line that switches the matcher, with the new one. `None` stands for the default.
    pub switches: Vec<(usize, Option<Syntax>)>,
    pub skips: Skips,
    pub nested_steps: Vec<String>,
    pub registers_unknown_types: bool,
    /// The folders that it adds to `sys.path`.
    pub import_roots: Vec<PathBuf>,
    pub loads_other_folders: bool,
    /// Whether it adds rows or columns to tables of examples.
    pub fills_examples: bool,
    /// The line of its first relative import that stands under no `try` or condition.
    pub relative_import: Option<usize>,
}

impl Facts for StepModule {
    fn of(path: &Path, nodes: &Nodes<'_>) -> Self {
        let mut imports = nodes.all().flat_map(Import::all_in);
        let mut module = Self {
            loads_other_folders: nodes.has_word("load_step_modules"),
            fills_examples: nodes.has_word("examples")
                && nodes.has_any_word(&["add_row", "add_column", "ensure_column_exists"]),
            relative_import: imports
                .find(|it| it.dots > 0 && it.is_unconditional)
                .map(|it| it.line),
            ..Self::default()
        };
        let constants = LazyCell::new(|| PythonConstants::of([nodes], None));
        for (node, call) in nodes.calls().filter(|(node, _)| node.runs_on_import()) {
            let folder = added_to_path(call).and_then(|it| python::path_of(it, path, &constants));
            module.import_roots.extend(folder);
            module
                .switches
                .extend(switch(call).map(|matcher| (node.line(), matcher)));
            let unpacks_names = call.arguments.keywords.iter().any(|it| it.arg.is_none());
            module.registers_unknown_types |=
                unpacks_names && last_name(&call.func) == Some("register_type");
        }
        if nodes.has_any_word(&["before_scenario", "before_feature", "before_tag"]) {
            // A hook may leave the skipping to any helper in its file.
            module.skips = python::tags_that_hooks_skip(nodes, |_| true);
        }
        if nodes.has_any_word(&[
            "should_exclude_with",
            "should_skip",
            "should_skip_with_tags",
        ]) {
            module.skips.may_skip(ACTIVE_TAGS);
        }
        if nodes.has_word("execute_steps") {
            let lines = nodes.all().filter_map(Node::as_text).flat_map(str::lines);
            module
                .nested_steps
                .extend(lines.map(|line| line.trim().to_owned()));
        }
        module
    }

    fn is_followed(_: &Import) -> bool {
        true
    }
}

/// Reads a call such as `sys.path.insert(0, folder)`.
fn added_to_path(call: &ExprCall) -> Option<&Expr> {
    let list = &call.func.as_attribute_expr()?.value;
    let is_path = first_name(list) == Some("sys") && last_name(list) == Some("path");
    call.arguments.args.last().filter(|_| is_path)
}

/// Reads a call such as `use_step_matcher("re")`.
fn switch(call: &ExprCall) -> Option<Option<Syntax>> {
    let name = call
        .arguments
        .find_argument_value("name", 0)
        .and_then(Expr::as_string_literal_expr);
    match last_name(&call.func)? {
        "use_step_matcher_for_cucumber_expressions" => Some(Some(Syntax::Expression)),
        "use_step_matcher" | "step_matcher" | "use_default_step_matcher" => {
            Some(name.map(|name| match name.value.to_str() {
                "re" => Syntax::Regex(Anchoring::MarksAdded),
                "re0" => Syntax::Regex(Anchoring::AtStart),
                "cucumber_expressions" => Syntax::Expression,
                _ => Syntax::Parse,
            }))
        }
        _ => None,
    }
}
