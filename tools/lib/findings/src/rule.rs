//! The declaration of a rule, from which its findings, docs and explanations all come.

use serde::Serialize;

use crate::wording;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Severity {
    /// It fails the check.
    Error,
    Warning,
    Info,
}

impl Severity {
    pub fn word(self) -> &'static str {
        match self {
            Self::Error => "error",
            Self::Warning => "warning",
            Self::Info => "info",
        }
    }
}

#[derive(Debug, PartialEq, Eq)]
pub struct Rule {
    pub id: &'static str,
    /// The severity of its findings, unless a finding or the config gives another.
    pub severity: Severity,
    /// When it fires and why that matters. The first sentence must work alone, as a title.
    pub reason: &'static str,
    /// What to do about it, in whole sentences.
    pub fix: &'static str,
}

/// Every program has this rule, because every program reads suppressions.
pub const BAD_SUPPRESSION: &Rule = &Rule {
    id: "BAD_SUPPRESSION",
    severity: Severity::Error,
    reason: "A `gatewright: ignore` comment is malformed, or names a rule that does not exist. \
        No comment can suppress this rule.",
    fix: "Write `gatewright: ignore[RULE]` with the id of a rule, or remove the comment.",
};

/// Declares a constant for each rule, named like its id, and `RULES`, the set of them all.
///
/// ```text
/// declare_rules! {
///     NO_STEPS {
///         severity: Error,
///         reason: "A scenario has no step, so it always passes.",
///         fix: "Add steps, or remove the scenario.",
///     }
/// }
/// ```
#[macro_export]
macro_rules! declare_rules {
    ($($id:ident { severity: $severity:ident, reason: $reason:expr, fix: $fix:expr, })+) => {
        $(
            pub const $id: &$crate::rule::Rule = &$crate::rule::Rule {
                id: stringify!($id),
                severity: $crate::rule::Severity::$severity,
                reason: $reason,
                fix: $fix,
            };
        )+

        pub const RULES: $crate::rule::RuleSet =
            $crate::rule::RuleSet(&[$($id,)+ $crate::rule::BAD_SUPPRESSION]);
    };
}

/// All the rules of one program, in the order of their declaration.
#[derive(Debug, Clone, Copy)]
pub struct RuleSet(pub &'static [&'static Rule]);

impl RuleSet {
    pub fn iter(self) -> impl Iterator<Item = &'static Rule> {
        self.0.iter().copied()
    }

    /// Looks a rule up by its id, in any letter case.
    pub fn find(self, id: &str) -> Option<&'static Rule> {
        self.iter().find(|rule| rule.id.eq_ignore_ascii_case(id))
    }

    /// What to tell a user who named a rule that does not exist.
    pub fn suggest(self, unknown_id: &str) -> String {
        let ids: Vec<&str> = self.iter().map(|rule| rule.id).collect();
        match wording::closest(unknown_id, ids.iter().copied()) {
            Some(id) => format!("did you mean {id}?"),
            None => format!("use one of {}", ids.join(", ")),
        }
    }
}
