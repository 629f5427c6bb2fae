//! Makes a map from a recording, the source, and what still holds of an earlier map.
//!
//! `table` lists the files and tests. `observed` adds the edges that the recorder saw, and `carried`
//! those of the earlier map. `derived` adds the edges that the source shows, with `names`
//! and `layout`.

mod carried;
mod derived;
mod layout;
mod names;
mod observed;
mod table;

use std::collections::{BTreeMap, BTreeSet};

use gw_python::Definitions;

use crate::format::Unusable;
use crate::graph::GraphBuilder;
use crate::keepers::Keepers;
use crate::map::{Content, Origin, TestMap};
use crate::packed::{self, Packed};
use crate::recording::Recording;
use crate::setup::Setup;
use crate::targets::Targets;
use table::Table;

pub struct SourceFile<'a> {
    pub content: Content,
    pub origin: Origin,
    /// This is `None` unless the file is Python that parses.
    pub definitions: Option<&'a Definitions>,
    /// For a data file that the tests read, its text. A template names attributes as code does.
    pub text: Option<String>,
}

/// A map that this recording brings up to date.
pub struct Earlier<'a> {
    pub map: &'a TestMap,
    /// The tests whose records no longer hold.
    pub outdated: &'a Targets,
    /// The modules whose loading may have changed.
    pub to_load: &'a BTreeSet<String>,
}

pub struct Inputs<'a> {
    pub setup: Setup,
    /// Every file that git lists, and every other path that the recording or the earlier map names.
    pub files: &'a BTreeMap<String, SourceFile<'a>>,
    pub keepers: &'a Keepers<'a>,
    pub recording: &'a Recording,
    pub earlier: Option<Earlier<'a>>,
}

/// Fails only if the earlier map turns out to be damaged.
pub fn build(inputs: &Inputs<'_>) -> Result<TestMap, Unusable> {
    let mut table = Table::new(inputs);
    let mut graph = GraphBuilder::default();
    observed::add(&mut graph, &mut table, inputs.recording);
    if let Some(earlier) = &inputs.earlier {
        carried::add(&mut graph, &mut table, earlier)?;
    }
    derived::add(&mut graph, &mut table, inputs.keepers);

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
    })
}
