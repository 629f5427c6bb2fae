//! Reads and checks one agent profile from its YAML.

use std::collections::HashSet;

use gw_files::yaml::{Error, Node, Value};

use crate::profile::{BriefItem, Keyword, Layer, Profile};

/// The top-level keys that Spec Kitty allows in a profile. Many of them are not read here.
const KEYS: &[&str] = &[
    "profile-id",
    "name",
    "purpose",
    "specialization",
    "roles",
    "role",
    "routing-priority",
    "specialization-context",
    "collaboration",
    "model",
    "preferred-model",
    "effort",
    "applies-to-languages",
    "description",
    "schema-version",
    "avatar-image",
    "capabilities",
    "max-concurrent-tasks",
    "mode-defaults",
    "initialization-declaration",
    "sentinel",
    "directive-references",
    "tactic-references",
    "toolguide-references",
    "styleguide-references",
    "self-review-protocol",
    "excluding",
];

/// The words in both of these lists count as keywords.
const KEYWORD_LISTS: [&str; 2] = [
    "specialization-context.domain-keywords",
    "collaboration.canonical-verbs",
];

const DEFAULT_PRIORITY: u8 = 50;
const MAX_PRIORITY: u8 = 100;

/// Reads the profile in `tree`. A field that it lacks is taken from `built_in`, which is the
/// built-in profile with the same id, if there is one.
pub(crate) fn read(
    tree: &Node,
    built_in: Option<&Node>,
    layer: Layer,
    file_name: &str,
) -> Result<Profile, Error> {
    check_keys(tree)?;
    let fields = Fields {
        own: tree,
        built_in,
    };
    fields.check_schema_version()?;
    Ok(Profile {
        keywords: fields.keywords()?,
        brief: fields.brief()?,
        id: fields.required_text("profile-id")?,
        name: fields.required_text("name")?,
        role: fields.role()?,
        priority: fields.priority()?,
        languages: fields.languages()?,
        model: fields.model()?,
        effort: fields.text("effort")?,
        layer,
        file: file_name.to_owned(),
    })
}

pub(crate) fn id_of(tree: &Node) -> Option<&str> {
    child(tree, "profile-id")?.text()
}

fn check_keys(tree: &Node) -> Result<(), Error> {
    let mut seen = HashSet::new();
    for (key, _) in tree.entries() {
        let name = key.text().unwrap_or_default().replace('_', "-");
        if !KEYS.contains(&name.as_str()) || seen.contains(&name) {
            let message = format!("`{name}` is no key of a profile, or is given twice; remove it");
            return Err(key.error(message));
        }
        seen.insert(name);
    }
    Ok(())
}

/// A profile's fields, laid over those of the built-in profile that it refines.
///
/// A field is named by a path, which is `KEY` or `SECTION.KEY`.
struct Fields<'a> {
    own: &'a Node,
    built_in: Option<&'a Node>,
}

struct ListItem<'a> {
    text: &'a str,
    line: usize,
}

impl<'a> Fields<'a> {
    fn check_schema_version(&self) -> Result<(), Error> {
        if let Some(version) = self.find("schema-version")?
            && !matches!(version.text(), Some("1.0" | "2"))
        {
            return Err(version.error("make `schema-version` \"1.0\" or \"2\""));
        }
        Ok(())
    }

    fn keywords(&self) -> Result<Vec<Keyword>, Error> {
        let mut keywords = Vec::new();
        for path in KEYWORD_LISTS {
            for ListItem { text, line } in self.list(path)? {
                keywords.push(Keyword {
                    written: text.into(),
                    lower_case: text.to_lowercase(),
                    line,
                });
            }
        }
        Ok(keywords)
    }

    fn brief(&self) -> Result<Vec<BriefItem>, Error> {
        let purpose = self.required_text("purpose")?;
        let focus = self.required_text("specialization.primary-focus")?;
        let mut brief = vec![brief_item("Purpose", &purpose), brief_item("Focus", &focus)];
        if let Some(boundary) = self.text("specialization.avoidance-boundary")? {
            brief.push(brief_item("Stays out of", &boundary));
        }
        if let Some(success) = self.text("specialization.success-definition")? {
            brief.push(brief_item("Done when", &success));
        }
        Ok(brief)
    }

