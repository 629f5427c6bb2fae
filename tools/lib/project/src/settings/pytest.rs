//! pytest's settings, and which files it collects under them.
//!
//! The files, their order and the defaults are those of pytest 9's `config/findpaths.py`,
//! `main.py`, `python.py` and `doctest.py`.

use glob::{MatchOptions, Pattern};

use crate::path::RepoPath;
use crate::settings::file::{SettingsFile, SettingsFiles, toml_at, toml_strings};
use crate::settings::ini::Section;
use crate::tree::Tree;

/// A file in which pytest looks for settings.
pub(super) struct Candidate {
    pub name: &'static str,
    pub section: &'static str,
    /// A file of pytest's own ends the search even when it sets nothing.
    pub is_own: bool,
}

/// In pytest's order. The first that applies is the only one that is read.
#[rustfmt::skip]
pub(super) const CANDIDATES: &[Candidate] = &[
    Candidate { name: "pytest.toml",    section: "pytest",      is_own: true },
    Candidate { name: ".pytest.toml",   section: "pytest",      is_own: true },
    Candidate { name: "pytest.ini",     section: "pytest",      is_own: true },
    Candidate { name: ".pytest.ini",    section: "pytest",      is_own: true },
    Candidate { name: "pyproject.toml", section: "tool.pytest", is_own: false },
    Candidate { name: "tox.ini",        section: "pytest",      is_own: false },
    Candidate { name: "setup.cfg",      section: "tool:pytest", is_own: false },
];

const DEFAULT_PYTHON_FILES: &[&str] = &["test_*.py", "*_test.py"];
const DEFAULT_DOCTEST_GLOB: &str = "test*.txt";
const DEFAULT_NORECURSEDIRS: &[&str] = &[
    "*.egg",
    ".*",
    "_darcs",
    "build",
    "CVS",
    "dist",
    "node_modules",
    "venv",
    "{arch}",
];

/// How Python's `glob` matches, which is what expands `testpaths`.
const SHELL_GLOB: MatchOptions = MatchOptions {
    case_sensitive: true,
    require_literal_separator: true,
    require_literal_leading_dot: true,
};

pub(crate) struct PytestSettings {
    /// This is false for the defaults, which hold at a root that has no settings.
    pub is_from_a_file: bool,
    pub addopts: Vec<String>,
    /// The folder of the settings file, which pytest calls the rootdir.
    rootdir: String,
    /// The entries of `testpaths`, as globs from the repository's root.
    testpaths: Vec<Pattern>,
    /// With `--pyargs`, `testpaths` names packages to import, and these are their names.
    test_packages: Vec<String>,
    python_files: Vec<NamePattern>,
    doctest_globs: Vec<NamePattern>,
    norecursedirs: Vec<NamePattern>,
    /// What `--ignore` names in `addopts`, from the repository's root.
    ignored: Vec<String>,
    /// What `--ignore-glob` names in `addopts`, from the repository's root.
    ignored_globs: Vec<Pattern>,
    python_functions: Vec<String>,
    python_classes: Vec<String>,
}

