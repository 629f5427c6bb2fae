//! What a selection starts from, and what it comes to.

use std::collections::BTreeSet;
use std::sync::Arc;

use crate::node::{FileId, Node};
use crate::select::walk::Reach;
use crate::targets::Targets;

#[derive(Default)]
pub struct Seeds {
    pub whole_because: Option<String>,
    /// Each node comes with what the change did to it.
    pub nodes: Vec<(Node, Arc<str>)>,
    /// The tests that the change adds, which no node stands for.
    pub targets: Targets,
    pub gone: Targets,
    /// The modules whose code differs, so that they may not even compile.
    pub to_load: BTreeSet<FileId>,
}

impl Seeds {
    pub fn add(&mut self, nodes: impl IntoIterator<Item = Node>, reason: &Arc<str>) {
        self.nodes
            .extend(nodes.into_iter().map(|node| (node, reason.clone())));
    }
}

pub struct Selection {
    /// If this is set the whole suite must run, and it says why.
    pub whole_because: Option<String>,
    pub targets: Targets,
    /// These run only so that each affected module is seen to load.
    pub witnesses: Targets,
    /// The recorded tests that the change removes.
    pub gone: Targets,
    /// The modules whose loading may have changed.
    pub to_load: BTreeSet<String>,
    pub reach: Reach,
}
