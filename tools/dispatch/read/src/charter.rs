//! What `.kittify` says: which packs and profiles are in use, the project's languages, and its rules.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use gw_files::input;
use gw_files::yaml::{Node, Value};

use crate::{Profile, words};

pub const ACTIVATION_KEY: &str = "activated_agent_profiles";

/// Tools whose name in an interview's answers gives a language away.
const LANGUAGE_SIGNS: [(&str, &str); 8] = [
    ("python", "python pytest mypy ruff"),
    ("typescript", "typescript tsc"),
    ("javascript", "javascript jest node npm pnpm yarn"),
    ("rust", "rust cargo rustc"),
    ("java", "java junit gradle maven"),
    ("swift", "swift xctest"),
    ("ruby", "ruby rspec rails"),
    ("php", "php phpunit"),
];

#[derive(Debug, Default)]
pub struct Charter {
    pub org_packs: Vec<PathBuf>,
    /// `None` activates all.
    activated: Option<Vec<String>>,
    /// Empty if unknown.
    languages: Vec<String>,
    pub(crate) has_yaml: bool,
    pub(crate) markdown: Option<String>,
    /// Id, title and description.
    pub(crate) directives: Vec<[String; 3]>,
    /// Actions whose full context an agent has had already.
    pub(crate) briefed_actions: HashSet<String>,
}

fn tree(path: &Path) -> Result<Option<Node>> {
    let parse = |text: String| Node::parse(&text).map_err(|error| error.in_file(path));
    let root = path
        .exists()
        .then(|| parse(input::text(path)?))
        .transpose()?;
    ensure!(
        root.as_ref()
            .is_none_or(|it| matches!(it.value, Value::Map(_) | Value::Null)),
        "{}:1: make it a mapping",
        path.display()
    );
    Ok(root)
}

fn at<'a>(root: Option<&'a Node>, path: &str) -> Option<&'a Node> {
    path.split('.')
        .try_fold(root?, |node, key| node.get(key))
        .filter(|node| node.value != Value::Null)
}

fn texts(list: &Node) -> Vec<String> {
    list.items()
        .iter()
        .filter_map(Node::text)
        .map(String::from)
        .collect()
}

impl Charter {
    pub fn load(root: &Path) -> Result<Self> {
        let file = |name: &str| root.join(".kittify").join(name);
        let (config, yaml) = (
            tree(&file("config.yaml"))?,
            tree(&file("charter/charter.yaml"))?,
        );
        let (config, yaml) = (config.as_ref(), yaml.as_ref());
        let pointed = at(config, "charter").and_then(Node::text).map(|name| match root.join(name) {
            usual if usual == file("charter/charter.yaml") && yaml.is_some() => Ok(yaml.cloned()),
            other => tree(&other)?
                .with_context(|| {
                    format!("`charter:` in .kittify/config.yaml names {name}, which does not exist; correct it")
                })
                .map(Some),
        });
        let pointed = pointed.transpose()?.flatten();
        let activated = at(pointed.as_ref().or(config), ACTIVATION_KEY);
        ensure!(
            activated.is_none_or(|it| matches!(it.value, Value::List(_))),
            "make `{ACTIVATION_KEY}` a list of profile ids"
        );

        let packs = ["charter_packs.org.packs", "doctrine.org.packs"]
            .into_iter()
            .filter_map(|path| at(config, path))
            .flat_map(Node::items);
        let directive = |it: &Node| {
            ["id", "title", "description"].map(|key| {
                it.get(key)
                    .and_then(Node::text)
                    .unwrap_or_default()
                    .trim()
                    .to_owned()
            })
        };
        let state: Option<serde_json::Value> = input::text(&file("charter/context-state.json"))
            .ok()
            .and_then(|text| serde_json::from_str(&text).ok());
        Ok(Self {
            org_packs: packs
                .map(|pack| pack_folder(root, pack))
                .collect::<Result<_>>()?,
            activated: activated.map(texts),
            languages: match at(yaml, "catalog.languages") {
                Some(listed) => texts(listed)
                    .iter()
                    .map(|name| name.trim().to_lowercase())
                    .collect(),
                None => inferred_languages(at(
                    tree(&file("charter/interview/answers.yaml"))?.as_ref(),
                    "answers",
                )),
            },
            has_yaml: yaml.is_some(),
            markdown: file("charter/charter.md")
                .exists()
                .then(|| input::text(&file("charter/charter.md")))
                .transpose()?,
            directives: at(yaml, "directives.directives")
                .into_iter()
                .flat_map(Node::items)
                .map(directive)
                .collect(),
            briefed_actions: state
                .iter()
                .filter_map(|state| state["actions"].as_object())
                .flat_map(|actions| actions.keys().cloned())
                .collect(),
        })
    }

    /// Every request then goes to the generic agent.
    pub fn is_empty(&self) -> bool {
        !self.has_yaml && self.org_packs.is_empty() && self.activated.is_none()
    }

    /// The activated id that differs from this one in case or spacing alone, and so does not activate it.
    pub fn near_miss(&self, id: &str) -> Option<&String> {
        let activated = self
            .activated
            .as_ref()
            .filter(|ids| ids.iter().all(|it| it != id))?;
        activated
            .iter()
            .find(|it| it.trim().eq_ignore_ascii_case(id.trim()))
    }

    /// Why the router must not see this profile.
    pub(crate) fn bars(&self, profile: &Profile) -> Option<&'static str> {
        let mut scope = profile
            .languages
            .iter()
            .filter(|name| !matches!(name.as_str(), "any" | "all"))
            .peekable();
        if self
            .activated
            .as_ref()
            .is_some_and(|ids| !ids.contains(&profile.id))
        {
            return Some("it is not activated");
        }
        (scope.peek().is_some()
            && !self.languages.is_empty()
            && !scope.any(|name| self.languages.contains(name)))
        .then_some("it is for other languages")
    }
}

fn pack_folder(root: &Path, pack: &Node) -> Result<PathBuf> {
    let place = || format!(".kittify/config.yaml:{}", pack.line);
    let written = pack
        .get("local_path")
        .and_then(Node::text)
        .with_context(|| format!("{}: give this pack a `local_path`", place()))?;
    let expanded = shellexpand::full_with_context(
        written,
        || std::env::home_dir()?.into_os_string().into_string().ok(),
        |name| std::env::var(name).map(Some),
    )
    .with_context(|| format!("{}: set the variable in {written:?}", place()))?;
    Ok(root
        .join(&*expanded)
        .join(pack.get("subdir").and_then(Node::text).unwrap_or_default()))
}

fn inferred_languages(answers: Option<&Node>) -> Vec<String> {
    let named_in = |nodes: &mut dyn Iterator<Item = &Node>| -> Vec<String> {
        let text = nodes
            .flat_map(texts)
            .collect::<Vec<_>>()
            .join(" ")
            .to_lowercase();
        let is_named = |signs: &str| words::split(&text).any(|word| words::is_among(word, signs));
        LANGUAGE_SIGNS
            .into_iter()
            .filter(|(_, signs)| is_named(signs))
            .map(|(language, _)| language.into())
            .collect()
    };
    let declared = named_in(&mut at(answers, "languages_frameworks").into_iter());
    if declared.is_empty() {
        named_in(
            &mut answers
                .into_iter()
                .flat_map(Node::entries)
                .map(|(_, answer)| answer),
        )
    } else {
        declared
    }
}
