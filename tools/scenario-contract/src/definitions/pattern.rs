//! Each runner's pattern syntax as a regular expression.

use std::collections::HashMap;

use cucumber_expressions::expand::IntoRegexCharIter;
use cucumber_expressions::{Expression, SingleExpression};

use super::{Definition, Runner, Syntax};

type Types = HashMap<String, Option<String>>;

const MAX_BYTES: usize = 4096;
const INTEGER: &str = r"-?[0-9]+";
const DECIMAL: &str = r"[-+]?(?:[0-9]*\.)?[0-9]+(?:[Ee][-+]?[0-9]+)?";
const QUOTED: &str = r#""(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'"#;
/// What a type takes when its own pattern is computed.
const ANYTHING: &str = "(?s:.+?)";

pub(super) fn ignores_case(definition: &Definition) -> bool {
    matches!(
        (&definition.syntax, definition.runner),
        (Syntax::Parse, Runner::PytestBdd)
    )
}

/// For the definition's text after its first `skipped` bytes.
pub(super) fn regex(
    definition: &Definition,
    skipped: usize,
    types: &Types,
) -> Result<String, String> {
    let text = definition
        .text
        .as_deref()
        .ok_or("its pattern is computed, so it cannot be checked; write it as a literal")?;
    if text.len() > MAX_BYTES {
        return Err(format!("its pattern is over {MAX_BYTES} bytes; shorten it"));
    }
    let text = &text[skipped..];
    Ok(match definition.syntax {
        Syntax::Literal => format!("^{}$", regex::escape(text)),
        Syntax::Expression => format!("^{}$", expression(text, definition.runner, types)?),
        Syntax::Parse => {
            format!(
                "(?s{})^{}$",
                if ignores_case(definition) { "i" } else { "" },
                parse_format(text, types)?
            )
        }
        Syntax::Regex { start, end } => format!(
            "{}(?:{}){}",
            if start { "^" } else { "" },
            foreign(text, definition.runner),
            if end { "$" } else { "" }
        ),
    })
}

fn expression(text: &str, runner: Runner, types: &Types) -> Result<String, String> {
    let fault = |error: &dyn std::fmt::Display| {
        format!(
            "fix its Cucumber expression: {}",
            error.to_string().replace('\n', " ")
        )
    };
    let mut regex = String::new();
    for part in Expression::parse(text).map_err(|error| fault(&error))?.0 {
        let own = match &part {
            SingleExpression::Parameter(parameter) => match *parameter.input {
                name if let Some(custom) = types.get(name) => Some(
                    custom
                        .as_deref()
                        .map_or(ANYTHING.into(), |it| foreign(it, runner)),
                ),
                "int" | "long" | "short" | "byte" | "biginteger" if runner != Runner::Rust => {
                    Some(INTEGER.into())
                }
                // The JVM also takes the thousands separator.
                "float" | "double" | "bigdecimal" if runner == Runner::CucumberJvm => Some(
                    DECIMAL
                        .replacen("[0-9]*", "[0-9,]*", 1)
                        .replacen("[0-9]+", "[0-9][0-9,]*", 1),
                ),
                "float" | "double" | "bigdecimal" if runner != Runner::Rust => Some(DECIMAL.into()),
                "string" => Some(QUOTED.into()),
                "int" | "float" | "word" | "" => None,
                name => {
                    return Err(format!(
                        "nothing defines the type {{{name}}}; add the folder that does to --steps"
                    ));
                }
            },
            _ => None,
        };
        regex += &own.map_or_else(
            || {
                part.into_regex_char_iter()
                    .collect::<Result<String, _>>()
                    .map_err(|error| fault(&error))
            },
            |it| Ok(format!("(?:{it})")),
        )?;
    }
    Ok(regex)
}

