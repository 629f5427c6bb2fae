//! What every command starts from: the checkout, the change, the settings and the working folder.
//!
//! This only gathers. `plan` decides what follows from it.

use std::num::NonZeroU64;
use std::path::PathBuf;
use std::sync::OnceLock;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use gw_changes::{ChangeSet, Head, Range, Repo, Worktree};
use gw_project::{Project, RepoPath};

use crate::args::{CommandArgs, ScopeArgs};
use crate::changed::{ChangedFile, TestFiles};
use crate::plan::{PinnedScope, WholeSuite};
use crate::pytest_options;
use crate::runner::{Runner, Terminal, TestCommand};
use crate::scope_source::Source;
use crate::settings::Settings;
use crate::spec_kitty;
use crate::store::Store;
use crate::whole_paths;
use crate::working_folder::{Instructions, WorkingFolder};

pub struct Workspace {
    /// The user's checkout.
    pub root: PathBuf,
    /// This is `None` for a list of paths outside any repository.
    repo: Option<Repo>,
    store: Option<Store>,
    pub change: ChangeSet,
    pub head: Head,
    pub changed: Vec<ChangedFile>,
    pub settings: Settings,
    pub test_files: TestFiles,
    pub folder: WorkingFolder,
    pub whole_suite: WholeSuite,
    /// The `addopts` of pytest's settings in the working folder.
    addopts: Vec<String>,
    /// The scope that the user wrote, if that is the one that applies.
    pub pinned: Option<PinnedScope>,
    files: OnceLock<Vec<String>>,
}

/// What only some commands can be told about running.
#[derive(Default)]
pub struct RunnerFlags<'a> {
    pub setup_command: Option<&'a String>,
    pub timeout: Option<NonZeroU64>,
    /// The interpreter of the default command, if the user has chosen one.
    pub python: Option<PathBuf>,
}

impl Workspace {
    pub fn of_change(args: &ScopeArgs) -> Result<Self> {
        let (root, change) = args.change.load_up_to_checkout()?;
        let (repo, head) = match &change {
            ChangeSet::Compared { repo, range, .. } => (Some(repo.clone()), range.head.clone()),
            ChangeSet::Listed(_) | ChangeSet::Unresolved(_) => {
                let repo = Repo::discover().ok();
                let named = repo.as_ref().zip(args.change.range.head.as_ref());
                let commit = named.and_then(|(repo, revision)| repo.commit(revision));
                (repo, commit.map_or(Head::WorkingTree, Head::Commit))
            }
        };
        let mut workspace = Self::new(root, repo, change, head, &args.command)?;
        workspace.pinned = pinned_scope(args, &workspace.settings)?;
        workspace.read_project(&args.command)?;
        Ok(workspace)
    }

    /// This is for the commands that compare the checkout with no base.
    pub fn of_checkout(command: &CommandArgs) -> Result<Self> {
        let repo = Repo::discover()?;
        let (root, no_change) = (repo.root().to_owned(), ChangeSet::Listed(Vec::new()));
        let mut workspace = Self::new(root, Some(repo), no_change, Head::WorkingTree, command)?;
        workspace.read_project(command)?;
        Ok(workspace)
    }

    /// This is for `pytest --gatewright`. The user has typed the command, and it runs where they stand.
    pub fn as_typed(command: &CommandArgs) -> Result<Self> {
        let repo = Repo::discover()?;
        let (root, no_change) = (repo.root().to_owned(), ChangeSet::Listed(Vec::new()));
        let mut workspace = Self::new(root, Some(repo), no_change, Head::WorkingTree, command)?;
        workspace.settings.test_command = None;
        workspace.settings.working_directory = Some(workspace.current_folder());
        workspace.read_project(command)?;
        Ok(workspace)
    }