    /// A profile gives either one `role` or a list of `roles`, of which the first counts.
    fn role(&self) -> Result<String, Error> {
        match child(self.own, "role") {
            Some(role) if child(self.own, "roles").is_some() => {
                return Err(role.error("give `role` or `roles`, not both"));
            }
            // The file's own `role` wins over a built-in profile's `roles`.
            Some(_) => {}
            None => {
                if let Some(first) = self.list("roles")?.first() {
                    return Ok(first.text.to_lowercase());
                }
            }
        }
        match self.text("role")? {
            Some(role) => Ok(role.to_lowercase()),
            None => Err(self.own.error("add `roles`, with at least one")),
        }
    }

    fn priority(&self) -> Result<u8, Error> {
        let Some(node) = self.find("routing-priority")? else {
            return Ok(DEFAULT_PRIORITY);
        };
        // A whole number may be written as `50.0`.
        let text = node.text().unwrap_or_default().trim();
        match text.trim_end_matches(".0").parse() {
            Ok(priority) if priority <= MAX_PRIORITY => Ok(priority),
            _ => Err(node.error(format!(
                "make `routing-priority` a whole number from 0 to {MAX_PRIORITY}"
            ))),
        }
    }

    fn languages(&self) -> Result<Vec<String>, Error> {
        let items = self.list("applies-to-languages")?;
        let names = items.iter().map(|item| item.text.trim().to_lowercase());
        Ok(names.collect())
    }

    fn model(&self) -> Result<Option<String>, Error> {
        let model = self.text("model")?;
        let preferred_model = self.text("preferred-model")?;
        Ok(model.or(preferred_model).filter(|name| !name.is_empty()))
    }

    fn required_text(&self, path: &str) -> Result<String, Error> {
        match self.text(path)? {
            Some(text) if !text.trim().is_empty() => Ok(text),
            _ => Err(self.own.error(format!("add `{path}`"))),
        }
    }

    fn text(&self, path: &str) -> Result<Option<String>, Error> {
        let Some(node) = self.find(path)? else {
            return Ok(None);
        };
        match node.text() {
            Some(text) => Ok(Some(text.to_owned())),
            None => Err(node.error(format!("make `{path}` a string"))),
        }
    }

    /// Reads a list of strings. One that is missing is empty.
    fn list(&self, path: &str) -> Result<Vec<ListItem<'a>>, Error> {
        let Some(node) = self.find(path)? else {
            return Ok(Vec::new());
        };
        list_of_strings(node).ok_or_else(|| node.error(format!("make `{path}` a list of strings")))
    }

    fn find(&self, path: &str) -> Result<Option<&'a Node>, Error> {
        if let Some(node) = find_in(self.own, path)? {
            return Ok(Some(node));
        }
        match self.built_in {
            Some(built_in) => find_in(built_in, path),
            None => Ok(None),
        }
    }
}

fn brief_item(label: &'static str, text: &str) -> BriefItem {
    BriefItem {
        label,
        text: text.trim().to_owned(),
    }
}

fn list_of_strings(node: &Node) -> Option<Vec<ListItem<'_>>> {
    let Value::List(items) = &node.value else {
        return None;
    };
    let mut strings = Vec::with_capacity(items.len());
    for item in items.iter() {
        strings.push(ListItem {
            text: item.text()?,
            line: item.line,
        });
    }
    Some(strings)
}

fn find_in<'a>(tree: &'a Node, path: &str) -> Result<Option<&'a Node>, Error> {
    let Some((section_name, key)) = path.split_once('.') else {
        return Ok(child(tree, path));
    };
    let Some(section) = child(tree, section_name) else {
        return Ok(None);
    };
    if !matches!(section.value, Value::Map(_)) {
        return Err(section.error(format!("make `{section_name}` a mapping")));
    }
    Ok(child(section, key))
}

/// Looks up a key in a mapping. A null value counts as missing.
fn child<'a>(mapping: &'a Node, key: &str) -> Option<&'a Node> {
    let (_, node) = mapping
        .entries()
        .iter()
        .find(|(name, _)| name.text().is_some_and(|written| spells_key(written, key)))?;
    match node.value {
        Value::Null => None,
        _ => Some(node),
    }
}

/// A file may write `_` wherever a key has `-`.
fn spells_key(written: &str, key: &str) -> bool {
    let with_hyphens = written
        .bytes()
        .map(|byte| if byte == b'_' { b'-' } else { byte });
    written.len() == key.len() && with_hyphens.eq(key.bytes())
}
