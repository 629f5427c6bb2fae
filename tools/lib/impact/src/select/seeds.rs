//! Finds the nodes that a change itself makes different.

use std::collections::HashSet;
use std::sync::Arc;

use gw_python::Kind;

use crate::change::{Change, FileKind, ScoredModule};
use crate::map::{PytestRole, TestMap};
use crate::node::{Node, Unnamed};
use crate::packages::{ANY_ENTRY_POINT, OTHER_READERS, Package};
use crate::reason::ReachesAll;
use crate::select::model::Seeds;
use crate::select::module_seeds;
use crate::surroundings::Installed;
use crate::targets::Target;
use crate::unusable::Unusable;
use crate::variables;

/// What the recorder could not see may always differ.
pub fn unobserved(map: &TestMap) -> Result<Vec<(Node, Arc<str>)>, Unusable> {
    let mut nodes = Vec::new();
    let Some(id) = map.graph.find(&Node::Any(Unnamed::Unobserved))? else {
        return Ok(nodes);
    };
    for edge in map.graph.edges(id)? {
        if let Node::Unobserved(what) = map.graph.node(edge.to)? {
            let reason = format!("the recorder cannot follow code that {what}");
            nodes.push((Node::Unobserved(what), reason.into()));
        }
    }
    Ok(nodes)
}

impl Seeds {
    pub fn of(map: &TestMap, changes: &[Change]) -> Result<Self, Unusable> {
        let mut seeds = Self::default();
        for change in changes {
            seeds.add_change(map, change)?;
        }
        Ok(seeds)
    }

    fn add_change(&mut self, map: &TestMap, change: &Change) -> Result<(), Unusable> {
        let path = change.path.as_str();
        let reason: Arc<str> = match (change.before.exists(), change.after.exists()) {
            (false, _) => format!("{path} was added").into(),
            (_, false) => format!("{path} was deleted").into(),
            _ => format!("{path} changed").into(),
        };
        let comes_or_goes = change.before.exists() != change.after.exists();
        match change.kind {
            FileKind::BuildInput => self.reach_all(ReachesAll::BuildInput(reason.clone())),
            FileKind::LinkedFolder => self.reach_all(ReachesAll::LinkedFolder(reason.clone())),
            FileKind::Machine => self.reach_all(ReachesAll::Machine(reason.clone())),
            FileKind::Metadata => self.add(readers_of_own_metadata(map)?, &reason),
            FileKind::Inert | FileKind::Leftover | FileKind::Other => {}
        }
        if comes_or_goes && file_name(path) == "conftest.py" {
            self.reach_all(ReachesAll::Conftest(reason.clone()));
        }

        // The definitions come first, because their reasons say more.
        module_seeds::add(self, map, change, &reason)?;
        let users = path_nodes(map, change);
        self.add(users.clone(), &reason);
        if comes_or_goes {
            self.add(import_nodes(map, change), &reason);
            // The kernel does not show what a child looked for in vain.
            if change.kind != FileKind::Leftover {
                self.add([Node::Any(Unnamed::Child)], &reason);
            }
        }

        let is_ignored = matches!(change.kind, FileKind::Inert | FileKind::Leftover);
        if !comes_or_goes && !is_ignored && !path.ends_with(".py") {
            self.add([Node::Any(Unnamed::Status)], &reason);
        }

        let is_test_file = self.add_test_file(map, change, &reason);
        // Python cannot load a module unseen, but C code and a build can read any other file.
        let needs_a_reader =
            change.kind == FileKind::Other && !path.ends_with(".py") && !is_test_file;
        if !needs_a_reader || was_seen(map, change, &users)? {
            return Ok(());
        }
        if map.is_watched() {
            self.add([Node::Any(Unnamed::Source)], &reason);
        } else {
            self.reach_all(ReachesAll::Unread(reason));
        }
        Ok(())
    }

    pub fn add_installed(&mut self, map: &TestMap, now: &Installed) {
        for name in map.surroundings.variables.differing(&now.variables) {
            let cause = format!("the variable {name} has another value").into();
            self.add(variables::nodes(name), &cause);
        }
        for (name, library) in &now.native_readers {
            let cause = format!("the variable {name} has another value, and {library} may read it");
            self.add([Node::Session], &cause.into());
        }
        for (package, cause) in map.surroundings.differing_packages(&now.packages) {
            let cause: Arc<str> = cause.into();
            if package.reaches_all {
                self.reach_all(ReachesAll::Package(cause.clone()));
            }
            self.add(package.nodes(), &cause);
        }
    }

    /// What the map lacks of the module differs from it, and has its seeds already.
    pub fn add_scored(&mut self, map: &TestMap, module: &ScoredModule) -> Result<(), Unusable> {
        let Some(file) = map.file_id(&module.path) else {
            return Ok(());
        };
        let Some(outline) = map.outline(file)? else {
            return Ok(());
        };
        // Any test that loads the module runs its top-level lines.
        self.to_load.insert(file);
        for (index, item) in outline.items.iter().enumerate() {
            // A class only lends its members their lines, and those are named themselves.
            if item.kind == Kind::Class || !module.definitions.contains(&item.name) {
                continue;
            }
            let reason = format!(
                "{} in {} has changed lines to cover",
                item.subject(),
                module.path
            );
            let reason = reason.into();
            self.add([Node::Code(file.item(index))], &reason);
            if item.kind == Kind::Main {
                self.add([Node::Module(file)], &reason);
            }
        }
        Ok(())
    }

