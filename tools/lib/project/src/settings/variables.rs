//! Environment variables in coverage.py's settings: `$NAME`, `${NAME}`, `${NAME?}`,
//! `${NAME-default}`, and `$$` for a dollar sign.

/// Looks an environment variable up by its name.
pub type Environment<'a> = &'a dyn Fn(&str) -> Option<String>;

/// Stands for a variable that is not set here and has no default. coverage.py would put nothing in
/// its place, but the job that ran the tests may well have set it.
pub(crate) const UNKNOWN: char = '\0';

/// One use of a variable.
struct Reference<'a> {
    name: &'a str,
    default: Option<&'a str>,
    /// The text that follows it.
    rest: &'a str,
}

pub(crate) fn substitute(text: &str, environment: Environment<'_>) -> String {
    let mut result = String::new();
    let mut rest = text;
    while let Some((before, after)) = rest.split_once('$') {
        result.push_str(before);
        let Some(reference) = reference(after) else {
            result.push('$');
            rest = after.strip_prefix('$').unwrap_or(after);
            continue;
        };
        match (environment(reference.name), reference.default) {
            (Some(value), _) => result.push_str(&value),
            (None, Some(default)) => result.push_str(default),
            (None, None) => result.push(UNKNOWN),
        }
        rest = reference.rest;
    }
    result + rest
}

/// Reads the reference that follows a dollar sign, if one does.
fn reference(text: &str) -> Option<Reference<'_>> {
    let Some(braced) = text.strip_prefix('{') else {
        let (name, rest) = leading_word(text)?;
        return Some(Reference {
            name,
            default: None,
            rest,
        });
    };
    let (name, after_name) = leading_word(braced)?;
    if let Some(with_default) = after_name.strip_prefix('-') {
        let (default, rest) = with_default.split_once('}')?;
        return Some(Reference {
            name,
            default: Some(default),
            rest,
        });
    }
    let rest = after_name
        .strip_prefix('?')
        .unwrap_or(after_name)
        .strip_prefix('}')?;
    Some(Reference {
        name,
        default: None,
        rest,
    })
}

fn leading_word(text: &str) -> Option<(&str, &str)> {
    let end = text.find(|c: char| !c.is_alphanumeric() && c != '_');
    match end.unwrap_or(text.len()) {
        0 => None,
        end => Some(text.split_at(end)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_form_is_replaced_and_other_dollar_signs_stay() {
        let environment = |name: &str| (name == "SET").then(|| "x".to_owned());
        let text = "$SET ${SET} ${SET?} ${SET-d} ${UNSET-d} $UNSET $$SET a$|b ${ c$";
        assert_eq!(
            substitute(text, &environment),
            "x x x x d \0 $SET a$|b ${ c$"
        );
    }
}
