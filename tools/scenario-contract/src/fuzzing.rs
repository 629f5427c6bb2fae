//! The check without files, for `ci/fuzz`. It is not a public interface.

use std::sync::LazyLock;

use crate::check::{self, Context, Vocabulary};
use crate::config::Config;
use crate::definitions::{self, Index, StepFile};
use crate::runner::Runner;
use crate::runners::Setup;

static VOCABULARY: LazyLock<Vocabulary> = LazyLock::new(|| {
    Vocabulary::new(&Config::default(), jiff::civil::Date::ZERO).expect("the built-in tags")
});

/// Checks one feature against one step file, and panics if a finding is on a line of neither.
pub fn check(feature: &str, step_file: &str, source: &str) {
    let step_file = StepFile {
        path: step_file.into(),
        text: source.into(),
    };
    let index = Index::new(definitions::read(&[step_file], Runner::Behave));
    for id in 0..index.definitions.len() {
        drop(check::definition(&index, id));
    }
    let last_line = feature.lines().count().max(source.lines().count()).max(1);
    let context = Context {
        runner: index
            .definitions
            .first()
            .map_or(Runner::Behave, |first| first.runner),
        index: &index,
        setup: &Setup::default(),
        vocabulary: &VOCABULARY,
    };
    let mut checked = check::feature("a.feature", feature, &context);
    checked.settle(true);
    for finding in checked.findings {
        assert!((1..=last_line).contains(&finding.line));
    }
}