/// The section or table of a file that holds pytest's options.
enum Options<'a> {
    Empty,
    Ini(&'a Section),
    Toml(&'a toml::Value),
}

impl<'a> Options<'a> {
    /// Returns `None` if pytest would pass over this file.
    fn of(file: &'a SettingsFile, candidate: &Candidate) -> Option<Self> {
        let found = match file {
            SettingsFile::Ini(ini) => ini.section(candidate.section).map(Self::Ini),
            SettingsFile::Toml(document) => Self::of_table(toml_at(document, candidate.section)),
            SettingsFile::Malformed { .. } => None,
        };
        if found.is_none() && candidate.is_own {
            return Some(Self::Empty);
        }
        found
    }

    /// `[tool.pytest]` holds native TOML, and `[tool.pytest.ini_options]` is the older form.
    fn of_table(table: Option<&'a toml::Value>) -> Option<Self> {
        let table = table?;
        if table.as_table()?.keys().any(|key| key != "ini_options") {
            return Some(Self::Toml(table));
        }
        table.get("ini_options").map(Self::Toml)
    }

    /// An option that is a list. One written as a single string is split as a shell would split it.
    fn list(&self, key: &str, default: &[&str]) -> Vec<String> {
        let written = match self {
            Self::Empty => None,
            Self::Ini(section) => section.get(key).and_then(|text| shlex::split(text)),
            Self::Toml(table) => match table.get(key) {
                Some(toml::Value::String(text)) => shlex::split(text),
                Some(list) => Some(toml_strings(Some(list))),
                None => None,
            },
        };
        written.unwrap_or_else(|| default.iter().map(ToString::to_string).collect())
    }
}

impl PytestSettings {
    /// Returns `None` if the folder has no settings for pytest.
    pub fn find(files: &SettingsFiles<'_, '_>) -> Option<Self> {
        for candidate in CANDIDATES {
            if let Some(file) = files.get(candidate.name)
                && let Some(options) = Options::of(&file, candidate)
            {
                return Some(Self::new(files.folder, &options));
            }
        }
        None
    }

    /// What pytest does at the root of a repository that has no settings.
    pub fn defaults() -> Self {
        Self {
            is_from_a_file: false,
            ..Self::new(RepoPath::ROOT, &Options::Empty)
        }
    }

    fn new(rootdir: RepoPath<'_>, options: &Options<'_>) -> Self {
        let addopts = options.list("addopts", &[]);
        let escaped_rootdir = Pattern::escape(rootdir.as_str());
        let from_root = |glob: &String| RepoPath::new(&escaped_rootdir).join(glob);

        let mut testpaths = options.list("testpaths", &[]);
        let mut test_packages = Vec::new();
        if addopts.iter().any(|option| option == "--pyargs") {
            test_packages = std::mem::take(&mut testpaths);
        }
        let mut doctest_globs = flag_values(&addopts, "--doctest-glob");
        if doctest_globs.is_empty() {
            doctest_globs.push(DEFAULT_DOCTEST_GLOB.to_owned());
        }
        let ignored = flag_values(&addopts, "--ignore");
        let ignored_globs = flag_values(&addopts, "--ignore-glob");
        Self {
            is_from_a_file: true,
            addopts,
            rootdir: rootdir.as_str().to_owned(),
            testpaths: testpaths
                .iter()
                .map(|path| compile(&from_root(path)))
                .collect(),
            test_packages,
            python_files: NamePattern::all(&options.list("python_files", DEFAULT_PYTHON_FILES)),
            doctest_globs: NamePattern::all(&doctest_globs),
            norecursedirs: NamePattern::all(&options.list("norecursedirs", DEFAULT_NORECURSEDIRS)),
            ignored: ignored.iter().map(|path| rootdir.join(path)).collect(),
            ignored_globs: ignored_globs
                .iter()
                .map(|glob| fnmatch(&from_root(glob)))
                .collect(),
            python_functions: options.list("python_functions", &["test"]),
            python_classes: options.list("python_classes", &["Test"]),
        }
    }

    /// Whether pytest, run with no arguments in its rootdir, looks for tests in this file.
    pub fn collects(&self, path: RepoPath<'_>) -> bool {
        if self.has_test_name(path) {
            let is_searched = self.testpaths.is_empty() || self.testpath_of(path).is_some();
            return is_searched && !self.skips(path);
        }
        // A file that `testpaths` names outright is collected whatever its name.
        path.has_extension(&["py", "txt", "rst"]) && self.is_testpath(path)
    }

    /// Whether the name is that of a test module or of a file of doctests.
    pub fn has_test_name(&self, path: RepoPath<'_>) -> bool {
        let patterns = match path.extension() {
            "py" => &self.python_files,
            _ => &self.doctest_globs,
        };
        patterns.iter().any(|pattern| pattern.matches(path))
    }

    /// Whether `norecursedirs`, `--ignore` or `--ignore-glob` keeps pytest away from the file.
    pub fn skips(&self, path: RepoPath<'_>) -> bool {
        // pytest enters the folder that it starts in, whatever that is called.
        let start = self
            .testpath_of(path)
            .unwrap_or(RepoPath::new(&self.rootdir));
        for step in path.folders().chain([path]) {
            if start.is_within(step) {
                continue;
            }
            let is_ignored = self.ignored.iter().any(|ignored| ignored == step.as_str())
                || self
                    .ignored_globs
                    .iter()
                    .any(|glob| glob.matches(step.as_str()));
            let is_not_entered = step != path
                && self
                    .norecursedirs
                    .iter()
                    .any(|pattern| pattern.matches(step));
            if is_ignored || is_not_entered {
                return true;
            }
        }
        false
    }

    /// The innermost entry of `testpaths` that holds the file, or is the file.
    pub fn testpath_of<'p>(&self, path: RepoPath<'p>) -> Option<RepoPath<'p>> {
        if self.testpaths.is_empty() {
            return None;
        }
        let outermost_first = [RepoPath::ROOT]
            .into_iter()
            .chain(path.folders())
            .chain([path]);
        outermost_first.rev().find(|step| self.is_testpath(*step))
    }

    /// Whether `testpaths` singles the file's folder out, and does not just name the whole project.
    pub fn points_at(&self, path: RepoPath<'_>) -> bool {
        self.testpath_of(path)
            .is_some_and(|testpath| testpath.as_str() != self.rootdir)
    }

    pub fn is_testpath(&self, path: RepoPath<'_>) -> bool {
        let mut patterns = self.testpaths.iter();
        patterns.any(|pattern| pattern.matches_with(path.as_str(), SHELL_GLOB))
    }

    /// Whether a module's text defines a function or class that pytest takes for a test.
    pub fn defines_tests(&self, module: &str) -> bool {
        for line in module.lines() {
            let line = line.trim_start().trim_start_matches("async ");
            let is_test = match line.split_once(' ') {
                Some(("def", rest)) => matches_prefix_or_glob(&self.python_functions, rest),
                Some(("class", rest)) => {
                    rest.contains("TestCase") || matches_prefix_or_glob(&self.python_classes, rest)
                }
                _ => false,
            };
            if is_test {
                return true;
            }
        }
        false
    }

    /// The arguments that pytest gives itself when it has none: the entries of `testpaths` that
    /// exist, with their globs expanded. It searches its rootdir if this is empty.
    pub fn default_arguments(&self, tree: &Tree<'_>) -> Vec<String> {
        let mut arguments = self.test_packages.clone();
        for pattern in &self.testpaths {
            arguments.extend(expand(tree, pattern));
        }
        arguments
    }
}

