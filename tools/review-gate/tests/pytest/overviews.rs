//! What `history` and `report` say, as text and as a page.

use gw_testkit::Sandbox;
use serde_json::json;

use crate::shop::{self, edit, record};

const MARKUP: &str = "<script>alert(\"x\")</script>";

#[track_caller]
fn assert_is_text_in_page(project: &Sandbox) {
    let page = project.read("../page.html");
    assert!(
        page.contains("&lt;script&gt;alert(&quot;x&quot;)"),
        "{page}"
    );
    assert!(page.contains("<svg") && !page.contains("<script"), "{page}");
}

#[test]
fn history_leads_with_the_saving_and_ranks_the_causes() {
    let project = shop::with_two_functions(&[]);
    edit(&project, "net * 2", "net + net");
    project.git(&["commit", "--quiet", "--all", "--message", MARKUP]);
    for text in ["one", "two"] {
        project.write("MANIFEST.in", text);
        project.commit();
    }
    record(&project, &[]);
    let run = project.run("review-gate", &["history", "--html=../page.html"]);
    assert!(
        run.stdout()
            .starts_with("A commit that changes code would have saved")
    );
    run.says("1 commit  MANIFEST.in")
        .says("2 would have run everything")
        .says("fewer commits");
    assert_is_text_in_page(&project);
}

#[test]
fn report_sums_the_log_up_by_week_and_passes_over_half_a_line() {
    let project = shop::shop(&[]);
    project
        .run("review-gate", &["report"])
        .exits(2)
        .says("review-gate run");
    shop::run(&project, &["--base=HEAD"]);
    project
        .run("review-gate", &["report"])
        .says("1 run  there is no test map");

    let line = |index: usize| {
        let at = format!("2026-03-{:02}T12:00:00Z", 1 + index % 28);
        json!({"at": at, "outcome": "no_new_failures", "seconds_left_out": 2.5, "flaky": [MARKUP]})
            .to_string()
    };
    project.write(
        "../log",
        format!(
            "\u{feff}{}\r\n{{\"at",
            Vec::from_iter((0..200).map(line)).join("\r\n")
        ),
    );
    let run = project.run(
        "review-gate",
        &[
            "report",
            "--evidence=../log",
            "--html=../page.html",
            "--json",
        ],
    );
    let answer = run.says("passing over 1 line").json();
    assert_eq!(answer["seconds_saved"], 500.0);
    assert_eq!(answer["flaky"], json!([{"id": MARKUP, "times": 200}]));
    assert_is_text_in_page(&project);
    assert_eq!(
        project
            .read("../page.html")
            .matches("class=\"bar\"")
            .count(),
        5
    );
}
