//! One agent profile, from its YAML.

use std::collections::HashSet;

use gw_files::yaml::{Error, Node, Value};

use crate::Layer;
use crate::words::is_among;

const KEYS: &str = "profile-id name purpose specialization roles role routing-priority specialization-context \
    collaboration model preferred-model effort applies-to-languages description schema-version avatar-image \
    capabilities max-concurrent-tasks mode-defaults initialization-declaration sentinel directive-references \
    tactic-references toolguide-references styleguide-references self-review-protocol excluding";

#[derive(Debug, Clone, Default)]
pub struct Profile {
    pub id: String,
    pub name: String,
    /// The first one, which is all that routing reads.
    pub role: String,
    pub priority: u8,
    pub keywords: Vec<Keyword>,
    pub languages: Vec<String>,
    pub model: Option<String>,
    pub effort: Option<String>,
    /// Labelled texts for the governance context.
    pub brief: Vec<(&'static str, String)>,
    pub layer: Layer,
    pub file: String,
}

#[derive(Debug, Clone)]
pub struct Keyword {
    pub written: String,
    pub lower_case: String,
    pub line: usize,
}

/// A file, over the built-in profile that it refines.
struct Fields<'a> {
    own: &'a Node,
    built_in: Option<&'a Node>,
}

/// Keys may be written with `_` or `-`.
fn child<'a>(node: &'a Node, key: &str) -> Option<&'a Node> {
    let is_key = |name: &str| {
        name.len() == key.len()
            && name
                .bytes()
                .zip(key.bytes())
                .all(|(own, wanted)| own == wanted || (own, wanted) == (b'_', b'-'))
    };
    node.entries()
        .iter()
        .find(|(name, _)| name.text().is_some_and(is_key))
        .map(|(_, value)| value)
        .filter(|value| value.value != Value::Null)
}

pub(crate) fn id_of(file: &Node) -> Option<&str> {
    child(file, "profile-id")?.text()
}

impl<'a> Fields<'a> {
    fn find(&self, path: &str) -> Result<Option<&'a Node>, Error> {
        let within = |root: &'a Node| {
            let Some((outer, inner)) = path.split_once('.') else {
                return Ok(child(root, path));
            };
            match child(root, outer) {
                Some(section) if !matches!(section.value, Value::Map(_)) => {
                    Err(section.error(format!("make `{outer}` a mapping")))
                }
                section => Ok(section.and_then(|section| child(section, inner))),
            }
        };
        Ok(within(self.own)?.or(self.built_in.map(within).transpose()?.flatten()))
    }

    fn text(&self, path: &str) -> Result<Option<String>, Error> {
        self.find(path)?
            .map(|node| {
                node.text()
                    .map(String::from)
                    .ok_or_else(|| node.error(format!("make `{path}` a string")))
            })
            .transpose()
    }

    fn required(&self, path: &str) -> Result<String, Error> {
        self.text(path)?
            .filter(|text| !text.trim().is_empty())
            .ok_or_else(|| self.own.error(format!("add `{path}`")))
    }

    fn list(&self, path: &str) -> Result<Vec<(&'a str, usize)>, Error> {
        let Some(node) = self.find(path)? else {
            return Ok(Vec::new());
        };
        let items: Option<Vec<_>> = node
            .items()
            .iter()
            .map(|item| Some((item.text()?, item.line)))
            .collect();
        items
            .filter(|_| matches!(node.value, Value::List(_)))
            .ok_or_else(|| node.error(format!("make `{path}` a list of strings")))
    }

    fn role(&self) -> Result<String, Error> {
        let first = match (child(self.own, "role"), child(self.own, "roles")) {
            (Some(both), Some(_)) => return Err(both.error("give `role` or `roles`, not both")),
            (Some(_), None) => self.text("role")?,
            (None, _) => self
                .list("roles")?
                .first()
                .map(|(role, _)| (*role).to_owned())
                .or(self.text("role")?),
        };
        first
            .map(|role| role.to_lowercase())
            .ok_or_else(|| self.own.error("add `roles`, with at least one"))
    }

    fn priority(&self) -> Result<u8, Error> {
        let Some(node) = self.find("routing-priority")? else {
            return Ok(50);
        };
        let number = node
            .text()
            .and_then(|text| text.trim().trim_end_matches(".0").parse().ok());
        number
            .filter(|number| *number <= 100)
            .ok_or_else(|| node.error("make `routing-priority` a whole number from 0 to 100"))
    }
}

impl Profile {
    pub(crate) fn read(
        own: &Node,
        built_in: Option<&Node>,
        layer: Layer,
        file: String,
    ) -> Result<Self, Error> {
        let mut seen = HashSet::new();
        for (key, _) in own.entries() {
            let name = key.text().unwrap_or_default().replace('_', "-");
            if !is_among(&name, KEYS) || !seen.insert(name.clone()) {
                return Err(key.error(format!(
                    "`{name}` is no key of a profile, or is given twice; remove it"
                )));
            }
        }
        let fields = Fields { own, built_in };
        if let Some(version) = fields
            .find("schema-version")?
            .filter(|it| !matches!(it.text(), Some("1.0" | "2")))
        {
            return Err(version.error("make `schema-version` \"1.0\" or \"2\""));
        }
        let keywords = [
            fields.list("specialization-context.domain-keywords")?,
            fields.list("collaboration.canonical-verbs")?,
        ]
        .concat();
        let brief = [
            ("Purpose", Some(fields.required("purpose")?)),
            (
                "Focus",
                Some(fields.required("specialization.primary-focus")?),
            ),
            (
                "Stays out of",
                fields.text("specialization.avoidance-boundary")?,
            ),
            (
                "Done when",
                fields.text("specialization.success-definition")?,
            ),
        ];
        Ok(Self {
            id: fields.required("profile-id")?,
            name: fields.required("name")?,
            role: fields.role()?,
            priority: fields.priority()?,
            keywords: keywords
                .into_iter()
                .map(|(text, line)| Keyword {
                    written: text.into(),
                    lower_case: text.to_lowercase(),
                    line,
                })
                .collect(),
            languages: fields
                .list("applies-to-languages")?
                .into_iter()
                .map(|(name, _)| name.trim().to_lowercase())
                .collect(),
            model: fields
                .text("model")?
                .or(fields.text("preferred-model")?)
                .filter(|model| !model.is_empty()),
            effort: fields.text("effort")?,
            brief: brief
                .into_iter()
                .filter_map(|(label, text)| Some((label, text?.trim().to_owned())))
                .collect(),
            layer,
            file,
        })
    }
}
