//! Child processes, packages, settings and CI files count by what they do to the tests.

use crate::shop::*;

const OTHER: (&str, &str) = ("tests/test_other.py", "def test_other(): pass\n");
#[cfg(target_os = "linux")]
const EVERYTHING: [&str; 1] = ["."];

#[test]
#[cfg(target_os = "linux")]
fn a_child_is_reached_by_what_it_loads_and_by_nothing_else() {
    let test = "import subprocess, sys\n\
                def test_child(): subprocess.run([sys.executable, '-c', 'import shop.price'], env={}, check=True)\n";
    let project = shop(&[(TEST, test), ("shop/text.py", ""), OTHER]);
    record(&project, &[]);
    project.write("shop/text.py", "UNIT = 'ct'\n");
    assert!(targets(&project, &[]).is_empty());
    project.write(SOURCE, BREAK);
    assert_eq!(targets(&project, &[]), [TEST]);
}

#[test]
#[cfg(target_os = "linux")]
fn a_python_child_is_reached_by_the_functions_that_it_enters_and_by_all_that_runs_at_import() {
    let source = "RATE = 1\ndef used(): return 2\ndef unused(): return 3\n\
                  if __name__ == '__main__':\n    print(used() + 4)\n";
    let selects = |command: &str, old: &str| {
        let test = format!(
            "import subprocess, shop.price\n\
             def test_child(): subprocess.run({command:?}, shell=True, check=True)\n"
        );
        let loads = "import shop.price\ndef test_loads(): pass\n";
        let project = shop(&[(SOURCE, source), (TEST, &test), (OTHER.0, loads)]);
        record(&project, &[]);
        old.chars()
            .filter(|digit| {
                project.write(SOURCE, source.replace(*digit, "9"));
                holds(&targets(&project, &[]), "tests/test_price.py::test_child")
            })
            .collect::<String>()
    };
    assert_eq!(selects("python -m shop.price", "1234"), "124");
    // Each of these learns more of the module than a report of its calls would show.
    for command in [
        "python -m shop.price; grep 3 shop/price.py",
        "python -m shop.price; PYTHONPATH=. python -S -m shop.price",
        "python -c \"import inspect, shop.price as p; inspect.getsource(p)\" ",
        "python -c \"import shop.price as p; p.unused.__code__\" ",
        "python -c \"import os, shop.price; os._exit(0)\" ",
    ] {
        assert_eq!(selects(command, "3"), "3", "{command}");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_child_is_reached_by_a_file_of_which_it_only_asks_for_the_size() {
    let asks = "import subprocess\ndef ask(): subprocess.run('cd data && test -s rates.txt', shell=True, check=True)\n";
    let files = [("data/rates.txt", "1"), ("README.md", ""), OTHER];
    let in_test = format!("{asks}def test_child(): ask()\n");
    let project = shop(&[&files[..], &[(TEST, &in_test)]].concat());
    record(&project, &[]);
    project.write("README.md", "More.");
    assert!(targets(&project, &[]).is_empty());
    project.write("data/rates.txt", "");
    assert_eq!(targets(&project, &[]), [TEST]);

    // Nothing is repeated before the tests, so nothing shows which file such a child has asked about.
    let in_hook = format!("{asks}def pytest_configure(): ask()\n");
    let project = shop(&[&files[..], &[("conftest.py", &in_hook)]].concat());
    record(&project, &[]);
    project.write("data/rates.txt", "");
    assert_eq!(targets(&project, &[]), EVERYTHING);
}

#[test]
#[cfg(target_os = "linux")]
fn a_file_runs_everything_only_if_it_can_affect_every_test() {
    let workflow = |step: &str| format!("on: push\njobs: {{a: {{steps: [run: {step}]}}}}\n");
    let (tests, site) = (
        workflow("sh ci/set-up.sh && nox -s data && review-gate run"),
        workflow("mkdocs build"),
    );
    let files = [
        (
            ".github/workflows/site.yml",
            site.as_str(),
            "# More.",
            false,
        ),
        (".github/workflows/tests.yml", &tests, "# More.", true),
        ("ci/set-up.sh", "", "apt-get install locales", true),
        ("ci/release.sh", "", "twine upload", false),
        (".circleci/config.yml", "", "jobs: {}", false),
        (
            ".gitlab-ci.yml",
            "a: {script: review-gate run}\n",
            "b: {}",
            true,
        ),
        ("compose.yml", "", "services: {}", true),
        ("Makefile", "", "docs:", false),
        ("noxfile.py", "", "import nox", true),
        ("tox.ini", "[tox]\n", "envlist = py", false),
        ("tox.ini", "[tox]\n", "[pytest]", true),
        ("mkdocs.yml", "", "theme: plain", false),
        ("requirements.txt", "", "sphinx", false),
        ("pyproject.toml", "[project]\n", "[tool.ruff]", false),
        (
            "pyproject.toml",
            "[project]\n",
            "[tool.pytest.ini_options]",
            true,
        ),
    ];
    let project = shop(&files.map(|(path, text, ..)| (path, text)));
    record(&project, &[]);
    for (path, text, more, runs_everything) in files {
        project.write(path, format!("{text}{more}\n"));
        let expected = if runs_everything {
            &EVERYTHING[..]
        } else {
            &[]
        };
        assert_eq!(targets(&project, &[]), expected, "{path}");
        project.write(path, text);
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_file_that_nobody_opens_reaches_the_users_of_built_files_unless_it_is_inert() {
    let reads = "def test_built(): assert open('build/rates.txt').read()\n";
    let config = (".gatewright.yml", "review-gate: {inert: ['logo/**']}\n");
    let project = shop(&[config, (TEST, reads), ("build/rates.txt", "1"), OTHER]);
    record(&project, &[]);
    project.write("logo/shop.dat", "x");
    assert!(targets(&project, &[]).is_empty());
    project.write("rates.proto", "x");
    assert_eq!(targets(&project, &[]), [TEST]);
}

#[test]
fn a_release_reaches_the_tests_that_have_the_package_in_reach() {
    let mut project = shop(&[(TEST, "import slug\ndef test_slug(): pass\n"), OTHER]);
    project.set("PYTHONPATH", project.outside("site"));
    let install = |name: &str, version: &str, code: &str| {
        let folder = format!("../site/{name}-{version}.dist-info");
        project.write(format!("{folder}/RECORD"), format!("{name}.py,,\n"));
        project.write(format!("../site/{name}.py"), code);
    };
    install("slug", "1.0", "import letters\n");
    install("letters", "1.0", "");
    record(&project, &[]);
    install("lint", "1.0", "");
    assert!(targets(&project, &[]).is_empty());
    install("letters", "2.0", "");
    assert_eq!(targets(&project, &[]), [TEST]);
    assert_eq!(record(&project, &[]).json()["tests_recorded"], 1);
    assert!(targets(&project, &[]).is_empty());
}

#[test]
#[cfg(target_os = "linux")]
fn an_unread_file_may_be_the_source_of_a_built_one_but_not_of_an_installs_metadata() {
    for (built, expected) in [("table.bin", &[TEST][..]), ("shop.egg-info/PKG-INFO", &[])] {
        let test = format!("def test_reads(): open('{built}').close()\n");
        let project = shop(&[
            (TEST, &test),
            (".gitignore", "*.bin\n*.egg-info\n__pycache__\n"),
            ("table.in", ""),
            OTHER,
        ]);
        project.write(built, "");
        record(&project, &[]);
        project.write("table.in", "1");
        assert_eq!(targets(&project, &[]), expected, "{built}");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_new_description_reaches_those_who_ask_for_the_projects_metadata() {
    let asks = "import contextlib\nfrom importlib import metadata\n\
                def test_summary():\n    with contextlib.suppress(ImportError): metadata.metadata('shop')\n";
    let other = "from importlib import metadata\ndef test_other(): metadata.version('pytest')\n";
    let settings = "[project]\nname = 'shop'\ndescription = '1'\n";
    let project = shop(&[("pyproject.toml", settings), (TEST, asks), (OTHER.0, other)]);
    record(&project, &[]);
    project.write("pyproject.toml", settings.replace('1', "2"));
    assert_eq!(targets(&project, &[]), [TEST]);
}

#[test]
fn prose_scan_learns_from_the_map_what_no_search_of_the_source_can_find() {
    let source = "def used():\n    'Old.'\ndef other():\n    'Old too.'\n";
    let test = "import shop.price\n\
                def test_reads():\n    open(''.join(['NOT', 'ES.m', 'd'])).close()\n    \
                assert getattr(shop.price.used, '__do' + 'c__')\n";
    let project = shop(&[(SOURCE, source), (TEST, test), ("NOTES.md", "Old.\n")]);
    let kinds = |docstring: &str| {
        project.write(SOURCE, source.replace(docstring, "New."));
        project.write("NOTES.md", "New.\n");
        let answer = project.run("prose-scan", &["--json", "--base=HEAD"]).json();
        project.write(SOURCE, source);
        project.write("NOTES.md", "Old.\n");
        [0, 1].map(|index| answer["files"][index]["kind"].as_str().unwrap().to_owned())
    };
    assert_eq!(kinds("Old."), ["doc", "prose"]);
    record(&project, &[]);
    assert_eq!(kinds("Old."), ["other", "code"]);
    assert_eq!(kinds("Old too."), ["other", "prose"]);
}
