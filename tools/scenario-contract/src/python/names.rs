//! The names that one module binds, and those that it uses without binding them.

use std::collections::HashSet;

use gw_python::{Bindings, Nodes};

use super::attribute_uses::{self, AttributeUse};
use super::sure_use::SureUse;

#[derive(Default)]
pub(super) struct Names {
    pub bound: HashSet<String>,
    /// Whether it may have others too, apart from those of an import with `*`.
    pub may_have_others: bool,
    /// Those that it binds in a block which no import runs, such as `if TYPE_CHECKING:`.
    pub not_run: HashSet<String>,
    pub unbound: Vec<(String, SureUse)>,
    pub attributes: Vec<AttributeUse>,
}

impl Names {
    pub fn of(nodes: &Nodes<'_>) -> Self {
        let bindings = Bindings::of(nodes);
        let unbound = bindings
            .unbound_in(nodes)
            .filter_map(|(node, name)| Some((name.into(), SureUse::of(node, nodes)?)));
        Self {
            bound: bindings.of_module().map(String::from).collect(),
            may_have_others: bindings.may_have_others,
            not_run: bindings.not_run.iter().copied().map(String::from).collect(),
            unbound: unbound.collect(),
            attributes: attribute_uses::used_in(nodes, &bindings),
        }
    }
}
