//! The project's coverage.py settings: which files and lines it leaves out of a report.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow};
use configparser::ini::Ini;
use fancy_regex::Regex;
use gw_files::globs::{self, GlobSet};

/// In coverage.py's order. Of the files that other tools share, only one with a coverage section counts.
const FILES: [(&str, bool); 5] = [
    (".coveragerc", false),
    (".coveragerc.toml", false),
    ("setup.cfg", true),
    ("tox.ini", true),
    ("pyproject.toml", true),
];

/// coverage.py's defaults, loosely, and any pragma, since plugins add their own. These only excuse a line's absence:
/// a line that a report lists is scored.
const USUALLY_EXCLUDED: &str = r"(?i:#\s*pragma[:\s]?[^\n]*cover)|(?:^[ \t]*|[\])](?:\s*->.*)?:\s*)\.\.\.[ \t]*(?:#|$)|^[ \t]*if (?:typing\.)?TYPE_CHECKING:";
/// What the covdefaults plugin adds.
const COVDEFAULTS_EXCLUDED: &str = r#"^\s*(?:raise(?: AssertionError| NotImplementedError|$)|return NotImplemented|assert_never\(|if (?:False|__name__ == .__main__.):)|: (?:\.\.\.|Never|NoReturn)|-> ['"]?(?:NoReturn|Never)"#;

pub struct CoverageConfig {
    pub excluded_lines: Vec<Regex>,
    omit: GlobSet,
    includes: Vec<GlobSet>,
    sources: Vec<String>,
    /// The folder that the settings' paths start from, relative to the repository and ending in `/` unless empty.
    folder: String,
}

impl CoverageConfig {
    /// Looks in `folder`, where the command runs, and then at the root.
    pub fn load(root: &Path, folder: &str, named: Option<PathBuf>) -> Result<Self> {
        if let Some(path) = named.or_else(|| {
            std::env::var_os("COVERAGE_RCFILE")
                .filter(|it| !it.is_empty())
                .map(PathBuf::from)
        }) {
            return Self::new(&Settings::read(&path)?, folder)
                .with_context(|| format!("in {}", path.display()));
        }
        for (folder, (name, shared)) in [folder, ""]
            .into_iter()
            .flat_map(|folder| FILES.map(|file| (folder, file)))
        {
            let path = root.join(folder).join(name);
            // Another tool's file is not ours to find fault with, unless it speaks of coverage.
            let relevant = |text: Vec<u8>| {
                !shared
                    || ["[coverage:", "tool.coverage"]
                        .iter()
                        .any(|it| bstr::ByteSlice::contains_str(&text[..], it))
            };
            if std::fs::read(&path).is_ok_and(relevant) {
                return Self::new(&Settings::read(&path)?, folder)
                    .with_context(|| format!("in {}", path.display()));
            }
        }
        Self::new(&Settings::Ini(Ini::new()), "")
    }

    fn new(settings: &Settings, folder: &str) -> Result<Self> {
        let covdefaults = settings
            .words("run", "plugins")
            .iter()
            .any(|plugin| plugin == "covdefaults");
        let mut patterns = [
            settings.lines("report", "exclude_lines"),
            settings.lines("report", "exclude_also"),
        ]
        .concat();
        patterns.extend(
            [USUALLY_EXCLUDED]
                .into_iter()
                .chain(covdefaults.then_some(COVDEFAULTS_EXCLUDED))
                .map(String::from),
        );
        let compile = |pattern: &String| {
            Regex::new(&format!("(?m){}", pattern.replace(r"\Z", r"\z")))
                .with_context(|| format!("cannot use the exclusion {pattern:?}; simplify it"))
        };
        let mut omit = [
            settings.words("run", "omit"),
            settings.words("report", "omit"),
        ]
        .concat();
        omit.extend(
            ["*/__main__.py", "*/setup.py"]
                .into_iter()
                .filter(|_| covdefaults)
                .map(String::from),
        );
        let sources = ["source", "source_pkgs", "source_dirs"]
            .map(|key| settings.words("run", key))
            .concat();
        // coverage.py ignores `[run] include` once a source is named.
        let includes = [
            if sources.is_empty() {
                settings.words("run", "include")
            } else {
                Vec::new()
            },
            settings.words("report", "include"),
        ];
        Ok(Self {
            excluded_lines: patterns.iter().map(compile).collect::<Result<_>>()?,
            omit: file_patterns(&omit)?,
            includes: includes
                .iter()
                .filter(|it| !it.is_empty())
                .map(|it| file_patterns(it))
                .collect::<Result<_>>()?,
            sources,
            folder: folder.into(),
        })
    }