    fn new(
        root: PathBuf,
        repo: Option<Repo>,
        change: ChangeSet,
        head: Head,
        command: &CommandArgs,
    ) -> Result<Self> {
        let settings = Settings::load(&root)?;
        let template = command.test_command.as_ref();
        let template = template.or(settings.test_command.as_ref());
        let runs_pytest = template.is_none_or(|template| template.contains("pytest"));
        let git_directory = repo.as_ref().map(Repo::common_directory).transpose()?;
        Ok(Self {
            test_files: TestFiles::new(settings.test_files.as_deref(), runs_pytest)?,
            store: git_directory.as_deref().map(Store::new),
            root,
            repo,
            change,
            head,
            settings,
            changed: Vec::new(),
            folder: WorkingFolder::default(),
            whole_suite: WholeSuite::default(),
            addopts: Vec::new(),
            pinned: None,
            files: OnceLock::new(),
        })
    }

    /// Fills in what depends on the project's own files and settings.
    fn read_project(&mut self, command: &CommandArgs) -> Result<()> {
        let project = self.project()?;
        let here = self.current_folder();
        let folder = WorkingFolder::find(
            &self.settings,
            self.instructions(command),
            &project,
            RepoPath::new(&here),
            || self.files(),
        )?;
        let mut changed = ChangedFile::all_of(&self.change, &project, &self.test_files);
        // The tests of another project are no targets for this one's pytest.
        for file in &mut changed {
            file.is_test &= RepoPath::new(&file.path).is_within(folder.path());
        }
        let whole_suite = whole_suite(&project, folder.path(), &command.pytest_arguments);
        let addopts = project.pytest_addopts(folder.path());
        drop(project);
        (self.folder, self.changed) = (folder, changed);
        (self.whole_suite, self.addopts) = (whole_suite, addopts);
        Ok(())
    }

    fn instructions(&self, command: &CommandArgs) -> Instructions {
        match (
            &self.pinned,
            &command.test_command,
            &self.settings.test_command,
        ) {
            (Some(_), _, _) | (None, None, Some(_)) => Instructions::InFiles,
            (None, Some(_), _) => Instructions::CommandOnCommandLine,
            (None, None, None) => Instructions::None,
        }
    }

    /// The head's files and their roles.
    pub fn project(&self) -> Result<Project<'_>> {
        match &self.repo {
            Some(repo) => Project::at(repo, &self.head),
            None => Project::on_disk(&self.root),
        }
    }

    /// The files that git tracks at the head, and those that the change adds.
    pub fn files(&self) -> Result<&[String]> {
        if let Some(files) = self.files.get() {
            return Ok(files);
        }
        let mut files = Vec::new();
        if let Some(repo) = &self.repo {
            files = repo.tracked_files(&self.head)?;
            match (&self.change, &self.head) {
                (_, Head::Commit(_)) => {}
                (ChangeSet::Compared { changes, .. }, Head::WorkingTree) => {
                    let added = changes.iter().filter(|change| change.base.is_none());
                    files.extend(added.map(|change| change.path.clone()));
                }
                (_, Head::WorkingTree) => files.extend(repo.untracked_files()?),
            }
        }
        let files = files.iter().map(ToString::to_string).collect();
        Ok(self.files.get_or_init(|| files))
    }

    /// Where the user stands, as a path from the root.
    pub fn current_folder(&self) -> String {
        let folder = self.repo.as_ref().map(Repo::current_folder);
        folder.unwrap_or_default()
    }

    pub fn repo(&self) -> Result<&Repo> {
        self.repo.as_ref().context(NO_REPOSITORY)
    }

    pub fn store(&self) -> Result<&Store> {
        self.store.as_ref().context(NO_REPOSITORY)
    }

    /// The error says why there is no base to compare with.
    pub fn range(&self) -> Result<&Range> {
        match &self.change {
            ChangeSet::Compared { range, .. } => Ok(range),
            ChangeSet::Listed(_) => bail!("a list of paths has no base; pass --base REV instead"),
            ChangeSet::Unresolved(why) => Err(why.clone().into()),
        }
    }

    /// The maps that `--map` names, or else the usual one.
    pub fn map_paths(&self, named: &[PathBuf]) -> Vec<PathBuf> {
        if named.is_empty() {
            return self.store.iter().map(Store::usual_map).collect();
        }
        named.to_vec()
    }

    pub fn runner(&self, args: &CommandArgs, flags: &RunnerFlags<'_>) -> Result<Runner> {
        let folder = self.root.join(self.folder.path().as_str());
        // A configured command that takes no targets would ignore a pinned scope.
        let fits = |command: &&String| command.contains("{targets}") || self.pinned.is_none();
        let configured = self.settings.test_command.as_ref().filter(fits);
        let command = match (&args.test_command, configured) {
            (Some(given), _) => TestCommand::from_command_line(given, &folder)?,
            (None, Some(configured)) => TestCommand::new(configured)?,
            (None, None) => {
                TestCommand::pytest(&self.root, self.folder.path(), flags.python.clone())?
            }
        };
        let setup_command = flags.setup_command.or(self.settings.setup_command.as_ref());
        let wider_arguments = pytest_options::without_narrowing(&args.pytest_arguments);
        let mut wider_command = None;
        if wider_arguments != args.pytest_arguments {
            wider_command = Some(command.clone().with_arguments(&wider_arguments, &folder)?);
        }
        let command = command.with_arguments(&args.pytest_arguments, &folder)?;
        let all_options = [&self.addopts, command.words()].concat();
        Ok(Runner {
            asks_for_junit: pytest_options::asks_for_junit(&all_options),
            terminal: pytest_options::asks_for_debugger(&args.pytest_arguments)
                .then_some(Terminal::ForDebugger),
            command,
            wider_command,
            quarantine: self.settings.quarantine.clone(),
            setup_command: setup_command.cloned(),
            folder: self.folder.clone(),
            timeout: flags.timeout.map(|it| Duration::from_secs(it.get())),
            bytecode_cache: self.store.as_ref().and_then(Store::bytecode_folder),
            checkouts: self.repo.as_ref().map(checkouts).unwrap_or_default(),
        })
    }
}

