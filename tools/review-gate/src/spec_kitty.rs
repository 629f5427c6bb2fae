//! Spec Kitty's files, read as they are: its config, work packages, census and baselines.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use gw_files::{input, yaml};
use schemars::JsonSchema;
use serde::Deserialize;

/// The workflows in which Spec Kitty keeps its filter groups.
const WORKFLOWS: [&str; 5] = [
    "ci-quality.yml",
    "ci-windows.yml",
    "drift-detector.yml",
    "release.yml",
    "ci-router.yml",
];
pub const CENSUS: &str = "tests/architectural/ci_topology_census.json";

/// The ids that Spec Kitty records in place of results when a run gave none.
const PSEUDO_IDS: [&str; 3] = [
    "<gate-coverage-junit>",
    "<declared-command>",
    "pytest.internal",
];

/// The test folders of each source folder.
pub type Census = HashMap<String, Vec<String>>;

/// Those of Spec Kitty's workflows that the repository has. Any other project can have a workflow of
/// such a name too, whose filters say nothing of what its tests use.
pub fn workflows(root: &Path) -> Vec<PathBuf> {
    if !root.join(".kittify").is_dir() && !root.join(CENSUS).exists() {
        return Vec::new();
    }
    let all = WORKFLOWS
        .iter()
        .map(|name| root.join(".github/workflows").join(name));
    all.filter(|path| path.exists()).collect()
}

pub fn asks_to_skip() -> bool {
    let value = std::env::var("SPEC_KITTY_SKIP_PRE_REVIEW_GATE").unwrap_or_default();
    ["1", "true", "yes", "y", "on"].contains(&value.trim().to_lowercase().as_str())
}

/// Arguments for the runner: a list, or one string that is split at spaces.
#[derive(Clone, Deserialize, JsonSchema)]
#[serde(from = "StringOrList")]
pub struct Words(pub Vec<String>);

#[derive(Deserialize, JsonSchema)]
#[serde(untagged, expecting = "a string or a list of strings")]
enum StringOrList {
    String(String),
    List(Vec<String>),
}

impl From<StringOrList> for Words {
    fn from(written: StringOrList) -> Self {
        Self(match written {
            StringOrList::String(text) => text.split_whitespace().map(String::from).collect(),
            StringOrList::List(words) => words,
        })
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Review {
    pub fail_on_pre_review_regression: Option<bool>,
    pub test_command: Option<String>,
    /// Despite its name, this holds arguments for pytest and no command.
    pub pre_review_test_command: Option<Words>,
}

impl Review {
    pub fn load(root: &Path) -> Result<Self> {
        #[derive(Deserialize)]
        struct Config {
            review: Option<Review>,
        }
        let path = root.join(".kittify/config.yaml");
        if path.symlink_metadata().is_err() {
            return Ok(Self::default());
        }
        let config: Option<Config> = yaml::read(&path)?;
        Ok(config.and_then(|config| config.review).unwrap_or_default())
    }
}

/// The scope that a work package's frontmatter sets, if it sets one.
pub fn work_package_scope(path: &Path) -> Result<Option<Words>> {
    #[derive(Deserialize)]
    struct Frontmatter {
        pre_review_test_scope: Option<Words>,
    }
    let Some(text) = frontmatter(path)? else {
        return Ok(None);
    };
    let parsed: Option<Frontmatter> = yaml::parse(&text).map_err(|error| error.in_file(path))?;
    let scope = parsed.and_then(|frontmatter| frontmatter.pre_review_test_scope);
    Ok(scope.filter(|words| !words.0.is_empty()))
}

/// The start of a Markdown file, up to the `---` that closes its frontmatter. The opening `---`
/// stays, so that an error in the YAML has the file's own line number.
fn frontmatter(path: &Path) -> Result<Option<String>> {
    let text = input::text(path)?;
    let mut kept = Vec::new();
    let mut is_open = false;
    for line in text.lines() {
        match line.trim_end() {
            "---" if is_open => return Ok(Some(kept.join("\n"))),
            "---" => is_open = true,
            "" => {}
            _ if !is_open => return Ok(None),
            _ => {}
        }
        kept.push(line);
    }
    ensure!(
        !is_open,
        "close the frontmatter of {} with `---`",
        path.display()
    );
    Ok(None)
}

pub fn census(path: &Path) -> Result<Census> {
    #[derive(Deserialize)]
    struct CensusFile {
        worklist: Vec<Entry>,
    }
    #[derive(Deserialize)]
    struct Entry {
        dir: String,
        cone_roots: Option<Vec<String>>,
    }
    let file: CensusFile = serde_json::from_str(&input::text(path)?)
        .with_context(|| format!("fix the census {}", path.display()))?;
    let mut census = Census::new();
    for entry in file.worklist {
        census
            .entry(entry.dir)
            .or_default()
            .extend(entry.cone_roots.unwrap_or_default());
    }
    Ok(census)
}

/// Reads the ids that failed at the commit `base`. An error says why the file is of no use.
pub fn baseline_failures(path: &Path, base: &str) -> Result<HashSet<String>> {
    #[derive(Deserialize)]
    struct Baseline {
        base_commit: String,
        /// This is negative if the capture failed.
        failed: i64,
        #[serde(default)]
        failures: Vec<Failure>,
    }
    #[derive(Deserialize)]
    struct Failure {
        test: String,
    }
    let baseline: Baseline =
        serde_json::from_str(&input::text(path)?).context("it is malformed")?;
    let ids: HashSet<String> = baseline
        .failures
        .into_iter()
        .map(|failure| failure.test)
        .collect();
    if baseline.failed < 0 || PSEUDO_IDS.iter().any(|id| ids.contains(*id)) {
        bail!("it records a run with no results");
    }
    // Git abbreviates a commit to seven digits at the least.
    ensure!(
        baseline.base_commit.len() >= 7 && base.starts_with(&baseline.base_commit),
        "it is of another commit than the base"
    );
    Ok(ids)
}
