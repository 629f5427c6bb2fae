//! Why a test runs, and why all of them must.

use std::fmt;
use std::sync::Arc;

/// What a change did, in words such as "the body of `total` changed in shop/cart.py". Many tests
/// share one.
pub type Cause = Arc<str>;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Reason {
    /// A difference from the map reaches the test.
    Reached(Cause),
    /// The test did something that the recorder cannot follow.
    Unobserved(Cause),
    /// This other test passes only after it.
    NeededBy(Arc<str>),
    FailedWhenRecorded,
    NotRecorded,
    /// It was skipped while a module of the project did not import, which may have been the cause.
    SkippedInDoubt,
    /// The config says that the test always runs.
    Configured,
    /// The test runs only to show that this changed module still loads.
    LoadCheck(String),
    /// The target stands for a test file that loaded when it was recorded, and now does not.
    DoesNotLoad,
    /// The test runs only so that the hooks which end a session do.
    EndOfSession,
    /// No map has narrowed the run, and the test is in this machine's shard.
    InShard,
    /// The gate has a question about a test, such as whether its failure comes back.
    InQuestion,
}

/// Why a change reaches every test.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum ReachesAll {
    BuildInput(Cause),
    /// The CI that runs the gate, or something that it uses.
    Machine(Cause),
    /// A plugin of pytest, or another package that acts without being imported.
    Package(Cause),
    Conftest(Cause),
    /// A submodule, or a link to a folder.
    LinkedFolder(Cause),
    /// A file that nothing was seen to read.
    Unread(Cause),
    Session(Cause),
    /// A slot of a library or of the process.
    SharedState(Cause),
    /// A call at import whose effect no slot need show.
    Action(Cause),
    /// The change touches code that runs at import. This says why there is no snapshot of the head.
    NoSnapshot(Cause),
    OutdatedMap,
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Reached(cause) | Self::Unobserved(cause) => f.write_str(cause),
            Self::NeededBy(test) => write!(f, "{test} passes only after earlier tests"),
            Self::FailedWhenRecorded => f.write_str("it failed when it was recorded"),
            Self::NotRecorded => f.write_str("no map has recorded it"),
            Self::SkippedInDoubt => {
                f.write_str("it was skipped, and a module of the project did not import")
            }
            Self::Configured => f.write_str("the config's `always_run` names it"),
            Self::LoadCheck(module) => write!(f, "something must show that {module} still loads"),
            Self::DoesNotLoad => {
                f.write_str("the file no longer loads, so none of its tests can run")
            }
            Self::EndOfSession => f.write_str("something must run the hooks that end the session"),
            Self::InShard => f.write_str("it is in this shard"),
            Self::InQuestion => f.write_str("its outcome is in question"),
        }
    }
}

impl fmt::Display for ReachesAll {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::BuildInput(cause) => {
                write!(f, "{cause}, and it says what is installed or how tests run")
            }
            Self::Machine(cause) => write!(
                f,
                "{cause}, and it may set up the machine that runs the tests"
            ),
            Self::Package(cause) => {
                write!(f, "{cause}, and it can act without a test importing it")
            }
            Self::Conftest(cause) => write!(f, "{cause}, and its hooks can affect any test"),
            Self::LinkedFolder(cause) => {
                write!(f, "{cause}, and it stands for a folder that may hold tests")
            }
            Self::Unread(cause) => write!(
                f,
                "{cause}, and nothing was seen to read it; if no test needs it, name it in the config's `inert`"
            ),
            Self::Session(cause) => write!(f, "{cause}, which the whole session depends on"),
            Self::SharedState(cause) => write!(f, "{cause}, and any test may read that"),
            Self::Action(cause) => write!(
                f,
                "{cause}, and what that statement does as its module loads cannot be seen"
            ),
            Self::OutdatedMap => f.write_str("the test map is of format 1; record it again"),
            Self::NoSnapshot(why) => write!(f, "the change acts as modules load, and {why}"),
        }
    }
}
