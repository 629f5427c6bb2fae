//! Reads one function's stores and conditions, to find the lines that it skips when a value is
//! stored already.

use std::collections::{BTreeSet, HashMap};

use ruff_python_ast::visitor::{self, Visitor};
use ruff_python_ast::{Expr, ExprCall, Stmt, StmtFunctionDef};
use ruff_text_size::{Ranged, TextRange, TextSize};

use crate::definitions::imports;
use crate::definitions::places::{Names, Place};
use crate::definitions::scopes::Bindings;
use crate::definitions::uses::dotted_name;

/// Matching conditions with stores takes quadratic time. A function with more of either is taken to
/// be skippable as a whole, which is the safe answer.
const MAX_MATCHED: usize = 500;

pub(super) struct StoreAt<'a> {
    pub place: Place<'a>,
    at: TextSize,
}

/// A condition, and the code whose running depends on it.
struct Guard<'a> {
    reads: BTreeSet<Place<'a>>,
    guarded: TextRange,
}

/// A call of a function or method that is not the function's own.
struct CallAt<'a> {
    name: &'a str,
    /// The place of the object whose method it is.
    receiver: Option<Place<'a>>,
    /// Whether the result is dropped, so that the call is made for its effect.
    is_statement: bool,
    has_arguments: bool,
    range: TextRange,
}

#[derive(Default)]
pub(super) struct Branching<'a> {
    whole: TextRange,
    pub stores: Vec<StoreAt<'a>>,
    /// The names of the module that the function passes to other functions.
    pub passed_globals: BTreeSet<&'a str>,
    guards: Vec<Guard<'a>>,
    calls: Vec<CallAt<'a>>,
}

pub(super) fn of<'a>(
    function: &'a StmtFunctionDef,
    own: &Bindings<'a>,
    enclosing: &[Bindings<'a>],
) -> Branching<'a> {
    let mut names = Names {
        own,
        enclosing,
        parameters: BTreeSet::new(),
        sources: HashMap::new(),
        aliases: HashMap::new(),
    };
    for parameter in function.parameters.iter() {
        let name = parameter.name().as_str();
        names.parameters.insert(name);
        // A default such as `{}` is made once, and serves every call.
        if let Some(Expr::Dict(_) | Expr::List(_)) = parameter.default() {
            names.aliases.insert(name, Place::Enclosing(name));
        }
    }
    let mut reader = Reader {
        names,
        found: Branching {
            whole: function.range,
            ..Branching::default()
        },
    };
    reader.visit_body(&function.body);
    reader.found
}

impl<'a> Branching<'a> {
    /// `stored_by` gives the places in which the module's functions store, by their names.
    pub fn skippable(
        &self,
        stored_by: &HashMap<&'a str, BTreeSet<Place<'a>>>,
        is_constructor: bool,
    ) -> Option<TextRange> {
        if self.guards.len() > MAX_MATCHED || self.stores.len() > MAX_MATCHED {
            return Some(self.whole);
        }
        let mut parts = Vec::new();
        for guard in &self.guards {
            if self.fills_what_it_reads(guard, stored_by, is_constructor) {
                parts.push(guard.guarded);
                continue;
            }
            // A call such as `self.load()` has only an effect, which the condition may have tested.
            let calls = self
                .calls
                .iter()
                .filter(|call| guard.guarded.contains_range(call.range));
            let is_for_effect = |call: &&CallAt<'a>| {
                call.is_statement
                    && !call.has_arguments
                    && matches!(
                        call.receiver,
                        None | Some(Place::OfArgument("") | Place::OfClass(""))
                    )
            };
            parts.extend(calls.filter(is_for_effect).map(|call| call.range));
        }
        parts.into_iter().reduce(TextRange::cover)
    }

    fn fills_what_it_reads(
        &self,
        guard: &Guard<'a>,
        stored_by: &HashMap<&'a str, BTreeSet<Place<'a>>>,
        is_constructor: bool,
    ) -> bool {
        let is_read = |place: &Place<'a>| {
            // A constructor that has just set an attribute learns nothing of earlier calls from it.
            let is_just_set =
                |store: &StoreAt<'a>| store.at < guard.guarded.start() && store.place == *place;
            guard.reads.iter().any(|read| read.overlaps(place))
                && !(is_constructor && self.stores.iter().any(is_just_set))
        };
        let call_stores = |call: &CallAt<'a>| match &call.receiver {
            // Any method of a shared object may be the one that fills it.
            Some(place @ (Place::Global(_) | Place::Fetched(_))) => {
                call.is_statement && is_read(place)
            }
            Some(Place::OfArgument("") | Place::OfClass("")) => stored_by
                .get(call.name)
                .is_some_and(|places| places.iter().any(is_read)),
            _ => false,
        };
        let mut stores = self
            .stores
            .iter()
            .filter(|store| guard.guarded.contains(store.at));
        let mut calls = self
            .calls
            .iter()
            .filter(|call| guard.guarded.contains_range(call.range));
        guard.reads.contains(&Place::Disk)
            || stores.any(|store| is_read(&store.place))
            || calls.any(call_stores)
    }

    /// The calls that hand a value over under a condition, as in `if not has(key): put(key, load())`.
    pub fn guarded_calls(&self) -> Vec<(&'a str, TextRange)> {
        let mut found = Vec::new();
        for call in self
            .calls
            .iter()
            .filter(|call| call.is_statement && call.has_arguments)
        {
            if !matches!(call.receiver, None | Some(Place::Global(_))) {
                continue;
            }
            let mut around = self
                .guards
                .iter()
                .take(MAX_MATCHED)
                .filter(|guard| guard.guarded.contains_range(call.range));
            found.extend(
                around
                    .next()
                    .map(|outermost| (call.name, outermost.guarded)),
            );
        }
        found
    }
}

