//! Findings and rules as JSON. These keys are public interface.

use serde::ser::{Serialize, SerializeMap, Serializer};

use crate::finding::Finding;
use crate::rule::Rule;

impl Serialize for Finding {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut object = serializer.serialize_map(None)?;
        object.serialize_entry("rule", self.rule.id)?;
        object.serialize_entry("severity", &self.severity)?;
        object.serialize_entry("file", &self.file)?;
        object.serialize_entry("line", &self.line)?;
        object.serialize_entry("message", &self.message())?;
        object.end()
    }
}

impl Serialize for Rule {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut object = serializer.serialize_map(None)?;
        object.serialize_entry("rule", self.id)?;
        object.serialize_entry("severity", &self.severity)?;
        object.serialize_entry("reason", self.reason)?;
        object.serialize_entry("fix", self.fix)?;
        object.end()
    }
}
