//! The regular expressions that Cucumber expressions and `parse` formats have in common.

use super::dialect;
use crate::runner::Runner;

pub(super) const ANYTHING: &str = "(?s:.+?)";

pub(super) const DECIMAL: &str = concat!(
    r"[-+]?",                // a sign
    r"(?:[0-9]*\.)?[0-9]+",  // 12, 1.2 or .2
    r"(?:[Ee][-+]?[0-9]+)?", // an exponent
);

/// Returns what one of the suite's own types matches. If its regular expression is not known, it
/// matches anything, so that no step is wrongly called unbound.
pub(super) fn custom_type(regex: Option<&str>, runner: Runner) -> String {
    match regex {
        Some(regex) => dialect::translate(regex, runner),
        None => ANYTHING.into(),
    }
}
