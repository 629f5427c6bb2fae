//! The check without files, for `ci/fuzz`. This is no public interface.

use std::sync::LazyLock;

use crate::check::{self, Vocabulary};
use crate::config::Config;
use crate::definitions::{Glue, Index};

pub fn check(feature: &str, step_file: &str, source: &str) {
    static VOCABULARY: LazyLock<Vocabulary> = LazyLock::new(|| {
        Vocabulary::new(&Config::default(), jiff::civil::Date::ZERO).expect("the built-in tags")
    });
    let index = Index::new(Glue::read(&[(step_file.into(), source.into())], None));
    (0..index.definitions.len()).for_each(|at| drop(check::of_definition(&index, at)));
    let findings = check::feature("a.feature", feature, &index, &VOCABULARY).findings;
    assert!(findings.iter().all(|it| {
        (1..=feature.lines().count().max(source.lines().count()).max(1)).contains(&it.line)
    }));
}
