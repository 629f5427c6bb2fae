//! Holds this repository to the rules under "Layers" in `docs/architecture.md`.

use anyhow::{Context, Result};
use gw_layers::{Sources, layer_faults, members, python_circles, rust_circles};
use gw_testkit::data;

/// The folders from which this repository's Python modules import each other.
const PYTHON_ROOTS: [&str; 2] = ["ci/bench", "tools/review-gate/python"];

fn assert_none(faults: &[String]) {
    assert!(faults.is_empty(), "\n{}\n", faults.join("\n\n"));
}

#[test]
fn crates_depend_only_on_lower_layers() -> Result<()> {
    assert_none(&layer_faults(&members(&data("."))?));
    Ok(())
}

#[test]
fn no_crate_has_an_import_circle() -> Result<()> {
    let root = data(".");
    let mut faults = Vec::new();
    for member in members(&root)? {
        let folder = format!("{}/src", member.folder);
        // Outside `tools`, a crate may consist of tests alone.
        if !folder.starts_with("tools/") && !root.join(&folder).exists() {
            continue;
        }
        let sources = Sources::read(&root.join(&folder), "rs")?;
        for circle in rust_circles(&sources).with_context(|| format!("in {folder}"))? {
            faults.push(format!("In {folder}, {circle}"));
        }
    }
    assert_none(&faults);
    Ok(())
}

#[test]
fn no_python_modules_import_each_other_in_a_circle() -> Result<()> {
    let mut faults = Vec::new();
    for folder in PYTHON_ROOTS {
        let sources = Sources::read(&data(folder), "py")?;
        for circle in python_circles(&sources).with_context(|| format!("in {folder}"))? {
            faults.push(format!("In {folder}, {circle}"));
        }
    }
    assert_none(&faults);
    Ok(())
}
