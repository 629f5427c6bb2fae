//! The fuzz targets. None may panic, hang or exhaust memory. Where a target takes two texts, a
//! form feed separates them in its input.

mod shell;

use std::collections::BTreeMap;
use std::sync::LazyLock;

use gw_impact::{Content, Needs, Outline, TestMap, TimedTest, Version};
use gw_prose::{Rules, classify, prove};
use gw_python::Source;
use gw_routing::{ChangeType, Filters, Matcher, Quantifier};

pub type Target = fn(&[u8]);

/// Each name is also a folder of inputs in `testdata/fuzz`.
pub const TARGETS: [(&str, Target); 9] = [
    ("definitions", definitions),
    ("gherkin", gherkin),
    ("glob", glob),
    ("patch", patch),
    ("prose", prose),
    ("report", coverage_diff::fuzzing::report),
    ("shell", shell::evaluate),
    ("steps", steps),
    ("test_map", test_map),
];

const FORM_FEED: u8 = 0x0c;

fn halves(input: &[u8]) -> (&[u8], &[u8]) {
    match input.iter().position(|byte| *byte == FORM_FEED) {
        Some(at) => (&input[..at], &input[at + 1..]),
        None => (input, &[]),
    }
}

fn definitions(input: &[u8]) {
    if let Ok(source) = Source::decode(input)
        && let Ok(module) = gw_python::definitions(&source.text)
    {
        drop(Outline::of(&module));
    }
}

fn gherkin(input: &[u8]) {
    let feature = String::from_utf8_lossy(input);
    scenario_contract::fuzzing::check(&feature, "a.rs", "#[given(\"a\")]");
}

fn glob(input: &[u8]) {
    let (pattern, path) = halves(input);
    let escaped = String::from_utf8_lossy(pattern).replace('\'', "''");
    let yaml = format!("group: '{escaped}'");
    if let Ok(filters) = Filters::parse(&yaml, 0, "f", Quantifier::default())
        && let Ok(matcher) = Matcher::new(&filters)
    {
        drop(matcher.groups_of(&String::from_utf8_lossy(path), ChangeType::Modified));
    }
}

fn patch(input: &[u8]) {
    let (patch, head) = halves(input);
    coverage_diff::fuzzing::patch(patch, head);
}

fn prose(input: &[u8]) {
    static RULES: LazyLock<Rules> = LazyLock::new(Rules::default);
    let (base, head) = halves(input);
    assert_eq!(
        prove(Some(base), Some(head), &RULES).is_prose(),
        classify(Some(base), Some(head), &RULES).is_prose(),
        "`prove` and `classify` disagree"
    );
    // Whatever a file holds, adding a statement to it is never a change of prose alone.
    let with_statement = [base, b"\nraise Added\n"].concat();
    assert!(!prove(Some(base), Some(&with_statement), &RULES).is_prose());
}

fn steps(input: &[u8]) {
    let (file_name, source) = halves(input);
    scenario_contract::fuzzing::check(
        "Feature: f\nScenario: s\nGiven a red cart of 2\n",
        &String::from_utf8_lossy(file_name),
        &String::from_utf8_lossy(source),
    );
}

/// The input is a map without its first line and checksum. Each of its files is then changed.
fn test_map(input: &[u8]) {
    drop(TestMap::from_bytes(input));
    let Ok(map) = TestMap::from_body(input) else {
        return;
    };
    let mut changes = map.compare(&BTreeMap::new(), |_| Content::Absent);
    for change in changes.iter_mut().step_by(2) {
        change.after = Version::Module(Outline::default());
    }
    let Ok(selection) = map.select(&changes, Needs::estimate()) else {
        return;
    };
    drop(map.causes_of_whole_run(&selection));
    drop(gw_impact::widen(&[&map], &selection.targets, &[], &[], &[]));
    let known: Vec<TimedTest> = map.timed_tests().collect();
    for test in known.iter().take(3) {
        drop(map.chain_to(&test.target, &selection.reach));
    }
}

#[test]
fn every_kept_input_is_survived() {
    for (name, target) in TARGETS {
        let folder = gw_testkit::data(&format!("testdata/fuzz/{name}"));
        let inputs: Vec<_> = std::fs::read_dir(folder).unwrap().collect();
        assert!(!inputs.is_empty(), "{name} has no inputs");
        for input in inputs {
            target(&std::fs::read(input.unwrap().path()).unwrap());
        }
    }
}

/// libFuzzer is not part of the usual tests, so this gives the map's reader a quick share of it.
#[test]
fn a_test_map_with_random_bytes_in_it_is_survived() {
    let map = std::fs::read(gw_testkit::data("testdata/fuzz/test_map/shop")).unwrap();
    assert!(TestMap::from_body(&map).is_ok(), "record this input again");
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..2000 {
        let mut damaged = map.clone();
        for _ in 0..random.usize(1..4) {
            damaged[random.usize(..map.len())] = random.u8(..);
        }
        test_map(&damaged);
    }
}
