//! Finds the circles in a graph of imports, whatever the language.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

/// For each file, the files that it uses and the names that it takes from each.
#[derive(Debug, Default, PartialEq, Eq)]
pub(crate) struct Imports(BTreeMap<String, BTreeMap<String, BTreeSet<String>>>);

/// Files that all lead to each other. Circles that share a file count as one.
#[derive(Debug, PartialEq, Eq)]
pub struct Circle(Imports);

impl Imports {
    pub(crate) fn add(&mut self, user: &str, used: &str, name: &str) {
        if user != used {
            let uses = self.0.entry(user.to_owned()).or_default();
            let names = uses.entry(used.to_owned()).or_default();
            names.insert(name.to_owned());
        }
    }

    pub(crate) fn circles(&self) -> Vec<Circle> {
        let mut circles = Vec::new();
        for file in self.0.keys() {
            let mut members = self.reached_from(file);
            members.retain(|other| self.reached_from(other).contains(file.as_str()));
            // Every member finds the same circle, so only the first reports it.
            if members.first() == Some(&file.as_str()) {
                circles.push(Circle(self.among(&members)));
            }
        }
        circles
    }

    /// The result holds `start` only if some import leads back to it.
    fn reached_from<'a>(&'a self, start: &'a str) -> BTreeSet<&'a str> {
        let mut reached = BTreeSet::new();
        let mut waiting = vec![start];
        while let Some(file) = waiting.pop() {
            let Some(uses) = self.0.get(file) else {
                continue;
            };
            for used in uses.keys() {
                if reached.insert(used.as_str()) {
                    waiting.push(used);
                }
            }
        }
        reached
    }

    fn among(&self, members: &BTreeSet<&str>) -> Self {
        let mut kept = self.0.clone();
        kept.retain(|user, _| members.contains(user.as_str()));
        for uses in kept.values_mut() {
            uses.retain(|used, _| members.contains(used.as_str()));
        }
        Self(kept)
    }
}

impl Circle {
    pub fn members(&self) -> Vec<&str> {
        let Self(Imports(users)) = self;
        users.keys().map(String::as_str).collect()
    }
}

impl fmt::Display for Circle {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self(Imports(users)) = self;
        writeln!(out, "an import circle joins {}:", self.members().join(", "))?;
        for (user, uses) in users {
            for (used, names) in uses {
                let names: Vec<&str> = names.iter().map(String::as_str).collect();
                writeln!(out, "  {user} -> {used} ({})", names.join(", "))?;
            }
        }
        write!(
            out,
            "Make the arrows point one way: move what is shared to the lower file, or to a new \
             file that imports none of these."
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn circles(arrows: &[(&str, &str)]) -> Vec<Circle> {
        let mut imports = Imports::default();
        for (user, used) in arrows {
            imports.add(user, used, "Item");
        }
        imports.circles()
    }

    #[test]
    fn two_ways_to_one_file_are_no_circle() {
        assert_eq!(circles(&[("a", "b"), ("a", "c"), ("b", "c")]), []);
    }

    #[test]
    fn each_circle_is_reported_once_without_the_files_beside_it() {
        let found = circles(&[
            ("a", "b"),
            ("b", "c"),
            ("c", "d"),
            ("d", "b"),
            ("d", "e"),
            ("e", "f"),
            ("f", "e"),
        ]);
        let members: Vec<_> = found.iter().map(Circle::members).collect();
        assert_eq!(members, [vec!["b", "c", "d"], vec!["e", "f"]]);
    }

    #[test]
    fn the_message_names_the_circle_and_says_what_to_do() {
        let message = circles(&[("a", "b"), ("b", "a")])[0].to_string();
        let start =
            "an import circle joins a, b:\n  a -> b (Item)\n  b -> a (Item)\nMake the arrows";
        assert!(message.starts_with(start), "{message}");
    }
}
