//! Evidence that is missing, unusable or not needed.

use crate::{BASE, HEAD, LINES, outcome, project, report, score};

#[test]
fn an_unlisted_file_is_an_error_only_where_it_should_have_been_measured() {
    let project = project(BASE, BASE);
    report(&project, &[("src/m.py", LINES)]);
    project.write(".coveragerc", "[run]\nomit = */generated/*, version.py\n");
    let files = [
        ("README.md", "not_source"),
        ("other/x.py", "outside_measured_tree"),
        ("scripts/x.py", "script"),
        ("src/generated/a/x.py", "omitted"),
        ("src/p/version.py", "omitted"),
        ("src/p/tests/helper.py", "test"),
        ("src/fresh/package/x.py", "not_in_report"),
    ];
    files
        .iter()
        .for_each(|(path, _)| project.write(path, "x = 1\n"));
    project.write("src/fresh/__init__.py", "'Only a docstring.'\n");
    let found = outcome(score(&project, &["--fail-under=0"]).exits(1));
    for (path, reason) in files
        .into_iter()
        .chain([("src/fresh/__init__.py", "no_statement_changed")])
    {
        assert!(
            found.contains(&format!("{path} {reason}")),
            "{path} in {found:?}"
        );
    }
}

#[test]
fn a_new_package_beside_a_measured_one_needs_evidence_unless_the_source_is_named() {
    let project = project(BASE, BASE);
    project.write("app/__init__.py", "");
    project.write("fresh/__init__.py", "x = 1\n");
    report(&project, &[("app/__init__.py", "")]);
    score(&project, &[]).exits(1).says("not_in_report");
    project.write(".coveragerc", "[run]\nsource = app\n");
    score(&project, &[]).exits(0).says("outside_measured_tree");
}

#[test]
fn a_report_of_another_project_or_an_earlier_run_passes_nothing() {
    let project = project(BASE, HEAD);
    report(&project, &[("src/m.py", "1 2 5 6")]);
    project.write("../old", project.read("../report"));
    report(&project, &[("elsewhere/z.py", "1")]);
    score(&project, &[])
        .exits(1)
        .says("lists no file of this checkout");
    assert_eq!(
        outcome(score(&project, &["--backfilled=../old"]).exits(1))[1],
        "src/m.py backfilled_only"
    );
}

