//! The file patterns of coverage.py's `omit` and `include`, which it matches against absolute paths.

use std::collections::HashSet;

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

    /// Drops each pattern that would have left out one of the `listed` files, since coverage.py
    /// cannot have applied that one. The paths are from the root.
    pub fn applied_to<'p>(&self, listed: impl Iterator<Item = &'p str>) -> AppliedPatterns<'_> {
        let mut applied = AppliedPatterns {
            patterns: self,
            unapplied_omits: HashSet::new(),
            includes: self.includes.iter().collect(),
        };
        for absolute in listed.map(|path| format!("{}/{path}", self.root)) {
            applied.unapplied_omits.extend(self.omit.matches(&absolute));
            applied.includes.retain(|set| set.is_match(&absolute));
        }
        applied
    }
}

/// The patterns that the reports do not contradict.
pub struct AppliedPatterns<'a> {
    patterns: &'a FilePatterns,
    /// These are positions in `patterns.omit`.
    unapplied_omits: HashSet<usize>,
    includes: Vec<&'a GlobSet>,
}

impl AppliedPatterns<'_> {
    /// Whether coverage.py leaves the file out of its reports. `path` is from the root.
    pub fn omits(&self, path: &str) -> bool {
        let absolute = format!("{}/{path}", self.patterns.root);
        let matching = self.patterns.omit.matches(&absolute);
        matching
            .iter()
            .any(|index| !self.unapplied_omits.contains(index))
            || self.includes.iter().any(|set| !set.is_match(&absolute))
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
    } else if glob.starts_with(['/', '*', '?']) {
        // coverage.py makes no such pattern absolute, so one like `*shop/*` matches nothing.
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
