//! Which tests one run of the test command takes.

use gw_impact::{Reason, Target, Targets};
use gw_project::RepoPath;

use crate::test_run::{Test, TestRun};
use crate::whole_paths::WholePaths;

#[derive(Debug, Clone)]
pub enum TestsToRun {
    /// The command gets no target. So pytest runs its `testpaths`, or the folder that the user has
    /// named after `--`.
    WholeSuite,
    Arguments(Arguments),
    /// pytest collects `within`, and the plugin keeps only `tests`.
    Picked {
        within: Arguments,
        tests: Targets,
    },
    Nothing,
}

/// What the test command gets in place of `{targets}`.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Arguments {
    /// The user's own words, which it gets unchanged. They can be options and their values.
    pub words: Vec<String>,
    /// Files and folders, as paths from the root.
    pub paths: Vec<String>,
}

static NO_ARGUMENTS: Arguments = Arguments {
    words: Vec::new(),
    paths: Vec::new(),
};

impl Arguments {
    pub fn of_paths(paths: Vec<String>) -> Self {
        Self {
            words: Vec::new(),
            paths,
        }
    }

    pub fn is_empty(&self) -> bool {
        self.words.is_empty() && self.paths.is_empty()
    }

    pub fn iter(&self) -> impl Iterator<Item = &String> {
        self.words.iter().chain(&self.paths)
    }

    /// Whether an option or a node id may leave out some tests of a file that they name.
    pub fn may_run_part_of_a_file(&self) -> bool {
        let narrows = |word: &String| word.starts_with('-') || word.contains("::");
        self.words.iter().any(narrows)
    }

    /// Adds each of `paths` that the arguments do not run already.
    pub fn including(&self, paths: &[String]) -> Self {
        let whole = WholePaths::of(self.iter());
        let mut all = self.clone();
        let missing = paths.iter().filter(|path| !whole.holds(path));
        all.paths.extend(missing.cloned());
        all
    }

    /// The arguments for a command that runs in `folder`.
    pub fn spelled_in(&self, folder: RepoPath<'_>) -> Vec<String> {
        let paths = self.paths.iter();
        let paths = paths.map(|path| as_path_argument(folder.way_to(RepoPath::new(path))));
        self.words.iter().cloned().chain(paths).collect()
    }
}

/// A file's name must not read as an option, or as pytest's `@file` of arguments.
pub fn as_path_argument(path: String) -> String {
    if path.starts_with(['-', '@']) {
        return format!("./{path}");
    }
    path
}

impl TestsToRun {
    /// A command that is given no argument runs everything, so none must mean nothing here.
    pub fn named_by(arguments: Arguments) -> Self {
        if arguments.is_empty() {
            return Self::Nothing;
        }
        Self::Arguments(arguments)
    }

    pub fn is_empty(&self) -> bool {
        match self {
            Self::Nothing => true,
            Self::Picked { tests, .. } => tests.is_empty(),
            Self::WholeSuite | Self::Arguments(_) => false,
        }
    }

    pub fn arguments(&self) -> &Arguments {
        match self {
            Self::Arguments(arguments) => arguments,
            Self::Picked { within, .. } => within,
            Self::WholeSuite | Self::Nothing => &NO_ARGUMENTS,
        }
    }

    pub fn picked(&self) -> Option<&Targets> {
        match self {
            Self::Picked { tests, .. } => Some(tests),
            _ => None,
        }
    }

    /// Just these tests, collected in the same way.
    pub fn only(&self, tests: Targets) -> Self {
        Self::Picked {
            within: self.arguments().clone(),
            tests,
        }
    }

    /// The same for tests of an earlier run. Returns `None` if its runner cannot be asked for them.
    pub fn only_these<'a>(&self, tests: impl Iterator<Item = &'a Test>) -> Option<Self> {
        let targets: Vec<Target> = tests.map(Test::target).collect::<Option<_>>()?;
        Some(self.only(Targets::all_for(targets, &Reason::InQuestion)))
    }

    /// All that pytest collects, with nothing left out.
    pub fn unpicked(&self) -> Self {
        match self {
            Self::Picked { within, .. } if within.is_empty() => Self::WholeSuite,
            Self::Picked { within, .. } => Self::Arguments(within.clone()),
            other => other.clone(),
        }
    }

    /// These tests, and all those of `files`.
    pub fn including(&self, files: &[String]) -> Self {
        match self {
            Self::WholeSuite => Self::WholeSuite,
            Self::Arguments(_) | Self::Nothing => Self::named_by(self.arguments().including(files)),
            Self::Picked { tests, .. } => {
                let mut tests = tests.clone();
                for file in files {
                    tests.add(Target::whole(file), &Reason::InQuestion);
                }
                self.unpicked().including(files).only(tests)
            }
        }
    }

    /// pytest collects every file for a selection, so it also reports those that skip themselves.
    pub fn drop_other_skips(&self, run: &mut TestRun) {
        let Some(picked) = self.picked() else { return };
        run.tests.retain(|test| {
            let path = RepoPath::new(test.file.trim_end_matches("/__init__.py"));
            let mut files = picked.files().map(RepoPath::new);
            let is_skipped_whole = test.is_whole_path() && test.was_skipped();
            !is_skipped_whole || files.any(|file| file.is_within(path) || path.is_within(file))
        });
    }

    /// The targets as the output lists them. `whole_suite` has the paths of the whole suite.
    pub fn listing(&self, whole_suite: &[String]) -> Vec<String> {
        match self {
            Self::WholeSuite => whole_suite.to_vec(),
            Self::Picked { tests, .. } => tests.iter().map(|(it, _)| it.to_string()).collect(),
            Self::Arguments(_) | Self::Nothing => self.arguments().iter().cloned().collect(),
        }
    }
}

/// Tells whether a test is among the tests to run. An option such as `-k` is not evaluated.
pub struct Membership<'a> {
    is_everything: bool,
    whole: WholePaths<'a>,
    named: Targets,
}

impl<'a> Membership<'a> {
    pub fn of(tests: &'a TestsToRun) -> Self {
        let (whole, named) = match tests {
            TestsToRun::Picked { tests, .. } => (WholePaths::of([]), tests.clone()),
            _ => {
                let arguments = tests.arguments();
                let node_ids = arguments.words.iter().filter(|word| word.contains("::"));
                let node_ids = node_ids.map(|word| Target::parse(word));
                let named = Targets::all_for(node_ids, &Reason::InQuestion);
                (WholePaths::of(arguments.iter()), named)
            }
        };
        Self {
            is_everything: matches!(tests, TestsToRun::WholeSuite),
            whole,
            named,
        }
    }

    pub fn has_target(&self, target: &Target) -> bool {
        self.is_everything || self.whole.holds(&target.file) || self.named.holds(target)
    }

    pub fn has_test(&self, test: &Test) -> bool {
        match test.target() {
            Some(target) => self.has_target(&target),
            None => self.is_everything || self.whole.holder_of_test(test).is_some(),
        }
    }

    pub fn has_any_of_file(&self, file: &str) -> bool {
        self.has_target(&Target::whole(file)) || self.named.files().any(|other| other == file)
    }
}