    /// Handles a file that holds tests or may do so. Returns whether it is known to be such a file.
    fn add_test_file(&mut self, map: &TestMap, change: &Change, reason: &Arc<str>) -> bool {
        let whole_file = Target::whole(&change.path);
        let was_collected = map.file_id(&change.path).is_some_and(|id| {
            map.files[id.index()].pytest_role == PytestRole::Collected
                || !map.tests_of(id).is_empty()
        });
        if was_collected {
            if !change.after.exists() {
                self.add_gone(whole_file, reason);
            } else if !map.has_outline(&change.path) {
                // There are no definitions by which to tell its changed tests from the others.
                self.add_target(whole_file, reason);
            }
            self.needs_memory |= !map.has_outline(&change.path);
            return true;
        }
        if !change.may_hold_tests || !change.after.exists() {
            return false;
        }
        // pytest passed over this file before. Only a plugin that goes by its content may take it now.
        let is_added = !change.before.exists();
        if is_added || !change.path.ends_with(".py") {
            self.add_target(whole_file, reason);
            self.needs_memory = true;
        }
        is_added
    }
}

/// The project is not among the map's packages. A child process may ask for it, and a build may use it.
fn readers_of_own_metadata(map: &TestMap) -> Result<Vec<Node>, Unusable> {
    let packages = map.surroundings.packages.iter();
    let of_others: HashSet<Node> = packages.map(Package::own_node).collect();
    let mut nodes = vec![Node::Any(Unnamed::Child), Node::Any(Unnamed::Source)];
    nodes.extend(OTHER_READERS.map(|name| Node::ModuleName(name.to_owned())));
    for id in 0..map.graph.len() {
        let node = map.graph.node(id)?;
        if matches!(&node, Node::Package(name) if name != ANY_ENTRY_POINT)
            && !of_others.contains(&node)
        {
            nodes.push(node);
        }
    }
    Ok(nodes)
}

fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

fn parent(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

pub fn path_nodes(map: &TestMap, change: &Change) -> Vec<Node> {
    let mut nodes = Vec::from_iter(map.file_id(&change.path).map(Node::Content));
    if change.before.exists() == change.after.exists() {
        // Whoever asks for a data file's status may go by its size or time.
        if !change.path.ends_with(".py") {
            nodes.extend(map.file_id(&change.path).map(Node::Presence));
        }
        return nodes;
    }
    for path in change.folders.iter().chain([&change.path]) {
        nodes.extend(
            map.file_id(path)
                .into_iter()
                .flat_map(|id| [Node::Presence(id), Node::Listing(id)]),
        );
        nodes.extend(map.file_id(parent(path)).map(Node::Listing));
    }
    nodes
}

/// A file that was there counts as seen only if it was read. A new one may have been looked for.
fn was_seen(map: &TestMap, change: &Change, users: &[Node]) -> Result<bool, Unusable> {
    for node in users {
        let counts = matches!(node, Node::Content(_)) || !change.before.exists();
        if counts
            && let Some(id) = map.graph.find(node)?
            && map.graph.edges(id)?.iter().any(|edge| edge.is_observed)
        {
            return Ok(true);
        }
    }
    // The map watches a path that git does not list only because the tests used it.
    let origin = map
        .file_id(&change.path)
        .map(|id| map.files[id.index()].origin);
    Ok(origin == Some(crate::map::Origin::Disk))
}

/// The imports that a module can begin or cease to answer.
fn import_nodes(map: &TestMap, change: &Change) -> Vec<Node> {
    let path = change.path.as_str();
    if ![".py", ".so", ".pyd"]
        .iter()
        .any(|extension| path.ends_with(extension))
    {
        return Vec::new();
    }
    let stem = file_name(path).split('.').next().unwrap_or_default();
    let module = if stem == "__init__" {
        parent(path)
    } else {
        &path[..path.len() - file_name(path).len() + stem.len()]
    };
    let mut nodes = Vec::new();
    // A new folder is a namespace package.
    for module in change.folders.iter().map(String::as_str).chain([module]) {
        let starts = module.match_indices('/').map(|(slash, _)| slash + 1);
        for start in [0].into_iter().chain(starts) {
            let folder = &module[..start];
            let is_package = map
                .file_id(&format!("{folder}__init__.py"))
                .is_some_and(|id| map.files[id.index()].content != crate::map::Content::Absent);
            if !is_package || map.import_folders.contains(folder.trim_end_matches('/')) {
                nodes.push(Node::ModuleName(module[start..].replace('/', ".")));
            }
        }
    }
    // Whether a folder is a package decides the names of all the modules in it.
    if stem == "__init__" {
        let inside = &path[..path.len() - file_name(path).len()];
        let modules = map
            .modules
            .iter()
            .filter(|module| module.file.starts_with(inside));
        nodes.extend(
            modules
                .filter_map(|module| map.file_id(&module.file))
                .map(Node::Load),
        );
    }
    nodes
}
