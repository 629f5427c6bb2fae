//! Finds the project's coverage.py settings, and compiles their patterns.

use std::env;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use fancy_regex::Regex;
use gw_project::{CoverageSettings, FilePatterns, RepoPath, Tree};

/// coverage.py's default exclusions, loosely. They only excuse a line's absence from a report: a
/// line that a report lists is scored. Each stands after a text that all its matches hold.
const USUALLY_EXCLUDED: [(&str, &str); 3] = [
    // Any pragma about coverage counts, since plugins add their own.
    ("#", r"(?i:#\s*pragma[:\s]?[^\n]*cover)"),
    // A body that is only `...`, on a line of its own or after its header.
    (
        "...",
        r"(?:^[ \t]*|[\])](?:\s*->.*)?:\s*)\.\.\.[ \t]*(?:#|$)",
    ),
    ("TYPE_CHECKING", r"^[ \t]*if (?:typing\.)?TYPE_CHECKING:"),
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
    pub excluded_lines: Vec<Exclusion>,
}

pub struct Exclusion {
    /// Looking for this text first is much faster than a search with the pattern.
    pub required_text: &'static str,
    pub pattern: Regex,
}

impl CoverageConfig {
    /// `folder` is where the command runs, and `named` is a settings file that the user named.
    pub fn load(root: &Path, folder: RepoPath<'_>, named: Option<PathBuf>) -> Result<Self> {
        let settings = find_settings(root, folder, named)
            .context("cannot read coverage.py's settings, which --coverage-config can replace")?;
        let covdefaults = COVDEFAULTS_EXCLUDED.join("|");
        let mut patterns = Vec::new();
        if !settings.replaces_usual_exclusions {
            patterns.extend(USUALLY_EXCLUDED);
        }
        if settings.uses_covdefaults {
            patterns.push(("", &covdefaults));
        }
        patterns.extend(settings.excluded_lines.iter().map(|own| ("", own.as_str())));
        let mut excluded_lines = Vec::new();
        for (required_text, pattern) in patterns {
            let pattern = compile(pattern)?;
            excluded_lines.push(Exclusion {
                required_text,
                pattern,
            });
        }
        Ok(Self {
            excluded_lines,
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

/// Rewrites what means one thing to Python's `re` and another here.
fn from_python_syntax(pattern: &str) -> String {
    let mut rewritten = String::new();
    let mut characters = pattern.chars().peekable();
    let mut is_in_class = false;
    while let Some(character) = characters.next() {
        match character {
            '\\' => match characters.next() {
                Some('Z') => rewritten.push_str(r"\z"),
                // To Python, any escaped sign is that sign. Here `\<` is a word boundary, say.
                Some(sign) if !sign.is_ascii_alphanumeric() => {
                    rewritten += &format!(r"\x{{{:X}}}", u32::from(sign));
                }
                Some(letter) => rewritten.extend(['\\', letter]),
                None => rewritten.push('\\'),
            },
            // Here these would begin an inner class, or an operation on classes.
            '[' | '&' | '~' if is_in_class => rewritten.extend(['\\', character]),
            '[' => {
                is_in_class = true;
                rewritten.push('[');
                rewritten.extend(characters.next_if_eq(&'^'));
                if characters.next_if_eq(&']').is_some() {
                    rewritten.push_str(r"\]");
                }
            }
            ']' => {
                is_in_class = false;
                rewritten.push(']');
            }
            '{' if !is_in_class && characters.peek() == Some(&',') => rewritten.push_str("{0"),
            _ => rewritten.push(character),
        }
    }
    rewritten
}

#[cfg(test)]
mod tests {
    /// Python's `re.search` finds each pattern in the first text and not in the second.
    #[test]
    fn patterns_mean_what_they_do_in_python() {
        for (pattern, matching, other) in [
            (r"-\> None", "f() -> None", "f() - None"),
            (r"if\ DEBUG\:", "if DEBUG:", "ifDEBUG:"),
            (r"x[[]0]", "x[0]", "x0]"),
            (r"a[]&&]b", "a&b", "ab"),
            (r"^ {,2}pass", " pass", "   pass"),
            (r"= {}", "x = {}", "x = 1"),
            (r#"(?P<q>['"])debug(?P=q)"#, "'debug'", "'debug\""),
            (r"(?<!not )debug(?#why)\Z", "if debug", "if not debug"),
        ] {
            let regex = super::compile(pattern).unwrap();
            assert!(regex.is_match(matching).unwrap(), "{pattern}");
            assert!(!regex.is_match(other).unwrap(), "{pattern}");
        }
    }
}
