//! Recorded test selection: a test map and a change in, the tests to run out. It touches no file.
//!
//! A [`TestMap`] is a graph in which an edge says "if this differs, so may that". Start reading at
//! `node`, which lists the things that can differ. [`build`] makes the graph from a [`Recording`]
//! and from the source. [`TestMap::select`] turns a change into its first nodes, and follows the
//! edges from there to the tests. What a change does at import is not followed through the source. It
//! shows where the head's [`Memory`] differs from the recorded one.

mod build;
mod change;
mod edits;
mod explain;
mod format;
mod graph;
mod leftovers;
mod map;
mod memory;
mod named_tests;
mod node;
mod outline;
mod packages;
mod packed;
mod prerequisites;
mod prose_readers;
mod reason;
mod recording;
mod select;
mod setup;
mod shard;
mod surroundings;
mod targets;
mod timeline;
mod unusable;
mod variables;

pub use build::{Earlier, Inputs, SourceFile, build};
pub use change::{Change, FileKind, ScoredModule, Version};
pub use leftovers::Leftover;
pub use map::{Content, Origin, Test, TestMap};
pub use memory::Memory;
pub use named_tests::NamedTests;
pub use outline::Outline;
pub use packages::Package;
pub use reason::{ReachesAll, Reason};
pub use recording::{
    Actor, Line, Module, Process, Recording, Suite, Superseded, TestResult, Trace,
};
pub use select::{HeadMemory, Needs, Reach, Selection, exposed_to_new_state, widen};
pub use setup::{CommandDigest, Setup, SetupDifference};
pub use shard::{FileTimes, Shard, Split};
pub use surroundings::{Installed, SharedSettings};
pub use targets::{State, Target, Targets, TimedTest};
pub use timeline::Timeline;
pub use unusable::{MAX_MAP_BYTES, Unusable};
pub use variables::Environment;
