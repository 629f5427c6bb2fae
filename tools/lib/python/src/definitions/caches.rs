//! Finds the caches that wrap a function. They are in libraries or in C, so their names must tell.

use std::collections::BTreeSet;

use ruff_python_ast::visitor::{self, Visitor};
use ruff_python_ast::{Decorator, Expr, Stmt};
use ruff_text_size::{Ranged, TextRange};

use crate::definitions::imports;
use crate::definitions::uses::named_by;

/// A name with one of these among its words is taken for a cache's.
const CACHE_WORDS: &[&str] = &[
    "cache",
    "cached",
    "cachedmethod",
    "cachedproperty",
    "defaultdict",
    "lazy",
    "lazyproperty",
    "lru",
    "memo",
    "memoise",
    "memoised",
    "memoize",
    "memoized",
    "once",
    "reify",
    "singleton",
];

pub(super) fn is_cache_decorator(parts: &[&str]) -> bool {
    let name = parts.join("_").to_lowercase();
    name.split('_').any(|word| CACHE_WORDS.contains(&word)) && !name.ends_with("_setter")
}

/// Many functions only mention a cache, as `parse_cache_header` does, so this goes by the last word.
fn is_cache_maker(name: &str) -> bool {
    let name = name.to_lowercase();
    let last_word = name
        .trim_end_matches("_property")
        .rsplit('_')
        .next()
        .unwrap_or_default();
    CACHE_WORDS.contains(&last_word) && !name.ends_with("_once")
}

/// Finds the calls that wrap something in a cache, as `lru_cache(load)` and `lru_cache()(load)` do.
#[derive(Default)]
pub(super) struct CacheCalls {
    /// These are in source order.
    ranges: Vec<TextRange>,
    pub arguments: BTreeSet<String>,
    /// The other names that the module gives to caches, as in `keep = lru_cache(None)`.
    pub aliases: BTreeSet<String>,
    is_in_arguments: bool,
}

impl CacheCalls {
    fn makes_cache(&self, callee: &Expr) -> bool {
        let name = named_by(callee).and_then(|mut parts| parts.pop());
        name.is_some_and(|name| is_cache_maker(name) || self.aliases.contains(name))
    }

    pub fn is_within(&self, range: TextRange) -> bool {
        let first = self
            .ranges
            .partition_point(|call| call.start() < range.start());
        self.ranges
            .get(first)
            .is_some_and(|call| call.end() <= range.end())
    }
}

impl<'a> Visitor<'a> for CacheCalls {
    fn visit_stmt(&mut self, statement: &'a Stmt) {
        let imports = imports::of(statement).into_iter();
        self.aliases.extend(
            imports
                .filter(|import| is_cache_maker(import.target.last()))
                .map(|import| import.binds),
        );
        if let Stmt::Assign(assign) = statement
            && let [Expr::Name(name)] = &assign.targets[..]
            && self.makes_cache(&assign.value)
        {
            self.aliases.insert(name.id.to_string());
        }
        visitor::walk_stmt(self, statement);
    }

    /// `Function::has_cache_decorator` answers for decorators.
    fn visit_decorator(&mut self, _: &'a Decorator) {}

    fn visit_expr(&mut self, expression: &'a Expr) {
        match expression {
            Expr::Call(call) if self.makes_cache(&call.func) => {
                self.ranges.push(expression.range());
                let was_in_arguments = std::mem::replace(&mut self.is_in_arguments, true);
                for argument in &call.arguments.args {
                    self.visit_expr(argument);
                }
                self.is_in_arguments = was_in_arguments;
                return;
            }
            Expr::Name(name) if self.is_in_arguments => {
                self.arguments.insert(name.id.to_string());
            }
            Expr::Attribute(attribute) if self.is_in_arguments => {
                self.arguments.insert(attribute.attr.to_string());
            }
            _ => {}
        }
        visitor::walk_expr(self, expression);
    }
}
