//! The file of cases.

use gw_files::yaml::{self, Error, Node};
use serde::{Deserialize, Serialize};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    cases: Vec<Case>,
}

/// One change, and what it must run.
#[derive(Deserialize, PartialEq)]
#[serde(deny_unknown_fields)]
pub struct Case {
    #[serde(skip)]
    pub line: usize,
    pub name: Option<String>,
    #[serde(default = "pull_request")]
    pub event: String,
    #[serde(default)]
    pub paths: Vec<String>,
    /// The Python files in which only comments and docstrings changed.
    #[serde(default)]
    pub prose_paths: Vec<String>,
    /// Whether there is nothing to compare with, as on the first push of a branch.
    #[serde(default)]
    pub unknown_base: bool,
    #[serde(default)]
    jobs: Vec<String>,
    #[serde(default)]
    maybe: Vec<String>,
    #[serde(default)]
    modules: Vec<String>,
}

fn pull_request() -> String {
    "pull_request".into()
}

/// What a change runs. Every other job is skipped.
#[derive(Serialize, PartialEq)]
pub struct Runs {
    pub jobs: Vec<String>,
    /// The jobs that depend on something else than the change and the event.
    pub maybe: Vec<String>,
    pub modules: Vec<String>,
}

impl Runs {
    /// Each list, with its key in the file.
    pub fn lists(&self) -> [(&'static str, &[String]); 3] {
        [
            ("jobs", &self.jobs),
            ("maybe", &self.maybe),
            ("modules", &self.modules),
        ]
    }
}

impl Case {
    pub fn expected(&self) -> Runs {
        Runs {
            jobs: self.jobs.clone(),
            maybe: self.maybe.clone(),
            modules: self.modules.clone(),
        }
    }

    pub fn title(&self) -> String {
        self.name
            .clone()
            .unwrap_or_else(|| [&self.paths[..], &self.prose_paths].concat().join(", "))
    }
}

pub fn parse(text: &str) -> Result<Vec<Case>, Error> {
    let tree = Node::parse(text)?;
    if nodes(&tree).is_empty() {
        return Err(tree.error("this pins nothing; list at least one change under `cases`"));
    }
    let File { mut cases } = yaml::parse(text)?;
    for (case, node) in cases.iter_mut().zip(nodes(&tree)) {
        case.line = node.line;
        for path in case.paths.iter_mut().chain(&mut case.prose_paths) {
            *path = path.trim_start_matches("./").into();
        }
        let has_paths = !case.paths.is_empty() || !case.prose_paths.is_empty();
        if has_paths == case.unknown_base {
            return Err(node.error("give this case either changed `paths` or `unknown_base: true`"));
        }
        if let Some(path) = case.prose_paths.iter().find(|path| !path.ends_with(".py")) {
            return Err(node.error(format!(
                "only Python can be proved prose; move {path} to `paths`"
            )));
        }
    }
    Ok(cases)
}

/// The YAML of each case.
pub fn nodes(tree: &Node) -> &[Node] {
    tree.get("cases").map(Node::items).unwrap_or_default()
}