struct Reader<'a, 'b> {
    names: Names<'a, 'b>,
    found: Branching<'a>,
}

impl<'a> Reader<'a, '_> {
    /// A branch that leaves early also decides whether the rest of the function runs.
    fn add_guard(&mut self, reads: BTreeSet<Place<'a>>, range: TextRange, leaves_early: bool) {
        let end = if leaves_early {
            self.found.whole.end()
        } else {
            range.end()
        };
        self.found.guards.push(Guard {
            reads,
            guarded: TextRange::new(range.start(), end),
        });
    }

    fn add_store(&mut self, place: Option<Place<'a>>, at: TextSize) {
        self.found
            .stores
            .extend(place.map(|place| StoreAt { place, at }));
    }

    fn note_assignment(&mut self, target: &'a Expr, value: &'a Expr) {
        let Expr::Name(name) = target else { return };
        let name = name.id.as_str();
        if !self.names.own.is_variable(name) {
            return;
        }
        let mut sources = self.names.read_by(value);
        if sources.len() <= MAX_MATCHED {
            self.names
                .sources
                .entry(name)
                .or_default()
                .append(&mut sources);
        }
        if let Some(place) = self.names.place(value) {
            self.names.aliases.insert(name, place);
        } else if is_fetched(value) {
            self.names.aliases.insert(name, Place::Fetched(name));
        }
    }

    fn note_call(&mut self, call: &'a ExprCall, is_statement: bool) {
        self.add_store(self.names.stored_by(call), call.start());
        for argument in call
            .arguments
            .args
            .iter()
            .filter(|argument| argument.is_name_expr())
        {
            if let Some(Place::Global(path)) = self.names.place(argument) {
                self.found.passed_globals.extend(path.first());
            }
        }
        let (name, receiver) = match &*call.func {
            Expr::Name(function) => (function.id.as_str(), None),
            Expr::Attribute(method) => match self.names.place(&method.value) {
                Some(place) => (method.attr.as_str(), Some(place)),
                None => return,
            },
            _ => return,
        };
        let has_arguments = !call.arguments.is_empty();
        self.found.calls.push(CallAt {
            name,
            receiver,
            is_statement,
            has_arguments,
            range: call.range(),
        });
    }

    /// What a `try` block reads decides whether its handlers run.
    fn read_by_block(&self, block: &'a [Stmt]) -> BTreeSet<Place<'a>> {
        let mut reads = BTreeSet::new();
        for statement in block {
            let value = match statement {
                Stmt::Return(statement) => statement.value.as_ref(),
                Stmt::Assign(statement) => Some(&statement.value),
                Stmt::AnnAssign(statement) => statement.value.as_ref(),
                Stmt::Expr(statement) => Some(&statement.value),
                _ => None,
            };
            reads.extend(
                value
                    .into_iter()
                    .flat_map(|value| self.names.read_by(value)),
            );
        }
        reads
    }

    /// In `self.size = self.size or measure()`, the value holds its own condition.
    fn note_conditional_value(&mut self, statement: &'a Stmt, value: &'a Expr) {
        if matches!(value, Expr::BoolOp(_) | Expr::If(_)) {
            self.add_guard(self.names.read_by(value), statement.range(), false);
        }
    }
}

