//! The test map: the files and tests as they were recorded, and the graph between them.

use std::collections::BTreeSet;

use gw_python::Fingerprint;
use serde::{Deserialize, Serialize};

use crate::graph::Graph;
use crate::leftovers::UsualLeftovers;
use crate::memory::Memory;
use crate::node::{FileId, Node};
use crate::outline::Outline;
use crate::packages::Package;
use crate::packed::Packed;
use crate::recording::{Module, Suite};
use crate::setup::Setup;
use crate::surroundings::{Installed, SharedSettings, Surroundings};
use crate::targets::{State, Target, TimedTest};
use crate::timeline::PastTimelines;
use crate::unusable::Unusable;
use crate::variables::{self, Environment};

#[derive(Debug, Serialize, Deserialize)]
pub struct TestMap {
    pub setup: Setup,
    pub suite: Suite,
    /// These are sorted by path.
    pub(crate) files: Vec<File>,
    /// For each file, its `Option<Outline>`. Only a module that was loaded has one.
    pub(crate) outlines: Packed,
    /// These are sorted by file, and then by name.
    pub(crate) tests: Vec<Test>,
    pub(crate) modules: BTreeSet<Module>,
    /// The top-level names of the standard library.
    pub(crate) standard_names: BTreeSet<String>,
    /// The repository's folders that were on `sys.path`.
    pub(crate) import_folders: BTreeSet<String>,
    /// The modules that pytest loads before it collects anything.
    pub(crate) session_loads: Vec<FileId>,
    pub(crate) graph: Graph,
    pub(crate) surroundings: Surroundings,
    pub(crate) prerequisites: Vec<Prerequisites>,
    /// Each session's `Memory`.
    pub(crate) memory: Packed,
    /// Its one entry is the `UsualLeftovers`.
    pub(crate) leftovers: Packed,
    /// Its one entry is the `PastTimelines`.
    pub(crate) timelines: Packed,
    /// A map of format 1 lacks much that tests depend on. It gives times, and vouches for no skip.
    #[serde(skip)]
    pub is_outdated: bool,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct File {
    pub path: String,
    pub content: Content,
    pub origin: Origin,
    pub pytest_role: PytestRole,
    /// The modules that load whenever this one does, with nothing to catch their errors.
    pub loads: Vec<FileId>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Content {
    Absent,
    Folder,
    File(Fingerprint),
    /// The recording does not vouch for this file, so it counts as changed until the next one.
    Unsteady,
}

/// How a path's content is found out.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Origin {
    /// Git lists the file.
    Git,
    /// Git does not list it, and the tests used it or looked for it. It is looked up on disk.
    Disk,
    /// It is a folder of git's files, or something that the tests write. It is not looked up.
    Unwatched,
}

/// What a file is to pytest.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum PytestRole {
    Collected,
    /// It is a `conftest.py` or a plugin, among whose names pytest finds hooks and fixtures.
    Plugin,
    Other,
}

/// One test function with all its parameters, or a whole file that did not load or was skipped.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Test {
    pub(crate) file: FileId,
    /// The node id after the file, without parameters. It is empty for a whole file.
    pub name: String,
    pub cases: u32,
    pub seconds: f32,
    pub state: State,
}

/// A test passes only after these earlier ones.
///
/// They are positions in the map's list of tests. An earlier test may have needs of its own.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Prerequisites {
    pub test: u32,
    pub earlier: Vec<u32>,
}

pub(crate) fn tests_of(sorted: &[Test], file: FileId) -> &[Test] {
    let start = sorted.partition_point(|test| test.file < file);
    let length = sorted[start..].partition_point(|test| test.file == file);
    &sorted[start..start + length]
}

impl TestMap {
    pub(crate) fn file(&self, id: FileId) -> Result<&File, Unusable> {
        self.files.get(id.index()).ok_or(Unusable::Damaged)
    }

    pub(crate) fn file_id(&self, path: &str) -> Option<FileId> {
        let index = self
            .files
            .binary_search_by(|file| file.path.as_str().cmp(path))
            .ok()?;
        Some(FileId(index as u32))
    }

    pub(crate) fn outline(&self, id: FileId) -> Result<Option<Outline>, Unusable> {
        self.outlines.get(id.index())
    }

