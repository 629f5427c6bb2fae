//! coverage.py's settings are read as coverage.py reads them.

use std::path::Path;

use gw_project::{CoverageSettings, RepoPath, Tree};
use gw_testkit::Sandbox;

use crate::tree;

fn settings(sandbox: &Sandbox) -> anyhow::Result<CoverageSettings> {
    let environment = |name: &str| (name == "CODE").then(|| "lib".to_owned());
    let tree = Tree::on_disk(&sandbox.path(""));
    Ok(CoverageSettings::find(&tree, RepoPath::ROOT, &environment)?.unwrap_or_default())
}

#[test]
fn a_shared_file_counts_only_if_it_sets_an_option() {
    let pyproject = (
        "pyproject.toml",
        "[tool.coverage.report]\nexclude_also = ['from toml']",
    );
    for (other, want) in [
        (
            ("setup.cfg", "# See [tool.coverage].\n[flake8]\nx = 1"),
            "from toml",
        ),
        (
            ("setup.cfg", "[report]\nexclude_also = not ours"),
            "from toml",
        ),
        (("tox.ini", "[coverage:run]\n"), "from toml"),
        (("tox.ini", "not an INI file"), "from toml"),
        (
            (
                "tox.ini",
                "[coverage:report]\nExclude_Also =\n  [Dd]ef a, b",
            ),
            "[Dd]ef a, b",
        ),
        (("setup.cfg", "[coverage:run]\nbranch = true"), ""),
        ((".coveragerc", ""), ""),
        (
            (".coveragerc.toml", "[report]\nexclude_lines = ['own']"),
            "own",
        ),
    ] {
        let found = settings(&tree(&[pyproject, other])).unwrap();
        assert_eq!(found.excluded_lines.concat(), want, "{other:?}");
    }
}

#[test]
fn a_malformed_file_that_speaks_of_coverage_is_an_error() {
    let error = settings(&tree(&[("tox.ini", "[coverage:run]\nomit")])).unwrap_err();
    assert!(
        format!("{error:#}").starts_with("fix tox.ini: line 2"),
        "{error:#}"
    );
}

#[test]
fn omit_and_include_match_the_absolute_path() {
    for (option, path, omitted) in [
        ("omit = version.py", "lib/shop/version.py", true),
        ("omit = lib/*", "lib/shop/a.py", true),
        ("omit = shop/*", "lib/shop/a.py", false),
        ("omit = */repo/lib/a.py", "lib/a.py", true),
        ("omit = $CODE/*", "lib/a.py", true),
        ("include = ${OTHER-lib}/*", "lib/a.py", false),
        ("include = ${OTHER-lib}/*", "app/a.py", true),
        // None of these may excuse every file of the checkout.
        ("omit = */work/*", "lib/a.py", false),
        ("omit = $UNSET/*", "lib/a.py", false),
        ("include = $UNSET/lib/*", "lib/a.py", false),
        ("include = /elsewhere/lib/*", "lib/a.py", false),
        // The pattern still counts inside the checkout.
        ("omit = */work/*", "lib/work/a.py", true),
    ] {
        let sandbox = tree(&[(".coveragerc", &format!("[run]\n{option}\n"))]);
        let patterns = settings(&sandbox)
            .unwrap()
            .file_patterns(Path::new("/work/repo"));
        let patterns = patterns.unwrap();
        let applied = patterns.applied_to([].into_iter());
        assert_eq!(applied.omits(path), omitted, "{option} on {path}");
    }
}

#[test]
fn a_source_package_is_found_wherever_it_can_be_imported() {
    let sandbox = tree(&[
        (".coveragerc", "[run]\nsource_pkgs = shop"),
        ("backend/shop/__init__.py", ""),
        ("vendor/__init__.py", ""),
        ("vendor/shop/__init__.py", ""),
    ]);
    let tree = Tree::on_disk(&sandbox.path(""));
    let settings = settings(&sandbox).unwrap();
    for (path, is_source) in [
        ("backend/shop/plugins/a.py", true),
        ("src/shop.py", true),
        ("vendor/shop/a.py", false),
        ("notes/shop/a.py", false),
    ] {
        let found = settings.names_as_source(RepoPath::new(path), &tree);
        assert_eq!(found, Some(is_source), "{path}");
    }
}
