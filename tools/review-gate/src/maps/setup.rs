//! Finds out what the tests would run with now, to compare it with what a map was recorded with.

use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::Result;
use gw_impact::{CommandDigest, Environment, Installed, Package, Setup, TestMap};
use gw_project::ImportRoots;
use gw_python::Fingerprint;

use crate::maps::native_code;
use crate::pytest_options;
use crate::runner::{Job, Purpose, Runner, quote, quote_all};
use crate::tests_to_run::TestsToRun;
use crate::workspace::Workspace;

/// What the tests would run with now.
#[derive(Default)]
pub struct Probed {
    pub setup: Setup,
    /// The same for the whole suite, if the arguments after `--` ask for a part of it.
    pub wider_setup: Option<Setup>,
    /// The folder of the Python environment.
    pub prefix: PathBuf,
    pub variables: Environment,
    /// The folder that describes each installed package.
    pub packages: Vec<PathBuf>,
    /// The folders of the checkout and of the Python environment.
    pub folders: Vec<PathBuf>,
}

impl Probed {
    /// Reading what a package holds takes long, so it is done only for those that `known` lacks.
    pub fn installed(&self, known: Option<&TestMap>) -> Installed {
        let describe = |folder: &PathBuf| {
            let release = release_of(folder);
            match known.and_then(|map| map.package(&release)) {
                Some(package) => package.clone(),
                None => read_package(release, folder),
            }
        };
        let native_readers = known.map(|map| {
            let variables = map.variables_for_native_code(&self.variables);
            native_code::readers(&variables, map.native_code(), &self.folders)
        });
        Installed {
            variables: self.variables.clone(),
            native_readers: native_readers.unwrap_or_default(),
            packages: self.packages.iter().map(describe).collect(),
        }
    }
}

/// A package that came from a URL can have other code under the same version, so its origin counts too.
fn release_of(folder: &Path) -> String {
    let name = folder
        .file_stem()
        .unwrap_or_default()
        .display()
        .to_string()
        .to_lowercase();
    match fs::read(folder.join("direct_url.json")) {
        Ok(origin) => format!("{name} ({:.8})", Fingerprint::of(&origin).to_string()),
        Err(_) => name,
    }
}

fn read_package(release: String, folder: &Path) -> Package {
    let read = |name: &str| fs::read_to_string(folder.join(name)).ok();
    let entry_points = read("entry_points.txt").unwrap_or_default();
    Package::describe(release, read("RECORD").as_deref(), &entry_points)
}

/// The inner error says why the environment is not known.
pub fn probe(workspace: &Workspace, runner: &Runner) -> Result<Result<Probed, String>> {
    let run = runner.run(&Job {
        label: "",
        checkout: &gw_files::paths::real(&workspace.root)?,
        import_roots: &ImportRoots::default(),
        tests: &TestsToRun::WholeSuite,
        purpose: Purpose::Probe,
    })?;
    let mut environments = run.observed.environments.into_iter();
    let Some(environment) = environments.next() else {
        let why = run.cut_short.as_deref();
        let why = why.unwrap_or("the test command does not run pytest with the gate's plugin");
        if runner.command.runs_tox() {
            return Ok(Err(why.into()));
        }
        return Ok(Err(format!(
            "{why}; check that `python -m pytest` runs here"
        )));
    };
    if environments.next().is_some() {
        let why = "the test command runs pytest in several environments, and a map is of one; \
                   give each its own --test-command and --map";
        return Ok(Err(why.into()));
    }

    let mut setup = Setup {
        environment: vec![environment.interpreter],
        command: command_digest(runner),
        ..Setup::default()
    };
    for name in &workspace.settings.environment_variables {
        let value = env::var_os(name).map(|value| Fingerprint::of(value.as_encoded_bytes()));
        setup
            .variables
            .insert(name.clone(), value.unwrap_or_default());
    }
    let wider_setup = runner.wider_command.as_ref().map(|_| Setup {
        command: command_digest(&runner.widened()),
        ..setup.clone()
    });
    Ok(Ok(Probed {
        setup,
        wider_setup,
        prefix: environment.prefix.clone(),
        variables: run.observed.variables,
        packages: environment.packages,
        folders: vec![workspace.root.clone(), environment.prefix],
    }))
}

pub fn command_digest(runner: &Runner) -> CommandDigest {
    let words = pytest_options::without_harmless(runner.command.words());
    let mut command = quote_all(&words);
    let folder = runner.folder.path();
    if !folder.is_root() {
        command = format!("cd {} && {command}", quote(folder.as_str()));
    }
    let of_pytest = words.iter().skip_while(|word| !word.ends_with("pytest"));
    let names = of_pytest.filter_map(|word| pytest_options::name_of(word));
    CommandDigest::new(&command, &names.collect::<Vec<_>>())
}
