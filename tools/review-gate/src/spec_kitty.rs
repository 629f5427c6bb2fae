//! Spec Kitty's files, read as they are: its config, work packages, census and baselines.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use gw_files::{input, yaml};
use serde::Deserialize;

pub const WORKFLOWS: [&str; 5] = [
    "ci-quality.yml",
    "ci-windows.yml",
    "drift-detector.yml",
    "release.yml",
    "ci-router.yml",
];
pub const CENSUS: &str = "tests/architectural/ci_topology_census.json";

pub fn asks_to_skip() -> bool {
    let value = std::env::var("SPEC_KITTY_SKIP_PRE_REVIEW_GATE").unwrap_or_default();
    ["1", "true", "yes", "y", "on"].contains(&value.trim().to_lowercase().as_str())
}

/// Arguments for the runner: a list, or one string that is split at spaces.
#[derive(Clone, Deserialize)]
#[serde(from = "StringOrList")]
pub struct Words(pub Vec<String>);

#[derive(Deserialize)]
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
    /// Not a command, whatever its name says.
    pub pre_review_test_command: Option<Words>,
}

impl Review {
    pub fn load(root: &Path) -> Result<Self> {
        #[derive(Deserialize)]
        struct Config {
            review: Option<Review>,
        }
        let path = root.join(".kittify/config.yaml");
        let config: Option<Config> = if path.symlink_metadata().is_ok() {
            yaml::read(&path)?
        } else {
            None
        };
        Ok(config.and_then(|config| config.review).unwrap_or_default())
    }
}

/// The scope that a work package's frontmatter sets, if it sets one.
pub fn work_package_scope(path: &Path) -> Result<Option<Words>> {
    #[derive(Deserialize)]
    struct Frontmatter {
        pre_review_test_scope: Option<Words>,
    }
    let text = input::text(path)?;
    let lines: Vec<&str> = text.lines().collect();
    let is_fence = |line: &&str| line.trim_end() == "---";
    let Some(start) = lines
        .iter()
        .position(|line| !line.trim().is_empty())
        .filter(|start| is_fence(&lines[*start]))
    else {
        return Ok(None);
    };
    let length = lines[start + 1..]
        .iter()
        .position(is_fence)
        .with_context(|| format!("close the frontmatter of {} with `---`", path.display()))?;
    let frontmatter: Option<Frontmatter> =
        yaml::parse(&lines[..=start + length].join("\n")).map_err(|error| error.in_file(path))?;
    Ok(frontmatter
        .and_then(|it| it.pre_review_test_scope)
        .filter(|words| !words.0.is_empty()))
}

/// The test folders of each source folder.
pub fn census(path: &Path) -> Result<HashMap<String, Vec<String>>> {
    #[derive(Deserialize)]
    struct Census {
        worklist: Vec<Entry>,
    }
    #[derive(Deserialize)]
    struct Entry {
        dir: String,
        cone_roots: Option<Vec<String>>,
    }
    let census: Census = serde_json::from_str(&input::text(path)?)
        .with_context(|| format!("fix the census {}", path.display()))?;
    let mut cones = HashMap::<String, Vec<String>>::new();
    census.worklist.into_iter().for_each(|entry| {
        cones
            .entry(entry.dir)
            .or_default()
            .extend(entry.cone_roots.into_iter().flatten())
    });
    Ok(cones)
}

/// The ids that failed at `base`. An error says why the file proves nothing.
pub fn baseline_failures(path: &Path, base: &str) -> Result<HashSet<String>> {
    #[derive(Deserialize)]
    struct Baseline {
        base_commit: String,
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
    if baseline.failed < 0
        || [
            "<gate-coverage-junit>",
            "<declared-command>",
            "pytest.internal",
        ]
        .iter()
        .any(|id| ids.contains(*id))
    {
        bail!("it records a run with no results");
    }
    ensure!(
        baseline.base_commit.len() >= 7 && base.starts_with(&baseline.base_commit),
        "it is of another commit than the base"
    );
    Ok(ids)
}
