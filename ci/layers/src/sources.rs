//! The source files below one folder.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use walkdir::WalkDir;

pub struct Sources {
    /// Each file's text, by its path from the folder, with `/` between the parts.
    pub(crate) files: BTreeMap<String, String>,
}

impl Sources {
    /// Reads the files with this extension. Finding none is an error, because no files would pass
    /// every check.
    pub fn read(folder: &Path, extension: &str) -> Result<Self> {
        let mut files = BTreeMap::new();
        // Bazel gives a test its data as symbolic links.
        for entry in WalkDir::new(folder).follow_links(true) {
            let path = entry?.into_path();
            if path.extension().is_some_and(|found| found == extension) {
                let text = fs::read_to_string(&path)
                    .with_context(|| format!("cannot read {}", path.display()))?;
                let name = path.strip_prefix(folder)?.to_string_lossy();
                files.insert(name.replace('\\', "/"), text);
            }
        }
        ensure!(
            !files.is_empty(),
            "{} has no .{extension} files; under Bazel, add them to the test's `data`",
            folder.display()
        );
        Ok(Self { files })
    }

    #[cfg(test)]
    pub(crate) fn made_up(files: &[(&str, &str)]) -> Self {
        let files = files
            .iter()
            .map(|(path, text)| (path.to_string(), text.to_string()))
            .collect();
        Self { files }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finding_no_files_is_an_error() {
        let folder = gw_testkit::data("ci/layers/src");
        assert!(Sources::read(&folder, "rs").is_ok());
        assert!(Sources::read(&folder, "py").is_err());
        assert!(Sources::read(&folder.join("absent"), "rs").is_err());
    }
}
