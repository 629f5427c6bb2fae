//! What is kept between runs, in the git directory: results at the base, and how long targets take.
//!
//! All of it can be worked out again, so a file that cannot be read is only a miss.

use std::collections::{BTreeMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};

use gw_files::atomic;
use gw_junit::Results;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::test_run::TestRun;
use crate::whole_paths::WholePaths;

/// The format is part of every key, so that no version reads another's files by mistake.
const FORMAT: &str = "2";
/// This one does not hold the cause of a failure.
const FORMAT_WITHOUT_CAUSES: &str = "1";

pub struct Store {
    pub folder: PathBuf,
}

/// Everything that must be equal for two runs of the base to be comparable.
pub struct BaselineKey {
    pub commit: String,
    pub script: String,
    pub setup_command: String,
}

#[derive(Serialize, Deserialize)]
pub struct Baseline {
    pub targets: Vec<String>,
    pub run: TestRun,
}

#[derive(Deserialize)]
struct BaselineWithoutCauses {
    results: Results,
}

impl Store {
    pub fn new(git_directory: &Path) -> Self {
        Self {
            folder: git_directory.join("gatewright"),
        }
    }

    pub fn usual_map(&self) -> PathBuf {
        self.folder.join("test-map")
    }

    pub fn usual_evidence_log(&self) -> PathBuf {
        self.folder.join("review-gate.jsonl")
    }

    /// The folder for the pytest plugin's bytecode. It is absolute, because links point at it.
    pub fn bytecode_folder(&self) -> Option<PathBuf> {
        std::path::absolute(self.folder.join("plugin")).ok()
    }

    fn baseline_folder(&self, format: &str, key: &BaselineKey) -> PathBuf {
        let name = digest(&[format, &key.commit, &key.script, &key.setup_command]);
        self.folder.join("baselines").join(name)
    }

    /// Every stored run under this key, whatever its targets.
    pub fn baselines(&self, key: &BaselineKey) -> impl Iterator<Item = Baseline> + use<> {
        read_all(self.baseline_folder(FORMAT, key))
    }

    /// The ids that failed in baselines of the first format.
    pub fn failures_without_causes(&self, key: &BaselineKey) -> HashSet<String> {
        let mut ids = HashSet::new();
        for baseline in
            read_all::<BaselineWithoutCauses>(self.baseline_folder(FORMAT_WITHOUT_CAUSES, key))
        {
            ids.extend(baseline.results.failures().map(|case| case.id.clone()));
        }
        ids
    }

    pub fn forget_baselines(&self, key: &BaselineKey) {
        for format in [FORMAT, FORMAT_WITHOUT_CAUSES] {
            let _ = fs::remove_dir_all(self.baseline_folder(format, key));
        }
    }

    pub fn keep_baseline(&self, key: &BaselineKey, baseline: &Baseline) -> std::io::Result<()> {
        let file = self
            .baseline_folder(FORMAT, key)
            .join(digest(&baseline.targets) + ".json");
        atomic::write(&file, &serde_json::to_vec(baseline)?)
    }

    fn timings(&self) -> BTreeMap<String, f64> {
        read(&self.folder.join("timings.json")).unwrap_or_default()
    }

    /// How many seconds the targets take, to a tenth. It is `None` until every one of them has run.
    pub fn estimate(&self, targets: &[String]) -> Option<f64> {
        let timings = self.timings();
        let mut total = 0.0;
        for target in targets {
            total += timings.get(target)?;
        }
        Some((total * 10.0_f64).round() / 10.0)
    }

    /// Shares the run's time among its targets, by the time of their own tests.
    pub fn keep_timings(&self, targets: &[String], run: &TestRun) {
        // A target whose tests take no time still gets a share of the runner's start-up.
        const LEAST_WEIGHT: f64 = 0.001;
        let mut weights: BTreeMap<&str, f64> = targets
            .iter()
            .map(|target| (target.as_str(), LEAST_WEIGHT))
            .collect();
        let whole = WholePaths::of(targets);
        for test in &run.tests {
            if let Some(weight) = whole
                .holder_of_test(test)
                .and_then(|holder| weights.get_mut(holder.as_str()))
            {
                *weight += test.seconds;
            }
        }
        let total: f64 = weights.values().sum();
        let mut timings = self.timings();
        for (target, weight) in weights {
            timings.insert(target.to_owned(), run.seconds * weight / total);
        }
        if let Ok(text) = serde_json::to_vec(&timings) {
            let _ = atomic::write(&self.folder.join("timings.json"), &text);
        }
    }
}

fn digest(parts: &[impl AsRef<str>]) -> String {
    let mut hasher = Sha256::new();
    for part in parts {
        hasher.update(part.as_ref());
        hasher.update([0]);
    }
    format!("{:.32x}", hasher.finalize())
}

fn read<T: DeserializeOwned>(file: &Path) -> Option<T> {
    serde_json::from_slice(&fs::read(file).ok()?).ok()
}

fn read_all<T: DeserializeOwned>(folder: PathBuf) -> impl Iterator<Item = T> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries.filter_map(|entry| read(&entry.path()))
}
