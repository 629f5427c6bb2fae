//! The files of an installed Spec Kitty, if there is one.

use std::path::{Path, PathBuf};

pub fn built_in_profiles() -> Option<PathBuf> {
    let named = std::env::var_os("SPEC_KITTY_PACKS_ROOT")
        .filter(|it| !it.is_empty())
        .map(PathBuf::from);
    Some(
        named
            .or_else(|| in_site_packages("packs"))?
            .join("built-in/agent_profiles"),
    )
}

pub fn model_catalog() -> Option<PathBuf> {
    const CATALOG: &str = "charter/offering/model_task_routing/catalog/model-to-task_type.yaml";
    let beside_packs =
        built_in_profiles().and_then(|profiles| Some(profiles.ancestors().nth(3)?.join(CATALOG)));
    beside_packs.filter(|file| file.exists())
}

/// pip, pipx and uv all leave the program, or a link to it, in the `bin` of its environment.
fn in_site_packages(name: &str) -> Option<PathBuf> {
    let program = format!("spec-kitty{}", std::env::consts::EXE_SUFFIX);
    let found = std::env::split_paths(&std::env::var_os("PATH")?)
        .find_map(|folder| folder.join(&program).canonicalize().ok())?;
    let environment: &Path = found.parent()?.parent()?;
    let versions = std::fs::read_dir(environment.join("lib"))
        .into_iter()
        .flatten()
        .flatten()
        .map(|entry| entry.path());
    let libraries = versions.chain([environment.join("Lib")]);
    libraries
        .flat_map(|it| {
            ["site-packages", "dist-packages"].map(|packages| it.join(packages).join(name))
        })
        .find(|path| path.is_dir())
}
