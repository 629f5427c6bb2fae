//! Reads what the `.kittify` folder says about a project: which packs and profiles are in use, its
//! languages, and its charter, which is Spec Kitty's name for a project's own rules.

use std::collections::HashSet;
use std::fmt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use gw_files::input;
use gw_files::yaml::{Node, Value};

use crate::languages;
use crate::profile::Profile;

pub const ACTIVATION_KEY: &str = "activated_agent_profiles";

const CONFIG_FILE: &str = ".kittify/config.yaml";
const CHARTER_YAML_FILE: &str = ".kittify/charter/charter.yaml";
const CHARTER_MARKDOWN_FILE: &str = ".kittify/charter/charter.md";
const ANSWERS_FILE: &str = ".kittify/charter/interview/answers.yaml";
const STATE_FILE: &str = ".kittify/charter/context-state.json";

/// The config may list an organisation's packs under either of these keys.
const ORG_PACK_KEYS: [&str; 2] = ["charter_packs.org.packs", "doctrine.org.packs"];

#[derive(Debug, Default)]
pub struct Charter {
    /// The folders of profiles and rules that the project shares with its organisation.
    pub org_packs: Vec<PathBuf>,
    /// The ids of the profiles in use. Without such a list, all of them are.
    activated_ids: Option<Vec<String>>,
    /// The project's languages in lower case. The list is empty if they are unknown.
    languages: Vec<String>,
    /// Whether `charter.yaml` exists.
    pub(crate) has_yaml: bool,
    /// The text of `charter.md`, if it exists.
    pub(crate) markdown: Option<String>,
    pub(crate) directives: Vec<Directive>,
    /// The actions for which an agent has already been given the full context.
    pub(crate) briefed_actions: HashSet<String>,
}

/// One rule of the charter. A field that is missing from the file is empty.
#[derive(Debug)]
pub(crate) struct Directive {
    pub id: String,
    pub title: String,
    pub description: String,
}

/// Why the router must not see a profile.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Exclusion {
    NotActivated,
    OtherLanguages,
}

impl fmt::Display for Exclusion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::NotActivated => "it is not activated",
            Self::OtherLanguages => "it is for other languages",
        })
    }
}

impl Charter {
    /// Reads the files under `root`. Any of them may be missing, but a malformed one is an error.
    pub fn load(root: &Path) -> Result<Self> {
        let config = read_mapping(&root.join(CONFIG_FILE))?;
        let charter = read_mapping(&root.join(CHARTER_YAML_FILE))?;
        let config = config.as_ref();
        let charter = charter.as_ref();
        Ok(Self {
            activated_ids: activated_ids(root, config, charter)?,
            org_packs: org_packs(root, config)?,
            languages: project_languages(root, charter)?,
            has_yaml: charter.is_some(),
            markdown: read_if_present(&root.join(CHARTER_MARKDOWN_FILE))?,
            directives: directives(charter),
            briefed_actions: briefed_actions(root).unwrap_or_default(),
        })
    }

    /// Whether the project has set nothing up. Every request then goes to the generic agent.
    pub fn is_empty(&self) -> bool {
        !self.has_yaml && self.org_packs.is_empty() && self.activated_ids.is_none()
    }

    /// If `id` is not activated, finds an activated id that differs from it only in case or in the
    /// spaces around it, and so was probably meant for it.
    pub fn near_miss(&self, id: &str) -> Option<&String> {
        let activated_ids = self.activated_ids.as_ref()?;
        if activated_ids.iter().any(|activated| activated == id) {
            return None;
        }
        activated_ids
            .iter()
            .find(|activated| activated.trim().eq_ignore_ascii_case(id.trim()))
    }

    /// Returns why the router must not see this profile, or `None` if it may.
    pub(crate) fn exclusion(&self, profile: &Profile) -> Option<Exclusion> {
        if let Some(activated_ids) = &self.activated_ids
            && !activated_ids.contains(&profile.id)
        {
            return Some(Exclusion::NotActivated);
        }
        if self.languages.is_empty() {
            return None;
        }
        let mut names_a_language = false;
        for language in &profile.languages {
            if language == "any" || language == "all" {
                continue;
            }
            if self.languages.contains(language) {
                return None;
            }
            names_a_language = true;
        }
        if names_a_language {
            Some(Exclusion::OtherLanguages)
        } else {
            None
        }
    }
}

