//! Every node of a tree in one list, so that a search needs no visitor and can look upwards too.

use ruff_python_ast::visitor::source_order::{SourceOrderVisitor, TraversalSignal};
use ruff_python_ast::{AnyNodeRef, CmpOp, Expr, ExprCall, StmtFunctionDef};
use rustc_hash::FxHashSet;

use crate::tree::{Tree, with_stack_for_trees};

pub struct Nodes<'t> {
    pub tree: &'t Tree<'t>,
    /// Each node comes before those inside it.
    entries: Vec<Entry<'t>>,
    words: FxHashSet<&'t str>,
}

struct Entry<'t> {
    syntax: AnyNodeRef<'t>,
    parent: Option<usize>,
    /// The position after the last node inside it.
    end: usize,
}

#[derive(Clone, Copy)]
pub struct Node<'n, 't> {
    nodes: &'n Nodes<'t>,
    index: usize,
}

#[derive(Default)]
struct Lister<'t> {
    entries: Vec<Entry<'t>>,
    innermost: Option<usize>,
}

impl<'t> SourceOrderVisitor<'t> for Lister<'t> {
    fn enter_node(&mut self, syntax: AnyNodeRef<'t>) -> TraversalSignal {
        let parent = self.innermost.replace(self.entries.len());
        self.entries.push(Entry {
            syntax,
            parent,
            end: 0,
        });
        TraversalSignal::Traverse
    }

    fn leave_node(&mut self, _: AnyNodeRef<'t>) {
        if let Some(index) = self.innermost {
            self.entries[index].end = self.entries.len();
            self.innermost = self.entries[index].parent;
        }
    }
}

impl<'t> Nodes<'t> {
    pub fn of(tree: &'t Tree<'t>) -> Self {
        let mut lister = Lister::default();
        with_stack_for_trees(|| lister.visit_body(tree.body()));
        let words = lister.entries.iter().flat_map(|it| words_in(it.syntax));
        Self {
            tree,
            words: words.collect(),
            entries: lister.entries,
        }
    }

    /// Yields the nodes in the order of the source.
    pub fn all(&self) -> impl Iterator<Item = Node<'_, 't>> + Clone {
        (0..self.entries.len()).map(|index| Node { nodes: self, index })
    }

    pub fn calls(&self) -> impl Iterator<Item = (Node<'_, 't>, &'t ExprCall)> {
        self.all().filter_map(|node| Some((node, node.as_call()?)))
    }

    /// Whether the code spells this identifier anywhere, in whatever role.
    pub fn has_word(&self, word: &str) -> bool {
        self.words.contains(word)
    }

    pub fn has_any_word(&self, words: &[&str]) -> bool {
        words.iter().any(|word| self.has_word(word))
    }
}

/// The name in an import has several parts.
fn words_in(syntax: AnyNodeRef<'_>) -> impl Iterator<Item = &str> {
    let name = match syntax {
        AnyNodeRef::ExprName(name) => Some(name.id.as_str()),
        AnyNodeRef::Identifier(identifier) => Some(identifier.as_str()),
        _ => None,
    };
    name.into_iter().flat_map(|name| name.split('.'))
}

impl<'n, 't> Node<'n, 't> {
    fn at(self, index: usize) -> Self {
        Self { index, ..self }
    }

    fn end(self) -> usize {
        self.nodes.entries[self.index].end
    }