/// `{name:type}`, with `{{` for a brace.
fn parse_format(mut rest: &str, types: &Types) -> Result<String, String> {
    let mut regex = String::new();
    while let Some(at) = rest.find(['{', '}']) {
        regex += &regex::escape(&rest[..at]);
        let (brace, after) = rest[at..].split_at(1);
        let field = after.split_once('}').filter(|(field, _)| {
            brace == "{"
                && !after.starts_with('{')
                && field.split(':').next().is_some_and(|name| {
                    name.chars()
                        .all(|c| c.is_alphanumeric() || "_.[]-".contains(c))
                })
        });
        rest = match field {
            Some((field, after)) => {
                regex += &format!(
                    "(?:{})",
                    parse_field(
                        field.split_once(':').map_or("", |(_, format)| format),
                        types
                    )?
                );
                after
            }
            None => {
                regex += &regex::escape(brace);
                after.strip_prefix(brace).unwrap_or(after)
            }
        };
    }
    Ok(regex + &regex::escape(rest))
}

fn parse_field(format: &str, types: &Types) -> Result<String, String> {
    let (name, count) = format
        .strip_suffix(['?', '*', '+'])
        .map_or((format, ""), |name| (name, &format[name.len()..]));
    // Alignment, width and precision come first.
    let one = match name.trim_start_matches(|c: char| !c.is_alphabetic() && c != '%') {
        name if let Some(custom) = types.get(name) => custom
            .as_deref()
            .map_or(ANYTHING.into(), |it| foreign(it, Runner::Behave)),
        "d" => "[-+ ]?(?:[0-9]+|0[xX][0-9a-fA-F]+|0[bB][01]+|0[oO][0-7]+)".into(),
        "n" => "[-+ ]?[0-9]{1,3}(?:[,.][0-9]{3})*".into(),
        "f" | "F" => r"[-+ ]?[0-9]*\.[0-9]+".into(),
        "e" | "g" => format!("{DECIMAL}|(?i:nan|[-+]?inf)"),
        "%" => r"[-+ ]?[0-9]+(?:\.[0-9]+)?%".into(),
        "b" | "o" | "x" => "[-+ ]?(?:0[bBoOxX])?[0-9a-fA-F]+".into(),
        "l" => "[A-Za-z]+".into(),
        class @ ("w" | "W" | "s" | "S" | "D") => format!(r"\{class}+"),
        "" | "ti" | "te" | "tg" | "ta" | "tc" | "th" | "ts" | "tt" => ANYTHING.into(),
        date if date.starts_with('%') => ANYTHING.into(),
        other => {
            return Err(format!(
                "nothing registers the type `{other}`; add the folder that does to --steps"
            ));
        }
    };
    let many = format!(r"(?:{one})(?:\s*,\s*(?:{one}))*");
    Ok(match count {
        "?" => format!("(?:{one})?"),
        "*" => format!("(?:{many})?"),
        "+" => many,
        _ => one,
    })
}

/// Java, Python and JavaScript take as plain text some marks that mean something here, or are errors.
fn foreign(mut rest: &str, runner: Runner) -> String {
    if runner == Runner::Rust {
        return rest.into();
    }
    let (mut regex, mut in_class) = (String::new(), false);
    while let Some(c) = rest.chars().next() {
        rest = &rest[c.len_utf8()..];
        let repeat = rest.split_once('}').filter(|(count, _)| {
            c == '{' && !count.is_empty() && count.chars().all(|c| c.is_ascii_digit() || c == ',')
        });
        match (c, rest.chars().next()) {
            ('\\', Some('Q')) if runner == Runner::CucumberJvm => {
                let (quoted, after) = rest[1..].split_once(r"\E").unwrap_or((&rest[1..], ""));
                (regex, rest) = (regex + &regex::escape(quoted), after);
            }
            ('\\', Some(next)) => {
                regex += &if next == 'Z' {
                    r"\z".into()
                } else if next.is_ascii_alphanumeric() {
                    format!("\\{next}")
                } else {
                    regex::escape(&next.to_string())
                };
                rest = &rest[next.len_utf8()..];
            }
            ('[', _) if in_class && runner != Runner::CucumberJvm => regex += r"\[",
            ('{', _) if repeat.is_none() && !regex.ends_with(r"\p") => regex += r"\{",
            _ => {
                in_class = if matches!(c, '[' | ']') {
                    c == '['
                } else {
                    in_class
                };
                regex.push(c);
            }
        }
    }
    regex
}
