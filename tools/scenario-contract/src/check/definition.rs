//! Finds what is wrong with a definition in itself, whichever steps there are.

use std::collections::HashMap;

use gw_findings::{Finding, Severity};

use crate::definitions::{BUILT_IN_TYPES, Glue, Index, Presence};
use crate::rules;

pub fn definition(index: &Index, id: usize) -> Option<Finding> {
    let definition = &index.definitions[id];
    if definition.presence == Presence::Never {
        return None;
    }
    let unsupported = |problem: &str| {
        Finding::new(
            rules::UNSUPPORTED_EXPRESSION,
            &definition.file,
            definition.line,
            problem,
        )
    };
    if let Some(fault) = index.fault(id) {
        // The runner may well be content with a pattern that cannot be read here.
        let severity = if definition.text.is_some() {
            Severity::Error
        } else {
            Severity::Warning
        };
        return Some(unsupported(fault).with_severity(severity));
    }
    if let Some(refusal) = (definition.runner.rules().check_definition)(index, id) {
        return Some(refusal);
    }
    let name = index.unknown_type(id)?;
    let problem =
        format!("the type `{name}` has no literal pattern, so any text passes for it here");
    Some(unsupported(&problem).with_severity(Severity::Info))
}

/// The runner refuses a second parameter type of one name, and then runs nothing.
pub fn repeated_types(glue: &Glue) -> Vec<Finding> {
    let mut definers: HashMap<&str, String> = BUILT_IN_TYPES
        .map(|name| (name, "Cucumber itself".into()))
        .into();
    let mut findings = Vec::new();
    for place in &glue.type_places {
        if let Some(earlier) =
            definers.insert(&place.name, format!("{}:{}", place.file, place.line))
        {
            let problem = format!("{earlier} defines the parameter type `{}` too", place.name);
            findings.push(
                Finding::new(
                    rules::DUPLICATE_PARAMETER_TYPE,
                    &place.file,
                    place.line,
                    problem,
                )
                .with_fix("rename or remove one"),
            );
        }
    }
    findings
}