const NO_REPOSITORY: &str = "run this inside a git repository, or name one with -C";

fn whole_suite(
    project: &Project<'_>,
    folder: RepoPath<'_>,
    pytest_arguments: &[String],
) -> WholeSuite {
    let operands = pytest_options::operands(pytest_arguments);
    let named: Vec<String> = operands.iter().map(|word| folder.join(word)).collect();
    let exists = |target: &String| project.tree().has(whole_paths::path_of(target));
    if named.is_empty() || !named.iter().all(exists) {
        return WholeSuite {
            paths: project.whole_suite(folder),
            is_bounded: false,
        };
    }
    let paths = named.iter().map(|path| RepoPath::new(path).to_string());
    WholeSuite {
        paths: paths.collect(),
        is_bounded: true,
    }
}

/// The work package outranks the config, and a source that the user asks for outranks both.
fn pinned_scope(args: &ScopeArgs, settings: &Settings) -> Result<Option<PinnedScope>> {
    let of_work_package = || match &args.wp {
        Some(file) => spec_kitty::work_package_scope(file),
        None => Ok(None),
    };
    let (source, words) = match args.scope_source.or(settings.scope_source) {
        Some(Source::Frontmatter) => {
            let advice =
                "the scope source is `frontmatter`; pass a --wp that sets `pre_review_test_scope`";
            (Source::Frontmatter, of_work_package()?.context(advice)?)
        }
        Some(Source::Config) => {
            let advice = "the scope source is `config`; set `test_scope` there";
            (Source::Config, settings.test_scope.clone().context(advice)?)
        }
        Some(Source::Recorded | Source::Derived | Source::Whole) => return Ok(None),
        None => match (of_work_package()?, &settings.test_scope) {
            (Some(words), _) => (Source::Frontmatter, words),
            (None, Some(words)) => (Source::Config, words.clone()),
            (None, None) => return Ok(None),
        },
    };
    Ok(Some(PinnedScope {
        source,
        words: words.0,
    }))
}

/// The real paths of the repository's checkouts, which the plugin compares. This also clears away
/// any checkout that a killed run has left.
fn checkouts(repo: &Repo) -> Vec<PathBuf> {
    let mut checkouts = vec![repo.root().to_owned()];
    // Only the main checkout has a folder of this name, and it lists any others.
    let git = repo.root().join(".git");
    if !git.is_dir() || git.join("worktrees").exists() {
        checkouts.extend(Worktree::clear_abandoned(repo));
    }
    let real = checkouts.iter().map(gw_files::paths::real);
    real.flatten().collect()
}
