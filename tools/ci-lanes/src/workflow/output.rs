//! The outputs that a job, a called workflow or a composite action declares.

use gw_files::yaml::{Error, Node};

use crate::expression::Template;

/// An entry under the `outputs` of a job, a called workflow or a composite action.
pub struct DeclaredOutput<'a> {
    /// The name in lower case.
    pub name: String,
    pub written_name: &'a str,
    pub value: Template<'a>,
}

impl<'a> DeclaredOutput<'a> {
    pub fn read_all(outputs: Option<&'a Node>) -> Result<Vec<Self>, Error> {
        let mut declared = Vec::new();
        for (name, entry) in outputs.map(Node::entries).unwrap_or_default() {
            declared.push(Self {
                name: name.text().unwrap_or_default().to_lowercase(),
                written_name: name.text().unwrap_or_default(),
                // A job has the value itself here, and the other two have it under `value`.
                value: Template::of(entry.get("value").unwrap_or(entry))?,
            });
        }
        Ok(declared)
    }
}
