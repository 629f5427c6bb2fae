//! Adds the edges that follow from where files lie: packages, `conftest.py` files and collection.

use crate::build::table::Table;
use crate::graph::GraphBuilder;
use crate::map::{Content, Origin, PytestRole};
use crate::node::{FileId, Node, Unnamed};

pub fn add(graph: &mut GraphBuilder, table: &mut Table<'_>) {
    add_packages(graph, table);
    for file in table.file_ids() {
        if table.files[file.index()].pytest_role == PytestRole::Collected {
            add_collected(graph, table, file);
        }
        add_if_built(graph, table, file);
    }
    for entry in &table.prerequisites {
        for earlier in &entry.earlier {
            graph.derive(&Node::Test(*earlier), &Node::Test(entry.test));
        }
    }
    for (index, test) in table.tests.iter().enumerate() {
        graph.derive(&Node::Collection(test.file), &Node::Test(index as u32));
    }
}

/// A file that git does not list, and that the tests use, may have been built from any other.
fn add_if_built(graph: &mut GraphBuilder, table: &Table<'_>, id: FileId) {
    let file = &table.files[id.index()];
    let is_built = file.origin == Origin::Disk && matches!(file.content, Content::File(_));
    if is_built && !describes_the_install(&file.path) {
        for node in [Node::Content(id), Node::Load(id)] {
            if graph.has(&node) {
                graph.derive(&Node::Any(Unnamed::Source), &node);
            }
        }
    }
}

/// An install writes these from the packaging and the commit. Their own bytes are compared all the same.
fn describes_the_install(path: &str) -> bool {
    path.split('/').any(|name| {
        name.ends_with(".egg-info") || name.ends_with(".dist-info") || name == "_version.py"
    })
}

fn add_packages(graph: &mut GraphBuilder, table: &mut Table<'_>) {
    let mut pairs = Vec::new();
    for module in &table.modules {
        let Some(file) = table.id(&module.file) else {
            continue;
        };
        for (dot, _) in module.name.match_indices('.') {
            let packages = table.files_of_module(&module.name[..dot]);
            pairs.extend(packages.iter().map(|package| (*package, file)));
        }
    }
    for (package, file) in pairs {
        graph.derive(&Node::Load(package), &Node::Load(file));
        table.files[file.index()].loads.push(package);
    }
}

fn add_collected(graph: &mut GraphBuilder, table: &mut Table<'_>, file: FileId) {
    let collection = Node::Collection(file);
    let path = table.files[file.index()].path.clone();
    if table.files[file.index()].content == Content::Folder {
        return;
    }
    graph.derive(&Node::Load(file), &collection);
    if table.suite.read_as_tests.contains(&path) {
        graph.derive(&Node::Content(file), &collection);
        // A doctest can use any name of its module.
        graph.derive(&Node::Module(file), &collection);
    }
    let ends_of_folders = path.match_indices('/').map(|(slash, _)| slash + 1);
    for end in [0].into_iter().chain(ends_of_folders) {
        if let Some(folder) = table.id(path[..end].trim_end_matches('/')) {
            graph.derive(&Node::Collection(folder), &collection);
        }
        if let Some(conftest) = table.id(&format!("{}conftest.py", &path[..end])) {
            graph.derive(&Node::Load(conftest), &collection);
            table.files[file.index()].loads.push(conftest);
        }
    }
}
