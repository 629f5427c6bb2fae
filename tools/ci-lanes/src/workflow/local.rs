//! The workflows and composite actions of the same repository that some workflows use.

use std::collections::HashMap;
use std::path::Path;

use anyhow::Result;
use gw_files::yaml::Node;

/// No more files are read, which is far above what a repository has.
const MAX_FILES: usize = 2000;

/// Reads the YAML that a workflow borrows from.
pub fn read_tree(path: &Path) -> Result<Node> {
    Node::parse(&gw_files::input::text(path)?).map_err(|error| error.in_file(path))
}

/// Each file's YAML, by the text of the `uses` that names it. A file that cannot be read is left
/// out, and what it would have told stays unknown.
#[derive(Default)]
pub struct LocalFiles(HashMap<String, Node>);

impl LocalFiles {
    pub fn used_by(workflows: &[Node], root: &Path) -> Self {
        let mut files = HashMap::new();
        let mut pending: Vec<String> = workflows.iter().flat_map(uses_in).collect();
        while let Some(uses) = pending.pop()
            && files.len() < MAX_FILES
        {
            if !files.contains_key(&uses)
                && let Some(tree) = read(&uses, root)
            {
                pending.extend(uses_in(&tree));
                files.insert(uses, tree);
            }
        }
        Self(files)
    }

    pub fn get(&self, uses: &str) -> Option<&Node> {
        self.0.get(uses)
    }
}

fn read(uses: &str, root: &Path) -> Option<Node> {
    let path = gw_routing::local_file(uses, root)?;
    let candidates = [path.join("action.yml"), path.join("action.yaml"), path];
    read_tree(candidates.iter().find(|file| file.is_file())?).ok()
}

/// What a workflow or an action uses. Only a job with `needs` can be a gate, and only the steps of
/// a gate are evaluated, so the actions of other jobs are left out.
fn uses_in(tree: &Node) -> Vec<String> {
    let is_called = tree
        .get("on")
        .is_some_and(|on| on.get("workflow_call").is_some());
    let mut users = Vec::new();
    let mut with_steps: Vec<&Node> = tree.get("runs").into_iter().collect();
    for (_, job) in tree.get("jobs").map(Node::entries).unwrap_or_default() {
        users.push(job);
        if is_called || job.get("needs").is_some() {
            with_steps.push(job);
        }
    }
    for parent in with_steps {
        users.extend(parent.get("steps").map(Node::items).unwrap_or_default());
    }
    let used = users
        .into_iter()
        .filter_map(|user| user.get("uses")?.text());
    used.map(String::from).collect()
}
