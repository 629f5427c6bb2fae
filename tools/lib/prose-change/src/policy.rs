//! A project's settings for the proof: the `prose-scan` section of the config, and what counts as a document.

use std::path::Path;

use anyhow::{Context, Result};
use bstr::{BStr, BString, ByteSlice};
use gw_files::config::{self, Section};
use gw_files::globs::{self, GlobSet};
use gw_prose::{Directives, Rules};
use gw_routing::Routing;
use serde::Deserialize;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Config {
    doc_globs: Option<Vec<String>>,
    always_code: Vec<String>,
    directives: Vec<String>,
    runtime_docstrings: RuntimeDocstrings,
}

#[derive(Default, Deserialize, PartialEq, Eq)]
#[serde(rename_all = "snake_case")]
enum RuntimeDocstrings {
    #[default]
    Note,
    Code,
}

impl Section for Config {
    const NAME: &'static str = "prose-scan";
}

type DocMatcher = Box<dyn Fn(&BStr) -> bool + Sync>;

pub struct Policy {
    pub rules: Rules,
    pub(crate) always_code: GlobSet,
    /// `None` is the default rule.
    pub(crate) docs: Option<DocMatcher>,
    /// The files that say what a document is. None of them can be one.
    pub(crate) doc_sources: Vec<BString>,
}

impl Policy {
    pub fn load(root: &Path) -> Result<Self> {
        let config: Config = config::load(root)?;
        let place = |key: &str| format!("in {}, `{}.{key}`", config::FILE, Config::NAME);
        let policy = Self {
            rules: Rules {
                directives: Directives::with_extra(&config.directives).with_context(|| {
                    format!("fix the regular expression {}", place("directives"))
                })?,
                runtime_docstrings_are_code: config.runtime_docstrings == RuntimeDocstrings::Code,
            },
            always_code: globs::compile(&config.always_code)
                .with_context(|| place("always_code"))?,
            docs: None,
            doc_sources: vec![config::FILE.into()],
        };
        match config.doc_globs {
            Some(patterns) => policy
                .with_doc_globs(&patterns)
                .with_context(|| place("doc_globs")),
            None => Ok(policy),
        }
    }

    pub fn with_doc_globs(self, patterns: &[String]) -> Result<Self> {
        let globs = globs::compile(patterns)?;
        Ok(Self {
            docs: Some(Box::new(move |path| globs.is_match(path.to_path_lossy()))),
            ..self
        })
    }

    /// Documents are the files of the workflow's `docs` and `corpus` groups.
    pub fn with_workflow_docs(mut self, workflow: &Path, root: &Path) -> Result<Self> {
        let routing = Routing::load(workflow, root)?;
        let advice = || {
            format!(
                "{} has no `docs` or `corpus` filter; add one, or use --doc-glob",
                workflow.display()
            )
        };
        let is_doc = routing.doc_matcher()?.with_context(advice)?;
        self.docs = Some(Box::new(move |path| is_doc(&path.to_str_lossy())));
        self.doc_sources
            .push(gw_changes::path_from_root(root, workflow).into());
        self.doc_sources.extend(
            routing
                .steps
                .iter()
                .map(|step| step.filters.file.trim_start_matches("./").into()),
        );
        Ok(self)
    }
}
