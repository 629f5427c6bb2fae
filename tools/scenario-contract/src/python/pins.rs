//! Which release of a package the project installs, as far as its files say.

use regex::Regex;

use super::build_files::named_like;
use crate::files;

/// Each is a part of the name of a file or a folder that can limit a release.
const MANIFESTS: [&str; 5] = ["Pipfile", "pyproject", "requirements", "setup.", "tox.ini"];

/// The major, minor and patch numbers. One that may be as high as it likes is `u32::MAX`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Version(pub [u32; 3]);

/// It is `None` if nothing limits the release. A lock file outranks the manifests.
pub fn newest_allowed(package: &str) -> Option<Version> {
    let texts_of = |parts: &[&str]| {
        let paths = files::find(&named_like(parts), |_| true).unwrap_or_default();
        let texts = paths.into_iter().flat_map(|path| files::read(&path));
        texts
            .map(|text| text.to_lowercase().replace('_', "-"))
            .filter(|text| text.contains(package))
    };
    let locked = texts_of(&[".lock"]).find_map(|text| locked_in(&text, package));
    locked.or_else(|| {
        texts_of(&MANIFESTS)
            .filter_map(|text| limit_in(&text, package))
            .min()
    })
}

fn locked_in(text: &str, package: &str) -> Option<Version> {
    let pattern = format!(r#"name = "{package}"\s+version = "([0-9.]+)"#);
    let groups = Regex::new(&pattern).ok()?.captures(text)?;
    limit_of("==", &groups[1])
}

/// Reads `behave>=1,<1.3` and Poetry's `behave = "^1.2"`.
fn limit_in(text: &str, package: &str) -> Option<Version> {
    let requirement = format!(
        r#"(?m-u)^(?:[^#\n]*[\s"'])?{package}(?:\[[\w,]*\])? *(?:= *")?([<>=~^!0-9][<>=~^!0-9., *]*)"#
    );
    let requirement = regex::bytes::Regex::new(&requirement).ok()?;
    let groups = requirement.captures(text.as_bytes())?;
    let clauses = str::from_utf8(&groups[1]).ok()?.split(',');
    let limits = clauses.filter_map(|clause| {
        let (operator, number) = clause.split_at(clause.find(|it: char| it.is_ascii_digit())?);
        limit_of(operator.trim(), number.trim())
    });
    limits.min()
}

fn limit_of(operator: &str, number: &str) -> Option<Version> {
    let mut parts: Vec<u32> = number.split('.').map_while(|it| it.parse().ok()).collect();
    match operator {
        "" | "==" | "<=" => {}
        "^" => parts.truncate(1),
        "~" => parts.truncate(2),
        "~=" => drop(parts.pop()),
        "<" => {
            while parts.pop_if(|last| *last == 0).is_some() {}
            *parts.last_mut()? -= 1;
        }
        _ => return None,
    }
    Some(Version(
        [0, 1, 2].map(|index| parts.get(index).copied().unwrap_or(u32::MAX)),
    ))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_requirement_limits_the_release_from_above() {
        const ANY: u32 = u32::MAX;
        for (text, expected) in [
            ("behave==1.2.6", Some([1, 2, 6])),
            ("a = ['behave[toml] >=1, <1.3.0']", Some([1, 2, ANY])),
            ("behave~=1.2.6", Some([1, 2, ANY])),
            ("behave = \"^7.1\"", Some([7, ANY, ANY])),
            ("behave>=1.2.6", None),
            ("# behave==1.2.6\nallure-behave==1.0", None),
        ] {
            assert_eq!(limit_in(text, "behave"), expected.map(Version), "{text}");
        }
    }
}
