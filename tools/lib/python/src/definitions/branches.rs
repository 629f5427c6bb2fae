//! Takes apart the statements that decide what else runs: `if`, `try` and `with`.
//!
//! Whatever makes such a decision gives it a name which no code can spell, and the statements that
//! depend on it read that name.

use std::collections::BTreeSet;

use ruff_python_ast::visitor::Visitor;
use ruff_python_ast::{CmpOp, ExceptHandler, Expr, Stmt, StmtIf, StmtTry, StmtWith};
use ruff_text_size::{Ranged, TextRange};

use crate::definitions::collect::{Collector, Surroundings};
use crate::definitions::fingerprint::Fingerprint;
use crate::definitions::model::{Kind, Reference};
use crate::definitions::scopes::Bindings;
use crate::definitions::uses::{Finder, dotted_name};

impl Collector<'_> {
    pub fn branches(&mut self, statement: &StmtIf, around: &Surroundings) {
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
                    not_taken = self.condition(condition, &not_taken);
                    self.block(body, &not_taken.in_branch("taken"));
                }
                None => {
                    self.block(body, &not_taken);
                }
            }
        }
    }

    pub fn try_statement(&mut self, statement: &StmtTry, around: &Surroundings) {
        let clauses = format!(
            "try {} {} {}",
            statement.is_star,
            statement.handlers.len(),
            statement.finalbody.is_empty()
        );
        let mut after_body = self.block(&statement.body, &around.in_branch(&clauses).guarded());
        after_body.is_guarded = around.is_guarded;
        let mut not_caught = after_body.clone();
        for ExceptHandler::ExceptHandler(handler) in &statement.handlers {
            if let Some(caught) = &handler.type_ {
                not_caught = self.condition(caught, &not_caught);
            }
            let name = handler.name.as_ref().map_or("", |name| name.as_str());
            self.block(
                &handler.body,
                &not_caught.in_branch(&format!("except as {name}")),
            );
        }
        self.block(&statement.orelse, &after_body.in_branch("else"));
        self.block(&statement.finalbody, &after_body.in_branch("finally"));
    }

    /// Any context manager may swallow an error, as `suppress` does.
    pub fn with_statement(&mut self, statement: &StmtWith, around: &Surroundings) {
        let mut inside = around.in_branch("with");
        for item in &statement.items {
            inside = self.condition(&item.context_expr, &inside);
        }
        self.block(&statement.body, &inside.guarded());
    }

    /// Returns the surroundings of what runs only if the definitions from `first` on raise no error.
    pub fn after_guarded(&mut self, first: usize, around: Surroundings) -> Surroundings {
        let earlier = &mut self.list[first..];
        if earlier.is_empty() {
            return around;
        }
        let headers = earlier.iter().map(|it| it.fingerprints.header);
        let conditions = headers.fold(around.conditions, Fingerprint::and);
        let name = format!("if {conditions}");
        for definition in earlier {
            definition.decides.push(name.clone());
        }
        Surroundings {
            conditions,
            condition_reads: BTreeSet::from([Reference::global(&[&name])]),
            ..around
        }
    }

    /// Adds a definition for the condition, and returns the surroundings of what depends on it.
    ///
    /// Its name keeps a long chain of `elif` from repeating every condition's names in every branch.
    fn condition(&mut self, condition: &Expr, around: &Surroundings) -> Surroundings {
        let mut finder = Finder::default();
        finder.visit_expr(condition);
        let mut definition = self.start(Kind::Statement, condition.range(), finder, around);
        definition.fingerprints.header = self.tokens.fingerprint(condition.range());
        let conditions = around.conditions.and(definition.fingerprints.header);
        let name = format!("if {conditions}");
        let mut binds = Bindings::of_expression(condition).names();
        binds.push(name.clone());
        definition.decides.push(name.clone());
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
