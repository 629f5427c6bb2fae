//! The workspace's crates and their dependencies, as the Cargo manifests give them.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use toml::{Table, Value};

const DEPENDENCY_TABLES: [&str; 3] = ["dependencies", "dev-dependencies", "build-dependencies"];

#[derive(Debug)]
pub struct Member {
    /// The crate's folder, from the root of the repository.
    pub folder: String,
    pub(crate) name: String,
    /// The names of the packages that it depends on, for any purpose and on any platform.
    pub(crate) dependencies: Vec<String>,
}

/// Reads every member that the root manifest lists. One that cannot be read is an error.
pub fn members(root: &Path) -> Result<Vec<Member>> {
    let manifest = read_manifest(root)?;
    let workspace = manifest.get("workspace").context("no [workspace]")?;
    let listed = workspace.get("members").and_then(Value::as_array);

    let mut members = Vec::new();
    for folder in listed.into_iter().flatten() {
        let folder = folder.as_str().context("a member is not a string")?;
        let manifest = read_manifest(&root.join(folder)).with_context(|| {
            format!("{folder} is out of sight; under Bazel, list it in ci/layers/BUILD.bazel")
        })?;
        members.push(member(folder, &manifest, workspace)?);
    }
    ensure!(!members.is_empty(), "the workspace lists no members");

    // Cargo also builds a crate that is named only by a path, which would then escape the checks.
    for (name, entry) in entries(workspace.get("dependencies")) {
        if let Some(path) = entry.get("path").and_then(Value::as_str) {
            let is_listed = members.iter().any(|member| member.folder == path);
            ensure!(is_listed, "add {name}'s folder to `members` in Cargo.toml");
        }
    }
    Ok(members)
}

fn read_manifest(folder: &Path) -> Result<Value> {
    let path = folder.join("Cargo.toml");
    let failure = || format!("cannot read {}", path.display());
    let text = fs::read_to_string(&path).with_context(failure)?;
    Ok(Value::Table(text.parse::<Table>().with_context(failure)?))
}

fn member(folder: &str, manifest: &Value, workspace: &Value) -> Result<Member> {
    let name = manifest
        .get("package")
        .and_then(|package| package.get("name")?.as_str())
        .with_context(|| format!("{folder}/Cargo.toml names no package"))?;

    let mut sections = vec![manifest];
    sections.extend(entries(manifest.get("target")).map(|(_, platform)| platform));

    let mut dependencies = Vec::new();
    for section in sections {
        for table in DEPENDENCY_TABLES {
            for (key, entry) in entries(section.get(table)) {
                dependencies.push(package_name(key, entry, workspace).to_owned());
            }
        }
    }
    Ok(Member {
        folder: folder.to_owned(),
        name: name.to_owned(),
        dependencies,
    })
}

/// A dependency's key is its package's name, unless the member or the workspace renames it.
fn package_name<'a>(key: &'a str, entry: &'a Value, workspace: &'a Value) -> &'a str {
    let definition = match entry.get("workspace") {
        Some(_) => workspace.get("dependencies").and_then(|all| all.get(key)),
        None => Some(entry),
    };
    let renamed = definition.and_then(|definition| definition.get("package")?.as_str());
    renamed.unwrap_or(key)
}

fn entries(table: Option<&Value>) -> impl Iterator<Item = (&String, &Value)> {
    table.and_then(Value::as_table).into_iter().flatten()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(files: &[(&str, &str)]) -> Result<Vec<Member>> {
        let root = tempfile::tempdir().unwrap();
        for (folder, text) in files {
            let folder = root.path().join(folder);
            fs::create_dir_all(&folder).unwrap();
            fs::write(folder.join("Cargo.toml"), text).unwrap();
        }
        members(root.path())
    }

    #[test]
    fn dependencies_of_every_kind_are_read_under_their_real_names() {
        let root = "workspace.members = ['a']\nworkspace.dependencies.x.package = 'one'";
        let a = "package.name = 'a'\n\
                 dependencies.x.workspace = true\n\
                 dev-dependencies.y.package = 'two'\n\
                 target.'cfg(unix)'.dependencies.three = '1'";
        let members = read(&[("", root), ("a", a)]).unwrap();
        assert_eq!(members[0].dependencies, ["one", "two", "three"]);
    }

    #[test]
    fn a_member_that_is_out_of_sight_is_an_error() {
        let root = "workspace.members = ['a', 'b']";
        let error = read(&[("", root), ("a", "package.name = 'a'")]).unwrap_err();
        assert!(error.to_string().starts_with("b is out of sight"));
        assert!(read(&[("", "workspace.members = []")]).is_err());
    }

    #[test]
    fn a_crate_that_is_not_listed_is_an_error() {
        let root = "workspace.members = ['a']\nworkspace.dependencies.b.path = 'b'";
        let error = read(&[("", root), ("a", "package.name = 'a'")]).unwrap_err();
        assert!(error.to_string().starts_with("add b's folder"));
    }
}
