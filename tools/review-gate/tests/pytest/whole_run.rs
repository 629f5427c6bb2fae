//! Green needs proof that the tests ran, and doubt runs all of them.

use crate::shop::*;

const ROUTING: &str = "
jobs:
  changes:
    steps:
      - uses: dorny/paths-filter@v3
        with:
          filters: \"{price: [shop/price.py, uv.lock, 'tests/consumers/**']}\"
";

#[test]
fn with_no_config_a_test_of_any_name_is_run() {
    let project = shop(&[(TEST, ""), ("tests/test_till.py", READS_RATE)]);
    assert_after(
        &project,
        SOURCE,
        BREAK,
        "new_failures new=tests.test_till.test_rate",
    );
}

#[test]
fn a_file_that_the_routing_does_not_cover_or_a_lock_file_runs_everything() {
    let workflow = (".github/workflows/ci-quality.yml", ROUTING);
    let project = shop(&[workflow, ("tests/consumers/test_use.py", READS_RATE)]);
    let answer = assert_after(&project, SOURCE, HARMLESS, "no_new_failures").json();
    assert_eq!(answer["tests_run"], 2, "nobody has named this workflow");
    project.write(SOURCE, "RATE = 1\n");
    project.write(".kittify/config.yaml", "");
    project.commit();
    assert_eq!(
        assert_after(&project, SOURCE, HARMLESS, "no_new_failures").json()["tests_run"],
        1
    );
    for path in ["shop/other.py", "uv.lock"] {
        let answer = assert_after(&project, path, "x = 1\n", "no_new_failures").json();
        assert_eq!(
            (&answer["scope_source"], &answer["tests_run"]),
            (&"whole".into(), &2.into())
        );
        project.git(&["clean", "-qf"]);
    }
}

#[test]
fn documents_alone_block_only_if_they_break_a_test() {
    let reads_readme = "def test_readme(): assert 'fast' in open('README.md').read()\n";
    let project = shop(&[("README.md", "fast"), (TEST, reads_readme)]);
    project.write("README.md", "slow");
    run(&project, &["--strict"]).exits(1);

    let without_tests = shop(&[(TEST, "")]);
    without_tests.write("README.md", "new");
    assert_eq!(
        summary(run(&without_tests, &["--strict"]).exits(0)),
        "incomplete"
    );
    without_tests.write(SOURCE, BREAK);
    run(&without_tests, &["--strict"]).exits(1);
}

#[test]
fn a_run_in_which_no_test_body_ran_is_incomplete() {
    for (tests, want) in [
        ("", "incomplete"),
        ("import pytest\ndef test_s(): pytest.skip()\n", "incomplete"),
        ("import absent\n", "incomplete old=tests.test_price"),
        (
            "def test_e(no_such_fixture): pass\n",
            "incomplete old=test_e",
        ),
        (
            "import pytest\ndef test_a(): pass\ndef test_e(): pytest.exit('', 0)\n",
            "incomplete",
        ),
    ] {
        assert_after(&shop(&[(TEST, tests)]), SOURCE, BREAK, want);
    }
}

#[test]
fn fail_fast_does_not_hide_a_break_behind_an_old_failure() {
    let tests = format!("{OLD_FAILURE}{READS_RATE}");
    let project = shop(&[(TEST, &tests), ("pytest.ini", "[pytest]\naddopts = -x")]);
    let want = "new_failures new=test_rate old=test_old";
    assert_after(&project, SOURCE, BREAK, want);
    let command = "--test-command=python -m pytest -x --junitxml={output_file} {targets}";
    assert_eq!(summary(&run(&project, &[command])), want);
}

#[test]
fn tests_that_a_dead_worker_left_waiting_make_the_run_incomplete() {
    let tests = format!("import os\ndef test_crash(): os._exit(1)\n{READS_RATE}");
    let options = "[pytest]\naddopts = -p xdist -n 1 --max-worker-restart=0";
    let project = shop(&[(TEST, &tests), ("pytest.ini", options)]);
    assert_after(&project, SOURCE, BREAK, "incomplete old=test_crash").says("never ran");
}

#[test]
fn a_change_that_kills_the_process_is_blamed() {
    let tests = "def test_a(): pass\ndef test_b():\n    import shop.price\n";
    assert_after(
        &shop(&[(TEST, tests)]),
        SOURCE,
        "import os; os._exit(3)",
        "new_failures new=test_b",
    );
}

#[test]
fn a_file_that_stops_loading_is_blamed() {
    assert_after(
        &shop(&[]),
        SOURCE,
        "",
        "new_failures new=tests.test_price removed=test_rate",
    );
    let project = shop(&[("tests/conftest.py", "from shop.price import RATE\n")]);
    assert_after(&project, SOURCE, "", "new_failures new=tests/conftest.py");
}

#[test]
fn a_broken_import_that_turns_into_a_skip_is_shown() {
    let tests = format!("import pytest\npytest.importorskip('shop.price')\n{READS_RATE}");
    assert_after(
        &shop(&[(TEST, &tests)]),
        SOURCE,
        "import absent\n",
        "incomplete removed=test_rate",
    );
}

#[test]
fn a_test_that_runs_pytest_sees_nothing_of_the_plugin() {
    let tests = "
import os, subprocess, sys
def test_inner(tmp_path):
    (tmp_path / 'test_red.py').write_text('def test_red(): assert False')
    environment = {**os.environ, 'PYTHONPATH': ''}
    assert subprocess.run([sys.executable, '-m', 'pytest', tmp_path], env=environment).returncode == 1
";
    let run = assert_after(&shop(&[(TEST, tests)]), SOURCE, HARMLESS, "no_new_failures");
    assert_eq!(run.json()["tests_run"], 1);
}

#[test]
fn a_command_that_replaces_pythonpath_falls_back_to_junit() {
    let project = shop(&[]);
    project.write(SOURCE, BREAK);
    let run = run(
        &project,
        &["--test-command=PYTHONPATH=. pytest --junitxml={output_file} {targets}"],
    );
    assert_eq!(
        summary(run.says("replaces PYTHONPATH")),
        "new_failures new=test_rate"
    );
}

#[test]
fn a_failure_comes_with_its_line_and_a_command_that_repeats_it() {
    let tests = "import pytest\nfrom shop.price import RATE\n\
                 @pytest.mark.parametrize('n', ['$(a) b'])\ndef test_rate(n):\n    assert RATE == 1\n";
    let project = shop(&[(TEST, tests)]);
    project.write(SOURCE, BREAK);
    let answer = project.run(
        "review-gate",
        &["-C", "shop", "run", "--json", "--github", "--block"],
    );
    answer.says("::error file=tests/test_price.py,line=5,endLine=5,");
    let failure = &answer.json()["failures"][0];
    assert_eq!(failure["message"], "assert 2 == 1");
    let repeated = project.shell(&format!(
        "cd shop; {} || true",
        failure["rerun"].as_str().unwrap()
    ));
    assert!(repeated.contains("1 failed"), "{repeated}");
}

#[test]
fn the_record_says_whether_a_commit_was_tested_as_it_is() {
    let project = shop(&[]);
    project.write(SOURCE, HARMLESS);
    assert_eq!(
        run(&project, &[]).json()["uncommitted"],
        serde_json::json!([SOURCE])
    );
    let commit = project.commit();
    let answer = run(&project, &["--base=HEAD~"]).json();
    assert_eq!(
        (&answer["head_commit"], &answer["uncommitted"]),
        (&commit.into(), &serde_json::json!([]))
    );
}
