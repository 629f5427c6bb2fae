//! A module whose code differs may fail to load, even if no test uses what differs. So one test that
//! loads it always runs, as a *load check*.

use std::collections::{BTreeSet, HashSet};

use crate::map::{Test, TestMap};
use crate::node::{FileId, Node};
use crate::reason::Reason;
use crate::select::model::Selection;
use crate::shard::Split;
use crate::targets::State;
use crate::unusable::Unusable;

/// Adds the load checks, and returns the modules for which there is none.
///
/// Another shard may have another map and run other tests, so only the files of `split` count.
pub fn add(
    map: &TestMap,
    selection: &mut Selection,
    to_load: &BTreeSet<FileId>,
    split: Option<&Split>,
) -> Vec<FileId> {
    let runs_here = |path: &str| split.is_none_or(|split| split.owns(path));
    let mut is_loaded = vec![false; map.files.len()];
    let selected = selection
        .targets
        .files()
        .chain(selection.load_checks.files());
    for path in selected.filter(|path| runs_here(path)) {
        mark_loaded(map, map.file_id(path), &mut is_loaded);
    }
    if to_load
        .iter()
        .all(|file| is_loaded.get(file.index()) == Some(&true))
    {
        return Vec::new();
    }

    let mut check_of: Vec<Option<&Test>> = vec![None; map.files.len()];
    let mut is_checked = vec![false; map.files.len()];
    let mut candidates = quickest_of_each_file(map, selection);
    candidates.retain(|test| runs_here(&map.files[test.file.index()].path));
    for test in candidates {
        for file in mark_loaded(map, Some(test.file), &mut is_checked) {
            check_of[file.index()] = Some(test);
        }
    }
    let mut unchecked = Vec::new();
    for &file in to_load {
        match (is_loaded.get(file.index()), check_of.get(file.index())) {
            (Some(true), _) => {}
            (_, Some(Some(test))) => {
                let reason = Reason::LoadCheck(map.files[file.index()].path.clone());
                selection.load_checks.add(map.target_of(test), &reason);
                mark_loaded(map, Some(test.file), &mut is_loaded);
            }
            _ => unchecked.push(file),
        }
    }
    unchecked
}

/// The same for a module that loads only during tests. Returns whether a test that imports it runs.
pub fn add_importer(
    map: &TestMap,
    selection: &mut Selection,
    module: FileId,
    split: Option<&Split>,
) -> Result<bool, Unusable> {
    let mut importers = Vec::new();
    let mut pending = Vec::from_iter(map.graph.find(&Node::Load(module))?);
    let mut seen = HashSet::new();
    while let Some(id) = pending.pop() {
        match map.graph.node(id)? {
            Node::Test(index) => importers.extend(map.tests.get(index as usize)),
            Node::Load(_) => {
                let users = map.graph.edges(id)?.into_iter().map(|edge| edge.to);
                pending.extend(users.filter(|user| seen.insert(*user)));
            }
            _ => {}
        }
    }
    importers.retain(|test| {
        let target = map.target_of(test);
        test.state == State::Passed
            && !selection.gone.holds(&target)
            && split.is_none_or(|split| split.owns(&target.file))
    });
    if importers
        .iter()
        .any(|test| selection.targets.holds(&map.target_of(test)))
    {
        return Ok(true);
    }
    let Some(quickest) = importers
        .into_iter()
        .min_by(|one, other| one.seconds.total_cmp(&other.seconds))
    else {
        return Ok(false);
    };
    let reason = Reason::LoadCheck(map.file(module)?.path.clone());
    selection.load_checks.add(map.target_of(quickest), &reason);
    Ok(true)
}

/// Makes sure that pytest runs at all.
pub fn add_any(map: &TestMap, selection: &mut Selection, split: Option<&Split>) {
    let runs_here = |path: &str| split.is_none_or(|split| split.owns(path));
    if selection
        .targets
        .files()
        .chain(selection.load_checks.files())
        .any(runs_here)
    {
        return;
    }
    let mut quickest = quickest_of_each_file(map, selection)
        .into_iter()
        .map(|test| map.target_of(test));
    if let Some(test) = quickest.find(|test| runs_here(&test.file)) {
        selection.load_checks.add(test, &Reason::EndOfSession);
    }
}

/// Marks all that running a test file loads, and returns what was not marked before.
fn mark_loaded(map: &TestMap, test_file: Option<FileId>, marks: &mut [bool]) -> Vec<FileId> {
    let mut marked = Vec::new();
    let mut pending: Vec<FileId> = map.session_loads.iter().copied().chain(test_file).collect();
    while let Some(file) = pending.pop() {
        if !std::mem::replace(&mut marks[file.index()], true) {
            marked.push(file);
            pending.extend(&map.files[file.index()].loads);
        }
    }
    marked
}

/// These are sorted, the quickest first.
fn quickest_of_each_file<'a>(map: &'a TestMap, selection: &Selection) -> Vec<&'a Test> {
    let by_time = |one: &&Test, other: &&Test| one.seconds.total_cmp(&other.seconds);
    let can_run = |test: &&Test| {
        test.state == State::Passed
            && (selection.gone.is_empty() || !selection.gone.holds(&map.target_of(test)))
    };
    let files = map.tests.chunk_by(|one, next| one.file == next.file);
    let mut quickest: Vec<&Test> = files
        .filter_map(|tests| tests.iter().filter(can_run).min_by(by_time))
        .collect();
    quickest.sort_by(by_time);
    quickest
}
