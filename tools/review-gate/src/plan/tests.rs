//! Plans made from written-out facts.

use anyhow::Result;
use gw_impact::{FileTimes, Shard, Split, Target};
use gw_project::Role;

use crate::changed::ChangedFile;
use crate::plan::basis::{Basis, WhyWhole};
use crate::plan::facts::{Checkout, Facts, Grounds, PinnedScope, WholeSuite};
use crate::plan::make::make;
use crate::plan::model::{Absent, Plan};
use crate::scope_source::Source;
use crate::tests_to_run::{Membership, TestsToRun};

/// A checkout in which pytest collects these node ids. A path with no `.py` is a folder.
pub struct Collects(pub Vec<String>);

impl Checkout for Collects {
    fn has(&self, path: &str) -> bool {
        self.0.iter().any(|node_id| node_id.starts_with(path))
    }

    fn is_folder(&self, path: &str) -> bool {
        !path.ends_with(".py")
    }

    fn collect(&self, _: &TestsToRun) -> Result<Option<Vec<Target>>> {
        Ok(Some(self.0.iter().map(|it| Target::parse(it)).collect()))
    }
}

pub fn facts<'a>(whole_suite: &'a WholeSuite, changed: &'a [ChangedFile]) -> Facts<'a> {
    Facts {
        grounds: Grounds::None(WhyWhole::NoGrounds),
        changed,
        whole_suite,
        takes_targets: true,
        is_audit: false,
        split: None,
        not_loading: &[],
    }
}

pub fn suite_in(path: &str) -> WholeSuite {
    WholeSuite {
        paths: vec![path.into()],
        is_bounded: false,
    }
}

pub fn edited_test(path: &str) -> ChangedFile {
    ChangedFile {
        path: path.into(),
        role: Role::Test,
        is_test: true,
        is_added: false,
        is_deleted: false,
    }
}

fn plan_in(facts: &Facts<'_>, node_ids: &str) -> Plan {
    let checkout = Collects(node_ids.split_whitespace().map(String::from).collect());
    make(facts, &checkout).unwrap()
}

fn pinned(words: &str) -> PinnedScope {
    PinnedScope {
        source: Source::Config,
        words: words.split(' ').map(String::from).collect(),
    }
}

#[test]
fn a_changed_test_joins_the_whole_suite_unless_the_user_has_bounded_that() {
    let changed = [edited_test("web/test_a.py")];
    let mut suite = suite_in("core");
    let plan = plan_in(&facts(&suite, &changed), "web/test_a.py");
    assert_eq!(plan.tests().arguments().paths, ["core", "web/test_a.py"]);
    suite.is_bounded = true;
    let plan = plan_in(&facts(&suite, &changed), "web/test_a.py");
    assert!(matches!(plan.tests(), TestsToRun::WholeSuite));
}

#[test]
fn a_pinned_scope_with_a_missing_path_runs_nothing() {
    let (suite, scope) = (suite_in("."), pinned("tests/gone -k a/b"));
    let facts = Facts {
        grounds: Grounds::Pinned(&scope),
        ..facts(&suite, &[])
    };
    let plan = plan_in(&facts, "tests/test_a.py");
    assert!(plan.tests().is_empty());
    assert_eq!(plan.absent(), Some(&Absent::Target("tests/gone".into())));
}

#[test]
fn an_audit_runs_everything_and_remembers_what_it_checks() {
    let (suite, scope) = (suite_in("."), pinned("a/test_a.py::test_1"));
    let facts = Facts {
        grounds: Grounds::Pinned(&scope),
        is_audit: true,
        ..facts(&suite, &[])
    };
    let plan = plan_in(&facts, "a/test_a.py");
    assert_eq!(*plan.basis(), Basis::Whole(WhyWhole::Audit));
    assert!(matches!(plan.tests(), TestsToRun::WholeSuite));
    let audited = Membership::of(&plan.audited().unwrap().tests);
    assert!(audited.has_target(&Target::parse("a/test_a.py::test_1")));
    assert!(!audited.has_target(&Target::parse("a/test_a.py::test_2")));
}

/// Each machine also collects tests that the others lack, as under another Python.
#[test]
fn a_test_that_every_machine_collects_runs_on_exactly_one() {
    let suite = suite_in(".");
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..50 {
        let count = random.usize(1..6);
        let mut node_id = || format!("test_{}.py::test_{}", random.u8(..30), random.u8(..));
        let shared: Vec<String> = (0..40).map(|_| node_id()).collect();
        let mut plans = Vec::new();
        for number in 1..=count {
            let split = Split::new(Shard { number, count }, &FileTimes::new());
            let facts = Facts {
                split: Some(&split),
                is_audit: number % 2 == 0,
                ..facts(&suite, &[])
            };
            plans.push(plan_in(
                &facts,
                &format!("{} {} broken", shared.join(" "), node_id()),
            ));
        }
        let owners = |node_id: &str| {
            let has_it =
                |plan: &&Plan| Membership::of(plan.tests()).has_target(&Target::parse(node_id));
            plans.iter().filter(has_it).count()
        };
        assert!(shared.iter().all(|node_id| owners(node_id) == 1));
        assert_eq!(
            owners("broken"),
            count,
            "a folder that does not load is everyone's"
        );
    }
}