/// The paths of `tree` that match a glob, in order. A match stands for all that lies below it.
fn expand(tree: &Tree<'_>, pattern: &Pattern) -> Vec<String> {
    let parts: Vec<&str> = pattern.as_str().split('/').collect();
    let fixed_parts = parts
        .iter()
        .take_while(|part| !part.contains(['*', '?', '[']));
    let start = fixed_parts.copied().collect::<Vec<_>>().join("/");
    let is_recursive = parts.contains(&"**");

    let mut found = Vec::new();
    let mut pending = vec![start];
    while let Some(candidate) = pending.pop() {
        let path = RepoPath::new(&candidate);
        if pattern.matches_with(&candidate, SHELL_GLOB) {
            if tree.has(path) {
                found.push(path.to_string());
            }
            continue;
        }
        let depth = if path.is_root() {
            0
        } else {
            path.folders().count() + 1
        };
        let is_hidden = path.name().starts_with('.');
        let may_match_below = depth < parts.len() || (is_recursive && !is_hidden);
        if may_match_below && let Some(folder) = tree.folder(path) {
            let names = folder.file_names().chain(folder.folder_names());
            pending.extend(names.map(|name| path.join(name)));
        }
    }
    found.sort();
    found
}

/// The values of `--flag=VALUE` and `--flag VALUE` among `arguments`.
fn flag_values(arguments: &[String], flag: &str) -> Vec<String> {
    let mut values = Vec::new();
    let mut arguments = arguments.iter();
    while let Some(argument) = arguments.next() {
        match argument.split_once('=') {
            Some((name, value)) if name == flag => values.push(value.to_owned()),
            None if argument == flag => values.extend(arguments.next().cloned()),
            _ => {}
        }
    }
    values
}

/// How `python_functions` and `python_classes` match the name at the start of `definition`.
fn matches_prefix_or_glob(options: &[String], definition: &str) -> bool {
    let name = definition
        .split(['(', ':', '['])
        .next()
        .unwrap_or_default()
        .trim();
    options
        .iter()
        .any(|option| name.starts_with(option) || fnmatch(option).matches(name))
}

/// A pattern as pytest's `fnmatch_ex` reads it: one with a `/` matches the end of a path, and any
/// other matches the name.
enum NamePattern {
    Name(Pattern),
    PathEnd(Pattern),
}

impl NamePattern {
    fn all(patterns: &[String]) -> Vec<Self> {
        let mut all = Vec::new();
        for pattern in patterns {
            if pattern.contains('/') {
                all.push(Self::PathEnd(fnmatch(&format!("*/{pattern}"))));
            } else {
                all.push(Self::Name(fnmatch(pattern)));
            }
        }
        all
    }

    fn matches(&self, path: RepoPath<'_>) -> bool {
        match self {
            Self::Name(pattern) => pattern.matches(path.name()),
            Self::PathEnd(pattern) => pattern.matches(&format!("/{path}")),
        }
    }
}

/// A pattern of Python's `fnmatch`, where `*` also matches `/` and `**` means no more than `*`.
fn fnmatch(pattern: &str) -> Pattern {
    let mut characters: Vec<char> = pattern.chars().collect();
    characters.dedup_by(|next, previous| *next == '*' && *previous == '*');
    compile(&String::from_iter(characters))
}

/// Python takes a malformed pattern, such as one with an unclosed `[`, as plain text.
fn compile(pattern: &str) -> Pattern {
    let compiled = Pattern::new(pattern).or_else(|_| Pattern::new(&Pattern::escape(pattern)));
    compiled.unwrap_or_default()
}
