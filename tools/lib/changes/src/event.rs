//! The range of a GitHub Actions event. It is always between commits, and only if the checkout is the event's.

use serde_json::Value;

use crate::range::base_commit;
use crate::{Head, Range, Repo, Unresolved};

fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}

pub(crate) fn in_github_actions() -> bool {
    variable("GITHUB_ACTIONS").is_some_and(|value| value == "true")
        || variable("GITHUB_EVENT_NAME").is_some()
}

pub(crate) fn range(repo: &Repo, tip: &str) -> Result<Range, Unresolved> {
    let head = repo
        .commit(tip)
        .ok_or_else(|| Unresolved("nothing is checked out; run actions/checkout first".into()))?;
    let event = variable("GITHUB_EVENT_NAME").unwrap_or_default();
    let payload: Value = variable("GITHUB_EVENT_PATH")
        .and_then(|path| serde_json::from_slice(&std::fs::read(path).ok()?).ok())
        .unwrap_or_default();
    let field = |pointer: &str| payload.pointer(pointer).and_then(Value::as_str);
    let required = |pointer: &str| {
        field(pointer).ok_or_else(|| {
            Unresolved(format!(
                "the {event} payload at GITHUB_EVENT_PATH has no {pointer}; pass --base REV"
            ))
        })
    };
    let between = |base: &str, event_head: &str| {
        // The `after` of a tag push can be the tag object.
        let is_head = repo.commit(required(event_head)?).as_ref() == Some(&head);
        if is_head {
            Ok(required(base)?.to_owned())
        } else {
            Err(other_checkout(&event))
        }
    };
    let base = match event.as_str() {
        "pull_request" => first_parent_of_merge(repo, &head, field("/pull_request/head/sha"))
            .ok_or_else(|| other_checkout(&event))?,
        "merge_group" => between("/merge_group/base_sha", "/merge_group/head_sha")?,
        "push" => between("/before", "/after")?,
        _ => {
            return Err(Unresolved(format!(
                "the event {event:?} has no range; pass --base REV"
            )));
        }
    };
    Ok(Range {
        base: base_commit(repo, &base)?,
        head: Head::Commit(head),
    })
}

/// A branch can end in a merge commit of its own, so having two parents does not make `head` GitHub's merge.
fn first_parent_of_merge(repo: &Repo, head: &str, branch_tip: Option<&str>) -> Option<String> {
    let [first, second] = <[String; 2]>::try_from(repo.parents(head).ok()?).ok()?;
    let evidence = [
        variable("GITHUB_SHA").map(|id| id == head),
        branch_tip.map(|id| id == second),
    ];
    (evidence.contains(&Some(true)) && !evidence.contains(&Some(false))).then_some(first)
}

fn other_checkout(event: &str) -> Unresolved {
    Unresolved(format!(
        "the checkout is not the {event} event's commit; drop `ref:` from actions/checkout, or pass --base REV"
    ))
}