    pub(crate) fn modules_of<'m, 'p>(
        &'m self,
        path: &'p str,
    ) -> impl Iterator<Item = &'m Module> + use<'m, 'p> {
        let first = Module {
            file: path.to_owned(),
            name: String::new(),
            package: None,
        };
        self.modules
            .range(first..)
            .take_while(move |it| it.file == path)
    }

    pub(crate) fn memory(&self) -> Result<Vec<Memory>, Unusable> {
        (0..self.memory.len())
            .map(|at| self.memory.get(at))
            .collect()
    }

    pub(crate) fn usual_leftovers(&self) -> Result<UsualLeftovers, Unusable> {
        self.leftovers.get(0)
    }

    pub(crate) fn past_timelines(&self) -> Result<PastTimelines, Unusable> {
        self.timelines.get(0)
    }

    /// How many times the recorded command has started pytest.
    pub fn sessions(&self) -> usize {
        self.memory.len()
    }

    pub(crate) fn tests_of(&self, file: FileId) -> &[Test] {
        tests_of(&self.tests, file)
    }

    /// Reading a map checks that each test's file exists.
    pub(crate) fn target_of(&self, test: &Test) -> Target {
        Target {
            file: self.files[test.file.index()].path.clone(),
            name: test.name.clone(),
        }
    }

    pub fn timed_tests(&self) -> impl Iterator<Item = TimedTest> {
        self.tests.iter().map(|test| TimedTest {
            target: self.target_of(test),
            cases: test.cases,
            seconds: f64::from(test.seconds),
            state: test.state,
        })
    }

    /// Whether the kernel showed every file that the recorded runs opened.
    pub fn has_packages_of(&self, now: &Installed) -> bool {
        let differing = self.surroundings.differing_packages(&now.packages);
        differing.into_iter().next().is_none()
    }

    pub fn is_watched(&self) -> bool {
        self.surroundings.is_watched
    }

    pub fn settings_in(&self, path: &str) -> Option<SharedSettings> {
        self.surroundings.settings.get(path).copied()
    }

    /// The compiled libraries that the tests load. A relative path is from the checkout or the environment.
    pub fn native_code(&self) -> &BTreeSet<String> {
        &self.surroundings.native_code
    }

    /// The variables that differ from the recording, and that matter if a compiled library reads them.
    pub fn variables_for_native_code<'a>(&'a self, now: &'a Environment) -> BTreeSet<&'a str> {
        let mut names = self.surroundings.variables.differing(now);
        names.retain(|name| !variables::describes_the_job(name));
        names
    }

    pub fn package(&self, release: &str) -> Option<&Package> {
        self.surroundings
            .packages
            .iter()
            .find(|it| it.release == release)
    }

    /// The paths whose content is to be looked up on disk.
    pub fn paths_on_disk(&self) -> impl Iterator<Item = &str> {
        let on_disk = self.files.iter().filter(|file| file.origin == Origin::Disk);
        on_disk.map(|file| file.path.as_str())
    }

    pub fn paths_outside_git(&self) -> impl Iterator<Item = &str> {
        let outside = self.files.iter().filter(|file| file.origin != Origin::Git);
        outside.map(|file| file.path.as_str())
    }

    /// The paths that the tests write.
    pub fn outputs(&self) -> impl Iterator<Item = &str> {
        let is_output =
            |file: &&File| file.origin == Origin::Unwatched && file.content == Content::Absent;
        self.files
            .iter()
            .filter(is_output)
            .map(|file| file.path.as_str())
    }

    /// The folders that something was seen to list.
    pub fn listed_folders(&self) -> impl Iterator<Item = &str> {
        let is_listed = |index: usize| {
            let found = self.graph.find(&Node::Listing(FileId(index as u32)));
            matches!(found, Ok(Some(_)))
        };
        let files = self.files.iter().enumerate();
        files
            .filter(move |(index, file)| file.origin != Origin::Git && is_listed(*index))
            .map(|(_, file)| file.path.as_str())
    }

    /// Whether the map has this path, as a file, a folder or something that was looked for.
    pub fn knows(&self, path: &str) -> bool {
        self.file_id(path).is_some()
    }

    /// Whether the tests loaded this file as a module, so that a change of it needs its outline.
    pub fn has_outline(&self, path: &str) -> bool {
        self.file_id(path)
            .is_some_and(|id| matches!(self.outline(id), Ok(Some(_))))
    }
}
