//! The attributes that a module reads from what it imports, as in `helpers.fill`.

use std::collections::HashMap;

use gw_python::ast::{AnyNodeRef, ExprContext};
use gw_python::{Bindings, Node, Nodes};

use super::sure_use::SureUse;

#[derive(Clone)]
pub(super) struct AttributeUse {
    /// What binds the first name.
    pub origin: Origin,
    /// The names after the first.
    pub path: Vec<String>,
    pub place: SureUse,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Origin {
    pub dots: usize,
    pub module: String,
    /// What `from` takes out of the module.
    pub member: Option<String>,
}

/// Lists the attributes that are surely read from a name which only an import binds.
pub(super) fn used_in(nodes: &Nodes<'_>, bindings: &Bindings<'_>) -> Vec<AttributeUse> {
    let origins = origins_in(nodes);
    let uses = nodes.all().filter_map(|node| {
        let name = node.syntax().expr_name()?.id.as_str();
        let origin = origins.get(name)?.as_ref()?;
        let attributes = node
            .ancestors()
            .map_while(|it| it.syntax().expr_attribute());
        let read = attributes.take_while(|it| it.ctx == ExprContext::Load);
        let path = Vec::from_iter(read.map(|it| it.attr.to_string()));
        if path.is_empty() || bindings.assigned.contains(name) {
            return None;
        }
        Some(AttributeUse {
            place: SureUse::of(node, nodes)?,
            origin: origin.clone(),
            path,
        })
    });
    uses.collect()
}

/// A name that two imports bind differently has no origin.
fn origins_in<'t>(nodes: &Nodes<'t>) -> HashMap<&'t str, Option<Origin>> {
    let mut origins = HashMap::new();
    for (name, origin) in nodes.all().filter_map(origin_given_by) {
        let known = origins.entry(name).or_insert_with(|| Some(origin.clone()));
        known.take_if(|known| *known != origin);
    }
    origins
}

fn origin_given_by<'t>(node: Node<'_, 't>) -> Option<(&'t str, Origin)> {
    let alias = node.syntax().alias()?;
    let first_part = alias.name.split('.').next()?;
    let origin = match node.parent()?.syntax() {
        AnyNodeRef::StmtImportFrom(import) => Origin {
            dots: import.level as usize,
            module: import.module.as_deref().unwrap_or_default().into(),
            member: Some(alias.name.to_string()),
        },
        _ => Origin {
            dots: 0,
            module: alias
                .asname
                .as_ref()
                .map_or(first_part, |_| &alias.name)
                .into(),
            member: None,
        },
    };
    Some((alias.asname.as_deref().unwrap_or(first_part), origin))
}
