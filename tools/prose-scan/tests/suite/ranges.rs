//! Which two things are compared: defaults, GitHub events and shallow clones.

use gw_testkit::Sandbox;
use serde_json::{Value, json};

use crate::{project, verdict};

/// Makes a branch with a comment edit, while `main` moves on with a code change. Returns the tips
/// of both.
fn diverged() -> (Sandbox, String, String) {
    let repo = project();
    repo.git(&["branch", "topic"]);
    repo.write("b.py", "y = 2\n");
    let main = repo.commit();
    repo.git(&["switch", "-q", "topic"]);
    repo.write("a.py", "x = 1  # new\n");
    let topic = repo.commit();
    (repo, main, topic)
}

fn merge(repo: &Sandbox) -> String {
    repo.shell("git switch -q --detach main; git merge -q --no-ff -m merge topic");
    repo.git(&["rev-parse", "HEAD"])
}

fn on_event(repo: &mut Sandbox, name: &str, sha: &str, payload: Value) {
    std::fs::write(repo.outside("event.json"), payload.to_string()).unwrap();
    repo.set("GITHUB_ACTIONS", "true");
    repo.set("GITHUB_EVENT_NAME", name);
    repo.set("GITHUB_SHA", sha);
    repo.set("GITHUB_EVENT_PATH", repo.outside("event.json"));
}

#[test]
fn a_base_is_exact_unless_the_merge_base_is_asked_for() {
    let (repo, ..) = diverged();
    assert_eq!(verdict(&repo, &[])["prose_only"], true);
    assert_eq!(verdict(&repo, &["--base", "main"])["reason"], "no_head");
    assert_eq!(
        verdict(&repo, &["--base", "main", "--merge-base"])["prose_only"],
        true
    );
    repo.run("prose-scan", &["--head", "nowhere"])
        .exits(2)
        .says("--head");
}

#[test]
fn an_unresolved_base_is_a_no_and_never_an_empty_change() {
    let (repo, ..) = diverged();
    for base in [
        "--base=",
        &format!("--base={}", "0".repeat(40)),
        "--base=nowhere",
        "--base=--all",
        "--base=^main",
    ] {
        assert_eq!(
            verdict(&repo, &[base])["reason"],
            "unresolved_base",
            "{base}"
        );
        assert_eq!(
            repo.run("prose-scan", &["reduce", base])
                .exits(2)
                .says("--base")
                .stdout(),
            ""
        );
    }
}

#[test]
fn a_pull_request_needs_its_merge_commit_and_two_commits_of_depth() {
    let (mut repo, _, topic) = diverged();
    let merge = merge(&repo);
    on_event(
        &mut repo,
        "pull_request",
        &merge,
        json!({"pull_request": {"head": {"sha": topic}}}),
    );
    repo.shell(
        "git branch merged; for n in 1 2; \
         do git clone -q --depth $n -b merged file://$PWD ../depth$n; done",
    );
    repo.write(
        "untracked.py",
        "an event's range never includes the working tree\n",
    );
    assert_eq!(verdict(&repo, &[])["prose_only"], true);
    assert_eq!(verdict(&repo, &["-C", "../depth2"])["prose_only"], true);
    repo.run("prose-scan", &["-C", "../depth1"])
        .exits(0)
        .says("not prose-only")
        .says("fetch-depth: 2");
}

#[test]
fn a_branch_that_ends_in_a_merge_is_not_the_pull_requests_merge() {
    let (mut repo, ..) = diverged();
    let branch_tip = merge(&repo);
    on_event(
        &mut repo,
        "pull_request",
        &"1".repeat(40),
        json!({"pull_request": {"head": {"sha": branch_tip}}}),
    );
    assert_eq!(verdict(&repo, &[])["reason"], "unresolved_base");
}

#[test]
fn pushes_and_merge_groups_use_their_payload_and_other_events_have_no_range() {
    let (mut repo, main, topic) = diverged();
    let head = merge(&repo);
    repo.git(&["update-ref", "refs/remotes/origin/target", &main]);
    for (event, payload, reason) in [
        ("push", json!({"before": main, "after": head}), "prose_only"),
        ("push", json!({"before": topic, "after": head}), "no_base"),
        (
            "push",
            json!({"before": "0".repeat(40), "after": head}),
            "unresolved_base",
        ),
        (
            "push",
            json!({"before": main, "after": topic}),
            "unresolved_base",
        ),
        (
            "merge_group",
            json!({"merge_group": {"base_ref": "refs/heads/target", "base_sha": topic, "head_sha": head}}),
            "prose_only",
        ),
        (
            "merge_group",
            json!({"merge_group": {"base_ref": "refs/heads/unfetched", "base_sha": main, "head_sha": head}}),
            "unresolved_base",
        ),
        ("merge_group", json!({}), "unresolved_base"),
        (
            "pull_request_target",
            json!({"pull_request": {"head": {"sha": topic}}}),
            "unresolved_base",
        ),
        ("schedule", json!({}), "unresolved_base"),
    ] {
        on_event(&mut repo, event, &head, payload.clone());
        assert_eq!(verdict(&repo, &[])["reason"], reason, "{event} {payload}");
    }
}
