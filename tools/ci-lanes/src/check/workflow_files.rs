//! Finds and reads the files to check. One that cannot be read does not hide the others.

use std::path::{Path, PathBuf};

use anyhow::{Error, Result, ensure};
use gw_files::yaml::Node;
use gw_findings::{Finding, Severity};

use crate::rules;
use crate::workflow::{self, LocalFiles, Workflow};

/// The YAML of each file, and what the files borrow from.
pub struct WorkflowFiles {
    paths: Vec<PathBuf>,
    trees: Vec<Node>,
    local_files: LocalFiles,
}

/// A file that is no workflow, or that is past a limit.
pub struct Unread {
    pub path: PathBuf,
    pub error: Error,
    is_empty: bool,
}

impl WorkflowFiles {
    /// A path that names no file is a mistake on the command line, and so an error.
    pub fn read(paths: &[PathBuf], root: &Path, unread: &mut Vec<Unread>) -> Result<Self> {
        let (mut read_paths, mut trees) = (Vec::new(), Vec::new());
        for path in paths.iter().cloned() {
            match workflow::read_tree(&path) {
                Ok(tree) => {
                    read_paths.push(path);
                    trees.push(tree);
                }
                Err(error) if !path.is_file() => return Err(error),
                Err(error) => unread.push(Unread {
                    path,
                    error,
                    is_empty: false,
                }),
            }
        }
        Ok(Self {
            local_files: LocalFiles::used_by(&trees, root),
            paths: read_paths,
            trees,
        })
    }

    pub fn workflows(&self, root: &Path, unread: &mut Vec<Unread>) -> Vec<Workflow<'_>> {
        let mut workflows = Vec::new();
        for (path, tree) in self.paths.iter().zip(&self.trees) {
            match Workflow::new(tree, &self.local_files, path, root) {
                Ok(workflow) => workflows.push(workflow),
                Err(error) => unread.push(Unread {
                    path: path.clone(),
                    error,
                    is_empty: tree
                        .get("jobs")
                        .is_none_or(|jobs| jobs.entries().is_empty()),
                }),
            }
        }
        workflows
    }
}

impl Unread {
    pub fn finding(&self) -> Finding {
        let file = self.path.display().to_string();
        if self.is_empty {
            return Finding::new(rules::WORKFLOW_UNREAD, &file, 1, "this file has no jobs")
                .with_fix("delete it, or move it out of the folder of workflows")
                .with_severity(Severity::Warning);
        }
        // A finding names its own file and line, so they are taken out of the message.
        let message = format!("{:#}", self.error);
        let place = message.strip_prefix(&format!("{file}:"));
        let located = place.and_then(|rest| {
            let (line, problem) = rest.split_once(": ")?;
            Some((line.parse().ok()?, problem))
        });
        let (line, problem) = located.unwrap_or((1, &message));
        Finding::new(rules::WORKFLOW_UNREAD, &file, line, problem)
    }
}

/// The nearest folder with a `.git`, or `.` outside a repository. Asking git would take a fifth of
/// the time of a whole check.
pub fn checkout_root() -> Result<PathBuf> {
    let here = std::env::current_dir()?;
    let root = gw_files::paths::checkout_around(&here);
    Ok(root.unwrap_or(Path::new(".")).to_owned())
}

/// The files in `.github/workflows`, sorted, and named from the working directory if below it.
pub fn of_the_repository() -> Result<Vec<PathBuf>> {
    let folder = checkout_root()?.join(workflow::FOLDER);
    let here = std::env::current_dir()?;
    let mut paths = Vec::new();
    if let Ok(entries) = std::fs::read_dir(folder) {
        for path in entries.flatten().map(|entry| entry.path()) {
            let extension = path.extension().unwrap_or_default();
            if extension == "yml" || extension == "yaml" {
                paths.push(path.strip_prefix(&here).unwrap_or(&path).to_owned());
            }
        }
    }
    ensure!(
        !paths.is_empty(),
        "there is no workflow in {}; name one",
        workflow::FOLDER
    );
    paths.sort();
    Ok(paths)
}
