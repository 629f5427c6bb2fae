//! Reads the settings of a step, a job or a workflow.

use gw_files::yaml::Node;
use gw_symbolic::{Condition, Text};

/// When a setting such as `continue-on-error` is on.
pub fn is_true(setting: &Text) -> Condition {
    setting.to_lowercase().is("true")
}

/// The text under a path of keys, such as `defaults.run.shell`.
pub fn text_at<'n>(node: &'n Node, keys: &[&str]) -> Option<&'n str> {
    keys.iter()
        .try_fold(node, |node, key| node.get(key))?
        .text()
}
