//! The actions that filter paths, and how a step passes them inputs.

use gw_files::yaml::Node;

/// The kinds of filter step, which differ in how they name their outputs.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Tool {
    /// dorny/paths-filter and `ci-lanes select` write `GROUP`.
    PathsFilter,
    /// tj-actions/changed-files with `files` has one group, and writes `any_changed`.
    ChangedFiles,
    /// With `files_yaml` it writes `GROUP_any_changed`.
    ChangedFilesByKey,
}

/// Looks up a key under the step's `with`. GitHub ignores case in the names of inputs.
pub fn action_input<'a>(step: &'a Node, name: &str) -> Option<&'a Node> {
    for (key, value) in step.get("with")?.entries() {
        if key.text().is_some_and(|key| key.eq_ignore_ascii_case(name)) {
            return Some(value);
        }
    }
    None
}
