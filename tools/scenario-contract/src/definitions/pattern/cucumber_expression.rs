//! Translates a Cucumber expression, such as `I pay {int} coin(s)`, into a regular expression.

use std::fmt::Display;

use cucumber_expressions::expand::IntoRegexCharIter;
use cucumber_expressions::{Expression, SingleExpression};

use super::fragments::{DECIMAL, custom_type};
use crate::definitions::glue::ParameterTypes;
use crate::runner::Runner;

const INTEGER: &str = r"-?[0-9]+";

/// The JVM also accepts commas between the digits.
const JVM_DECIMAL: &str = concat!(
    r"[-+]?",                      // a sign
    r"(?:[0-9,]*\.)?[0-9][0-9,]*", // 1,200 or 1,200.5
    r"(?:[Ee][-+]?[0-9]+)?",       // an exponent
);

const QUOTED: &str = concat!(
    r#""(?:[^"\\]|\\.)*""#, // text in double quotes, with escapes
    r"|'(?:[^'\\]|\\.)*'",  // or the same in single quotes
);

pub(super) fn translate(
    text: &str,
    runner: Runner,
    types: &ParameterTypes,
) -> Result<String, String> {
    let mut regex = String::new();
    for part in Expression::parse(text).map_err(advice)?.0 {
        if let SingleExpression::Parameter(parameter) = &part
            && let Some(own) = parameter_regex(*parameter.input, runner, types)?
        {
            regex += &format!("(?:{own})");
            continue;
        }
        for character in part.into_regex_char_iter() {
            regex.push(character.map_err(advice)?);
        }
    }
    Ok(regex)
}

/// Returns what `{name}` matches in this runner, or `None` where the `cucumber_expressions` crate's
/// own translation serves. That crate is the one that the Rust runner uses.
fn parameter_regex(
    name: &str,
    runner: Runner,
    types: &ParameterTypes,
) -> Result<Option<String>, String> {
    if let Some(regex) = types.get(name) {
        return Ok(Some(custom_type(regex.as_deref(), runner)));
    }
    let regex = match name {
        "int" | "long" | "short" | "byte" | "biginteger" if runner != Runner::Rust => INTEGER,
        "float" | "double" | "bigdecimal" if runner == Runner::CucumberJvm => JVM_DECIMAL,
        "float" | "double" | "bigdecimal" if runner != Runner::Rust => DECIMAL,
        "string" => QUOTED,
        "int" | "float" | "word" | "" => return Ok(None),
        _ => {
            return Err(format!(
                "nothing defines the type {{{name}}}; add the folder that does to --steps"
            ));
        }
    };
    Ok(Some(regex.into()))
}

fn advice(error: impl Display) -> String {
    let on_one_line = error.to_string().replace('\n', " ");
    format!("fix its Cucumber expression: {on_one_line}")
}
