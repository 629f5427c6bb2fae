//! The installed packages, one by one, and what a difference in one of them reaches.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::node::{Node, Unnamed};

/// The recorder gives these names to a look at all packages, and at all entry points.
const ANY_PACKAGE: &str = "*";
pub(crate) const ANY_ENTRY_POINT: &str = "*entry-points";

/// These read what is installed in ways of their own, which the recorder does not follow.
pub(crate) const OTHER_READERS: [&str; 2] = ["importlib_metadata", "pkg_resources"];

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Package {
    /// Its name and version, as in `django-5.2`.
    pub release: String,
    /// The top-level names under which it is imported.
    modules: BTreeSet<String>,
    /// Whether it has other entry points than commands.
    has_entry_points: bool,
    /// Whether it can act without being imported by name, or nothing is known of it.
    pub(crate) reaches_all: bool,
}

impl Package {
    /// `record` and `entry_points` are the texts of the files `RECORD` and `entry_points.txt`.
    pub fn describe(release: String, record: Option<&str>, entry_points: &str) -> Self {
        let paths = record.iter().flat_map(|text| text.lines());
        let paths: Vec<&str> = paths
            .map(|line| line.split(',').next().unwrap_or_default().trim_matches('"'))
            .collect();
        let modules: BTreeSet<String> = paths
            .iter()
            .filter_map(|path| top_level_name(path))
            .collect();
        let groups: Vec<&str> = entry_points
            .lines()
            .filter_map(|line| Some(line.trim().strip_prefix('[')?.strip_suffix(']')?.trim()))
            .filter(|group| !matches!(*group, "console_scripts" | "gui_scripts"))
            .collect();
        // Python runs a `.pth` file as it starts, and the system's loader finds a library by itself.
        let runs_at_start = paths.iter().any(|path| path.ends_with(".pth"));
        let is_only_native = paths.iter().any(|path| path.contains(".so"))
            && !paths.iter().any(|path| {
                path.ends_with(".py") || path.contains(".cpython-") || path.contains(".abi3.")
            });
        Self {
            reaches_all: record.is_none()
                || runs_at_start
                || is_only_native
                || groups.contains(&"pytest11"),
            has_entry_points: !groups.is_empty(),
            modules,
            release,
        }
    }

    pub(crate) fn own_node(&self) -> Node {
        asked_about(self.release.split('-').next().unwrap_or_default())
    }

    /// What differs when this package comes or goes.
    pub(crate) fn nodes(&self) -> Vec<Node> {
        let mut nodes = vec![
            self.own_node(),
            asked_about(ANY_PACKAGE),
            Node::Any(Unnamed::Child),
        ];
        nodes.extend(self.has_entry_points.then(|| asked_about(ANY_ENTRY_POINT)));
        let names = self.modules.iter().map(String::as_str).chain(OTHER_READERS);
        nodes.extend(names.map(|name| Node::ModuleName(name.to_owned())));
        nodes
    }
}

/// Letter case, and the kind of separator, make no difference in a package's name.
pub(crate) fn asked_about(name: &str) -> Node {
    let words: Vec<&str> = name
        .split(['-', '_', '.'])
        .filter(|word| !word.is_empty())
        .collect();
    Node::Package(words.join("_").to_lowercase())
}

/// Any folder can be imported, as a namespace package.
fn top_level_name(path: &str) -> Option<String> {
    let name = match path.split_once('/') {
        Some((folder, _)) => folder,
        None => path.split('.').next()?,
    };
    let is_name = !name.is_empty() && !name.contains(['.', '-']) && name != "__pycache__";
    is_name.then(|| name.to_owned())
}
