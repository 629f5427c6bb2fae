//! The `${{ }}` expressions in a workflow's text.

use github_actions_expressions::call::Function;
use github_actions_expressions::literal::Literal;
use github_actions_expressions::{Expr, SpannedExpr};
use gw_files::yaml::{Error, Node, Value};

/// Evaluation recurses over a chain of operators.
const MAX_OPERATOR_MARKS: usize = 4000;

/// A value of the workflow, as text and expressions.
#[derive(Debug)]
pub struct Template<'a> {
    pub line: usize,
    pub pieces: Vec<Piece<'a>>,
}

#[derive(Debug)]
pub enum Piece<'a> {
    Text(&'a str),
    Expression { tree: SpannedExpr<'a>, line: usize },
}

/// A context such as `needs.changes.outputs.cli`, in lower case, as far as its parts are literal.
#[derive(Debug, Clone)]
pub struct Reference {
    pub path: Vec<String>,
    pub line: usize,
}

impl<'a> Template<'a> {
    pub fn of(node: &'a Node) -> Result<Self, Error> {
        let text = node.text().unwrap_or_default();
        let is_block = matches!(node.value, Value::Scalar { block: true, .. });
        let (mut rest, mut pieces, mut line) =
            (text, Vec::new(), node.line + usize::from(is_block));
        while let Some((before, after)) = rest.split_once("${{") {
            line += before.matches('\n').count();
            let mut quoted = false;
            let closes = |&(at, c): &(usize, char)| {
                quoted ^= c == '\'';
                !quoted && after[at..].starts_with("}}")
            };
            let (end, _) = after.char_indices().find(closes).ok_or(Error {
                line,
                message: "close this `${{` with `}}`".into(),
            })?;
            pieces.extend((!before.is_empty()).then_some(Piece::Text(before)));
            pieces.push(parse(&after[..end], line)?);
            line += after[..end].matches('\n').count();
            rest = &after[end + 2..];
        }
        pieces.extend((!rest.is_empty()).then_some(Piece::Text(rest)));
        Ok(Self {
            line: node.line,
            pieces,
        })
    }

    /// An `if:` is an expression even without the braces. An empty one is no condition.
    pub fn condition(node: &'a Node) -> Result<Option<Self>, Error> {
        match node.text().filter(|text| !text.trim().is_empty()) {
            None => Ok(None),
            Some(text) if text.contains("${{") => Self::of(node).map(Some),
            Some(text) => Ok(Some(Self {
                line: node.line,
                pieces: vec![parse(text, node.line)?],
            })),
        }
    }

    fn trees(&self) -> impl Iterator<Item = (&SpannedExpr<'a>, usize)> {
        self.pieces.iter().filter_map(|piece| {
            if let Piece::Expression { tree, line } = piece {
                Some((tree, *line))
            } else {
                None
            }
        })
    }

    pub fn is_just_always(&self) -> bool {
        matches!(&self.pieces[..], [Piece::Expression { tree, .. }] if matches!(&tree.inner, Expr::Call(call) if call.func == Function::Always))
    }

    /// Without such a call, the runner puts `success() &&` in front of a condition.
    pub fn checks_status(&self) -> bool {
        use Function::{Always, Cancelled, Failure, Success};
        let is_status = |tree: &SpannedExpr<'_>| matches!(&tree.inner, Expr::Call(call) if matches!(call.func, Success | Always | Cancelled | Failure));
        self.trees()
            .any(|(tree, _)| descendants(tree).any(is_status))
    }

    pub fn references(&self) -> Vec<Reference> {
        let of_tree = |(tree, line)| {
            descendants(tree).filter_map(move |it| match &it.inner {
                Expr::Context(context) => Some(Reference {
                    path: context.parts.iter().map_while(key).collect(),
                    line,
                }),
                _ => None,
            })
        };
        self.trees().flat_map(of_tree).collect()
    }
}

impl Reference {
    pub fn parts(&self) -> Vec<&str> {
        self.path.iter().map(String::as_str).collect()
    }
}

fn parse(text: &str, line: usize) -> Result<Piece<'_>, Error> {
    let fault = |message| Error { line, message };
    if text.matches(['|', '&', '=', '<', '>', '!']).count() > MAX_OPERATOR_MARKS {
        return Err(fault(
            "this expression has too many operators; split it".into(),
        ));
    }
    let tree = Expr::parse(text.trim())
        .map_err(|error| fault(format!("fix the expression `{:.80}`: {error}", text.trim())))?;
    Ok(Piece::Expression { tree, line })
}

/// One part of a context, unless it is computed.
pub fn key(part: &SpannedExpr<'_>) -> Option<String> {
    match &part.inner {
        Expr::Identifier(name) => Some(name.as_str().to_lowercase()),
        Expr::Star => Some("*".into()),
        Expr::Index(index) => match &index.inner {
            Expr::Star => Some("*".into()),
            Expr::Literal(literal @ (Literal::String(_) | Literal::Number(_))) => {
                Some(literal.as_str().to_lowercase())
            }
            _ => None,
        },
        _ => None,
    }
}

fn descendants<'t, 'a>(tree: &'t SpannedExpr<'a>) -> impl Iterator<Item = &'t SpannedExpr<'a>> {
    let mut pending = vec![tree];
    std::iter::from_fn(move || {
        let next = pending.pop()?;
        match &next.inner {
            Expr::Call(call) => pending.extend(&call.args),
            Expr::Context(context) => pending.extend(&context.parts),
            Expr::Index(inner) | Expr::UnExpr { expr: inner, .. } => pending.push(inner),
            Expr::BinExpr(binary) => pending.extend([&*binary.rhs, &*binary.lhs]),
            Expr::Literal(_) | Expr::Star | Expr::Identifier(_) => {}
        }
        Some(next)
    })
}
