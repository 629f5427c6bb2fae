//! The folder in which the tests run.

use anyhow::{Result, ensure};
use gw_project::{Project, RepoPath};

use crate::settings::Settings;
use crate::test_run::Usage;

#[derive(Clone, Default)]
pub struct WorkingFolder {
    /// The path from the root, which is empty for the root itself.
    path: String,
    /// A folder with pytest settings in which the user stands, although the command starts at the
    /// root. The command may go there by itself.
    passed_over: Option<String>,
}

/// What says how and where the tests run, besides `working_directory`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Instructions {
    /// The config or a work package has a command or a scope, whose paths start at the root.
    InFiles,
    CommandOnCommandLine,
    None,
}

impl WorkingFolder {
    /// `here` is where the user stands. `files` lists the repository, and is seldom called.
    pub fn find<'f>(
        settings: &Settings,
        instructions: Instructions,
        project: &Project<'_>,
        here: RepoPath<'_>,
        files: impl FnOnce() -> Result<&'f [String]>,
    ) -> Result<Self> {
        if let Some(configured) = &settings.working_directory {
            let path = RepoPath::ROOT.join(&configured.replace('\\', "/"));
            let folder = RepoPath::new(&path);
            ensure!(
                project.tree().has(folder) && !project.tree().has_file(folder),
                "`working_directory` is {configured:?}, which is no folder of this repository; \
                 give its path from the root"
            );
            return Ok(Self::at(folder));
        }

        let around = project.subproject_around(here);
        let root_has_settings = project.has_pytest_settings(RepoPath::ROOT);
        let has_only_settings =
            |folder: &RepoPath<'_>| !root_has_settings && project.has_pytest_settings(*folder);
        if instructions == Instructions::InFiles {
            return Ok(Self {
                path: String::new(),
                passed_over: around.filter(has_only_settings).map(|it| it.to_string()),
            });
        }
        if let Some(folder) = around {
            return Ok(Self::at(folder));
        }
        // At the root, pytest would run the one project's tests without that project's settings.
        if instructions == Instructions::None
            && !root_has_settings
            && let Some(folder) = project.only_subproject(files()?).filter(has_only_settings)
        {
            return Ok(Self::at(folder));
        }
        Ok(Self::default())
    }

    fn at(folder: RepoPath<'_>) -> Self {
        Self {
            path: folder.as_str().to_owned(),
            passed_over: None,
        }
    }

    pub fn path(&self) -> RepoPath<'_> {
        RepoPath::new(&self.path)
    }

    /// Says so if pytest ran without the settings that it has where the user stands.
    pub fn why_settings_were_missed(&self, usage: &Usage) -> Option<String> {
        let folder = self.passed_over.as_ref()?;
        if usage.settings_file.is_some() {
            return None;
        }
        Some(format!(
            "pytest ran at the root, without the settings in {folder}; \
             set `working_directory: {folder}` in the config"
        ))
    }
}
