//! What is kept between runs, in the git directory: results at the base, and how long targets take.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use gw_junit::Results;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::runner::Runner;
use crate::test_files::{covers, holds_test};

/// Part of every key, so that another format never reads this one's files.
const FORMAT: &str = "1";

/// Everything here can be worked out again, so a file that cannot be read is only a miss.
pub struct Store {
    pub folder: PathBuf,
}

#[derive(Serialize, Deserialize)]
struct Stored {
    targets: Vec<String>,
    results: Results,
}

impl Store {
    pub fn new(git_directory: &Path) -> Self {
        Self {
            folder: git_directory.join("gatewright"),
        }
    }

    fn baselines(&self, commit: &str, runner: &Runner) -> PathBuf {
        self.folder.join("baselines").join(digest(&[
            FORMAT,
            commit,
            &runner.command.script,
            runner.setup.as_deref().unwrap_or_default(),
        ]))
    }

    /// A run of more targets serves too, unless options among them could have left tests out.
    pub fn baseline(&self, commit: &str, runner: &Runner, targets: &[String]) -> Option<Results> {
        let serves = |stored: &Stored| {
            let is_plain = !stored.targets.iter().any(|target| target.starts_with('-'));
            stored.targets == targets
                || (is_plain
                    && !targets.is_empty()
                    && targets
                        .iter()
                        .all(|it| stored.targets.iter().any(|own| covers(own, it))))
        };
        let files = std::fs::read_dir(self.baselines(commit, runner))
            .ok()?
            .flatten();
        files
            .filter_map(|file| read::<Stored>(&file.path()))
            .find(serves)
            .map(|stored| stored.results)
    }

    pub fn forget_baselines(&self, commit: &str, runner: &Runner) {
        let _ = std::fs::remove_dir_all(self.baselines(commit, runner));
    }

    pub fn keep_baseline(
        &self,
        commit: &str,
        runner: &Runner,
        targets: &[String],
        results: &Results,
    ) -> std::io::Result<()> {
        let file = self
            .baselines(commit, runner)
            .join(digest(targets) + ".json");
        write(
            &file,
            &Stored {
                targets: targets.into(),
                results: results.clone(),
            },
        )
    }

    fn timings(&self) -> BTreeMap<String, f64> {
        read(&self.folder.join("timings.json")).unwrap_or_default()
    }

    /// `None` until every target has run.
    pub fn estimate(&self, targets: &[String]) -> Option<f64> {
        let timings = self.timings();
        let total: f64 = targets
            .iter()
            .map(|target| timings.get(target))
            .sum::<Option<f64>>()?;
        Some((total * 10.0).round() / 10.0 + 0.0)
    }

    /// Shares the run's time among its targets by the time of their own tests.
    pub fn keep_timings(&self, targets: &[String], results: &Results, seconds: f64) {
        const MAX_COMPARISONS: usize = 200_000;
        let sample = results
            .cases
            .iter()
            .step_by(1 + targets.len() * results.cases.len() / MAX_COMPARISONS);
        let weight = |target: &String| {
            0.001
                + sample
                    .clone()
                    .filter(|case| holds_test(target, case))
                    .map(|case| case.seconds)
                    .sum::<f64>()
        };
        let weights: Vec<f64> = targets.iter().map(weight).collect();
        let (total, mut timings) = (weights.iter().sum::<f64>(), self.timings());
        timings.extend(
            targets
                .iter()
                .cloned()
                .zip(weights.iter().map(|weight| seconds * weight / total)),
        );
        let _ = write(&self.folder.join("timings.json"), &timings);
    }
}

fn digest(parts: &[impl AsRef<str>]) -> String {
    let hasher = parts.iter().fold(Sha256::new(), |hasher, part| {
        hasher.chain_update(part.as_ref()).chain_update([0])
    });
    format!("{:.32x}", hasher.finalize())
}

fn read<T: DeserializeOwned>(file: &Path) -> Option<T> {
    serde_json::from_slice(&std::fs::read(file).ok()?).ok()
}

fn write(file: &Path, value: &impl Serialize) -> std::io::Result<()> {
    let folder = file.parent().unwrap_or(file);
    std::fs::create_dir_all(folder)?;
    let draft = tempfile::NamedTempFile::new_in(folder)?;
    std::fs::write(&draft, serde_json::to_vec(value)?)?;
    Ok(draft.persist(file).map(drop)?)
}
