//! A project's settings for the proof: the `prose-scan` section of the config, and what counts as a
//! document.

use std::path::Path;

use anyhow::{Context, Result};
use bstr::{BStr, ByteSlice};
use gw_files::config::{self, Section};
use gw_files::globs::{self, GlobSet};
use gw_prose::{Directives, Rules};
use gw_routing::Routing;

use crate::config::{Config, RuntimeDocstrings};
use crate::documents::Documents;

pub struct Policy {
    pub rules: Rules,
    always_code: GlobSet,
    pub(crate) documents: Documents,
}

impl Policy {
    pub fn load(root: &Path) -> Result<Self> {
        let config: Config = config::load(root)?;
        let directives = Directives::with_extra(&config.directives)
            .with_context(|| format!("fix the regular expression {}", in_config("directives")))?;
        let always_code =
            globs::compile(&config.always_code).with_context(|| in_config("always_code"))?;
        let policy = Self {
            rules: Rules {
                directives,
                examples_are_code: config.runtime_docstrings == Some(RuntimeDocstrings::Code),
            },
            always_code,
            documents: Documents {
                matcher: None,
                defined_in: vec![config::FILE.into()],
            },
        };
        let Some(patterns) = config.doc_globs else {
            return Ok(policy);
        };
        policy
            .with_doc_globs(&patterns)
            .with_context(|| in_config("doc_globs"))
    }

    /// Takes the files that match these globs for the documents, in place of the roles.
    pub fn with_doc_globs(mut self, patterns: &[String]) -> Result<Self> {
        let globs = globs::compile(patterns)?;
        self.documents.matcher = Some(Box::new(move |path| globs.is_match(path)));
        Ok(self)
    }

    /// Takes the files of the workflow's `docs` and `corpus` filter groups for the documents.
    pub fn with_workflow_docs(mut self, workflow: &Path, root: &Path) -> Result<Self> {
        let routing = Routing::load(workflow, root)?;
        let matcher = routing.doc_matcher()?.with_context(|| {
            format!(
                "{} has no `docs` or `corpus` filter; add one, or use --doc-glob",
                workflow.display()
            )
        })?;
        self.documents.matcher = Some(Box::new(matcher));
        let defined_in = &mut self.documents.defined_in;
        defined_in.push(gw_changes::path_from_root(root, workflow).into());
        for step in &routing.steps {
            defined_in.push(step.filters.file.trim_start_matches("./").into());
        }
        Ok(self)
    }

    pub(crate) fn is_always_code(&self, path: &BStr) -> bool {
        self.always_code.is_match(path.to_path_lossy())
    }
}

fn in_config(key: &str) -> String {
    format!("in {}, `{}.{key}`", config::FILE, Config::NAME)
}
