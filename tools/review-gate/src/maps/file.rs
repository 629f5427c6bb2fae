//! A test map on disk.

use std::fs::{self, File};
use std::io::{ErrorKind, Read};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use gw_impact::{MAX_MAP_BYTES, TestMap, Unusable};

use crate::plan::MapProblem;

/// One file that `--map` names.
pub struct MapFile {
    /// The path as it is shown.
    pub path: String,
    pub map: Result<TestMap, MapProblem>,
}

impl MapFile {
    pub fn read(path: &Path) -> Self {
        let here = std::env::current_dir().unwrap_or_default();
        Self {
            path: path
                .strip_prefix(here)
                .unwrap_or(path)
                .display()
                .to_string(),
            map: read(path),
        }
    }
}

fn read(path: &Path) -> Result<TestMap, MapProblem> {
    let describe = |error: std::io::Error| match error.kind() {
        ErrorKind::NotFound => MapProblem::Missing,
        _ => MapProblem::Unreadable(error.to_string()),
    };
    let metadata = path.metadata().map_err(describe)?;
    if !metadata.is_file() {
        return Err(MapProblem::NotAFile);
    }
    if metadata.len() > MAX_MAP_BYTES as u64 {
        return Err(MapProblem::Unusable(Unusable::TooLarge));
    }
    TestMap::from_bytes(&fs::read(path).map_err(describe)?).map_err(MapProblem::Unusable)
}

/// Fails if writing a map to `path` would destroy anything but an older map.
pub fn check_replaceable(path: &Path) -> Result<()> {
    let Ok(metadata) = path.metadata() else {
        return Ok(());
    };
    let shown = path.display();
    let mut start = Vec::new();
    if metadata.is_file() {
        File::open(path)
            .and_then(|file| file.take(64).read_to_end(&mut start))
            .with_context(|| format!("cannot read {shown}; pass another --map"))?;
    }
    ensure!(
        metadata.is_file() && TestMap::may_start_with(&start),
        "{shown} is no test map, so it is left as it is; pass another --map, or remove it"
    );
    Ok(())
}
