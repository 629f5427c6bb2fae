//! The file patterns of coverage.py's `omit` and `include`, which it matches against absolute paths.

use anyhow::Result;
use gw_files::globs::{self, GlobSet};

pub struct FilePatterns {
    /// The repository's root, as an absolute path with `/` between its parts.
    root: String,
    omit: GlobSet,
    /// A file must match every one of these lists.
    includes: Vec<GlobSet>,
}

impl FilePatterns {
    /// `folder` is where coverage.py ran, as an absolute path.
    pub(crate) fn new(
        root: &str,
        folder: &str,
        omit: &[String],
        includes: &[Vec<String>],
    ) -> Result<Self> {
        let mut omit_globs = to_globs(omit, folder);
        // A pattern such as `*/work/*` can fit the folder that this checkout happens to lie in. It
        // did not where the report was made, or there would be no report.
        let any_file = format!("{root}/any file of the repository");
        let fit_everything = globs::compile(&omit_globs)?.matches(any_file);
        for index in fit_everything {
            omit_globs[index] = below_root(&omit_globs[index], root);
        }

        let mut include_sets = Vec::new();
        for patterns in includes {
            // A path of another machine fits nothing here, and must not excuse every file.
            let is_foreign =
                |pattern: &String| pattern.starts_with('/') && !pattern.starts_with(root);
            if patterns.is_empty() || patterns.iter().any(is_foreign) {
                continue;
            }
            include_sets.push(globs::compile(&to_globs(patterns, folder))?);
        }
        Ok(Self {
            root: root.to_owned(),
            omit: globs::compile(&omit_globs)?,
            includes: include_sets,
        })
    }

    /// Whether coverage.py leaves the file out of its reports. `path` is from the root.
    pub fn omits(&self, path: &str) -> bool {
        let absolute = format!("{}/{path}", self.root);
        self.omit.is_match(&absolute) || self.includes.iter().any(|set| !set.is_match(&absolute))
    }
}

fn to_globs(patterns: &[String], folder: &str) -> Vec<String> {
    patterns
        .iter()
        .map(|pattern| to_glob(pattern, folder))
        .collect()
}

/// Translates a pattern into a glob over absolute paths. A bare name matches in any folder, a
/// leading `*/` and a trailing `/*` span folders, and any other relative path starts at `folder`.
fn to_glob(pattern: &str, folder: &str) -> String {
    let mut glob = pattern
        .replace('\\', "/")
        .replace('{', "[{]")
        .replace('}', "[}]");
    if glob.ends_with("/*") {
        glob.push('*');
    }
    if !glob.contains('/') {
        format!("**/{glob}")
    } else if let Some(rest) = glob.strip_prefix("*/").or(glob.strip_prefix("**/")) {
        format!("**/{rest}")
    } else if glob.starts_with('/') {
        glob
    } else {
        format!(
            "{}/{}",
            globs::escape(folder),
            glob.trim_start_matches("./")
        )
    }
}

/// The same glob, for only that part of a path which is inside the repository.
fn below_root(glob: &str, root: &str) -> String {
    format!("{}/{}", globs::escape(root), glob.trim_start_matches('/'))
}
