//! The events whose runs can hold up a merge.

use gw_symbolic::Condition;

pub const PULL_REQUESTS: [&str; 2] = ["pull_request", "pull_request_target"];
pub const MERGE_QUEUE: &str = "merge_group";
pub const PUSH: &str = "push";

/// The ref of such a run is `refs/pull/N/merge`, or a branch of the queue that has `queue` in its
/// name.
const PARTS_OF_SUCH_A_REF: [&str; 3] = ["pull", "merge", "queue"];

/// What is left of a condition in such a run, whose ref is no branch or tag that it names.
pub fn on_a_ref_of_its_own(mut condition: Condition) -> Condition {
    for statement in condition.statements() {
        let test = format!("{} {}", statement.unknown.name(), statement.value);
        if statement.unknown.origin().name().starts_with("github.ref")
            && !PARTS_OF_SUCH_A_REF.iter().any(|part| test.contains(part))
        {
            condition = condition.given(&statement, false);
        }
    }
    condition
}

/// What is left of a condition in the run for a push of a branch that it does not name.
pub fn on_a_branch_of_its_own(mut condition: Condition) -> Condition {
    for statement in condition.statements() {
        if statement.unknown.origin().name().starts_with("github.ref") {
            let test = format!("{} {}", statement.unknown.name(), statement.value);
            let mut words =
                test.split(|mark: char| mark.is_whitespace() || "'\"(),".contains(mark));
            let holds = words.any(|word| matches!(word, "branch" | "refs/heads" | "refs/heads/"));
            condition = condition.given(&statement, holds);
        }
    }
    condition
}
