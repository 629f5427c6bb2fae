//! The command line.

use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::{Args, Parser, Subcommand};
use gw_cli::{ChangeArgs, Common};
use gw_prose_change::Policy;

/// Prove that a change touches only Python comments and docstrings, so that CI can skip the code
/// tests.
///
/// With no command, `verdict` runs.
#[derive(Parser)]
#[command(name = "prose-scan", version)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
    #[command(flatten)]
    pub common: Common,
}

#[derive(Subcommand)]
pub enum Command {
    /// Say whether a whole change is prose-only (exit 0 for either answer)
    Verdict {
        #[command(flatten)]
        docs: DocArgs,
        #[command(flatten)]
        change: ChangeArgs,
    },
    /// Compare two versions of one file (exit 0 if prose-only, else 1)
    Classify {
        /// The old version
        base_file: PathBuf,
        /// The new version
        head_file: PathBuf,
    },
    /// List the changed paths without the proven prose-only ones
    Reduce {
        #[command(flatten)]
        change: ChangeArgs,
    },
    /// Replay past commits to see how many would have skipped the code tests
    History {
        /// How many commits to replay, merges left out
        #[arg(
            short = 'n',
            long = "max-count",
            value_name = "N",
            default_value_t = 500
        )]
        limit: usize,
        /// The newest commit, or a range such as v1..v2
        #[arg(value_name = "REV", default_value = "HEAD")]
        revision: String,
        #[command(flatten)]
        docs: DocArgs,
    },
    /// Show what every program takes each file for: source, a test, a document and so on
    Roles {
        /// Files or folders
        #[arg(value_name = "PATH", default_value = ".")]
        paths: Vec<String>,
    },
}

#[derive(Args)]
pub struct DocArgs {
    /// What counts as a document; repeatable [default: docs/**, **/*.md and **/*.rst, outside
    /// sources and tests]
    #[arg(long = "doc-glob", value_name = "GLOB")]
    doc_globs: Vec<String>,
    /// Take the documents from this workflow's `docs` and `corpus` filter groups
    #[arg(long, value_name = "FILE", conflicts_with = "doc_globs")]
    workflow: Option<PathBuf>,
}

impl DocArgs {
    /// Loads the policy from the config in `root`. These flags replace its list of documents.
    pub fn policy(&self, root: &Path) -> Result<Policy> {
        let policy = Policy::load(root)?;
        match &self.workflow {
            Some(workflow) => policy.with_workflow_docs(workflow, root),
            None if self.doc_globs.is_empty() => Ok(policy),
            None => policy.with_doc_globs(&self.doc_globs),
        }
    }
}
