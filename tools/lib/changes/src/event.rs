//! The range of a GitHub Actions event.
//!
//! Such a range is always between two commits. It is given only if the checkout is the commit that
//! the event is about, since the event's base says nothing about any other.

use serde_json::Value;

use crate::base;
use crate::range::{Head, Range, Unresolved};
use crate::repo::Repo;

pub(crate) fn in_github_actions() -> bool {
    variable("GITHUB_ACTIONS").as_deref() == Some("true") || variable("GITHUB_EVENT_NAME").is_some()
}

/// Returns the range of the current event, which must end at the revision `tip`.
pub(crate) fn range(repo: &Repo, tip: &str) -> Result<Range, Unresolved> {
    let Some(head) = repo.commit(tip) else {
        return Err(Unresolved::new(
            "nothing is checked out; run actions/checkout first",
        ));
    };
    let base = Event::from_environment().base(repo, &head)?;
    Ok(Range {
        base: base::named(repo, &base)?,
        head: Head::Commit(head),
    })
}

struct Event {
    name: String,
    /// This is null if the payload's file is missing or is not JSON.
    payload: Value,
}

impl Event {
    fn from_environment() -> Self {
        Self {
            name: variable("GITHUB_EVENT_NAME").unwrap_or_default(),
            payload: read_payload().unwrap_or_default(),
        }
    }

    /// Returns the revision to compare with, after checking that `head` is this event's commit.
    fn base(&self, repo: &Repo, head: &str) -> Result<String, Unresolved> {
        match self.name.as_str() {
            "pull_request" => self
                .pull_request_base(repo, head)
                .ok_or_else(|| self.wrong_checkout()),
            "merge_group" => {
                self.check_head(repo, head, "/merge_group/head_sha")?;
                self.merge_queue_base(repo, head)
            }
            "push" => {
                self.check_head(repo, head, "/after")?;
                self.push_base(repo, head)
            }
            other => Err(Unresolved::new(format!(
                "the event {other:?} has no range; pass --base REV"
            ))),
        }
    }

    /// The payload's `base_sha` is the entry ahead in the queue. That entry can land on the strength
    /// of this one's checks, so the base is the commit where the queue left the target branch.
    fn merge_queue_base(&self, repo: &Repo, head: &str) -> Result<String, Unresolved> {
        let target = self.required_field("/merge_group/base_ref")?;
        let name = target.strip_prefix("refs/heads/").unwrap_or(target);
        base::merge_base(repo, &base::branch(repo, name)?, head)
    }

    /// Nothing says that a branch's previous tip passed, so a push is compared with that tip only
    /// on the default branch. Any other branch is compared with the commit where it left that one.
    fn push_base(&self, repo: &Repo, head: &str) -> Result<String, Unresolved> {
        let pushed = self
            .field("/ref")
            .map(String::from)
            .or_else(|| variable("GITHUB_REF"));
        let branch = pushed
            .as_deref()
            .and_then(|name| name.strip_prefix("refs/heads/"));
        let default = self.field("/repository/default_branch");
        let is_default = match default {
            Some(_) => branch == default,
            None => matches!(branch, Some("main" | "master")),
        };
        // A tag has no branch. Its `before` is the null commit, unless the tag was moved.
        if is_default || branch.is_none() {
            return Ok(self.required_field("/before")?.to_owned());
        }
        let tip = match default {
            Some(name) => base::branch(repo, name)?,
            None => base::default_branch(repo)?,
        };
        base::merge_base(repo, &tip, head)
    }

    /// GitHub checks out a merge of the pull request into its target branch, so the base is that
    /// merge's first parent. Returns `None` if `head` is not shown to be that merge.
    fn pull_request_base(&self, repo: &Repo, head: &str) -> Option<String> {
        let parents = repo.parents(head).ok()?;
        let [target_tip, branch_tip] = parents.as_slice() else {
            return None;
        };
        // A branch can end in a merge commit of its own, so two parents prove nothing. At least one
        // of these two ids must be known, and each that is known must agree.
        let expected_head = variable("GITHUB_SHA");
        let expected_branch_tip = self.field("/pull_request/head/sha");
        let is_known = expected_head.is_some() || expected_branch_tip.is_some();
        let agrees = expected_head.is_none_or(|id| id == head)
            && expected_branch_tip.is_none_or(|id| id == branch_tip);
        if is_known && agrees {
            Some(target_tip.clone())
        } else {
            None
        }
    }

    /// Fails unless the payload's field at `pointer` names the commit `head`.
    fn check_head(&self, repo: &Repo, head: &str, pointer: &str) -> Result<(), Unresolved> {
        // The field is looked up in git, because the `after` of a tag push can be the tag object.
        let event_head = repo.commit(self.required_field(pointer)?);
        if event_head.as_deref() == Some(head) {
            Ok(())
        } else {
            Err(self.wrong_checkout())
        }
    }

    fn field(&self, pointer: &str) -> Option<&str> {
        self.payload.pointer(pointer)?.as_str()
    }

    fn required_field(&self, pointer: &str) -> Result<&str, Unresolved> {
        self.field(pointer).ok_or_else(|| {
            Unresolved::new(format!(
                "the {} payload at GITHUB_EVENT_PATH has no {pointer}; pass --base REV",
                self.name
            ))
        })
    }

    fn wrong_checkout(&self) -> Unresolved {
        Unresolved::new(format!(
            "the checkout is not the {} event's commit; \
             drop `ref:` from actions/checkout, or pass --base REV",
            self.name
        ))
    }
}

fn read_payload() -> Option<Value> {
    let json = std::fs::read(variable("GITHUB_EVENT_PATH")?).ok()?;
    serde_json::from_slice(&json).ok()
}

/// Reads an environment variable. An empty one counts as unset.
fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}
