//! The jobs that the gate needs, read from the value of `toJSON(needs)`.

use std::collections::HashMap;

use anyhow::{Context, Result};
use serde_json::{Map, Value};

use crate::model::EndedJob;

pub struct Need {
    pub id: String,
    pub ended: EndedJob,
}

/// A job whose entry has no result gets the empty one, which blocks the gate.
pub fn parse_context(json: &str) -> Result<Vec<Need>> {
    let context: Map<String, Value> = serde_json::from_str(gw_files::input::text_without_bom(json))
        .context("give --needs the value of `toJSON(needs)`, through `env`")?;
    let needs = context.into_iter().map(|(id, entry)| Need {
        id,
        ended: EndedJob {
            result: entry["result"].as_str().unwrap_or_default().to_owned(),
            outputs: outputs_of(&entry),
        },
    });
    Ok(needs.collect())
}

fn outputs_of(entry: &Value) -> HashMap<String, String> {
    let mut outputs = HashMap::new();
    for (name, value) in entry["outputs"].as_object().into_iter().flatten() {
        let text = match value {
            Value::String(text) => text.clone(),
            other => other.to_string(),
        };
        outputs.insert(name.to_lowercase(), text);
    }
    outputs
}
