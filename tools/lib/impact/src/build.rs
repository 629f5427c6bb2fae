//! Makes a map from a recording, the source, and what still holds of an earlier map.
//!
//! `table` lists the files and tests. `observed` adds the edges that the recorder saw, and `carried`
//! those of the earlier map. `derived` adds the edges that the source shows, with `names`
//! and `layout`.

mod carried;
mod derived;
mod inputs;
mod layout;
mod names;
mod observed;
mod table;

use crate::graph::GraphBuilder;
use crate::map::TestMap;
use crate::packed::{self, Packed};
use crate::unusable::Unusable;
use crate::variables::Variables;
pub use inputs::{Earlier, Inputs, SourceFile};
use table::Table;

/// Fails only if the earlier map turns out to be damaged.
pub fn build(inputs: &Inputs<'_>) -> Result<TestMap, Unusable> {
    let mut table = Table::new(inputs);
    let mut graph = GraphBuilder::default();
    observed::add(&mut graph, &mut table, inputs.recording);
    if let Some(earlier) = &inputs.earlier {
        carried::add(&mut graph, &mut table, earlier)?;
    }
    derived::add(&mut graph, &mut table, inputs.memoizers);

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
        variables: variables(inputs),
        is_outdated: false,
    })
}

/// The readers of a variable that has changed have all just run, so today's values hold for all tests.
fn variables(inputs: &Inputs<'_>) -> Variables {
    let earlier = inputs
        .earlier
        .iter()
        .flat_map(|it| it.map.variables.names());
    let read_now = inputs.recording.traces.iter().flat_map(|trace| {
        let of_project = trace.variables_that_count();
        of_project.chain(trace.library_variables_that_count())
    });
    Variables::new(inputs.key, earlier.chain(read_now), inputs.environment)
}
