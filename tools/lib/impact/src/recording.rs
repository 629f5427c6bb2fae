//! What the recorder saw in one run. The field names are those of its JSON.
//!
//! A kind of fact that is not known here is an error, since dropping it would skip a test.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use crate::leftovers::Leftover;
use crate::memory::Memory;
use crate::targets::{State, Target, Targets};
use crate::timeline::Timeline;
use crate::variables;

#[derive(Debug, Default)]
pub struct Recording {
    pub traces: Vec<Trace>,
    /// There is one for each pytest process.
    pub processes: Vec<Process>,
    pub results: Vec<TestResult>,
    /// There is one for each session of pytest.
    pub memory: Vec<Memory>,
    pub leftovers: Vec<Leftover>,
    /// There is one for each process in which the tests have set anything.
    pub timelines: Vec<Timeline>,
    pub superseded: Vec<Superseded>,
    /// If this is set, the kernel did not show all that the test command opened, and it says why.
    pub unwatched_because: Option<String>,
}

/// What a narrower selection has left behind, before more tests ran and showed it to do no harm.
#[derive(Debug)]
pub struct Superseded {
    pub tests: Targets,
    pub leftovers: Vec<Leftover>,
    pub timelines: Vec<Timeline>,
}

/// How one case of a test function ended.
#[derive(Debug)]
pub struct TestResult {
    pub target: Target,
    pub state: State,
    pub seconds: f64,
}

/// On whose behalf something happened.
#[derive(Debug, Default, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Actor {
    #[default]
    Session,
    /// The hooks that run when the session ends.
    AfterTests,
    Collection(String),
    /// The code that ran as pytest looked for the test functions of a module. A snapshot shows what came of it.
    Discovery(String),
    Fixture(String),
    Test(Target),
    /// A line of a module, as the module loads.
    Load(Line),
    /// The tests that may use what the first of them did once.
    Stretch(Stretch),
    /// Whoever has started a process.
    AnyChild,
}

/// The positions are in the `order` of the process with that name.
#[derive(Debug, Deserialize)]
pub struct Stretch {
    pub process: String,
    pub first: usize,
    pub last: usize,
}

/// A test passes only after earlier ones. Both are positions in a process's `order`.
#[derive(Debug, Deserialize)]
pub struct NeedSeen {
    pub test: usize,
    pub from: usize,
}

#[derive(Debug, Deserialize)]
pub struct Line {
    pub file: String,
    pub line: u32,
}

/// What one actor used. An actor can have several traces.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Trace {
    pub actor: Actor,
    /// The first lines of the functions that it entered, by file.
    pub entered: BTreeMap<String, Vec<u32>>,
    /// The same for the functions whose signature or code it read.
    pub inspected: BTreeMap<String, Vec<u32>>,

    /// The names that it asked one of the project's classes or their objects for.
    pub looked_up: Vec<String>,
    /// The same for modules. Each is a module's name, a colon and the name.
    pub looked_up_in_module: Vec<String>,
    pub listed_modules: Vec<String>,
    /// Each of these and of the next two is a module's name, a colon and a qualified name.
    pub listed_classes: Vec<String>,
    /// The classes that it asked for their subclasses.
    pub listed_subclasses: Vec<String>,
    /// The functions whose docstring or annotations it read.
    pub described: Vec<String>,

    pub read: Vec<String>,
    /// A library opened these, and may keep what it read.
    pub read_by_library: Vec<String>,
    /// The kernel saw these opened while a child process ran.
    pub read_by_child: Vec<String>,
    /// A child only imported these modules, and `entered` has the functions that it ran.
    pub imported_by_child: Vec<String>,
    /// It asked whether these exist, or for their size or time.
    pub checked: Vec<String>,
    pub checked_by_library: Vec<String>,
    pub listed: Vec<String>,
    pub listed_by_library: Vec<String>,

    /// The module names in the import statements that a module ran as it loaded.
    pub imported: Vec<String>,
    pub imported_in_function: Vec<String>,
    pub imported_by_pytest: Vec<String>,
    /// The module names that were imported in any other way.
    pub held: Vec<String>,
    /// The files that were loaded by an import.
    pub loaded: Vec<String>,
    /// The files that were run in any other way.
    pub ran: Vec<String>,
    pub ran_as_main: Vec<String>,
    /// The modules of which it made code in another way than by a plain import.
    pub rewrote: Vec<String>,

    /// The names of the environment variables that were looked up.
    pub variables: Vec<String>,
    pub variables_of_library: Vec<String>,

    /// The names of the packages that it asked `importlib.metadata` about.
    pub packages: Vec<String>,

    /// It is not empty if it has changed a file before the tests. No snapshot shows that, and any test may read it.
    pub left_behind: Vec<String>,
    /// Each is a slot's name, a space and a hash. A test has set it, and the tests of a stretch have found it set.
    pub set_state: Vec<String>,
    pub used_fixture: Vec<String>,
    /// The names of the programs.
    pub started_process: Vec<String>,
    /// It is not empty if one of those has read git's own files, whose answer differs with every commit.
    pub asked_git: Vec<String>,
    /// It is not empty if a child may have asked for a file's size or time unseen.
    pub unseen_statuses: Vec<String>,
    /// Each of these completes the sentence "it ...".
    pub unobserved: Vec<String>,
}