/// Reads the list of activated profiles. It is in the config, unless the config's `charter` key
/// names another file to hold it.
fn activated_ids(
    root: &Path,
    config: Option<&Node>,
    charter: Option<&Node>,
) -> Result<Option<Vec<String>>> {
    let Some(name) = lookup(config, "charter").and_then(Node::text) else {
        return activation_list(config);
    };
    let path = root.join(name);
    // The file that is named is usually the one that was read already.
    if charter.is_some() && path == root.join(CHARTER_YAML_FILE) {
        return activation_list(charter);
    }
    match read_mapping(&path)? {
        Some(named) => activation_list(Some(&named)),
        None => bail!("`charter:` in {CONFIG_FILE} names {name}, which does not exist; correct it"),
    }
}

fn activation_list(file: Option<&Node>) -> Result<Option<Vec<String>>> {
    let Some(list) = lookup(file, ACTIVATION_KEY) else {
        return Ok(None);
    };
    let Value::List(items) = &list.value else {
        bail!("make `{ACTIVATION_KEY}` a list of profile ids");
    };
    let ids = items.iter().filter_map(Node::text).map(String::from);
    Ok(Some(ids.collect()))
}

fn org_packs(root: &Path, config: Option<&Node>) -> Result<Vec<PathBuf>> {
    let mut folders = Vec::new();
    for key in ORG_PACK_KEYS {
        for pack in lookup(config, key).map(Node::items).unwrap_or_default() {
            folders.push(pack_folder(root, pack)?);
        }
    }
    Ok(folders)
}

/// A pack's `local_path` may start with `~`, and may hold environment variables.
fn pack_folder(root: &Path, pack: &Node) -> Result<PathBuf> {
    let line = pack.line;
    let Some(written) = pack.get("local_path").and_then(Node::text) else {
        bail!("{CONFIG_FILE}:{line}: give this pack a `local_path`");
    };
    let expanded =
        shellexpand::full_with_context(written, home_folder, |name| std::env::var(name).map(Some))
            .with_context(|| format!("{CONFIG_FILE}:{line}: set the variable in {written:?}"))?;
    let subfolder = pack.get("subdir").and_then(Node::text).unwrap_or_default();
    Ok(root.join(expanded.as_ref()).join(subfolder))
}

fn home_folder() -> Option<String> {
    std::env::home_dir()?.into_os_string().into_string().ok()
}

/// Takes the languages that the charter lists, or else infers them from the interview.
fn project_languages(root: &Path, charter: Option<&Node>) -> Result<Vec<String>> {
    if let Some(listed) = lookup(charter, "catalog.languages") {
        let names = listed.items().iter().filter_map(Node::text);
        return Ok(names.map(|name| name.trim().to_lowercase()).collect());
    }
    let interview = read_mapping(&root.join(ANSWERS_FILE))?;
    match lookup(interview.as_ref(), "answers") {
        Some(answers) => Ok(languages::infer(answers)),
        None => Ok(Vec::new()),
    }
}

fn directives(charter: Option<&Node>) -> Vec<Directive> {
    let Some(list) = lookup(charter, "directives.directives") else {
        return Vec::new();
    };
    let mut directives = Vec::new();
    for item in list.items() {
        directives.push(Directive {
            id: trimmed_text(item, "id"),
            title: trimmed_text(item, "title"),
            description: trimmed_text(item, "description"),
        });
    }
    directives
}

fn trimmed_text(mapping: &Node, key: &str) -> String {
    let text = mapping.get(key).and_then(Node::text).unwrap_or_default();
    text.trim().to_owned()
}

/// Returns `None` if the file is missing or damaged. That only makes the next context a full one.
fn briefed_actions(root: &Path) -> Option<HashSet<String>> {
    let text = input::text(&root.join(STATE_FILE)).ok()?;
    let state: serde_json::Value = serde_json::from_str(&text).ok()?;
    Some(state["actions"].as_object()?.keys().cloned().collect())
}

fn read_if_present(path: &Path) -> Result<Option<String>> {
    if path.exists() {
        Ok(Some(input::text(path)?))
    } else {
        Ok(None)
    }
}

/// Reads a YAML file that must be a mapping or empty. Returns `None` if it does not exist.
fn read_mapping(path: &Path) -> Result<Option<Node>> {
    let Some(text) = read_if_present(path)? else {
        return Ok(None);
    };
    let root = Node::parse(&text).map_err(|error| error.in_file(path))?;
    if !matches!(root.value, Value::Map(_) | Value::Null) {
        bail!("{}:1: make it a mapping", path.display());
    }
    Ok(Some(root))
}

/// Follows keys that are joined by dots. A missing file, a missing key and null all give `None`.
fn lookup<'a>(file: Option<&'a Node>, dotted_keys: &str) -> Option<&'a Node> {
    let mut node = file?;
    for key in dotted_keys.split('.') {
        node = node.get(key)?;
    }
    match node.value {
        Value::Null => None,
        _ => Some(node),
    }
}
