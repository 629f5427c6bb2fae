//! diff-cover's flags, and the reports for people.

use crate::{BASE, HEAD, LINES, outcome, project, report, score};

#[test]
fn each_stage_of_work_can_be_left_out() {
    let project = project("a\nb\nc\n", "A\nb\nc\n");
    project.write("src/m.py", "A\nB\nc\n");
    project.git(&["add", "-A"]);
    project.write("src/m.py", "A\nB\nC\n");
    project.write("src/new.py", "n\n");
    report(&project, &[("src/m.py", "1 2 3"), ("src/new.py", "1")]);
    for (flags, want) in [
        (&[][..], &["src/m.py [1,2,3] []", "src/new.py [1] []"][..]),
        (&["--compare-branch=main"], &["src/m.py [1,2,3] []"]),
        (
            &["--compare-branch=main", "--include-untracked"],
            &["src/m.py [1,2,3] []", "src/new.py [1] []"],
        ),
        (&["--ignore-staged"], &["src/m.py [1,3] []"]),
        (&["--ignore-unstaged"], &["src/m.py [1,2] []"]),
        (
            &["--ignore-staged", "--ignore-unstaged"],
            &["src/m.py [1] []"],
        ),
    ] {
        assert_eq!(outcome(&score(&project, flags)), want, "{flags:?}");
    }
}

#[test]
fn two_dots_compare_with_the_branch_itself() {
    let project = project("a\nb\n", "A\nb\n");
    project.shell(
        "git switch -q main; printf 'a\\nB\\n' > src/m.py; git commit -qam on; git switch -q topic",
    );
    report(&project, &[("src/m.py", "1 2")]);
    assert_eq!(
        outcome(&score(&project, &["--compare-branch=main"])),
        ["src/m.py [1] []"]
    );
    assert_eq!(
        outcome(&score(
            &project,
            &["--compare-branch=main", "--diff-range-notation=.."]
        )),
        ["src/m.py [1,2] []"]
    );
}

#[test]
fn a_renamed_file_is_scored_on_its_edits_alone() {
    let project = project(BASE, HEAD.replace("20", "2").as_str());
    project.git(&["mv", "src/m.py", "src/n.py"]);
    report(&project, &[("src/n.py", LINES)]);
    project.write("../patch", project.git(&["diff", "main"]) + "\n");
    for flags in [&[][..], &["--diff-file=../patch"]] {
        assert_eq!(
            outcome(score(&project, flags).exits(0))[0],
            "src/n.py [2] []"
        );
    }
}

#[test]
fn scope_threshold_and_spacing_flags_keep_their_meanings() {
    let project = project(BASE, HEAD);
    report(&project, &[("src/m.py", LINES)]);
    for (flags, code) in [
        (&["--include", "src"][..], 1),
        (&["--include", "src/**/*.py"], 1),
        (&["--include", "scr"], 2),
        (&["--exclude", "m.py"], 0),
        (&["--exclude", "x", "src/*"], 0),
        (&["--exclude", "*/src/*"], 0),
        (&["--fail-under=50"], 0),
        (&["--fail-under=50.1"], 1),
        (&["--minimum-change=3"], 0),
    ] {
        score(&project, flags).exits(code);
    }
    project.write(".gatewright.yml", "coverage-diff: {fail_under: 50}");
    score(&project, &[]).exits(0);
    project.write(
        "src/m.py",
        "if x:\n  def used():\n    return 1\ndef unused():\n    return 2\n",
    );
    report(&project, &[("src/m.py", "1 -2 -3 4 -5")]);
    assert_eq!(
        outcome(&score(&project, &["--ignore-whitespace"]))[0],
        "src/m.py [1] []"
    );
}

#[test]
fn other_languages_are_scored_by_line() {
    let project = project(BASE, BASE);
    project.write(
        "src/main/java/p/A.java",
        "class A {\n  int a = 1;\n  int b = 2;\n}\n",
    );
    let lines = r#"<line nr="2" ci="1"/><line nr="3" ci="0"/>"#;
    project.write(
        "../report",
        format!(
            r#"<report name="r"><package name="p">
               <sourcefile name="A.java">{lines}</sourcefile></package></report>"#
        ),
    );
    assert_eq!(
        outcome(&score(&project, &[])),
        ["src/main/java/p/A.java [2] [3]"]
    );
}

#[test]
fn source_and_paths_stay_text_in_every_report() {
    let project = project("a\n", "a\n");
    let path = "src/<i>|,.py";
    project.write(path, "x = '</pre><script>'  # ##[error] \u{1b}[2J\n");
    report(&project, &[(path, "-1")]);
    let formats = "--format=html:../out/page.html,markdown:../out/page.md,\
                   json:../out/page.json,github-annotations:error";
    let run = project.run("coverage-diff", &["../report", formats]);
    run.exits(1)
        .says("::error file=src/<i>|%2C.py,line=1,endLine=1,")
        .says(r"##\[error] \u{1b}[2J");
    let page = project.read("../out/page.html");
    assert!(page.contains("&lt;script&gt;") && !page.contains("<script") && !page.contains("<i>"));
    assert!(
        project
            .read("../out/page.md")
            .contains("- `src/<i>|,.py` · 0% · 1")
    );
    assert!(
        project
            .read("../out/page.json")
            .contains(r#""violations":[[1,null]]"#)
    );
    assert_eq!(
        project
            .run("coverage-diff", &["../report", "-q"])
            .says("fail: 0 of 1")
            .stdout(),
        ""
    );
}
