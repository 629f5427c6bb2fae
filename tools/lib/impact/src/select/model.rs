//! What a selection starts from, and what it comes to.

use std::collections::BTreeSet;
use std::sync::Arc;

use gw_python::{Fingerprints, Kind};

use crate::node::{FileId, Node};
use crate::outline::Item;
use crate::reason::{Cause, ReachesAll, Reason};
use crate::select::walk::Reach;
use crate::targets::{Target, Targets};

#[derive(Default)]
pub struct Seeds {
    pub reaching_all: Vec<ReachesAll>,
    /// Each node comes with what the change did to it.
    pub nodes: Vec<(Node, Arc<str>)>,
    /// The tests that the change adds, which no node stands for.
    pub targets: Targets,
    pub gone: Targets,
    /// The modules whose code differs, so that they may not even compile.
    pub to_load: BTreeSet<FileId>,
    /// Whether the change can make a difference to what importing leaves in memory.
    pub needs_memory: bool,
    /// Whether the change reaches the hooks that end a session, which any one test will run.
    pub needs_one_test: bool,
    pub touched: Vec<Touched>,
    /// The new tests, and the edited definitions of test files, which may be tests.
    pub edited_tests: BTreeSet<Target>,
}

/// A definition that may do something else than it did as its module loads.
pub struct Touched {
    pub path: String,
    pub item: Item,
    /// Whether its own text differs, and not only something that it uses.
    pub is_edited: bool,
    pub cause: Cause,
}

impl Touched {
    pub fn edit(path: &str, item: &Item, cause: &Cause) -> Self {
        Self {
            path: path.to_owned(),
            item: item.clone(),
            is_edited: true,
            cause: cause.clone(),
        }
    }

    pub fn docstring_of(path: &str, cause: &Cause) -> Self {
        let assignment = Item {
            name: "__doc__".into(),
            kind: Kind::Statement,
            line: 1,
            fingerprints: Fingerprints::default(),
            nested: None,
            binds: vec!["__doc__".into()],
            actions: Vec::new(),
            only_binds: true,
            has_rival: false,
        };
        Self::edit(path, &assignment, cause)
    }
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

    pub fn reach_all(&mut self, why: ReachesAll) {
        self.reaching_all.push(why);
    }
}

pub struct Selection {
    /// Each is a reason for which the whole suite must run.
    pub reaching_all: Vec<ReachesAll>,
    pub targets: Targets,
    /// These run only so that each affected module is seen to load.
    pub load_checks: Targets,
    /// The recorded tests that the change removes.
    pub gone: Targets,
    /// The modules whose loading may have changed.
    pub to_load: BTreeSet<String>,
    pub reach: Reach,
}

impl Selection {
    pub fn whole_because(&self) -> Option<&ReachesAll> {
        self.reaching_all.first()
    }

    /// Whether the whole suite runs only for want of a snapshot of the head.
    pub fn lacks_snapshot(&self) -> bool {
        matches!(self.reaching_all[..], [ReachesAll::NoSnapshot(_)])
    }

    /// Whether it runs only for slots that a second snapshot may show to be unsteady.
    pub fn may_gain_by_second_snapshot(&self) -> bool {
        let is_state = |why: &ReachesAll| matches!(why, ReachesAll::SharedState(_));
        !self.reaching_all.is_empty() && self.reaching_all.iter().all(is_state)
    }
}