impl Trace {
    pub(crate) fn variables_that_count(&self) -> impl Iterator<Item = &str> {
        let names = self.variables.iter().map(String::as_str);
        names.filter(|name| !variables::is_own(name))
    }

    pub(crate) fn library_variables_that_count(&self) -> impl Iterator<Item = &str> {
        let names = self.variables_of_library.iter().map(String::as_str);
        names.filter(|name| !variables::is_own(name) && !variables::describes_the_job(name))
    }

    pub fn listed_folders(&self) -> impl Iterator<Item = &str> {
        let folders = self.listed.iter().chain(&self.listed_by_library);
        folders.map(String::as_str)
    }
}

/// What one pytest process reports as it ends.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Process {
    pub name: String,
    /// Its tests, in the order in which they ran.
    pub order: Vec<Target>,
    pub needs: Vec<NeedSeen>,
    pub suite: Suite,
    /// When the recorder started, in seconds since 1970.
    pub started_at: f64,
    pub modules: Vec<Module>,
    /// These are compiled, or were loaded before the recorder started.
    pub unseen_modules: Vec<Module>,
    /// The names of the project's modules that a library imported before the tests.
    pub kept_by_libraries: Vec<String>,
    /// The modules that were handed to somebody, and whose attributes could not be watched.
    pub unwatched_modules: Vec<String>,
    /// The top-level names that Python or pytest imported.
    pub asked_by_others: Vec<String>,
    /// Each is the top-level name of a library, and one that it imported.
    pub imported_by_libraries: Vec<(String, String)>,
    /// The top-level names of all the libraries that were loaded.
    pub libraries: Vec<String>,
    /// The compiled libraries that were loaded. A relative path is from the checkout or the environment.
    pub native_code: Vec<String>,
    pub standard_names: Vec<String>,
    pub import_folders: Vec<String>,
    pub written: Vec<String>,
    /// Whether a test has read the list of all the tests.
    pub reads_list_of_tests: bool,
    /// Whether the project has registered an object as a plugin, whose state no snapshot has.
    pub has_plugin_objects: bool,
    /// If this is set, the kernel did not show every file that C code opened, and it says why.
    pub unwatched_because: Option<String>,
}

/// Where pytest looks for tests.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Suite {
    /// These are paths from the root, and the root itself is empty.
    pub folders: BTreeSet<String>,
    /// The globs by which pytest picks test modules and doctest files.
    pub patterns: BTreeSet<String>,
    /// The collected files that are no test modules, such as doctests and a plugin's data files.
    pub read_as_tests: BTreeSet<String>,
}

/// A file, and one name under which it was loaded.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Module {
    pub file: String,
    pub name: String,
    /// Relative imports start here. It is `None` where the name is only a second one.
    pub package: Option<String>,
}

impl Actor {
    pub fn as_test(&self) -> Option<&Target> {
        match self {
            Self::Test(target) => Some(target),
            _ => None,
        }
    }
}

impl Recording {
    pub fn why_unwatched(&self) -> Option<&str> {
        let of_processes = self.processes.iter().map(|it| &it.unwatched_because);
        let mut reasons = of_processes.chain([&self.unwatched_because]).flatten();
        reasons.next().map(String::as_str)
    }

    pub fn modules(&self) -> impl Iterator<Item = &Module> {
        let processes = self.processes.iter();
        processes.flat_map(|process| process.modules.iter().chain(&process.unseen_modules))
    }

    /// Every path that the recording names.
    pub fn paths(&self) -> BTreeSet<&str> {
        let mut paths: BTreeSet<&String> = self.modules().map(|module| &module.file).collect();
        paths.extend(self.results.iter().map(|result| &result.target.file));
        for trace in &self.traces {
            paths.extend(trace.entered.keys().chain(trace.inspected.keys()));
            paths.extend(
                [
                    &trace.read,
                    &trace.read_by_library,
                    &trace.read_by_child,
                    &trace.imported_by_child,
                    &trace.checked,
                    &trace.checked_by_library,
                    &trace.listed,
                    &trace.listed_by_library,
                ]
                .into_iter()
                .flatten(),
            );
            if let Actor::Collection(path) = &trace.actor {
                paths.insert(path);
            }
        }
        paths.into_iter().map(String::as_str).collect()
    }
}