/// Whether a function such as `get_engine()` gives the value. A class or `list()` makes a new one.
fn is_fetched(value: &Expr) -> bool {
    let callee = value
        .as_call_expr()
        .and_then(|call| dotted_name(&call.func)?.pop());
    callee.is_some_and(|name| {
        ["current", "default", "get", "global", "shared"]
            .iter()
            .any(|start| name.trim_start_matches('_').starts_with(start))
    })
}

fn leaves_early(block: &[Stmt]) -> bool {
    matches!(
        block.last(),
        Some(Stmt::Return(_) | Stmt::Continue(_) | Stmt::Break(_))
    )
}

impl<'a> Visitor<'a> for Reader<'a, '_> {
    fn visit_stmt(&mut self, statement: &'a Stmt) {
        match statement {
            // A nested function is read on its own.
            Stmt::FunctionDef(_) | Stmt::ClassDef(_) => return,
            Stmt::If(branches) => {
                let mut reads = self.names.read_by(&branches.test);
                let mut leaves = leaves_early(&branches.body);
                for clause in &branches.elif_else_clauses {
                    reads.extend(clause.test.iter().flat_map(|test| self.names.read_by(test)));
                    leaves |= leaves_early(&clause.body);
                }
                self.add_guard(reads, branches.range, leaves);
            }
            Stmt::While(repeat) => {
                self.add_guard(self.names.read_by(&repeat.test), repeat.range, false)
            }
            Stmt::Try(attempt) if !attempt.handlers.is_empty() => {
                let leaves = leaves_early(&attempt.body) || leaves_early(&attempt.orelse);
                let after_body = attempt.handlers[0].start();
                let handlers = TextRange::new(after_body, attempt.range.end());
                self.add_guard(self.read_by_block(&attempt.body), handlers, leaves);
            }
            // This is `with suppress(KeyError): return cache[key]`.
            Stmt::With(block) if leaves_early(&block.body) => {
                let after = TextRange::empty(block.range.end());
                self.add_guard(self.read_by_block(&block.body), after, true);
            }
            Stmt::Assign(assign) => {
                self.note_conditional_value(statement, &assign.value);
                visitor::walk_stmt(self, statement);
                for target in &assign.targets {
                    self.note_assignment(target, &assign.value);
                }
                return;
            }
            Stmt::AnnAssign(assign) => {
                visitor::walk_stmt(self, statement);
                if let Some(value) = &assign.value {
                    self.note_conditional_value(statement, value);
                    self.note_assignment(&assign.target, value);
                }
                return;
            }
            Stmt::Return(ending) => {
                if let Some(value) = &ending.value {
                    self.note_conditional_value(statement, value);
                }
            }
            Stmt::Import(_) | Stmt::ImportFrom(_) => {
                for import in imports::of(statement) {
                    let global = self.names.own.declared_global.get(import.binds.as_str());
                    self.add_store(
                        global.map(|name| Place::Global(vec![name])),
                        statement.start(),
                    );
                }
            }
            Stmt::Expr(bare) => {
                if let Expr::Call(call) = &*bare.value {
                    self.note_call(call, true);
                    return visitor::walk_expr(self, &bare.value);
                }
            }
            _ => {}
        }
        visitor::walk_stmt(self, statement);
    }

    fn visit_expr(&mut self, expression: &'a Expr) {
        let is_stored_to = match expression {
            Expr::Name(name) => name.ctx.is_store() && !self.names.own.is_variable(&name.id),
            Expr::Attribute(attribute) => attribute.ctx.is_store(),
            Expr::Subscript(subscript) => subscript.ctx.is_store(),
            Expr::Call(call) => {
                self.note_call(call, false);
                false
            }
            Expr::Named(walrus) => {
                self.note_assignment(&walrus.target, &walrus.value);
                false
            }
            _ => false,
        };
        if is_stored_to {
            self.add_store(self.names.place(expression), expression.start());
        }
        visitor::walk_expr(self, expression);
    }

    /// A comprehension's own variable is no store.
    fn visit_comprehension(&mut self, comprehension: &'a ruff_python_ast::Comprehension) {
        self.visit_expr(&comprehension.iter);
        for condition in &comprehension.ifs {
            self.visit_expr(condition);
        }
    }
}
