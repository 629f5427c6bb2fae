//! Searches the project's Python for code that opens a document, or that runs its examples.

use gw_project::RepoPath;
use gw_python::ast::AnyNodeRef;
use gw_python::{Node, Nodes};

/// With one of these, code can come upon the documents of a folder without naming them.
const WALKING_NAMES: [&str; 12] = [
    "glob",
    "iglob",
    "rglob",
    "iterdir",
    "listdir",
    "scandir",
    "walk",
    "copytree",
    "find_examples", // pytest-examples
    "Sybil",
    "build_main",  // Sphinx
    "load_config", // MkDocs
];
/// With one of these, pytest runs the examples of every Markdown file.
pub(crate) const OPTIONS_THAT_RUN_EXAMPLES: [&str; 5] = [
    "--markdown-docs",
    "--codeblocks",
    "--phmdoctest",
    "--phmdoctest-generate",
    "--md-examples",
];

/// The texts in one module that may be paths.
pub(crate) struct PathsInCode {
    pub module: String,
    /// Each is split at its slashes, without any `.` or `..`.
    paths: Vec<Vec<String>>,
    walks_folders: bool,
    /// The endings that it puts after a computed name, as in `f"{page}.md"`.
    endings: Vec<String>,
}

impl PathsInCode {
    pub fn of(module: &str, nodes: &Nodes<'_>) -> Self {
        let is_docstring = |node: &Node<'_, '_>| {
            matches!(
                node.parent().map(Node::syntax),
                Some(AnyNodeRef::StmtExpr(_))
            )
        };
        let texts = nodes
            .all()
            .filter(|it| !is_docstring(it))
            .filter_map(Node::as_text);
        let texts: Vec<&str> = texts
            .filter(|it| !it.contains("://") && !it.contains('\n'))
            .collect();
        // A text may be a whole command, as in `python -m doctest README.md`.
        let commands = texts.iter().filter(|it| {
            ["doctest", "pytest", "sphinx", "mkdocs"]
                .iter()
                .any(|tool| it.contains(tool))
        });
        let words = commands
            .flat_map(|it| it.split(' '))
            .chain(texts.iter().copied());
        let parts_of = |text: &str| {
            let parts = text
                .split(['/', '\\'])
                .filter(|it| !matches!(*it, "" | "." | ".."));
            parts.map(String::from).collect::<Vec<_>>()
        };
        let endings = texts
            .iter()
            .filter_map(|it| it.rsplit_once('.'))
            .filter(|(start, _)| {
                matches!(start.chars().last(), None | Some('}' | '*')) || start.ends_with("%s")
            });
        Self {
            module: module.into(),
            paths: words.map(parts_of).filter(|it| !it.is_empty()).collect(),
            walks_folders: nodes.has_any_word(&WALKING_NAMES)
                || texts
                    .iter()
                    .any(|it| it.contains("sphinx-build") || it.starts_with("mkdocs")),
            endings: endings.map(|(_, ending)| ending.into()).collect(),
        }
    }

    pub fn may_open(&self, document: RepoPath<'_>) -> bool {
        let parts: Vec<&str> = document.as_str().split('/').collect();
        let ends_as = |path: &[String], parts: &[&str]| {
            path.iter()
                .rev()
                .zip(parts.iter().rev())
                .all(|(a, b)| a == b)
        };
        if self.paths.iter().any(|path| ends_as(path, &parts)) {
            return true;
        }
        let has_its_ending = self.endings.iter().any(|it| it == document.extension());
        // As in `name + ".md"`, the name and the ending can stand apart.
        if has_its_ending
            && self
                .paths
                .iter()
                .any(|path| path.last().is_some_and(|it| it == document.stem()))
        {
            return true;
        }
        let is_its_folder = |name: &String| parts[..parts.len() - 1].contains(&name.as_str());
        let names_its_folder = self.paths.iter().flatten().any(is_its_folder);
        // A walk for the files of its kind may start anywhere.
        (has_its_ending && self.walks_folders)
            || (names_its_folder && (has_its_ending || self.walks_folders))
    }
}
