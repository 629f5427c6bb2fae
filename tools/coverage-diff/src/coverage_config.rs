//! Finds the project's coverage.py settings, and compiles their patterns.

use std::env;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use fancy_regex::Regex;
use gw_project::{CoverageSettings, FilePatterns, RepoPath, Tree};

/// coverage.py's default exclusions, loosely. They only excuse a line's absence from a report: a
/// line that a report lists is scored.
const USUALLY_EXCLUDED: &[&str] = &[
    // Any pragma about coverage counts, since plugins add their own.
    r"(?i:#\s*pragma[:\s]?[^\n]*cover)",
    // A body that is only `...`, on a line of its own or after its header.
    r"(?:^[ \t]*|[\])](?:\s*->.*)?:\s*)\.\.\.[ \t]*(?:#|$)",
    r"^[ \t]*if (?:typing\.)?TYPE_CHECKING:",
];

/// What the covdefaults plugin excludes as well.
const COVDEFAULTS_EXCLUDED: &[&str] = &[
    r"^\s*raise(?: AssertionError| NotImplementedError|$)",
    r"^\s*return NotImplemented",
    r"^\s*assert_never\(",
    r"^\s*if (?:False|__name__ == .__main__.):",
    r": (?:\.\.\.|Never|NoReturn)",
    r#"-> ['"]?(?:NoReturn|Never)"#,
];

pub struct CoverageConfig {
    pub settings: CoverageSettings,
    pub files: FilePatterns,
    pub excluded_lines: Vec<Regex>,
}

impl CoverageConfig {
    /// `folder` is where the command runs, and `named` is a settings file that the user named.
    pub fn load(root: &Path, folder: RepoPath<'_>, named: Option<PathBuf>) -> Result<Self> {
        let settings = find_settings(root, folder, named)
            .context("cannot read coverage.py's settings, which --coverage-config can replace")?;
        let mut patterns = vec![USUALLY_EXCLUDED.join("|")];
        if settings.uses_covdefaults {
            patterns.push(COVDEFAULTS_EXCLUDED.join("|"));
        }
        patterns.extend(settings.excluded_lines.iter().cloned());
        let excluded_lines = patterns.iter().map(|pattern| compile(pattern));
        Ok(Self {
            excluded_lines: excluded_lines.collect::<Result<_>>()?,
            files: settings
                .file_patterns(root)
                .context("in coverage.py's settings")?,
            settings,
        })
    }
}

/// Looks where coverage.py would, and then at the root, where the tests most often ran.
fn find_settings(
    root: &Path,
    folder: RepoPath<'_>,
    named: Option<PathBuf>,
) -> Result<CoverageSettings> {
    let environment = |name: &str| env::var(name).ok();
    let from_environment = env::var_os("COVERAGE_RCFILE").filter(|file| !file.is_empty());
    if let Some(file) = named.or(from_environment.map(PathBuf::from)) {
        return CoverageSettings::read(&file, folder, &environment);
    }
    let tree = Tree::on_disk(root);
    if !folder.is_root()
        && let Some(settings) = CoverageSettings::find(&tree, folder, &environment)?
    {
        return Ok(settings);
    }
    Ok(CoverageSettings::find(&tree, RepoPath::ROOT, &environment)?.unwrap_or_default())
}

fn compile(pattern: &str) -> Result<Regex> {
    Regex::new(&format!("(?m){}", from_python_syntax(pattern))).with_context(|| {
        format!("cannot use the exclusion {pattern:?} of coverage.py's settings; simplify it")
    })
}

/// Rewrites the escapes that mean one thing to Python's `re` and another here.
fn from_python_syntax(pattern: &str) -> String {
    let mut rewritten = String::new();
    let mut characters = pattern.chars();
    while let Some(character) = characters.next() {
        if character != '\\' {
            rewritten.push(character);
            continue;
        }
        match characters.next() {
            Some('Z') => rewritten.push_str(r"\z"),
            // These are plain characters to Python, and word boundaries here.
            Some(bracket @ ('<' | '>')) => rewritten.push(bracket),
            Some(escaped) => rewritten.extend(['\\', escaped]),
            None => rewritten.push('\\'),
        }
    }
    rewritten
}
