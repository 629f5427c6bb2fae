//! Finds the files of an installed Spec Kitty, if there is one.

use std::path::{Path, PathBuf};
use std::{env, fs};

/// The catalog's path from the folder that also holds `packs`.
const MODEL_CATALOG: &str = "charter/offering/model_task_routing/catalog/model-to-task_type.yaml";

pub fn built_in_profiles() -> Option<PathBuf> {
    Some(packs_folder()?.join("built-in/agent_profiles"))
}

pub fn model_catalog() -> Option<PathBuf> {
    let catalog = packs_folder()?.parent()?.join(MODEL_CATALOG);
    if catalog.exists() {
        Some(catalog)
    } else {
        None
    }
}

fn packs_folder() -> Option<PathBuf> {
    match env::var_os("SPEC_KITTY_PACKS_ROOT") {
        Some(folder) if !folder.is_empty() => Some(folder.into()),
        _ => packs_in_environment(&python_environment()?),
    }
}

/// Finds the Python environment of the `spec-kitty` on `PATH`. pip, pipx and uv all put there
/// either the program in the environment's `bin`, or a link to it.
fn python_environment() -> Option<PathBuf> {
    let program_name = format!("spec-kitty{}", env::consts::EXE_SUFFIX);
    for folder in env::split_paths(&env::var_os("PATH")?) {
        if let Ok(program) = gw_files::paths::real(folder.join(&program_name)) {
            return Some(program.parent()?.parent()?.to_owned());
        }
    }
    None
}

fn packs_in_environment(environment: &Path) -> Option<PathBuf> {
    // Packages are under `lib/python3.X` on Unix, and under `Lib` on Windows.
    let mut libraries = Vec::new();
    if let Ok(entries) = fs::read_dir(environment.join("lib")) {
        libraries.extend(entries.flatten().map(|entry| entry.path()));
    }
    libraries.push(environment.join("Lib"));

    for library in libraries {
        for packages in ["site-packages", "dist-packages"] {
            let packs = library.join(packages).join("packs");
            if packs.is_dir() {
                return Some(packs);
            }
        }
    }
    None
}