    pub fn omits(&self, path: &str) -> bool {
        let path = path.strip_prefix(&self.folder).unwrap_or(path);
        self.omit.is_match(path) || self.includes.iter().any(|include| !include.is_match(path))
    }

    /// `None` if the settings name no source. A source is a folder, or a package wherever it lies.
    pub fn names_as_source(&self, path: &str) -> Option<bool> {
        let holds = |source: &String| {
            let Some(path) = path.strip_prefix(&self.folder) else {
                return false;
            };
            let source = source.trim_start_matches("./").trim_end_matches('/');
            let (module, package) = (
                format!("/{}/", path.trim_end_matches(".py")),
                source.replace('.', "/"),
            );
            matches!(source, "" | ".")
                || module.starts_with(&format!("/{source}/"))
                || ["", "/src", "/lib"]
                    .iter()
                    .any(|top| module.starts_with(&format!("{top}/{package}/")))
        };
        // Environment variables in a source have values that only the test job knew.
        let known =
            !self.sources.is_empty() && !self.sources.iter().any(|source| source.contains('$'));
        known.then(|| self.sources.iter().any(holds))
    }
}

/// coverage.py's dialect: a bare name matches anywhere, and a leading or trailing `*` spans folders.
fn file_patterns(patterns: &[String]) -> Result<GlobSet> {
    let translate = |pattern: &String| {
        let pattern = pattern
            .replace('\\', "/")
            .replace('{', "[{]")
            .replace('}', "[}]");
        let mut parts: Vec<&str> = pattern.split('/').collect();
        if parts.len() == 1 {
            parts.insert(0, "*");
        } else if let Some(last @ &mut "*") = parts.last_mut() {
            *last = "**";
        }
        parts[0] = if parts[0] == "*" { "**" } else { parts[0] };
        parts.join("/")
    };
    globs::compile(&patterns.iter().map(translate).collect::<Vec<_>>())
}

enum Settings {
    Ini(Ini),
    Toml(toml::Table),
}

impl Settings {
    fn read(path: &Path) -> Result<Self> {
        let text = gw_files::input::text(path)?;
        let advice = || {
            format!(
                "fix {}, or name other coverage.py settings with --coverage-config",
                path.display()
            )
        };
        if path
            .extension()
            .is_some_and(|extension| extension == "toml")
        {
            return Ok(Self::Toml(text.parse().with_context(advice)?));
        }
        let mut ini = Ini::new();
        ini.set_multiline(true);
        ini.set_inline_comment_symbols(Some(&[]));
        ini.read(text)
            .map_err(|error| anyhow!(error))
            .with_context(advice)?;
        Ok(Self::Ini(ini))
    }

    fn lines(&self, section: &str, key: &str) -> Vec<String> {
        self.values(section, key, &['\n'])
    }

    fn words(&self, section: &str, key: &str) -> Vec<String> {
        self.values(section, key, &['\n', ','])
    }

    fn values(&self, section: &str, key: &str, separators: &[char]) -> Vec<String> {
        match self {
            Self::Ini(ini) => {
                let text = ini
                    .get(&format!("coverage:{section}"), key)
                    .or_else(|| ini.get(section, key))
                    .unwrap_or_default();
                text.split(separators)
                    .map(str::trim)
                    .filter(|it| !it.is_empty())
                    .map(String::from)
                    .collect()
            }
            Self::Toml(file) => {
                let table = file
                    .get("tool")
                    .and_then(|tool| tool.get("coverage")?.get(section))
                    .or_else(|| file.get(section));
                let values = table
                    .and_then(|table| table.get(key)?.as_array())
                    .into_iter()
                    .flatten();
                values
                    .filter_map(|value| Some(value.as_str()?.to_owned()))
                    .collect()
            }
        }
    }
}
