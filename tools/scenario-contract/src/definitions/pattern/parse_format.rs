//! Translates a format string of Python's `parse` package, such as `I pay {amount:d}`, into a
//! regular expression.

use super::fragments::{ANYTHING, DECIMAL, custom_type};
use crate::definitions::glue::ParameterTypes;
use crate::runner::Runner;

pub(super) fn translate(text: &str, types: &ParameterTypes) -> Result<String, String> {
    let mut regex = String::new();
    let mut rest = text;
    while let Some(at) = rest.find(['{', '}']) {
        regex += &regex::escape(&rest[..at]);
        if let Some(field) = leading_field(&rest[at..]) {
            regex += &format!("(?:{})", field_regex(field.format, types)?);
            rest = field.after;
        } else {
            // Any other brace is plain text, and a doubled one counts once.
            let (brace, after) = rest[at..].split_at(1);
            regex += &regex::escape(brace);
            rest = after.strip_prefix(brace).unwrap_or(after);
        }
    }
    Ok(regex + &regex::escape(rest))
}

struct Field<'a> {
    /// What follows the `:`, or an empty string if there is none.
    format: &'a str,
    /// The text after the closing brace.
    after: &'a str,
}

/// Reads `{name}` or `{name:format}` from the start of `text`. The name may be empty.
fn leading_field(text: &str) -> Option<Field<'_>> {
    let (inside, after) = text.strip_prefix('{')?.split_once('}')?;
    let (name, format) = inside.split_once(':').unwrap_or((inside, ""));
    if !name.chars().all(is_name_character) {
        return None;
    }
    Some(Field { format, after })
}

fn is_name_character(c: char) -> bool {
    c.is_alphanumeric() || "_.[]-".contains(c)
}

/// A format may end in a cardinality, as `cfparse` allows: `?` makes the value optional, and `+`
/// and `*` make it a list with commas.
fn field_regex(format: &str, types: &ParameterTypes) -> Result<String, String> {
    let without_cardinality = format.strip_suffix(['?', '*', '+']).unwrap_or(format);
    let cardinality = &format[without_cardinality.len()..];
    // Alignment, width and precision come before the type's name, and are ignored here.
    let name = without_cardinality.trim_start_matches(|c: char| !c.is_alphabetic() && c != '%');

    let one = type_regex(name, types)?;
    let list = format!(r"(?:{one})(?:\s*,\s*(?:{one}))*");
    Ok(match cardinality {
        "?" => format!("(?:{one})?"),
        "*" => format!("(?:{list})?"),
        "+" => list,
        _ => one,
    })
}

/// The built-in types are those under "Format Specification" in the `parse` package's README.
fn type_regex(name: &str, types: &ParameterTypes) -> Result<String, String> {
    if let Some(regex) = types.get(name) {
        return Ok(custom_type(regex.as_deref(), Runner::Behave));
    }
    Ok(match name {
        // An integer: decimal, hexadecimal, binary or octal.
        "d" => "[-+ ]?(?:[0-9]+|0[xX][0-9a-fA-F]+|0[bB][01]+|0[oO][0-7]+)".into(),
        // An integer with thousands separators.
        "n" => "[-+ ]?[0-9]{1,3}(?:[,.][0-9]{3})*".into(),
        // A number with a decimal point.
        "f" | "F" => r"[-+ ]?[0-9]*\.[0-9]+".into(),
        // A number that may have an exponent.
        "e" | "g" => format!("{DECIMAL}|(?i:nan|[-+]?inf)"),
        // A percentage.
        "%" => r"[-+ ]?[0-9]+(?:\.[0-9]+)?%".into(),
        // A binary, octal or hexadecimal number.
        "b" | "o" | "x" => "[-+ ]?(?:0[bBoOxX])?[0-9a-fA-F]+".into(),
        // ASCII letters.
        "l" => "[A-Za-z]+".into(),
        // The class of characters that has the same letter in a regular expression.
        "w" | "W" | "s" | "S" | "D" => format!(r"\{name}+"),
        // A field with no type.
        "" => ANYTHING.into(),
        // Dates and times, whose shape is not checked.
        "ti" | "te" | "tg" | "ta" | "tc" | "th" | "ts" | "tt" => ANYTHING.into(),
        _ if name.starts_with('%') => ANYTHING.into(),
        _ => {
            return Err(format!(
                "nothing registers the type `{name}`; add the folder that does to --steps"
            ));
        }
    })
}
