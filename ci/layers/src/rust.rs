//! Import circles inside one Rust crate.
//!
//! A file depends on the file that defines each item that it names, wherever the item is
//! re-exported. Declaring a child module, or re-exporting from one, is no dependency by itself, and
//! code under `#[cfg(test)]` is exempt. A circle runs between files, or between sibling modules
//! that are each taken with all their children.
//!
//! Types are not inferred, so a method call does not count as a use of the file with its `impl`.

mod load;
mod module;
mod names;
mod resolve;
#[cfg(test)]
mod tests;

use anyhow::{Result, ensure};

use crate::circles::{Circle, Imports};
use crate::sources::Sources;
use module::Modules;

/// `sources` must be read from the crate's `src` folder.
pub fn rust_circles(sources: &Sources) -> Result<Vec<Circle>> {
    let mut roots = vec!["lib.rs", "main.rs"];
    roots.retain(|root| sources.files.contains_key(*root));
    ensure!(!roots.is_empty(), "there is no lib.rs and no main.rs");

    let mut circles = Vec::new();
    for root in roots {
        circles.extend(circles_among(&load::modules(sources, root)?));
    }
    Ok(circles)
}

fn circles_among(modules: &Modules) -> Vec<Circle> {
    let mut between_files = Imports::default();
    let mut between_siblings = Imports::default();
    for (user, module) in modules {
        for item in resolve::items_used_by(modules, user) {
            between_files.add(&module.file, &modules[&item.module].file, &item.name);

            // The first names in which the two paths differ are those of two siblings.
            let differs = |(ours, theirs)| ours != theirs;
            if let Some(depth) = user.iter().zip(&item.module).position(differs) {
                let ours = &modules[&user[..=depth]];
                let theirs = &modules[&item.module[..=depth]];
                let name = format!("{} in {}", item.name, module.file);
                between_siblings.add(&ours.file, &theirs.file, &name);
            }
        }
    }

    let mut circles = between_files.circles();
    for circle in between_siblings.circles() {
        // Siblings without children are files too, so their circle is already there.
        if !circles
            .iter()
            .any(|known| known.members() == circle.members())
        {
            circles.push(circle);
        }
    }
    circles
}
