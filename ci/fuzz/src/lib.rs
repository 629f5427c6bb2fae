//! The fuzz targets. None may panic, hang or exhaust memory. Where one takes two texts, a form feed parts them.

use gw_prose::{Rules, classify, prove};
use gw_routing::{ChangeType, Filters, Matcher, Quantifier};

pub type Target = fn(&[u8]);

pub const TARGETS: [(&str, Target); 6] = [
    ("gherkin", |input| {
        scenario_contract::fuzzing::check(
            &String::from_utf8_lossy(input),
            "a.rs",
            "#[given(\"a\")]",
        )
    }),
    ("glob", glob),
    ("patch", |input| {
        coverage_diff::fuzzing::patch(halves(input).0, halves(input).1)
    }),
    ("prose", prose),
    ("report", coverage_diff::fuzzing::report),
    ("steps", steps),
];

fn halves(input: &[u8]) -> (&[u8], &[u8]) {
    input
        .iter()
        .position(|byte| *byte == 0x0c)
        .map_or((input, &[]), |at| (&input[..at], &input[at + 1..]))
}

fn glob(input: &[u8]) {
    let [pattern, path] = <[_; 2]>::from(halves(input)).map(String::from_utf8_lossy);
    let filters = Filters::parse(
        &format!("group: '{}'", pattern.replace('\'', "''")),
        0,
        "f",
        Quantifier::default(),
    );
    if let Some(matcher) = filters.ok().and_then(|filters| Matcher::new(&filters).ok()) {
        drop(matcher.groups_of(&path, ChangeType::Modified));
    }
}

fn steps(input: &[u8]) {
    let [file, source] = <[_; 2]>::from(halves(input)).map(String::from_utf8_lossy);
    scenario_contract::fuzzing::check(
        "Feature: f\nScenario: s\nGiven a red cart of 2\n",
        &file,
        &source,
    );
}

fn prose(input: &[u8]) {
    static RULES: std::sync::LazyLock<Rules> = std::sync::LazyLock::new(Rules::default);
    let (base, head) = halves(input);
    let is_prose = prove(Some(base), Some(head), &RULES).is_prose();
    assert_eq!(
        is_prose,
        classify(Some(base), Some(head), &RULES).is_prose(),
        "the two ways in disagree"
    );
    // Whatever a file holds, a statement more is code or an error.
    assert!(
        !prove(
            Some(base),
            Some(&[base, b"\nraise Added\n"].concat()),
            &RULES
        )
        .is_prose()
    );
}

#[test]
fn every_kept_input_is_survived() {
    for (name, target) in TARGETS {
        let inputs = std::fs::read_dir(gw_testkit::data(&format!("testdata/fuzz/{name}"))).unwrap();
        assert!(
            inputs
                .map(|file| target(&std::fs::read(file.unwrap().path()).unwrap()))
                .count()
                > 0
        );
    }
}