    pub fn syntax(self) -> AnyNodeRef<'t> {
        self.nodes.entries[self.index].syntax
    }

    /// A number that no other node of the module has.
    pub fn position(self) -> usize {
        self.index
    }

    pub fn line(self) -> usize {
        self.nodes.tree.line_of(self.syntax())
    }

    pub fn is(self, expression: &Expr) -> bool {
        self.syntax().ptr_eq(expression.into())
    }

    pub fn as_call(self) -> Option<&'t ExprCall> {
        self.syntax().expr_call()
    }

    pub fn as_function(self) -> Option<&'t StmtFunctionDef> {
        self.syntax().stmt_function_def()
    }

    /// The value of a string, or of a piece of text in an f-string.
    pub fn as_text(self) -> Option<&'t str> {
        match self.syntax() {
            AnyNodeRef::ExprStringLiteral(literal) => Some(literal.value.to_str()),
            AnyNodeRef::InterpolatedStringLiteralElement(piece) => Some(&piece.value),
            _ => None,
        }
    }

    pub fn words(self) -> impl Iterator<Item = &'t str> {
        words_in(self.syntax())
    }

    pub fn parent(self) -> Option<Self> {
        Some(self.at(self.nodes.entries[self.index].parent?))
    }

    /// Yields the nodes around this one, the nearest first.
    pub fn ancestors(self) -> impl Iterator<Item = Self> + Clone {
        std::iter::successors(self.parent(), |node| node.parent())
    }

    /// Yields this node and all inside it.
    pub fn and_inside(self) -> impl Iterator<Item = Self> {
        (self.index..self.end()).map(move |index| self.at(index))
    }

    /// Whether the call around it calls this very node.
    pub fn is_called(self) -> bool {
        let call = self.parent().and_then(Self::as_call);
        call.is_some_and(|call| self.is(&call.func))
    }

    /// An `elif`, the `else` of an `if`, an `except` and a `case` count as statements here.
    pub fn is_statement(self) -> bool {
        self.syntax().is_statement() || self.is_later_clause() || self.syntax().is_match_case()
    }

    fn is_later_clause(self) -> bool {
        let syntax = self.syntax();
        syntax.is_elif_else_clause() || syntax.is_except_handler_except_handler()
    }

    /// The statement that this node is, or in whose header it stands. A decorator is a part of a header.
    pub fn statement(self) -> Self {
        let mut nodes = [self].into_iter().chain(self.ancestors());
        nodes.find(|node| node.is_statement()).unwrap_or(self)
    }

    /// Yields the nodes of this statement, without those of the blocks under it.
    pub fn header(self) -> impl Iterator<Item = Self> + Clone {
        let mut next = self.index + 1;
        std::iter::from_fn(move || {
            while next < self.end() && self.at(next).is_statement() {
                next = self.at(next).end();
            }
            next += 1;
            (next <= self.end()).then(|| self.at(next - 1))
        })
    }

    pub fn header_has_word(self, words: &[&str]) -> bool {
        let mut spelled = self.header().flat_map(Self::words);
        spelled.any(|word| words.contains(&word))
    }

    /// Yields the statements under whose header this node's statement is indented, the nearest first.
    pub fn blocks_around(self) -> impl Iterator<Item = Self> + Clone {
        let outer = |inner: &Self| {
            let parent = inner.parent()?;
            if inner.is_later_clause() {
                return parent.parent();
            }
            Some(parent)
        };
        std::iter::successors(outer(&self.statement()), outer)
    }

    pub fn is_at_top_level(self) -> bool {
        self.blocks_around().next().is_none()
    }

    /// Whether it can run when its module is imported, as far as a function or
    /// `if __name__ == "__main__":` around it tells.
    pub fn runs_on_import(self) -> bool {
        !self.blocks_around().any(|block| match block.syntax() {
            AnyNodeRef::StmtFunctionDef(_) => true,
            AnyNodeRef::StmtIf(branch) => branch.test.as_compare_expr().is_some_and(|test| {
                last_name(&test.left) == Some("__name__") && *test.ops == [CmpOp::Eq]
            }),
            _ => false,
        })
    }
}

/// The name that an expression refers to or calls, such as `command` for `app.command(name="x")`.
pub fn last_name(mut expression: &Expr) -> Option<&str> {
    loop {
        expression = match expression {
            Expr::Name(name) => return Some(&name.id),
            Expr::Attribute(attribute) => return Some(&attribute.attr),
            Expr::Call(call) => &call.func,
            Expr::Subscript(subscript) => &subscript.value,
            _ => return None,
        };
    }
}

/// The name with which an expression starts, such as `app` for `app.command(name="x")`.
pub fn first_name(mut expression: &Expr) -> Option<&str> {
    loop {
        expression = match expression {
            Expr::Name(name) => return Some(&name.id),
            Expr::Attribute(attribute) => &attribute.value,
            Expr::Call(call) => &call.func,
            Expr::Subscript(subscript) => &subscript.value,
            _ => return None,
        };
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_node_knows_the_headers_above_it() {
        let text = "@mark(a)\ndef f(b):\n  if c:\n    pass\n  elif d:\n    e\n\
                    try: g\nexcept h: import i.j\nif __name__ == '__main__': k\nelse: l\n";
        let tree = Tree::parse(text).unwrap();
        let nodes = Nodes::of(&tree);
        for (word, lines_above, runs) in [
            ("a", &[][..], true),
            ("c", &[1], false),
            ("e", &[5, 1], false),
            ("j", &[8], true),
            ("k", &[9], false),
            ("l", &[10], true),
        ] {
            let node = nodes.all().find(|it| it.words().any(|it| it == word));
            let node = node.unwrap();
            let above = Vec::from_iter(node.blocks_around().map(Node::line));
            assert_eq!((&above[..], node.runs_on_import()), (lines_above, runs));
        }
        let header = nodes.all().next().unwrap().header().flat_map(Node::words);
        assert_eq!(Vec::from_iter(header), ["mark", "a", "f", "b"]);
    }
}
