//! The globs by which cucumber-js finds features and scripts.
//!
//! Most configs are programs, and a command can add to any. So whatever looks like such a glob is taken,
//! from every profile. A script that none of them matches is surely not loaded by them.

use std::path::{Component, Path, PathBuf};
use std::sync::LazyLock;

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};
use regex::Regex;

use crate::files;

/// In the order in which cucumber-js looks for them.
const CONFIG_ENDINGS: [&str; 9] = [
    "js", "cjs", "mjs", "ts", "cts", "mts", "json", "yaml", "yml",
];
/// With any of these, a config may put a glob together as it runs.
const SIGNS_OF_COMPUTING: [&str; 8] = [
    "${",
    "path.",
    "__dirname",
    "process.",
    "' +",
    "\" +",
    "require(",
    "import ",
];

/// A path, or a glob with its groups such as `{js,ts}` and `@(js|ts)`.
const GLOB: &str = r"(?:[\w./*-]|\{[\w.,/*-]*\}|[@+?]\([\w|]*\))+";
static IN_CONFIG: LazyLock<Regex> = LazyLock::new(|| pattern(GLOB));
static IN_COMMAND: LazyLock<Regex> = LazyLock::new(|| {
    pattern(&format!(
        r#"(?:--require|--import|\s-r|\s-i)[\s=]+[\\'"]*({GLOB})"#
    ))
});
static IN_LIST: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"\b(?:require|import)['"]?:\s*(\[[^\]]*\]|(?:\s*- .*)+)"#));
/// An option with a literal glob, or a key with a list of such.
static SPELLED_OUT: LazyLock<Regex> = LazyLock::new(|| {
    let option = format!(r#"--(?:require|import)[\s=]+[\\'"]*{GLOB}\.[\w{{}},]+['"\s`]"#);
    let list = r#"\b(?:require|import)['"]?:\s*\[(?:\s*['"][^'"]*['"]\s*,?)*\s*\]"#;
    pattern(&format!("{option}|{list}"))
});
/// Any other use of those options and keys, or an import of a file that may have one.
static NAMES_SCRIPTS: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r#"--(?:require|import)[^-]|\s-[ri]\s|\b(?:require|import)['"]?\s*[:,=.}]|(?:\(|from\s*)['"]\.\.?/|\.\.\.|process\."#,
    )
});
static GROUP: LazyLock<Regex> = LazyLock::new(|| pattern(r"[@+?]\(([\w|]*)\)"));
static COMMENT: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?m)^\s*(?://|#).*"));

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the pattern is valid")
}

#[derive(Default)]
pub(super) struct Settings {
    pub features: Vec<String>,
    /// The globs of `require` and `import`.
    pub scripts: Vec<String>,
    /// The globs of each list in the config. Two lists are mostly two profiles, which never run together.
    lists: Vec<Vec<String>>,
    /// Whether there may be others.
    is_computed: bool,
}

impl Settings {
    pub fn read() -> Self {
        let config = config_file().and_then(|file| files::read(&file).ok());
        let config = COMMENT.replace_all(config.as_deref().unwrap_or_default(), "");
        let mut settings = Self {
            is_computed: may_compute_globs(&config),
            ..Self::default()
        };
        for glob in IN_CONFIG.find_iter(&config).map(|it| it.as_str()) {
            if glob.contains(".feature") {
                settings.features.push(glob.into());
            } else if names_scripts(glob) && glob.contains('/') {
                settings.scripts.push(glob.into());
            }
        }
        for list in IN_LIST.captures_iter(&config) {
            let globs: Vec<String> = IN_CONFIG
                .find_iter(&list[1])
                .map(|it| it.as_str().to_owned())
                .collect();
            settings.scripts.extend(globs.clone());
            settings.lists.push(globs);
        }
        settings.add_options_in(&config);
        for text in files::with_commands() {
            for command in text
                .replace("\\\n", " ")
                .lines()
                .filter(|line| line.contains("cucumber"))
            {
                settings.add_options_in(command);
                settings.is_computed |= command.contains("--config") || command.contains(" -c ");
            }
        }
        // `--require` also takes the name of a package.
        settings
            .scripts
            .retain(|glob| glob.contains('*') || Path::new(glob).exists());
        settings
    }

    fn add_options_in(&mut self, command: &str) {
        self.scripts
            .extend(IN_COMMAND.captures_iter(command).map(|it| it[1].to_owned()));
    }

    /// Matches the absolute path of each script that may be loaded. It is `None` if any may be.
    pub fn loaded(&self) -> Option<GlobSet> {
        if self.is_computed || self.scripts.is_empty() {
            return None;
        }
        Self::matcher(&self.scripts)
    }

    /// It is empty unless the config has several lists.
    pub fn profiles(&self) -> Vec<GlobSet> {
        let lists = self.lists.iter().filter(|_| self.lists.len() > 1);
        lists.filter_map(|globs| Self::matcher(globs)).collect()
    }

    fn matcher(globs: &[String]) -> Option<GlobSet> {
        let mut set = GlobSetBuilder::new();
        for glob in globs {
            let glob = GROUP.replace_all(glob, |it: &regex::Captures<'_>| {
                format!("{{{}}}", it[1].replace('|', ","))
            });
            let (start, rest) = split(&glob);
            let start = globset::escape(&files::absolute(&start).to_string_lossy());
            let whole = [start, rest].join("/");
            let whole = whole.trim_end_matches('/');
            // A folder stands for the JavaScript in it.
            for form in [whole.to_owned(), format!("{whole}/**/*.{{js,cjs,mjs}}")] {
                set.add(
                    GlobBuilder::new(&form)
                        .literal_separator(true)
                        .build()
                        .ok()?,
                );
            }
        }
        set.build().ok()
    }
}

pub(super) fn config_file() -> Option<PathBuf> {
    let candidates = CONFIG_ENDINGS
        .iter()
        .map(|ending| PathBuf::from(format!("cucumber.{ending}")));
    candidates.into_iter().find(|file| file.is_file())
}

/// A config that computes other things still shows its globs, if it spells out each after its option.
fn may_compute_globs(config: &str) -> bool {
    let rest = SPELLED_OUT.replace_all(config, "");
    let computes = SIGNS_OF_COMPUTING.iter().any(|sign| rest.contains(sign));
    computes && NAMES_SCRIPTS.is_match(&rest)
}

fn names_scripts(glob: &str) -> bool {
    let ending = glob.rsplit_once('.').map_or("", |(_, it)| it);
    ending
        .split(|it: char| !it.is_ascii_alphabetic())
        .any(|it| gw_javascript::EXTENSIONS.contains(&it))
}

/// Splits a glob before its first part with a wildcard.
fn split(glob: &str) -> (PathBuf, String) {
    let is_plain =
        |part: &Component<'_>| !part.as_os_str().to_string_lossy().contains(['*', '{', '(']);
    let parts = || Path::new(glob).components();
    let rest: PathBuf = parts().skip_while(is_plain).collect();
    (
        parts().take_while(is_plain).collect(),
        rest.to_string_lossy().into_owned(),
    )
}

/// The files and folders at which the globs start, if they exist.
pub(super) fn starts_of(globs: &[String]) -> Vec<PathBuf> {
    let starts = globs.iter().map(|glob| Path::new(".").join(split(glob).0));
    starts.filter(|start| start.exists()).collect()
}
