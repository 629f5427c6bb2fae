//! Reports that carry proof of being of another version of a file.

use std::fs::{self, File};
#[cfg(unix)]
use std::os::unix::fs::symlink;
#[cfg(windows)]
use std::os::windows::fs::symlink_file as symlink;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use gw_testkit::Sandbox;

use crate::{BASE, HEAD, outcome, project, report, score};

fn is_stale(project: &Sandbox) -> bool {
    let found = outcome(&score(project, &[]));
    found.iter().any(|line| line.ends_with("stale_report"))
}

#[test]
fn a_checksum_must_be_that_of_the_line() {
    // This is the MD5 of `a = 1`.
    for (head, want) in [
        ("a = 1\n", false),
        ("\u{feff}a = 1\r\n", false),
        ("a = 2\n", true),
    ] {
        let project = project("", head);
        project.write(
            "../report",
            "SF:src/m.py\nDA:1,1,/TUraL+DORKE4EQCHKsDOQ\nend_of_record\n",
        );
        assert_eq!(is_stale(&project), want, "{head}");
    }
}

#[test]
fn a_function_must_be_where_the_report_has_it_in_every_format() {
    let script = "function a() {\n  x();\n}\nfunction b() {\n  y();\n}\n";
    let java = "class M {\n  void a() { x(); }\n\n  void b() {\n    y();\n  }\n}\n";
    let line = "<line number='AT' hits='1'/>";
    let method = format!("<methods><method name='b'><lines>{line}</lines></method></methods>");
    let jacoco = "<report><package name='src'><class sourcefilename='M.java'><method name='b' line='AT'/></class>\
                  <sourcefile name='M.java'><line nr='5' ci='1'/></sourcefile></package></report>";
    let json = r#"{"files": {"src/m.py": {"executed_lines": [1, 2, 5, 6], "missing_lines": [],
                   "functions": {"unused": {"executed_lines": [AT]}}}}}"#;
    for (path, text, report, fresh, stale) in [
        (
            "m.js",
            script,
            "SF:src/m.js\nFN:AT,b\nDA:1,1\nend_of_record",
            4,
            1,
        ),
        (
            "m.js",
            script,
            "SF:src/m.js\nFNL:0,AT\nFNA:0,1,b\nDA:1,1\nend_of_record",
            4,
            5,
        ),
        (
            "m.js",
            script,
            &format!("<coverage><class filename='src/m.js'>{method}</class></coverage>"),
            4,
            5,
        ),
        (
            "m.js",
            script,
            "<coverage><file path='src/m.js'><line num='AT' type='method' name='b' count='1'/></file></coverage>",
            4,
            1,
        ),
        ("M.java", java, jacoco, 5, 2),
        ("m.py", HEAD, json, 6, 2),
        (
            "m.py",
            HEAD,
            "SF:src/m.py\nFN:AT,6,unused\nDA:1,1\nDA:2,1\nDA:5,1\nDA:6,1\nend_of_record",
            5,
            1,
        ),
    ] {
        let project = project(BASE, BASE);
        project.write(format!("src/{path}"), text);
        for line in [fresh, stale] {
            project.write("../report", report.replace("AT", &line.to_string()));
            assert_eq!(is_stale(&project), line == stale, "line {line} in {report}");
        }
    }
}

#[test]
fn a_function_must_have_the_name_that_the_report_gives_it() {
    for (path, before, now, listed, want) in [
        ("m.js", "", "function sum() {", "total", true),
        ("m.js", "", "function sum() {", "sum2", false),
        ("m.c", "int total() {", "int sum() {", "total", true),
        ("m.cc", "int total() {", "int sum() {", "_Z5totalv", true),
        ("m.cc", "int total() {", "int sum() {", "_Z3sumv", false),
        (
            "m.c",
            "int total() {",
            "int sum() {\n  int total;",
            "total",
            true,
        ),
        // A header can rename a function with a macro.
        ("m.c", "int total() {", "int sum() {", "z_add", false),
        (
            "m.rs",
            "fn fmt() {",
            "#[derive(Debug)] struct A {",
            "fmt",
            false,
        ),
    ] {
        let project = Sandbox::repository();
        let path = format!("src/{path}");
        project.write(&path, format!("{before}\n  x();\n}}\n"));
        project.commit();
        project.git(&["switch", "-qc", "topic"]);
        project.write(&path, format!("{now}\n  y();\n}}\n"));
        let report = format!("SF:{path}\nFN:1,{listed}\nDA:2,1\nend_of_record");
        project.write("../report", report);
        assert_eq!(is_stale(&project), want, "{listed} in {path}");
    }
}

#[test]
fn a_later_edit_counts_and_a_later_checkout_does_not() {
    let mut project = project(BASE, BASE);
    let now = SystemTime::now();
    let ago = |minutes: u64| now - Duration::from_secs(60 * minutes);
    let seconds = |time: SystemTime| time.duration_since(UNIX_EPOCH).unwrap().as_secs();
    let date = |project: &Sandbox, path: &str, minutes| {
        let file = File::options().write(true).open(project.path(path));
        file.unwrap().set_modified(ago(minutes)).unwrap();
    };
    project.set("GIT_COMMITTER_DATE", format!("{} +0000", seconds(ago(30))));
    project.write("src/m.py", HEAD);
    project.commit();
    report(&project, &[("src/m.py", "1 2 5 6")]);
    // A report from before the checkout is older than its files, whatever it measured.
    date(&project, "../report", 50);
    date(&project, "src/m.py", 40);
    assert!(!is_stale(&project));

    fs::rename(project.path("../report"), project.path("report")).unwrap();
    symlink(project.path("report"), project.path("../report")).unwrap();
    for (reported, edited, want) in [(50, 40, true), (40, 50, false), (20, 10, false)] {
        date(&project, "../report", reported);
        date(&project, "src/m.py", edited);
        assert_eq!(
            is_stale(&project),
            want,
            "{reported} and {edited} minutes ago"
        );
    }
    project.write("src/m.py", HEAD.replace("10", "11"));
    assert!(is_stale(&project));

    // A copy of a report has a new time, and may still state its own.
    let lines = [1, 2, 5, 6]
        .map(|it| format!("<line number='{it}' hits='1'/>"))
        .concat();
    for (stated, want) in [(seconds(ago(20)) * 1000, true), (0, false)] {
        let xml = format!(
            "<coverage timestamp='{stated}'><class filename='src/m.py'>{lines}</class></coverage>"
        );
        project.write("../report", xml);
        assert_eq!(is_stale(&project), want, "{stated}");
    }
}