#[test]
fn a_name_that_fits_two_files_is_an_error() {
    let project = project(BASE, HEAD);
    project.write("lib/m.py", "");
    let lines = r#"<line number="1" hits="1"/><line number="2" hits="1"/>
                   <line number="5" hits="1"/><line number="6" hits="1"/>"#;
    let xml = |sources: &str| {
        format!(r#"<coverage>{sources}<class filename="m.py">{lines}</class></coverage>"#)
    };
    project.write("../report", xml("<source>src</source><source>lib</source>"));
    score(&project, &[])
        .exits(1)
        .says("may be lib/m.py or src/m.py");
    project.write("../report", xml(""));
    score(&project, &[]).exits(1).says("ambiguous_path");
    score(&project, &["--src-roots", "src"]).exits(0);
}

#[test]
fn bad_input_is_exit_2_with_its_cause() {
    let project = project(BASE, HEAD);
    for (text, cause) in [
        ("", "it is empty"),
        ("<coverage/>", "it lists no file"),
        ("<coverage><packages>", "cut short"),
        ("<testsuites/>", "JUnit"),
        (
            "<!DOCTYPE x [<!ENTITY a 'b'>]><coverage>&a;</coverage>",
            "entities",
        ),
        (r#"{"meta": {}}"#, "not the whole output of `coverage json`"),
        ("SF:src/m.py\nDA:1,x\nend_of_record\n", "line 2"),
    ] {
        project.write("../report", text);
        score(&project, &[]).exits(2).says(cause);
    }
    report(&project, &[("src/m.py", LINES)]);
    for (text, cause) in [
        (project.git(&["diff", "--color", "main"]), "coloured"),
        ("hello\n".into(), "not a unified diff"),
    ] {
        project.write("../patch", text);
        score(&project, &["--diff-file=../patch"])
            .exits(2)
            .says(cause);
    }
    score(&project, &["--base=nowhere"])
        .exits(2)
        .says("unresolved");
    project.write("../patch", project.git(&["diff", "topic", "main"]) + "\n");
    score(&project, &["--diff-file=../patch"])
        .exits(1)
        .says("patch_mismatch");
    project.write(
        "../patch",
        "--- a/absent.py\n+++ b/absent.py\n@@ -1 +1 @@\n-a\n+b\n",
    );
    score(&project, &["--diff-file=../patch"])
        .exits(1)
        .says("patch_mismatch");
}

#[test]
fn a_patch_as_an_editor_saves_it_scores_the_same_or_is_refused() {
    let project = project(BASE, HEAD);
    report(&project, &[("src/m.py", LINES)]);
    let patch = project.git(&["diff", "main"]) + "\n";
    for saved in [
        format!("\u{feff}{}", patch.replace('\n', "\r\n")),
        patch.replace('\n', "  \n"),
    ] {
        project.write("../patch", saved);
        assert_eq!(
            outcome(&score(&project, &["--diff-file=../patch"])),
            ["src/m.py [2] [6]"]
        );
    }
    project.write("../patch", patch.replace('\n', "\r"));
    score(&project, &["--diff-file=../patch"])
        .exits(2)
        .says("carriage return");
}

#[test]
fn new_product_code_needs_evidence_wherever_its_language_is_measured() {
    for (listed, new) in [
        ("app/__init__.py", "billing.py"),
        ("src/fee.ts", "src/Badge.tsx"),
        ("dist/fee.js", "src/fee.ts"),
    ] {
        let project = project(BASE, BASE);
        if !listed.starts_with("dist") {
            project.write(listed, "x = 1\n");
        }
        let base = project.commit();
        project.write(new, "x = 1\n");
        report(&project, &[(listed, "1")]);
        let found = outcome(score(&project, &["--base", &base]).exits(1));
        assert!(found.contains(&format!("{new} not_in_report")), "{found:?}");
    }
}

#[test]
fn a_branch_gate_needs_a_report_with_branches_unless_the_file_has_none() {
    let branching = project("if a:\n    b\n", "if c:\n    b\n");
    report(&branching, &[("src/m.py", "1 2")]);
    score(&branching, &[]).exits(0);
    score(&branching, &["--branch-coverage"])
        .exits(1)
        .says("no_branch_data");

    let straight = project("a\n", "b\n");
    report(&straight, &[("src/m.py", "1")]);
    score(&straight, &["--branch-coverage"]).exits(0);
}

#[test]
fn a_report_is_stale_if_it_lacks_a_try_or_lists_what_never_runs() {
    for (head, fresh, stale) in [
        ("try:\n    a\nexcept E:\n    b\n", "1 2 3 4", "2 3 4"),
        ("if a:\n    b\nelse:\n    c\n", "1 2 4", "1 2 3 4"),
        (
            "def f():\n    'Doc.'\n    global a\n    a = 1\n",
            "1 4",
            "1 2 4",
        ),
        (
            "def f():\n    'Doc.'\n    global a\n    a = 1\n",
            "1 4",
            "1 3 4",
        ),
    ] {
        let project = project("z\n", head);
        report(&project, &[("src/m.py", fresh)]);
        score(&project, &[]).exits(0);
        report(&project, &[("src/m.py", stale)]);
        score(&project, &[]).exits(1).says("stale_report");
    }
}

#[test]
fn only_kotlin_may_have_lines_past_the_end_of_its_file() {
    for (file, status) in [("src/Fee.kt", 0), ("src/Fee.java", 1)] {
        let project = project(BASE, BASE);
        project.write(file, "class Fee {}\n");
        report(&project, &[(file, "1 7 8")]);
        score(&project, &[]).exits(status);
    }
}

#[test]
fn a_packages_report_lends_no_lines_to_a_namesake() {
    let project = project(BASE, BASE);
    project.write("ui/src/index.js", "b\n");
    project.write("src/index.js", "a\n");
    let base = project.commit();
    project.write("src/index.js", "c\n");
    let outcome_of = |own: &str, other: &str| {
        project.write(own, "SF:src/index.js\nDA:1,0\nend_of_record\n");
        project.write(other, "SF:src/index.js\nDA:1,1\nend_of_record\n");
        outcome(
            project
                .run("coverage-diff", &[own, other, "--base", &base, "--json"])
                .exits(1),
        )
    };
    assert!(
        outcome_of("coverage/lcov.info", "ui/coverage/lcov.info")
            .contains(&"src/index.js [] [1]".into())
    );
    assert!(
        outcome_of("all/root.info", "all/ui.info").contains(&"src/index.js ambiguous_path".into())
    );
}

#[test]
fn each_of_many_source_folders_finds_its_own_files() {
    let project = project(BASE, BASE);
    let (mut sources, mut classes) = (String::new(), String::new());
    for n in 0..40 {
        project.write(format!("part{n}/lib/m{n}.py"), "a = 1\n");
        sources += &format!("<source>/ci/work/part{n}/lib</source>");
        classes += &format!(
            r#"<class filename="m{n}.py"><lines><line number="1" hits="1"/></lines></class>"#
        );
    }
    project.write(
        "../report",
        format!("<coverage><sources>{sources}</sources>{classes}</coverage>"),
    );
    assert_eq!(score(&project, &[]).exits(0).json()["total_num_lines"], 40);
}

#[test]
fn a_new_folder_beside_a_measured_package_needs_evidence_if_python_can_import_it() {
    let project = project(BASE, BASE);
    project.write("app/__init__.py", "");
    project.write("other/pyproject.toml", "");
    report(&project, &[("app/__init__.py", "")]);
    for path in ["other/x.py", "my-notes/x.py"] {
        project.write(path, "x = 1\n");
        score(&project, &[]).exits(0);
    }
    project.write("billing/cards/x.py", "x = 1\n");
    score(&project, &[]).exits(1).says("not_in_report");
}

#[test]
fn only_a_setting_that_coverage_has_applied_excuses_a_file() {
    for (setting, status) in [
        ("[run]\nomit = src/new*", 0),
        ("[run]\nomit = *src/new*", 1),
        ("[run]\nomit = src/*", 1),
        ("[report]\ninclude = lib/*", 1),
    ] {
        let project = project(BASE, BASE);
        project.write(".coveragerc", setting);
        project.write("src/new.py", "x = 1\n");
        report(&project, &[("src/m.py", LINES)]);
        score(&project, &[]).exits(status);
    }
}

#[test]
fn a_go_file_needs_evidence_only_for_functions_and_no_message_speaks_of_python() {
    let project = project(BASE, BASE);
    project.write("src/fee.go", "package fee\n");
    project.write("src/doc.go", "// Package fee has fees.\npackage fee\n");
    report(&project, &[("src/fee.go", "1")]);
    score(&project, &[]).exits(0);
    project.write("src/tax.go", "package fee\nfunc Tax() {}\n");
    assert!(
        !score(&project, &[])
            .exits(1)
            .stdout()
            .contains("coverage.py")
    );
}
