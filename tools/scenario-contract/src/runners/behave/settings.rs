//! behave's own config: `behave.ini`, or its section of another file.

use std::path::{Path, PathBuf};

use gw_project::ToolSection;

use crate::files;
use crate::gherkin::Keywords;

/// behave reads all of these, and a key in an earlier one wins.
const FILES: [(&str, &str); 5] = [
    ("behave.ini", "behave"),
    (".behaverc", "behave"),
    ("setup.cfg", "behave"),
    ("tox.ini", "behave"),
    ("pyproject.toml", "tool.behave"),
];

pub(super) struct Settings {
    pub paths: Vec<PathBuf>,
    /// behave refuses to run if one of its `paths` is not there.
    pub missing_path: Option<String>,
    pub steps_folder: String,
    pub environment_file: String,
    pub loads_subfolders: bool,
    pub language: Option<&'static Keywords>,
    /// A scenario runs only if it matches all of these expressions.
    pub tags: Vec<String>,
    /// Whether it also selects by the names of files or scenarios.
    pub selects_by_name: bool,
}

impl Settings {
    /// behave reads the folder that it is run in, which is taken to be the nearest with settings.
    pub fn around(place: &Path) -> Self {
        let mut sections: Vec<ToolSection> = Vec::new();
        let mut base = PathBuf::new();
        for folder in files::folders_up_to_the_root(place) {
            sections.extend(
                FILES
                    .iter()
                    .filter_map(|(file, section)| ToolSection::read(&folder, file, section)),
            );
            if !sections.is_empty() {
                base = folder;
                break;
            }
        }
        let lines = |key: &str| {
            sections
                .iter()
                .find_map(|section| section.lines(key))
                .unwrap_or_default()
        };
        let value = |key: &str| lines(key).into_iter().next().unwrap_or_default();

        // A stage has steps and hooks of its own, such as `product_steps`.
        let stage = value("stage");
        let prefix = if stage.is_empty() {
            stage
        } else {
            format!("{stage}_")
        };
        let mut tags = lines("tags");
        if tags.is_empty() {
            tags = lines("default_tags");
        }
        // A path can also be a list of features, a glob, or a file with a line.
        let is_missing =
            |path: &String| !path.contains(['@', '*', ':']) && !base.join(path).exists();
        Self {
            missing_path: lines("paths").into_iter().find(is_missing),
            paths: lines("paths")
                .iter()
                .map(PathBuf::from)
                .filter(|path| path.exists())
                .collect(),
            steps_folder: format!("{prefix}steps"),
            environment_file: format!("{prefix}environment.py"),
            loads_subfolders: ["true", "yes", "on", "1"]
                .contains(&&*value("use_nested_step_modules").to_lowercase()),
            selects_by_name: ["name", "include_re", "exclude_re"]
                .iter()
                .any(|key| !lines(key).is_empty()),
            language: Keywords::of(&value("lang")),
            tags: tags.iter().map(|line| in_current_syntax(line)).collect(),
        }
    }
}

/// In the old syntax, a space means `and`, a comma `or`, and `-` or `~` means `not`.
fn in_current_syntax(expression: &str) -> String {
    let is_current = |word: &str| matches!(word, "and" | "or" | "not") || word.contains('(');
    if expression.split_whitespace().any(is_current) {
        return expression.into();
    }
    let mut clauses = Vec::new();
    for clause in expression.split_whitespace() {
        let terms = clause
            .split(',')
            .map(|tag| match tag.strip_prefix(['-', '~']) {
                Some(tag) => format!("not {tag}"),
                None => tag.to_owned(),
            });
        clauses.push(format!("({})", terms.collect::<Vec<_>>().join(" or ")));
    }
    clauses.join(" and ")
}
