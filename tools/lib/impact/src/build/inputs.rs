//! What a map is built from.

use std::collections::{BTreeMap, BTreeSet};

use gw_python::{Definitions, Fingerprint};

use crate::map::{Content, Origin, TestMap};
use crate::memory::Memory;
use crate::recording::Recording;
use crate::setup::Setup;
use crate::surroundings::{Installed, SharedSettings};
use crate::targets::Targets;

pub struct SourceFile<'a> {
    pub content: Content,
    pub origin: Origin,
    /// This is `None` unless the file is Python that parses.
    pub definitions: Option<&'a Definitions>,
}

/// A map that this recording brings up to date.
pub struct Earlier<'a> {
    pub map: &'a TestMap,
    /// The tests whose records no longer hold.
    pub outdated: &'a Targets,
    /// The modules whose loading may have changed.
    pub to_load: &'a BTreeSet<String>,
    /// The snapshots that the selection was made with. It is empty if it needed none.
    pub head_memory: &'a [Memory],
}

pub struct Inputs<'a> {
    pub setup: Setup,
    pub installed: &'a Installed,
    /// For each file that many tools share, the part of it that matters to the tests.
    pub settings: &'a BTreeMap<String, SharedSettings>,
    /// A random key for the hashes of the variables' values.
    pub key: Fingerprint,
    /// Every file that git lists, and every other path that the recording or the earlier map names.
    pub files: &'a BTreeMap<String, SourceFile<'a>>,
    pub recording: &'a Recording,
    pub earlier: Option<Earlier<'a>>,
}
