//! A project together with the routing options from the command line and the config.

use std::path::Path;

use anyhow::Result;
use dispatch_read::{KeywordOnly, Plan, Project, Refusal};
use gw_cli::output;
use gw_files::config;

use crate::answer;
use crate::args::RoutingArgs;
use crate::config::Config;
use crate::failure::Failure;
use crate::ledger::Ledger;

/// A router holds no [`Ledger`], so it writes only when it is handed one.
pub struct Router<'a> {
    project: Project,
    /// The id that `--profile` names.
    profile: Option<&'a str>,
    keyword_only: KeywordOnly,
}

/// An Op that was just opened, and the plan for it.
pub struct Opened<'a> {
    pub id: String,
    pub plan: Plan<'a>,
}

impl<'a> Router<'a> {
    /// Reads the project at `root`. A flag wins over the same setting in the config.
    pub fn load(root: &Path, args: &'a RoutingArgs) -> Result<Self> {
        let config: Config = config::load(root)?;
        let configured_catalog = config.model_catalog.map(|path| root.join(path));
        let model_catalog = args.model_catalog.clone().or(configured_catalog);
        Ok(Self {
            project: Project::load(root, model_catalog)?,
            profile: args.profile.as_deref(),
            keyword_only: args.keyword_only.unwrap_or(config.keyword_only),
        })
    }

    pub fn plan(&self, request: &str) -> Result<Plan<'_>, Refusal<'_>> {
        self.project.plan(request, self.profile, self.keyword_only)
    }

    /// Routes the request, opens its Op, and reports the project's warnings.
    pub fn open(&self, request: &str, ledger: &Ledger<'_>) -> Result<Opened<'_>, Failure> {
        self.report_warnings(self.route_and_open(request, ledger))
    }

    fn route_and_open(&self, request: &str, ledger: &Ledger<'_>) -> Result<Opened<'_>, Failure> {
        let plan = self
            .plan(request)
            .map_err(|refusal| answer::refused(&refusal))?;
        let id = ledger.open(request, &plan)?;
        Ok(Opened { id, plan })
    }

    /// Prints the project's warnings after a success. After a failure they go inside it instead,
    /// because stderr must then hold nothing but its JSON.
    pub fn report_warnings<T>(&self, result: Result<T, Failure>) -> Result<T, Failure> {
        match result {
            Ok(value) => {
                self.print_warnings();
                Ok(value)
            }
            Err(failure) => Err(failure.with_warnings(&self.project.warnings)),
        }
    }

    pub fn print_warnings(&self) {
        for warning in &self.project.warnings {
            output::warning(warning);
        }
    }
}
