//! The `github` context, as far as a step can know it.

use serde_json::{Map, Value};

const FROM_VARIABLES: [&str; 10] = [
    "event_name",
    "ref",
    "ref_name",
    "ref_type",
    "base_ref",
    "head_ref",
    "repository",
    "repository_owner",
    "actor",
    "sha",
];

/// Empty outside GitHub Actions. With `event`, only that is known.
pub fn current(event: Option<&str>) -> Value {
    let variable = |name: &str| std::env::var(format!("GITHUB_{}", name.to_uppercase())).ok();
    if let Some(event) = event {
        return serde_json::json!({"event_name": event});
    }
    let mut context: Map<_, _> = FROM_VARIABLES
        .into_iter()
        .filter_map(|name| Some((name.into(), variable(name)?.into())))
        .collect();
    let payload = variable("event_path")
        .and_then(|path| serde_json::from_slice(&std::fs::read(path).ok()?).ok());
    context.extend(payload.map(|payload| ("event".into(), payload)));
    context.into()
}
