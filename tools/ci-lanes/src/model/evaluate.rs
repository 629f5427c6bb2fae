//! Evaluates conditions and templates as the runner would, to all the values that they can have.

use biodivine_lib_bdd::Bdd;
use github_actions_expressions::call::{Call, Function};
use github_actions_expressions::op::BinOp;
use github_actions_expressions::{Expr, SpannedExpr};

use crate::expression::{self, Piece, Template};
use crate::model::functions;
use crate::model::logic::Logic;
use crate::model::value::{Case, Cases, ListForm, Value, Word};

/// Past this many combinations of arguments, a result is left unknown.
const MAX_COMBINATIONS: usize = 64;

/// What an expression can see from the place where it stands.
pub trait Scope {
    fn logic(&self) -> &Logic;

    /// The id of the job that the expression is in.
    fn job_id(&self) -> &str;

    /// When a status function, such as `success()`, is true.
    fn status(&self, function: &Function) -> Bdd;

    /// The value of `root.key.key`, or `None` if it cannot be known. All are in lower case.
    fn context(&self, root: &str, keys: &[&str]) -> Option<Cases>;
}

/// When a job or a step with this `if:` runs.
pub fn condition(scope: &impl Scope, condition: Option<&Template<'_>>) -> Bdd {
    let logic = scope.logic();
    // The runner puts `success() &&` in front of a condition that calls no status function.
    let implied = if condition.is_some_and(Template::checks_status) {
        logic.constant(true)
    } else {
        scope.status(&Function::Success)
    };
    match condition {
        Some(written) if !implied.is_false() => {
            logic.and(&implied, &template(scope, written).is_truthy(logic))
        }
        _ => implied,
    }
}

pub fn template(scope: &impl Scope, template: &Template<'_>) -> Cases {
    if let [only] = &template.pieces[..] {
        return piece(scope, only);
    }
    let pieces = template.pieces.iter();
    let pieces: Vec<Cases> = pieces.map(|each| piece(scope, each)).collect();
    combine(scope, &pieces, |values| concatenate(scope.logic(), values))
}

fn piece(scope: &impl Scope, piece: &Piece<'_>) -> Cases {
    match piece {
        Piece::Text(text) => Cases::text(scope.logic(), *text),
        Piece::Expression(parsed) => expression(scope, &parsed.tree),
    }
}

/// Text around an expression makes a string, which is truthy whatever the expression gave.
fn concatenate(logic: &Logic, values: &[Value]) -> Cases {
    let mut text = String::new();
    for value in values {
        let Value::Known(known) = value else {
            let words = values.iter().map(|value| Word {
                when: logic.constant(true),
                text: value.name(),
            });
            return Cases::words(logic, words.collect(), ListForm::Text);
        };
        text += &known.sema().to_string();
    }
    Cases::text(logic, text)
}

fn expression(scope: &impl Scope, tree: &SpannedExpr<'_>) -> Cases {
    let logic = scope.logic();
    match &tree.inner {
        Expr::Context(path) => context(scope, &path.parts)
            .unwrap_or_else(|| Cases::opaque(logic, tree.origin.raw.to_lowercase())),
        // `!` is the only unary operator.
        Expr::UnExpr { expr, .. } => {
            Cases::boolean(logic, &expression(scope, expr).is_truthy(logic).not())
        }
        Expr::BinExpr(binary) => {
            let left = expression(scope, &binary.lhs);
            let right = expression(scope, &binary.rhs);
            // As in JavaScript, `&&` and `||` give one of their operands, and not a Boolean.
            match &binary.op {
                BinOp::And => Cases::choose(logic, &left.is_truthy(logic), &right, &left),
                BinOp::Or => Cases::choose(logic, &left.is_truthy(logic), &left, &right),
                comparison => Cases::boolean(logic, &left.compare(logic, comparison, &right)),
            }
        }
        // The status functions are the only ones that take no argument.
        Expr::Call(Call { func, args }) if args.is_empty() => {
            Cases::boolean(logic, &scope.status(func))
        }
        Expr::Call(Call { func, args }) => {
            let args: Vec<Cases> = args.iter().map(|arg| expression(scope, arg)).collect();
            combine(scope, &args, |values| functions::call(logic, func, values))
        }
        other => match other.consteval() {
            Some(value) => Cases::known(logic, value),
            None => Cases::opaque(logic, tree.origin.raw),
        },
    }
}

/// The value of a path such as `needs.changes.result`, or `None` if it cannot be known.
fn context(scope: &impl Scope, parts: &[SpannedExpr<'_>]) -> Option<Cases> {
    let (head, tail) = parts.split_first()?;
    let keys: Vec<String> = tail.iter().map(expression::key).collect::<Option<_>>()?;
    let keys: Vec<&str> = keys.iter().map(String::as_str).collect();
    match expression::key(head) {
        Some(root) => scope.context(&root, &keys),
        None => Some(property_of_result(scope, head, &keys)),
    }
}

/// The value of a path that starts with a computed value, such as `fromJSON(text).name`.
fn property_of_result(scope: &impl Scope, head: &SpannedExpr<'_>, keys: &[&str]) -> Cases {
    let logic = scope.logic();
    combine(scope, &[expression(scope, head)], |values| {
        match &values[0] {
            Value::Known(known) if !keys.contains(&"*") => {
                Cases::known(logic, functions::property(known.clone(), keys))
            }
            other => Cases::opaque(logic, format!("{}.{}", other.name(), keys.join("."))),
        }
    })
}

/// One value for each argument, and the condition under which they arise together.
struct Combination {
    when: Bdd,
    values: Vec<Value>,
}

/// Applies `function` to each possible combination of the arguments' values.
fn combine(scope: &impl Scope, args: &[Cases], function: impl Fn(&[Value]) -> Cases) -> Cases {
    let logic = scope.logic();
    let mut combinations = vec![Combination {
        when: logic.constant(true),
        values: Vec::new(),
    }];
    for arg in args {
        combinations = extend_combinations(logic, &combinations, arg);
        if combinations.len() > MAX_COMBINATIONS {
            let name = format!("a value in {} with {} parts", scope.job_id(), args.len());
            return Cases::opaque(logic, name);
        }
    }
    let mut results = Vec::new();
    for combination in &combinations {
        results.extend(function(&combination.values).within(logic, &combination.when));
    }
    Cases::merge(logic, results)
}

/// Each combination with each value of one more argument, where the two can arise together.
fn extend_combinations(logic: &Logic, so_far: &[Combination], arg: &Cases) -> Vec<Combination> {
    let mut extended = Vec::new();
    for combination in so_far {
        for Case { when, value } in arg.within(logic, &combination.when) {
            if !when.is_false() {
                let mut values = combination.values.clone();
                values.push(value);
                extended.push(Combination { when, values });
            }
        }
    }
    extended
}
