//! Shards lose no test, whatever maps and environments their machines have.

use std::collections::BTreeSet;

use gw_testkit::Sandbox;

use crate::shop::{self, record, targets};

const FILES: usize = 9;
const SHARDS: [&str; 3] = ["--shard=1/3", "--shard=2/3", "--shard=3/3"];
const COUNTS: &str = "def one(): return 1\n\ndef two(): return 2\n";

/// Each file has one test of `one` and one of `two`.
fn project() -> Sandbox {
    let project = shop::empty();
    project.write("counts.py", COUNTS);
    for number in 0..FILES {
        let tests = "import counts\ndef test_one(): assert counts.one() == 1\n\
                     def test_two(): assert counts.two() == 2\n";
        project.write(format!("tests/test_{number}.py"), tests);
    }
    project.commit();
    project
}

fn record_in_shards(project: &Sandbox) -> u64 {
    let recorded = |number: usize| {
        let map = format!("--map=../map{number}");
        record(project, &[SHARDS[number], &map]).json()["tests_recorded"].as_u64()
    };
    (0..3).flat_map(recorded).sum()
}

#[test]
fn a_second_recording_runs_only_what_has_changed() {
    let project = project();
    assert_eq!(record_in_shards(&project), 2 * FILES as u64);
    assert_eq!(record_in_shards(&project), 0);
    project.write("counts.py", COUNTS.replace("return 1", "return 0 + 1"));
    assert_eq!(record_in_shards(&project), FILES as u64);
    let all_maps = ["--map=../map0", "--map=../map1", "--map=../map2"];
    assert!(targets(&project, &all_maps).is_empty());
}

#[test]
fn each_broken_test_is_blamed_once_whatever_each_machine_holds() {
    let project = project();
    record(&project, &["--map=../whole"]);
    record(&project, &["--map=../unfit", "--", "-W", "error"]);
    record_in_shards(&project);
    project.write("counts.py", COUNTS.replace("return 1", "return 11"));
    for holdings in [
        ["--map=../whole", "--map=../lost", "--map=../unfit"],
        ["--map=../map1", "--map=../map1", "--audit"],
    ] {
        let mut blamed = Vec::new();
        for (shard, holding) in SHARDS.into_iter().zip(holdings) {
            let answer = shop::run(&project, &[shard, holding]).json();
            let ids = answer["new_failure_nodeids"].as_array().unwrap();
            blamed.extend(ids.iter().map(ToString::to_string));
        }
        assert_eq!(blamed.len(), FILES, "{holdings:?}: {blamed:?}");
        assert_eq!(BTreeSet::from_iter(blamed).len(), FILES);
    }
}

#[test]
fn times_balance_the_shards_once_they_are_committed() {
    let project = project();
    record(&project, &[]);
    project.run("review-gate", &["balance"]).exits(0);
    assert!(
        targets(&project, &[]).is_empty(),
        "the file of times reaches no test"
    );

    let times = project.read(".gatewright-times.json");
    let mut times: serde_json::Value = serde_json::from_str(&times).unwrap();
    times["tests/test_4.py"] = 1000.into();
    let first_share = || targets(&project, &[SHARDS[0], "--scope-source=whole"]);
    let by_hash = first_share();
    project.write(".gatewright-times.json", format!("\u{feff}{times}\r\n"));
    assert_eq!(first_share(), by_hash);
    project.commit();
    assert_eq!(first_share(), ["tests/test_4.py"]);
}

#[test]
fn a_suite_that_does_not_load_is_red_on_every_machine() {
    let project = project();
    project.write("conftest.py", "import absent\n");
    for shard in SHARDS {
        let run = shop::run(&project, &["--block", shard]);
        run.exits(1).says("No module named 'absent'");
    }
}
