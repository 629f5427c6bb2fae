//! From changed paths to groups and modules. Doubt selects everything.

use anyhow::Result;
use gw_project::{Basis, Classification, RepoPath, Role};
use gw_routing::{ChangeType, DOC_GROUPS, Module};

use crate::select::groups::{self, Group, GroupMatcher};
use crate::select::picker::ModulePicker;
use crate::select::request::{ChangedFile, Doubt, Request};

/// By Spec Kitty's convention, this group only notices source and sends it to no lane.
const PROBE_GROUP: &str = "any_src";

pub struct Selection<'a> {
    pub groups: Vec<Group<'a>>,
    pub files: Vec<RoutedFile<'a>>,
    /// This is false if there is no base to compare with, so that `files` means nothing.
    pub knows_the_files: bool,
    pub prose_only: bool,
    pub full: bool,
    /// This is `None` if there is no registry.
    pub modules: Option<Vec<Module>>,
    /// Says why every module is selected, if every module is.
    pub why_everything: Option<String>,
}

pub struct RoutedFile<'a> {
    pub path: String,
    pub change_type: ChangeType,
    pub groups: Vec<&'a str>,
    /// Whether it is code that no group or module routes to any tests.
    pub is_unmatched: bool,
}

impl<'a> Selection<'a> {
    pub fn new(mut request: Request<'a, '_>) -> Result<Self> {
        let matcher = GroupMatcher::new(request.routing)?;
        let mut picker = None;
        if let Some(registry) = request.registry.take() {
            picker = Some(ModulePicker::new(registry, &matcher)?);
        }
        let mut why_everything = request.why_unresolved.clone();
        if request.full && why_everything.is_none() {
            why_everything = Some("--full was given".into());
        }
        let mut any_doubt = why_everything.is_some();

        let mut groups = groups::empty_groups(request.routing);
        let mut files = Vec::with_capacity(request.files.len());
        for (index, file) in std::mem::take(&mut request.files).into_iter().enumerate() {
            let mut group_names = Vec::new();
            for group in matcher.groups_of(&file.path, file.change_type)? {
                groups[group].files.push(index);
                if !group_names.contains(&matcher.name(group)) {
                    group_names.push(matcher.name(group));
                }
            }
            let modules = match &picker {
                Some(picker) => picker
                    .map
                    .modules_of(RepoPath::new(&file.path), &group_names),
                None => Vec::new(),
            };
            let is_routed = !modules.is_empty()
                || group_names
                    .iter()
                    .any(|group| routes(group, &file, &request));
            let doubt = request.doubt_about(&file, is_routed);
            any_doubt |= doubt.is_some();
            // Groups see every changed path, as on GitHub. Modules leave proven prose out.
            if !file.is_prose {
                let mut doubt = doubt;
                if let Some(picker) = &mut picker {
                    doubt = doubt.or(picker.add(&file, &modules, &request)?);
                }
                if let (Some(doubt), None) = (doubt, &why_everything) {
                    why_everything = Some(format!("{} {doubt}", file.path));
                }
            }
            files.push(RoutedFile {
                path: file.path,
                change_type: file.change_type,
                groups: group_names,
                is_unmatched: doubt == Some(Doubt::Unmatched),
            });
        }

        for group in &mut groups {
            group.is_triggered = !group.files.is_empty()
                || request.why_unresolved.is_some()
                || (any_doubt && request.acts_as_step(group.step));
        }
        Ok(Self {
            modules: picker.map(|picker| picker.into_modules(why_everything.is_some())),
            groups,
            files,
            knows_the_files: request.why_unresolved.is_none(),
            prose_only: request.prose_only,
            full: request.full,
            why_everything,
        })
    }

    /// The names of the selected modules, sorted.
    pub fn module_names(&self) -> Vec<&str> {
        let modules = self.modules.iter().flatten();
        let mut names: Vec<&str> = modules.map(|module| module.name.as_str()).collect();
        names.sort_unstable();
        names
    }
}

/// Whether being in this group gets the file tested.
fn routes(group: &str, file: &ChangedFile, request: &Request<'_, '_>) -> bool {
    if DOC_GROUPS.contains(&group) {
        // A glob such as `**/*.md` also catches what the product reads, and the docs lane does not
        // test that. A loose module, such as a plugin of the docs' own, is another matter.
        let Classification { role, basis } = (request.classify)(&file.path);
        let is_in_product = role == Role::Source && basis != Basis::Name;
        return !is_in_product && !file.path.starts_with("src/");
    }
    group != PROBE_GROUP
}
