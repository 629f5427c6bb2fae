//! A plan, for people.

use gw_cli::output::{count, printable};

use crate::plan::{Basis, Plan};
use crate::render::listing::{Kind, Row, listing};

/// `estimate` is in seconds.
pub fn summary(plan: &Plan, estimate: Option<f64>) -> String {
    let targets = count(plan.targets().len(), "target");
    let mut summary = match plan.basis() {
        Basis::WorkPackage => format!("{targets}, from the work package"),
        Basis::Config => format!("{targets}, from the config"),
        Basis::Maps => format!("{targets}, from the test map"),
        Basis::Routing => {
            let shards = count(plan.routes().shard_count(), "shard");
            format!("{targets}, from {shards}")
        }
        Basis::Whole(why) => format!("the whole suite, because {why}"),
    };
    if let Some(shares) = plan.shares() {
        let all = count(shares.planned.tests + shares.left_out().tests, "test");
        if plan.basis().why_whole().is_none() {
            summary += &format!("; {} of {all} left out", shares.unreached.tests);
        }
        if shares.unreached.seconds >= 0.1 {
            summary += &format!(", which saves {:.1} s", shares.unreached.seconds);
        }
        if shares.of_other_shards.tests > 0 {
            summary += &format!(
                "; {} of {all} are for other shards",
                shares.of_other_shards.tests
            );
        }
    }
    if let Some(seconds) = estimate
        && !plan.targets().is_empty()
    {
        summary += &format!("; about {seconds} s");
    }
    printable(&summary).into_owned()
}

pub fn text(plan: &Plan, estimate: Option<f64>) -> String {
    let mut rows: Vec<Row> = match plan.tests().picked() {
        Some(picked) => picked
            .iter()
            .map(|(target, reason)| Kind::Run.row(&target.to_string(), reason.to_string()))
            .collect(),
        None => plan
            .targets()
            .iter()
            .map(|it| Kind::Run.row(it, ""))
            .collect(),
    };
    rows.extend(uncovered(plan));
    format!(
        "{}{}\n",
        listing(&rows, usize::MAX),
        summary(plan, estimate)
    )
}

pub fn uncovered(plan: &Plan) -> impl Iterator<Item = Row> {
    let files = plan.routes().uncovered.iter();
    files.map(|file| Kind::Uncovered.row(&file.path, &file.message))
}
