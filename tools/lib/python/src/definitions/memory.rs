//! Finds the ways in which a function can keep a result for later calls.
//!
//! A test that finds a result kept does not run the code that made it, and still depends on that
//! code. Such a test takes another branch than it would alone, or calls a cache. So this looks for
//! stores to long-lived places, for conditions that read them, and for caches.

use std::collections::{BTreeSet, HashMap, HashSet};

use ruff_python_ast::statement_visitor::{StatementVisitor, walk_stmt};
use ruff_python_ast::visitor::Visitor;
use ruff_python_ast::{Expr, Stmt, StmtFunctionDef};

use crate::definitions::branches::{self, Branching};
use crate::definitions::caches::{CacheCalls, is_cache_decorator};
use crate::definitions::model::{Function, GuardedCall, Reference, Store};
use crate::definitions::places::{Place, lines_of};
use crate::definitions::scopes::Bindings;
use crate::definitions::uses::{dotted_name, named_by};
use crate::lines::Lines;

/// Python asks these only for what it has not found, so what they store hides them from then on.
const FALLBACK_METHODS: [&str; 3] = ["__get__", "__getattr__", "__missing__"];
/// Python or the standard library remembers what these return.
const REMEMBERED_METHODS: [&str; 3] = ["__subclasscheck__", "__subclasshook__", "_missing_"];

#[derive(Default)]
pub(super) struct Memory {
    pub functions: Vec<Function>,
    pub passed_to_caches: BTreeSet<String>,
    pub cache_aliases: BTreeSet<String>,
}

pub(super) fn of(module: &[Stmt], lines: &Lines) -> Memory {
    let mut walker = Walker {
        enclosing: Vec::new(),
        found: Vec::new(),
    };
    walker.visit_body(module);
    let facts = ModuleFacts::of(module, &walker.found);
    let mut caches = CacheCalls::default();
    caches.visit_body(module);
    let describe = |(function, branching): &(&StmtFunctionDef, Branching<'_>)| {
        let mut described = facts.describe(function, branching, lines);
        described.makes_cache = caches.is_within(function.range) && !function.parameters.is_empty();
        described
    };
    Memory {
        functions: walker.found.iter().map(describe).collect(),
        passed_to_caches: caches.arguments,
        cache_aliases: caches.aliases,
    }
}

/// Finds every function, and reads its stores and branches.
struct Walker<'a> {
    enclosing: Vec<Bindings<'a>>,
    found: Vec<(&'a StmtFunctionDef, Branching<'a>)>,
}

impl<'a> StatementVisitor<'a> for Walker<'a> {
    fn visit_stmt(&mut self, statement: &'a Stmt) {
        let Stmt::FunctionDef(function) = statement else {
            return walk_stmt(self, statement);
        };
        let own = Bindings::of_function(Some(&function.parameters), &function.body);
        self.found
            .push((function, branches::of(function, &own, &self.enclosing)));
        self.enclosing.push(own);
        walk_stmt(self, statement);
        self.enclosing.pop();
    }
}

struct ModuleFacts<'a> {
    /// The names that the module binds to an empty container. Something is going to fill those.
    empty_containers: HashSet<&'a str>,
    /// The places that the functions of each name store in.
    stored_by: HashMap<&'a str, BTreeSet<Place<'a>>>,
}

impl<'a> ModuleFacts<'a> {
    fn of(module: &'a [Stmt], functions: &[(&'a StmtFunctionDef, Branching<'a>)]) -> Self {
        let mut empty_containers = HashSet::new();
        for statement in module {
            let (target, value) = match statement {
                Stmt::Assign(assign) => (assign.targets.first(), Some(&assign.value)),
                Stmt::AnnAssign(assign) => (Some(&*assign.target), assign.value.as_ref()),
                _ => continue,
            };
            if let (Some(Expr::Name(name)), Some(value)) = (target, value)
                && is_empty_container(value)
            {
                empty_containers.insert(name.id.as_str());
            }
        }
        let mut stored_by: HashMap<_, BTreeSet<_>> = HashMap::new();
        for (function, branching) in functions {
            let places = branching.stores.iter().map(|store| store.place.clone());
            stored_by
                .entry(function.name.as_str())
                .or_default()
                .extend(places);
        }
        Self {
            empty_containers,
            stored_by,
        }
    }

    fn describe(
        &self,
        function: &StmtFunctionDef,
        branching: &Branching<'a>,
        lines: &Lines,
    ) -> Function {
        let decorators = function.decorator_list.iter();
        let decorators: Vec<Vec<&str>> = decorators
            .filter_map(|it| named_by(&it.expression))
            .collect();
        let mut guarded_calls = Vec::new();
        for (callee, range) in branching.guarded_calls() {
            guarded_calls.push(GuardedCall {
                callee: callee.to_owned(),
                lines: lines_of(range, lines),
            });
        }
        let skippable = branching.skippable(&self.stored_by, function.name.as_str() == "__init__");
        Function {
            name: function.name.to_string(),
            lines: lines_of(function.range, lines),
            has_cache_decorator: decorators.iter().any(|parts| is_cache_decorator(parts)),
            decorators: decorators
                .iter()
                .filter_map(|parts| Some(parts.last()?.to_string()))
                .collect(),
            makes_cache: false,
            is_generator: Bindings::of(&function.body).yields,
            skippable: skippable.map(|range| lines_of(range, lines)),
            stores: self.stores(function, branching),
            guarded_calls,
        }
    }

    fn stores(&self, function: &StmtFunctionDef, branching: &Branching<'a>) -> Vec<Store> {
        let name = function.name.as_str();
        let mut stores = BTreeSet::new();
        if REMEMBERED_METHODS.contains(&name) {
            stores.insert(Store::InOwnPlace);
        }
        for store in &branching.stores {
            match &store.place {
                Place::Global(path) => {
                    stores.insert(Store::Global(Reference::global(path)));
                }
                // This hook gets a class that is new.
                Place::OfClass(_) if name == "__init_subclass__" => {}
                Place::OfClass(name) => {
                    stores.insert(Store::ClassAttribute(name.to_string()));
                }
                Place::OfArgument(attribute)
                    if FALLBACK_METHODS.contains(&name)
                        || (*attribute == name && function.decorator_list.is_empty()) =>
                {
                    stores.insert(Store::InOwnPlace);
                }
                _ => {}
            }
        }
        // Whatever gets such a container as an argument may fill it.
        for name in branching
            .passed_globals
            .iter()
            .filter(|name| self.empty_containers.contains(*name))
        {
            stores.insert(Store::Global(Reference::global(&[name])));
        }
        stores.into_iter().collect()
    }
}

fn is_empty_container(value: &Expr) -> bool {
    match value {
        Expr::Dict(dict) => dict.items.is_empty(),
        Expr::List(list) => list.elts.is_empty(),
        Expr::Call(call) => {
            let is_default_dict =
                dotted_name(&call.func).is_some_and(|parts| parts.last() == Some(&"defaultdict"));
            call.arguments.is_empty() || is_default_dict
        }
        _ => false,
    }
}
