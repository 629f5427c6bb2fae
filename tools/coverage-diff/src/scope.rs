//! Which files `--include` and `--exclude` leave to be scored, with diff-cover's meanings.

use anyhow::{Context, Result, ensure};
use globset::{Glob, GlobSetBuilder};
use gw_files::globs::{self, GlobSet};

pub struct Scope {
    /// The repository's absolute path.
    root: String,
    /// With no `--include`, every file is included.
    include: Option<GlobSet>,
    exclude: GlobSet,
}

impl Scope {
    /// A pattern may start at `root`, or at `folder`, where the command runs. It is an error if
    /// `include` matches none of `files`, since a typo would then pass every change.
    pub fn new(
        include: &[String],
        exclude: &[String],
        root: &str,
        folder: &str,
        files: &[String],
    ) -> Result<Self> {
        let included = compile_include(include, root, folder)?;
        if let Some(included) = &included {
            ensure!(
                files.iter().any(|file| included.is_match(file)),
                "--include {} matches no file of the repository, so nothing could fail; correct it",
                include.join(" ")
            );
        }
        Ok(Self {
            root: root.into(),
            include: included,
            exclude: compile_exclude(exclude, root, folder)?,
        })
    }

    /// Whether the file at `path`, from the repository's root, is to be scored.
    pub fn holds(&self, path: &str) -> bool {
        if let Some(include) = &self.include
            && !include.is_match(path)
        {
            return false;
        }
        let name = path.rsplit('/').next().unwrap_or(path);
        let absolute = format!("{}/{path}", self.root);
        let is_excluded = self.exclude.is_match(name)
            || self.exclude.is_match(path)
            || self.exclude.is_match(absolute);
        !is_excluded
    }
}

/// A pattern of `--include` that matches a folder also matches everything in it.
fn compile_include(patterns: &[String], root: &str, folder: &str) -> Result<Option<GlobSet>> {
    if patterns.is_empty() {
        return Ok(None);
    }
    let mut included = Vec::new();
    for pattern in patterns {
        for glob in globs_from_root(pattern, root, folder) {
            included.push(format!("{glob}/**"));
            included.push(glob);
        }
    }
    Ok(Some(globs::compile(&included)?))
}

/// In a pattern of `--exclude`, `*` also matches `/`, as in Python's `fnmatch`.
fn compile_exclude(patterns: &[String], root: &str, folder: &str) -> Result<GlobSet> {
    let mut excluded = GlobSetBuilder::new();
    for pattern in patterns {
        for glob in globs_from_root(pattern, root, folder) {
            let compiled =
                Glob::new(&glob).with_context(|| format!("fix the --exclude pattern {glob:?}"))?;
            excluded.add(compiled);
        }
    }
    Ok(excluded.build()?)
}

/// The two things that `pattern` may mean: a glob from the root, and a glob from `folder`.
fn globs_from_root(pattern: &str, root: &str, folder: &str) -> [String; 2] {
    let mut pattern = pattern.trim_start_matches("./").trim_end_matches('/');
    if let Some(inside) = pattern.strip_prefix(root) {
        pattern = inside.trim_start_matches('/');
    }
    if matches!(pattern, "." | "") {
        pattern = "**";
    }
    [
        pattern.to_owned(),
        format!("{}{pattern}", globset::escape(folder)),
    ]
}
