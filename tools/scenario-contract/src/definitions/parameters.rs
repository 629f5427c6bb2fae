//! Whether the runner's call of a step's function fits its parameters.

use std::sync::LazyLock;

use regex::Regex;

use super::definition::{Definition, Parameter, Parameters, Syntax};

/// The group is the name of a `parse` format's field. A doubled brace is matched so as to be passed over.
static FIELD: LazyLock<Regex> = LazyLock::new(|| pattern(r"\{\{|\{([^{}:]*)(?::[^{}]*)?\}"));
/// The group is a parameter of a Cucumber expression. An escaped character is matched so as to be passed over.
static PARAMETER: LazyLock<Regex> = LazyLock::new(|| pattern(r"\\.|(\{[^{}]*\})"));

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the pattern is valid")
}

impl Definition {
    /// Says why a step cannot call the function. A step's table or doc string is its attachment.
    pub fn why_a_call_fails(&self, has_attachment: bool) -> Option<String> {
        let text = self.text.as_deref()?;
        match (self.parameters.as_ref()?, self.syntax) {
            (Parameters::Named(parameters), Syntax::Parse) => mismatch_of_names(text, parameters),
            (&Parameters::Counted(taken), Syntax::Expression) => {
                let in_pattern = PARAMETER
                    .captures_iter(text)
                    .filter(|found| found.get(1).is_some());
                let passed = in_pattern.count() + usize::from(has_attachment);
                let fits = taken == passed || taken == passed + 1;
                (!fits).then(|| {
                    format!("a step passes {passed} values, and the function takes {taken}")
                })
            }
            _ => None,
        }
    }
}

fn mismatch_of_names(format: &str, parameters: &[Parameter]) -> Option<String> {
    let found = FIELD.captures_iter(format);
    let fields: Vec<&str> = found
        .filter_map(|found| Some(found.get(1)?.as_str()))
        .collect();
    // A field with no plain name is passed by its position, or under another name.
    let is_plain = |field: &&str| {
        field.starts_with(char::is_alphabetic)
            && field
                .chars()
                .all(|letter| letter.is_alphanumeric() || letter == '_')
    };
    if !fields.iter().all(is_plain) {
        return None;
    }
    let is_taken = |field: &&&str| parameters.iter().any(|parameter| parameter.name == **field);
    if let Some(field) = fields.iter().find(|field| !is_taken(field)) {
        return Some(format!(
            "the function has no parameter for the field `{field}`"
        ));
    }
    let mut required = parameters.iter().filter(|parameter| !parameter.has_default);
    let unfilled = required.find(|parameter| !fields.contains(&parameter.name.as_str()))?;
    Some(format!(
        "the pattern has no field for the parameter `{}`",
        unfilled.name
    ))
}
