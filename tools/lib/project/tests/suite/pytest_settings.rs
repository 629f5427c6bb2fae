//! pytest's settings decide what a test is.

use gw_project::{Project, RepoPath};

use crate::{A_TEST, assert_roles, tree};

/// Each file that pytest reads, in its order, with a `python_files` of its own.
const SETTINGS: [(&str, &str); 7] = [
    ("pytest.toml", "[pytest]\npython_files = ['0_*.py']"),
    (".pytest.toml", "[pytest]\npython_files = ['1_*.py']"),
    ("pytest.ini", "[pytest]\npython_files = 2_*.py"),
    (
        ".pytest.ini",
        "\u{feff}[pytest]\r\npython_files =\r\n    x.py\r\n    3_*.py\r\n",
    ),
    (
        "pyproject.toml",
        "[tool.pytest.ini_options]\npython_files = 'x.py 4_*.py'",
    ),
    ("tox.ini", "[pytest]\npython_files: '5_*.py'"),
    ("setup.cfg", "[tool:pytest]\npython_files = tests/6_*.py"),
];

#[test]
fn the_first_file_in_pytests_order_is_the_only_one_read() {
    for first in 0..SETTINGS.len() {
        let mut expected = String::new();
        for index in 0..SETTINGS.len() {
            let role = if index == first {
                "test"
            } else {
                "test_support"
            };
            expected += &format!("{role} tests/{index}_a.py\n");
        }
        assert_roles(&tree(&SETTINGS[first..]), &expected);
    }
}

#[test]
fn an_empty_file_of_pytests_own_ends_the_search_and_a_shared_one_does_not() {
    let last = SETTINGS[6];
    assert_roles(
        &tree(&[("pytest.ini", ""), last]),
        "test_support tests/6_a.py",
    );
    let silent = [
        ("pyproject.toml", "[tool.pytest]"),
        ("tox.ini", "[tox]"),
        last,
    ];
    assert_roles(&tree(&silent), "test tests/6_a.py");
}

#[test]
fn only_what_pytest_collects_is_a_test() {
    let settings = "\
[pytest]
testpaths = checks tests
norecursedirs = samples
addopts = --ignore tests/legacy --ignore-glob=*_slow.py
";
    let files = [
        ("pytest.ini", settings),
        ("src/shop/test_connection.py", A_TEST),
        ("scripts/test_deploy.py", A_TEST),
        ("tests/samples/app/pytest.ini", ""),
    ];
    let expected = "
        test          checks/test_cart.py
        test_support  checks/helpers.py
        source        src/shop/test_connection.py
        other         scripts/test_deploy.py
        test_support  tests/samples/app/test_fails_on_purpose.py
        test_support  tests/legacy/test_old.py
        test_support  tests/test_slow.py
        test          extra/tests/test_by_request.py";
    assert_roles(&tree(&files), expected);
}

#[test]
fn modules_beside_their_tests_in_testpaths_stay_source() {
    let files = [("pytest.ini", "[pytest]\ntestpaths = backend")];
    assert_roles(
        &tree(&files),
        "source backend/app.py\n test backend/test_app.py",
    );
}

#[test]
fn a_page_that_pytest_runs_is_no_document() {
    let by_glob = [("tox.ini", "[pytest]\naddopts = --doctest-glob='*.rst'")];
    assert_roles(&tree(&by_glob), "test docs/guide.rst\n document README.md");
    let by_path = [("tox.ini", "[pytest]\ntestpaths = README.rst docs")];
    let expected = "test README.rst\n test_support docs/guide.md\n document CHANGES.rst";
    assert_roles(&tree(&by_path), expected);
    let everywhere = [("tox.ini", "[pytest]\ntestpaths = .")];
    assert_roles(&tree(&everywhere), "document docs/guide.md");
}

#[test]
fn the_whole_suite_is_what_pytest_runs_with_no_arguments() {
    for (options, want) in [
        ("", "."),
        ("testpaths = gone", "."),
        ("testpaths = .", "."),
        ("testpaths = tests/ gone", "tests"),
        (
            "testpaths = libs/*/tests tests",
            "libs/a/tests libs/b/tests tests",
        ),
        ("testpaths = **/tests", "libs/a/tests libs/b/tests tests"),
        ("testpaths = shop.tests\naddopts = --pyargs", "shop.tests"),
    ] {
        let sandbox = tree(&[("pytest.ini", &format!("[pytest]\n{options}\n"))]);
        for folder in ["tests", "libs/a/tests", "libs/b/tests", ".tox/tests"] {
            sandbox.write(format!("{folder}/test_a.py"), A_TEST);
        }
        let project = Project::on_disk(&sandbox.path("")).unwrap();
        assert_eq!(
            project.whole_suite(RepoPath::ROOT).join(" "),
            want,
            "{options}"
        );
    }
}
