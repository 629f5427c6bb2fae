//! The runner's functions, such as `contains` and `fromJSON`, and access to a value's properties.

use biodivine_lib_bdd::Bdd;
use github_actions_expressions::call::{Call, Function};
use github_actions_expressions::{Evaluation, Expr, Origin, SpannedExpr};

use crate::model::logic::Logic;
use crate::model::value::{Cases, ListForm, Value, Word};

/// The result of a call. If it cannot be worked out, it is an opaque value named after the call.
pub fn call(logic: &Logic, function: &Function, args: &[Value]) -> Cases {
    match (function, args) {
        (Function::Contains, [Value::Words { words, form }, Value::Known(needle)]) => {
            Cases::boolean(logic, &list_contains(logic, words, *form, needle))
        }
        (Function::Contains, [Value::Known(Evaluation::Array(items)), Value::Opaque(name)]) => {
            let is_an_item = items
                .iter()
                .map(|item| logic.equals(name, &lower_case_text(item)));
            Cases::boolean(logic, &logic.any(is_an_item))
        }
        (Function::FromJSON, [Value::Words { words, .. }]) => {
            Cases::words(logic, words.clone(), ListForm::Array)
        }
        (Function::ToJSON | Function::Join, [Value::Words { words, .. }, ..]) => {
            Cases::words(logic, words.clone(), ListForm::Text)
        }
        _ => match call_with_known_arguments(function, args) {
            Some(result) => Cases::known(logic, result),
            None => {
                let names: Vec<String> = args.iter().map(Value::name).collect();
                Cases::opaque(logic, format!("{function:?}({})", names.join(", ")))
            }
        },
    }
}

/// `contains` looks for a whole item in an array, and for any substring in text.
fn list_contains(logic: &Logic, words: &[Word], form: ListForm, needle: &Evaluation) -> Bdd {
    let needle = lower_case_text(needle);
    let matching = words.iter().filter(|word| match form {
        ListForm::Array => word.text == needle,
        ListForm::Text => format!("\"{}\"", word.text).contains(&needle),
    });
    logic.any(matching.map(|word| word.when.clone()))
}

fn lower_case_text(value: &Evaluation) -> String {
    value.sema().to_string().to_lowercase()
}

/// The parser's crate evaluates calls on constants, so the arguments go back to it as constants.
fn call_with_known_arguments(function: &Function, args: &[Value]) -> Option<Evaluation> {
    let call = Call {
        func: *function,
        args: args.iter().map(as_constant).collect::<Option<_>>()?,
    };
    Expr::Call(call).consteval()
}

/// A known value as `fromJSON('...')`, which can spell arrays and objects as no literal can.
fn as_constant(value: &Value) -> Option<SpannedExpr<'static>> {
    let Value::Known(known) = value else {
        return None;
    };
    let json: serde_json::Value = known.clone().try_into().ok()?;
    Some(without_origin(Expr::Call(Call {
        func: Function::FromJSON,
        args: vec![without_origin(json.to_string().into())],
    })))
}

fn without_origin(inner: Expr<'static>) -> SpannedExpr<'static> {
    SpannedExpr {
        origin: Origin::new(0..0, ""),
        inner,
    }
}

/// Follows `keys` down into objects and arrays. What is not there is null, as for the runner.
pub fn property(mut value: Evaluation, keys: &[&str]) -> Evaluation {
    for key in keys {
        value = member(value, key).unwrap_or(Evaluation::Null);
    }
    value
}

fn member(value: Evaluation, key: &str) -> Option<Evaluation> {
    match value {
        Evaluation::Object(fields) => fields
            .into_iter()
            .find(|(name, _)| name.eq_ignore_ascii_case(key))
            .map(|(_, field)| field),
        Evaluation::Array(items) => items.into_iter().nth(key.parse().ok()?),
        _ => None,
    }
}
