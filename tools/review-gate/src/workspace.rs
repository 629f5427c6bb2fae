//! What the commands start from: the change, the settings and the scope.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use gw_changes::{ChangeSet, Head, Range, Repo, Worktree};
use gw_project::Project;

use crate::args::{ScopeArgs, TestArgs};
use crate::runner::{Runner, TestCommand};
use crate::scope::{self, ChangedFile, Chooser, Scope, TestFiles};
use crate::settings::Settings;
use crate::store::Store;

const DEFAULT_TIMEOUT_SECONDS: u64 = 300;

pub struct Workspace {
    /// The user's checkout.
    pub root: PathBuf,
    pub change: ChangeSet,
    pub changed: Vec<ChangedFile>,
    pub settings: Settings,
    pub scope: Scope,
}

/// What running tests takes, besides a workspace.
pub struct Equipment {
    pub repo: Repo,
    pub runner: Runner,
    pub store: Store,
}

impl Workspace {
    /// `test_command` is the one from the command line, which says what counts as a test file.
    pub fn load(args: &ScopeArgs, test_command: Option<&String>) -> Result<Self> {
        let (root, change) = args.change.load()?;
        let settings = Settings::load(&root)?;
        let command = test_command.or(settings.test_command.as_ref());
        let runs_pytest = command.is_none_or(|command| command.contains("pytest"));
        let test_files = TestFiles::new(settings.test_files.as_deref(), runs_pytest)?;

        let project = Project::after(&change, &root)?;
        let changed = scope::changed_files(&change, &project, &test_files);
        let chooser = Chooser {
            args,
            root: &root,
            settings: &settings,
            change: &change,
            changed: &changed,
            project: &project,
            test_files: &test_files,
        };
        let scope = chooser.choose()?;
        drop(project);
        Ok(Self {
            root,
            change,
            changed,
            settings,
            scope,
        })
    }

    pub fn repo(&self) -> Result<Repo> {
        match &self.change {
            ChangeSet::Compared { repo, .. } => Ok(repo.clone()),
            ChangeSet::Listed(_) | ChangeSet::Unresolved(_) => Repo::discover(),
        }
    }

    /// The error says why there is no base to compare with.
    pub fn range(&self) -> Result<&Range> {
        match &self.change {
            ChangeSet::Compared { range, .. } => Ok(range),
            ChangeSet::Listed(_) => {
                anyhow::bail!("a list of paths has no base; pass --base REV instead")
            }
            ChangeSet::Unresolved(why) => Err(why.clone().into()),
        }
    }

    pub fn head(&self) -> Head {
        match self.range() {
            Ok(range) => range.head.clone(),
            Err(_) => Head::WorkingTree,
        }
    }

    /// This also clears away any checkout that a killed run has left.
    pub fn equipment(&self, args: &TestArgs) -> Result<Equipment> {
        let repo = self.repo()?;
        let git_directory = repo.common_directory()?;
        let mut checkouts = vec![self.root.clone()];
        if git_directory.join("worktrees").exists() {
            checkouts.extend(Worktree::clear_abandoned(&repo));
        }
        // The plugin compares real paths.
        let checkouts = checkouts
            .iter()
            .filter_map(|path| path.canonicalize().ok())
            .collect();
        let setup_command = args
            .setup_command
            .clone()
            .or(self.settings.setup_command.clone());
        let seconds = args
            .timeout
            .or(self.settings.timeout)
            .map_or(DEFAULT_TIMEOUT_SECONDS, u64::from);
        Ok(Equipment {
            runner: Runner::new(
                self.test_command(args)?,
                setup_command,
                checkouts,
                Duration::from_secs(seconds),
            )?,
            store: Store::new(&git_directory),
            repo,
        })
    }

    fn test_command(&self, args: &TestArgs) -> Result<TestCommand> {
        match (&args.test_command, &self.settings.test_command) {
            (Some(named), _) => TestCommand::new(named),
            // A configured command that takes no targets would ignore a pinned scope.
            (None, Some(configured))
                if configured.contains("{targets}") || !self.scope.is_pinned() =>
            {
                TestCommand::new(configured)
            }
            (None, _) => TestCommand::pytest(&self.root),
        }
    }
}
