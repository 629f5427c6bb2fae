//! Gathers the modules that the changed files select, and sees to it that each changed test is run.

use anyhow::{Result, bail};
use gw_files::config;
use gw_project::{RepoPath, Role};
use gw_routing::{ChangeType, Module, Registry};

use crate::select::groups::GroupMatcher;
use crate::select::modules::ModuleMap;
use crate::select::request::{ChangedFile, Doubt, Request};

pub struct ModulePicker {
    pub map: ModuleMap,
    modules: Vec<Module>,
    is_selected: Vec<bool>,
}

impl ModulePicker {
    pub fn new(registry: Registry, groups: &GroupMatcher<'_>) -> Result<Self> {
        Ok(Self {
            map: ModuleMap::new(&registry, groups)?,
            is_selected: vec![false; registry.modules.len()],
            modules: registry.modules,
        })
    }

    /// Selects the `modules` of a file that is not prose. Gives a reason for which other modules may
    /// depend on it too, if there is one.
    pub fn add(
        &mut self,
        file: &ChangedFile,
        modules: &[usize],
        request: &Request<'_, '_>,
    ) -> Result<Option<Doubt>> {
        for &module in modules {
            self.is_selected[module] = true;
        }
        match (request.classify)(&file.path).role {
            Role::Test if request.tested_elsewhere.is_match(&file.path) => Ok(None),
            Role::Test => self.have_it_run(file).map(|()| None),
            Role::TestSupport => Ok(Some(Doubt::TestSupport)),
            _ if modules.is_empty() && !file.is_document => Ok(Some(Doubt::InNoModule)),
            _ => Ok(None),
        }
    }

    fn have_it_run(&mut self, test: &ChangedFile) -> Result<()> {
        let path = RepoPath::new(&test.path);
        if test.change_type == ChangeType::Deleted || self.map.runs(path) {
            return Ok(());
        }
        let Some(module) = self.map.module_mirrored_by(path) else {
            bail!(
                "no entry of the matrix would run the changed test {path}; add its folder to a module's \
                 `test_dirs`, or list it under `ci-lanes: tested_elsewhere` in {}",
                config::FILE
            );
        };
        let module = &mut self.modules[module];
        let mut targets = module.test_folders();
        targets.push(test.path.clone());
        module.test_dirs = Some(targets);
        Ok(())
    }

    /// The selected modules, or else all of them.
    pub fn into_modules(self, takes_all: bool) -> Vec<Module> {
        let mut selected = Vec::new();
        for (module, is_selected) in self.modules.into_iter().zip(self.is_selected) {
            if is_selected || takes_all {
                selected.push(module);
            }
        }
        selected
    }
}
