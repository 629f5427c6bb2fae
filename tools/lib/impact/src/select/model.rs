//! What a selection starts from, and what it comes to.

use std::collections::BTreeSet;
use std::sync::Arc;

use crate::node::{FileId, Node};
use crate::reason::{ReachesAll, Reason};
use crate::select::walk::Reach;
use crate::targets::{Target, Targets};

#[derive(Default)]
pub struct Seeds {
    pub whole_because: Option<ReachesAll>,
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

    pub fn add_target(&mut self, target: Target, cause: &Arc<str>) {
        self.targets.add(target, &Reason::Reached(cause.clone()));
    }

    pub fn add_gone(&mut self, target: Target, cause: &Arc<str>) {
        self.gone.add(target, &Reason::Reached(cause.clone()));
    }

    /// The first cause is the one that is shown.
    pub fn reach_all(&mut self, why: ReachesAll) {
        self.whole_because.get_or_insert(why);
    }
}

pub struct Selection {
    /// If this is set the whole suite must run, and it says why.
    pub whole_because: Option<ReachesAll>,
    pub targets: Targets,
    /// These run only so that each affected module is seen to load.
    pub load_checks: Targets,
    /// The recorded tests that the change removes.
    pub gone: Targets,
    /// The modules whose loading may have changed.
    pub to_load: BTreeSet<String>,
    pub reach: Reach,
}
