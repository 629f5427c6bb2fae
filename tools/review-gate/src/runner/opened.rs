//! Asks Linux what the test command opens before the recorder has started, such as a build's sources.
//!
//! The kernel names no process. But each Python leaves a mark as it starts, and the recorder leaves
//! two more, and those arrive in the same queue.

use std::collections::{BTreeSet, HashSet};

use gw_impact::{Actor, Trace};
use gw_project::{RepoPath, is_package_list};

/// pytest reads these as it starts. A map compares the settings in them, and not their bytes.
const PYTEST_READS: [&str; 3] = ["pyproject.toml", "setup.cfg", "tox.ini"];

/// These are paths from the root.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct OpenedEarly {
    pub files: BTreeSet<String>,
    pub folders: BTreeSet<String>,
}

impl OpenedEarly {
    /// Nothing shows which tests depend on such work, so it counts for the session.
    pub fn into_trace(self) -> Trace {
        Trace {
            actor: Actor::Session,
            read: Vec::from_iter(self.files),
            listed: Vec::from_iter(self.folders),
            ..Trace::default()
        }
    }
}

#[cfg_attr(not(target_os = "linux"), allow(dead_code))]
enum Event {
    File(String),
    Folder(String),
    /// `leave_mark` in `python/_gatewright/request.py` makes these.
    Mark(String),
}

/// Sorts the events by when they happened.
#[derive(Default)]
struct Timeline {
    /// The processes in which a recorder is running.
    recording: HashSet<String>,
    /// What has happened since the last recorder stopped. It matters only if another starts.
    pending: Vec<Event>,
    early: OpenedEarly,
}

#[cfg_attr(not(target_os = "linux"), allow(dead_code))]
impl Timeline {
    fn add(&mut self, event: Event) {
        let mark = match &event {
            Event::Mark(name) => name.split_once('-'),
            _ => None,
        };
        match mark {
            Some(("recording", process)) => {
                self.settle(&format!("python-{process}"));
                self.recording.insert(process.to_owned());
            }
            Some(("recorded", process)) => {
                self.recording.remove(process);
            }
            _ if self.recording.is_empty() => self.pending.push(event),
            _ => {}
        }
    }

    /// `start_of_pytest` is the mark of the Python in which a recorder has now started.
    fn settle(&mut self, start_of_pytest: &str) {
        let mut is_pytest_starting = false;
        for event in std::mem::take(&mut self.pending) {
            match event {
                Event::Mark(name) => is_pytest_starting |= name == start_of_pytest,
                Event::Folder(path) if !is_pytest_starting && !is_gits(&path) => {
                    self.early.folders.insert(path);
                }
                Event::Folder(_) => {}
                Event::File(path) => {
                    let file = RepoPath::new(&path);
                    let is_settings = is_pytest_starting && PYTEST_READS.contains(&file.name());
                    // What an installer makes of its lock file shows in the packages.
                    if !is_settings && !is_package_list(file) && !is_gits(&path) {
                        self.early.files.insert(source_of(path));
                    }
                }
            }
        }
    }
}

fn is_gits(path: &str) -> bool {
    RepoPath::new(path).is_within(RepoPath::new(".git"))
}

/// Python does not open a module whose bytecode is up to date.
fn source_of(path: String) -> String {
    let file = RepoPath::new(&path);
    if file.parent().name() != "__pycache__" {
        return path;
    }
    let module = file.name().split('.').next().unwrap_or_default();
    file.parent().parent().join(&format!("{module}.py"))
}

#[cfg(target_os = "linux")]
pub use linux::watch_during;

#[cfg(not(target_os = "linux"))]
pub fn watch_during<T>(
    _checkout: &std::path::Path,
    _folders: &[String],
    _marks: &std::path::Path,
    run: impl FnOnce() -> T,
) -> (T, Result<OpenedEarly, String>) {
    (run(), Err("only Linux can be asked".into()))
}

#[cfg(target_os = "linux")]
mod linux;

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_comes_before_a_recorder_and_is_not_pytests_own_start_counts() {
        let mut timeline = Timeline::default();
        let events = "build.sh uv.lock .git/HEAD data/ python-1 tools/__pycache__/make.cpython-312.pyc \
                      python-2 src/ pyproject.toml plugin.py recording-2 read.txt recorded-2 report.cfg";
        for word in events.split_whitespace() {
            timeline.add(match word.strip_suffix('/') {
                Some(folder) => Event::Folder(folder.into()),
                None if word.contains('.') => Event::File(word.into()),
                None => Event::Mark(word.into()),
            });
        }
        assert_eq!(
            Vec::from_iter(timeline.early.files),
            ["build.sh", "plugin.py", "tools/make.py"]
        );
        assert_eq!(Vec::from_iter(timeline.early.folders), ["data"]);
    }
}
