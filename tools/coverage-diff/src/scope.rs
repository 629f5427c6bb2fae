//! `--include` and `--exclude`, with diff-cover's meanings.

use anyhow::{Context, Result, ensure};
use globset::{Glob, GlobSetBuilder};
use gw_files::globs::{self, GlobSet};

pub struct Scope {
    root: String,
    include: Option<GlobSet>,
    exclude: GlobSet,
}

impl Scope {
    /// Paths in patterns start at the root, or at `folder`, where the command runs.
    pub fn new(
        include: &[String],
        exclude: &[String],
        root: &str,
        folder: &str,
        files: &[String],
    ) -> Result<Self> {
        let spellings = |pattern: &String| {
            let pattern = pattern.trim_start_matches("./").trim_end_matches('/');
            let pattern = pattern
                .strip_prefix(root)
                .map_or(pattern, |inside| inside.trim_start_matches('/'));
            let pattern = if matches!(pattern, "." | "") {
                "**"
            } else {
                pattern
            };
            [
                pattern.to_owned(),
                format!("{}{pattern}", globset::escape(folder)),
            ]
        };
        let with_contents: Vec<String> = include
            .iter()
            .flat_map(spellings)
            .flat_map(|it| [format!("{it}/**"), it])
            .collect();
        let included = globs::compile(&with_contents)?;
        let matches_some = include.is_empty() || files.iter().any(|file| included.is_match(file));
        ensure!(
            matches_some,
            "--include {} matches no file of the repository, so nothing could fail; correct it",
            include.join(" ")
        );
        let mut excluded = GlobSetBuilder::new();
        for pattern in exclude.iter().flat_map(spellings) {
            excluded.add(
                Glob::new(&pattern)
                    .with_context(|| format!("fix the --exclude pattern {pattern:?}"))?,
            );
        }
        Ok(Self {
            root: root.into(),
            include: (!include.is_empty()).then_some(included),
            exclude: excluded.build()?,
        })
    }

    pub fn holds(&self, path: &str) -> bool {
        let names = [
            path.rsplit('/').next().unwrap_or(path),
            path,
            &format!("{}/{path}", self.root),
        ];
        self.include
            .as_ref()
            .is_none_or(|include| include.is_match(path))
            && !names.iter().any(|name| self.exclude.is_match(name))
    }
}
