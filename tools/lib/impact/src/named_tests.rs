//! Tests that a user names in the config.

use serde::Deserialize;

use crate::targets::Target;

/// Each entry is a folder, a file or a node id, from the repository's root.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(from = "Vec<String>")]
pub struct NamedTests(Vec<String>);

impl From<Vec<String>> for NamedTests {
    fn from(entries: Vec<String>) -> Self {
        let tidy = |entry: &String| {
            let entry = entry.trim().trim_start_matches("./");
            entry.trim_end_matches('/').to_owned()
        };
        Self(entries.iter().map(tidy).collect())
    }
}

impl NamedTests {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// `node_id` is that of one case, with its parameters.
    pub fn has_case(&self, node_id: &str) -> bool {
        self.0.iter().any(|entry| holds(entry, node_id))
    }

    /// Whether any case of this test function is named.
    pub fn has_function(&self, function: &Target) -> bool {
        let node_id = function.to_string();
        self.0.iter().any(|entry| overlaps(entry, &node_id))
    }

    /// The entries that name none of these tests, as after a rename.
    pub fn unknown(&self, tests: &[&Target]) -> Vec<&str> {
        let is_known = |entry: &str| tests.iter().any(|it| overlaps(entry, &it.to_string()));
        let entries = self.0.iter().map(String::as_str);
        entries.filter(|entry| !is_known(entry)).collect()
    }
}

fn overlaps(one: &str, other: &str) -> bool {
    holds(one, other) || holds(other, one)
}

fn holds(outer: &str, inner: &str) -> bool {
    let rest = inner.strip_prefix(outer);
    rest.is_some_and(|rest| rest.is_empty() || rest.starts_with(['/', ':', '[']))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_entry_holds_what_is_inside_it_and_no_namesake() {
        let named = NamedTests::from(vec!["./web/".into(), "a.py::test_b[1]".into()]);
        assert!(named.has_case("web/test_c.py::test_d"));
        assert!(!named.has_case("website/test_c.py::test_d"));
        assert!(named.has_case("a.py::test_b[1]"));
        assert!(!named.has_case("a.py::test_b[2]"));
        let function = Target::parse("a.py::test_b");
        assert!(named.has_function(&function));
        assert_eq!(named.unknown(&[&function]), ["web"]);
    }
}
