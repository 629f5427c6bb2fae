//! Tests of suppression and text, with a rule set of their own.

mod suppression;
mod text;

mod rules {
    gw_findings::declare_rules! {
        FIRST_RULE {
            severity: Error,
            reason: "It is wrong.",
            fix: "Make it right.",
        }
        OTHER_RULE {
            severity: Warning,
            reason: "It is odd.",
            fix: "Make it plain.",
        }
    }
}
