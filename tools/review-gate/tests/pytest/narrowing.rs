//! Arguments after `--` that ask for a part of the suite, with a map of the whole.

use crate::shop::{self, TEST, edit, record, summary, targets};

#[test]
fn an_expression_narrows_the_selection_and_the_map_forgets_nothing() {
    let project = shop::with_two_functions(&[]);
    record(&project, &[]);
    edit(&project, "net * 2", "net * 3");
    let gross = [format!("{TEST}::test_gross")];
    assert_eq!(targets(&project, &["--", "-k", "gross or label"]), gross);
    assert!(targets(&project, &["--", "-k", "label"]).is_empty());
    record(&project, &["--block", "--", "-k", "label"]);
    assert_eq!(targets(&project, &["--", "--ff", "--pdb", "-s"]), gross);
    let run = shop::run(&project, &["--base=HEAD", "--", "-k", "gross"]);
    assert_eq!(summary(&run), "new_failures new=test_gross");
}

#[test]
fn a_change_at_import_is_compared_with_the_memory_of_the_whole_suite() {
    let other = (
        "tests/test_other.py",
        "import decimal\ndef test_other(): pass\n",
    );
    let project = shop::shop(&[other]);
    record(&project, &[]);
    project.write(shop::SOURCE, shop::BREAK);
    assert!(targets(&project, &["--", other.0]).is_empty());
    assert_eq!(
        targets(&project, &["--", TEST]),
        [format!("{TEST}::test_rate")]
    );
}

#[test]
fn a_mark_that_brings_in_tests_which_the_map_lacks_runs_them() {
    let settings = "[pytest]\nmarkers = slow\naddopts = -m 'not slow'\n";
    let slow = "import pytest\n@pytest.mark.slow\ndef test_slow(): pass\n";
    let project = shop::shop(&[("pytest.ini", settings), ("tests/test_slow.py", slow)]);
    record(&project, &[]);
    assert_eq!(
        targets(&project, &["--", "-m", "slow"]),
        ["tests/test_slow.py::test_slow"]
    );
}
