//! The usual place of test maps, which keeps one for each environment and test command.
//!
//! The newest map is also copied to one fixed path, which is the file that a CI job saves and restores.
//! A file there that is no such copy has been put there on purpose, and outranks the others.

use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use anyhow::Result;
use gw_impact::Setup;
use gw_python::Fingerprint;

use crate::maps::file::MapFile;
use crate::maps::setup::Probed;
use crate::store::Store;
use crate::workspace::Workspace;

const MAX_MAPS: usize = 64;
const MAX_AGE: Duration = Duration::from_secs(30 * 24 * 60 * 60);
/// A map starts with its checksum, so this many bytes tell two maps apart.
const TELLING_BYTES: u64 = 64;

pub struct Shelf {
    newest: PathBuf,
    folder: PathBuf,
}

/// `files` are the maps that the user has named, or else the newest one, which may be another's.
pub fn for_environment(
    files: Vec<MapFile>,
    workspace: &Workspace,
    named_maps: &[PathBuf],
    probed: &Probed,
) -> Result<Vec<MapFile>> {
    if !named_maps.is_empty() {
        return Ok(files);
    }
    let shelf = Shelf::of(workspace.store()?);
    Ok(files
        .into_iter()
        .map(|it| shelf.choose(it, probed))
        .collect())
}

impl Shelf {
    pub fn of(store: &Store) -> Self {
        Self {
            newest: store.usual_map(),
            folder: store.folder.join("maps"),
        }
    }

    /// The environment's folder counts, since two of tox's can differ in their packages alone.
    pub fn place_for(&self, setup: &Setup, probed: &Probed) -> PathBuf {
        let identity = format!("{setup:?} {:?}", probed.prefix);
        self.folder
            .join(Fingerprint::of(identity.as_bytes()).to_string())
    }

    /// The map to go by, given the `newest` one. That is this environment's own, if it has any.
    fn choose(&self, newest: MapFile, probed: &Probed) -> MapFile {
        let setups = [&probed.setup].into_iter().chain(&probed.wider_setup);
        let mut places = setups.map(|setup| self.place_for(setup, probed));
        let (Some(own), Some(start)) = (places.find(|it| it.exists()), start_of(&self.newest))
        else {
            return newest;
        };
        let is_newest = |path: &Path| start_of(path).as_ref() == Some(&start);
        if is_newest(&own) || !self.maps().iter().any(|(_, path)| is_newest(path)) {
            return newest;
        }
        MapFile::read(&own)
    }

    /// Removes the maps that have not been written for long, and the oldest of too many.
    pub fn prune(&self) {
        for (rank, (written, path)) in self.maps().into_iter().enumerate() {
            if rank >= MAX_MAPS || written.elapsed().is_ok_and(|age| age > MAX_AGE) {
                // Another run may be pruning too.
                let _ = fs::remove_file(path);
            }
        }
    }

    /// The newest comes first.
    fn maps(&self) -> Vec<(SystemTime, PathBuf)> {
        let entries = fs::read_dir(&self.folder).into_iter().flatten().flatten();
        let dated =
            |entry: fs::DirEntry| Some((entry.metadata().ok()?.modified().ok()?, entry.path()));
        let mut maps: Vec<_> = entries.filter_map(dated).collect();
        maps.sort_by(|one, other| other.cmp(one));
        maps
    }
}

fn start_of(path: &Path) -> Option<Vec<u8>> {
    let mut start = Vec::new();
    let file = File::open(path).ok()?;
    file.take(TELLING_BYTES).read_to_end(&mut start).ok()?;
    Some(start)
}
