//! Makes a map from a recording, the source, and what still holds of an earlier map.
//!
//! `table` lists the files and tests. `observed` adds the edges that the recorder saw, with `order`
//! for those between tests, and `carried` adds those of the earlier map. `derived` adds the edges
//! from each name to the code that spells it, and `layout` those that follow from where files lie.
//! `rewritten` covers the modules whose code is not what their source says, and `state` what tests
//! set in memory for each other.

mod carried;
mod derived;
mod inputs;
mod layout;
mod lookups;
mod memory;
mod observed;
mod order;
mod outside;
mod rewritten;
mod state;
mod table;

use crate::graph::GraphBuilder;
use crate::map::TestMap;
use crate::node::Node;
use crate::packed::{self, Packed};
use crate::surroundings::Surroundings;
use crate::unusable::Unusable;
use crate::variables::Variables;
pub use inputs::{Earlier, Inputs, SourceFile};
use table::Table;

/// Fails only if the earlier map turns out to be damaged.
pub fn build(inputs: &Inputs<'_>) -> Result<TestMap, Unusable> {
    let mut table = Table::new(inputs);
    let mut graph = GraphBuilder::default();
    order::add_prerequisites(&mut table, inputs.recording);
    let memory = memory::at_start(inputs)?;
    table.note_snapshots(&memory);
    observed::add(&mut graph, &mut table, inputs.recording);
    if let Some(earlier) = &inputs.earlier {
        carried::add(&mut graph, &mut table, earlier)?;
    }
    state::add_setters(&mut graph, &table, inputs.recording);
    layout::add(&mut graph, &mut table);
    derived::add(&mut graph, &table, &memory);
    rewritten::add_definitions(&mut graph, &table);

    // A change can start from the session, whether or not anything leads there.
    graph.id(&Node::Session);

    let mut outlines = Packed::default();
    for module in &table.parsed {
        outlines.push(&packed::encode(
            &module.as_ref().map(|module| &module.outline),
        ));
    }
    for file in &mut table.files {
        file.loads.sort_unstable();
        file.loads.dedup();
    }
    Ok(TestMap {
        setup: inputs.setup.clone(),
        suite: table.suite,
        files: table.files,
        outlines,
        tests: table.tests,
        modules: table.modules,
        standard_names: table.standard_names,
        import_folders: table.import_folders,
        session_loads: table.session_loads.into_iter().collect(),
        graph: graph.finish(),
        surroundings: surroundings(inputs),
        prerequisites: table.prerequisites,
        memory: Packed::of(&memory),
        leftovers: Packed::of(&[memory::usual_leftovers(inputs)?]),
        timelines: Packed::of(&[memory::past_timelines(inputs)?]),
        is_outdated: false,
    })
}

/// The users of a variable or package that has changed have all just run, so today's hold for all tests.
fn surroundings(inputs: &Inputs<'_>) -> Surroundings {
    let was_watched = inputs.earlier.iter().all(|it| it.map.is_watched());
    let processes = inputs.recording.processes.iter();
    let loaded_now = processes.flat_map(|process| &process.native_code);
    let loaded_before = inputs.earlier.iter().flat_map(|it| it.map.native_code());
    Surroundings {
        native_code: loaded_now.chain(loaded_before).cloned().collect(),
        variables: Variables::new(inputs.key, &inputs.installed.variables),
        packages: inputs.installed.packages.clone(),
        settings: inputs.settings.clone(),
        is_watched: was_watched && inputs.recording.why_unwatched().is_none(),
    }
}
