//! Searches the files that are not Python for a use of a document.
//!
//! Their languages are not parsed, so a mention of the document's name is enough.

use gw_project::{Project, RepoPath, Role};

const CODE_ENDINGS: [&str; 11] = [
    "bats", "cjs", "go", "java", "js", "mjs", "rb", "rs", "sh", "ts", "tsx",
];
const SETTINGS_ENDINGS: [&str; 5] = ["ini", "json", "toml", "yaml", "yml"];
const FILES_WITH_COMMANDS: [&str; 4] = ["Makefile", "justfile", "noxfile.py", "tox.ini"];
/// With one of these, a command runs the examples of the documents that it names.
const RUNS_EXAMPLES: [&str; 5] = [
    "doctest",
    "--markdown-docs",
    "--codeblocks",
    "phmdoctest",
    "--md-examples",
];

/// How a file can come to use a document.
#[derive(Clone, Copy)]
pub(crate) enum OtherReader {
    /// It is source or a test in another language.
    Code,
    /// It holds the project's commands, as a workflow or `tox.ini` does.
    Commands,
    /// It holds the product's own settings, which can name a prompt or a template.
    Settings,
}

impl OtherReader {
    pub fn of(path: RepoPath<'_>, project: &Project<'_>) -> Option<Self> {
        if FILES_WITH_COMMANDS.contains(&path.name())
            || path.as_str().starts_with(".github/workflows/")
        {
            return Some(Self::Commands);
        }
        if CODE_ENDINGS.contains(&path.extension()) {
            return project
                .classify(path)
                .role
                .is_source_or_tests()
                .then_some(Self::Code);
        }
        // The manual's own settings list every page, and tools keep theirs in hidden files.
        let is_of_a_tool = path.as_str().starts_with(['.'])
            || path.as_str().starts_with("doc")
            || path.name().starts_with("mkdocs");
        let is_settings = SETTINGS_ENDINGS.contains(&path.extension()) && !is_of_a_tool;
        (is_settings && matches!(project.classify(path).role, Role::Source | Role::Other))
            .then_some(Self::Settings)
    }

    pub fn may_use(self, text: &str, document: RepoPath<'_>) -> bool {
        let is_remark = |line: &&str| {
            ["#", "//", "*", "/*"]
                .iter()
                .any(|mark| line.trim_start().starts_with(mark))
                && !line.contains("include_")
        };
        let mut lines = text
            .lines()
            .filter(|line| !is_remark(line) && !line.contains("://"));
        match self {
            Self::Code => lines.any(|line| line.contains(document.name())),
            Self::Commands => {
                let glob = format!("*.{}", document.extension());
                let names_it = |line: &str| {
                    line.contains(document.name())
                        || line.contains(&glob)
                        || line.contains("--markdown-docs")
                };
                lines.any(|line| {
                    RUNS_EXAMPLES.iter().any(|word| line.contains(word)) && names_it(line)
                })
            }
            // Many settings name the README, and none of them is the product's.
            Self::Settings => {
                !document.parent().is_root()
                    && lines.any(|line| {
                        line.contains(document.as_str()) && !document.as_str().starts_with("doc")
                    })
            }
        }
    }
}
