//! Rules, the findings that break them, and every format that shows findings.
//!
//! A program declares its rules once, with [`declare_rules!`], and returns a [`Finding`] for each
//! place that breaks one. A [`Report`] is what remains after the config's [`Severities`] and the
//! files' [`Suppressions`] have applied. The modules [`text`], [`json`], [`sarif`] and [`github`]
//! render it, and [`docs`] renders the rules themselves.
//!
//! Nothing here touches a file, a stream or the environment; `gw_cli::findings` does that.

mod comments;
pub mod docs;
pub mod escape;
mod finding;
pub mod github;
pub mod json;
mod report;
pub mod rule;
pub mod sarif;
mod severities;
mod source;
mod suppression;
pub mod text;
pub mod wording;

pub use finding::{Finding, sort};
pub use report::Report;
pub use rule::{BAD_SUPPRESSION, Rule, RuleSet, Severity};
pub use severities::Severities;
pub use source::{Source, Sources};
pub use suppression::{Suppressions, may_hold_suppression};
