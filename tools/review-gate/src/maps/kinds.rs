//! Says what a changed file means, besides its effect on those who were seen to use it.

use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::env;

use bstr::ByteSlice;
use gw_changes::{Head, Objects, Repo};
use gw_impact::{FileKind, SharedSettings, TestMap};
use gw_project::{
    Project, RepoPath, Role, SettingsForTests, is_machine_file, is_of_other_tool, is_package_list,
    is_shared_settings, variable_of_other_ci,
};
use gw_python::Fingerprint;

use crate::maps::contents::Listed;
use crate::maps::machine;

/// A larger file is no script, and holds no settings.
const MAX_TEXT_BYTES: usize = 1 << 20;

pub struct Kinds<'a, 'r> {
    repo: &'a Repo,
    project: &'a Project<'r>,
    listed: &'a Listed,
    head: Head,
    machine_inputs: OnceCell<BTreeSet<String>>,
}

pub fn fingerprint_of_settings(path: &str, bytes: &[u8]) -> SharedSettings {
    let settings = SettingsForTests::of(RepoPath::new(path), &bytes.to_str_lossy());
    let of_lines = |lines: BTreeSet<String>| Fingerprint::of(&bstr::join("\n", lines));
    SharedSettings {
        steering: of_lines(settings.steering),
        description: of_lines(settings.description),
    }
}

impl<'a, 'r> Kinds<'a, 'r> {
    /// `listed` are the files of `head`.
    pub fn new(repo: &'a Repo, project: &'a Project<'r>, listed: &'a Listed, head: &Head) -> Self {
        Self {
            repo,
            project,
            listed,
            head: head.clone(),
            machine_inputs: OnceCell::new(),
        }
    }

    pub fn of(&self, path: &str, map: &TestMap) -> FileKind {
        let role = self.project.role(RepoPath::new(path));
        if role == Role::Document {
            return FileKind::Inert;
        }
        if map.is_watched() {
            return self.by_effect(path, role, map);
        }
        match role {
            Role::BuildInput | Role::Ci => FileKind::BuildInput,
            _ => FileKind::Other,
        }
    }

    /// The kernel has shown who opens the file, so only what it does before the test command is in doubt.
    fn by_effect(&self, path: &str, role: Role, map: &TestMap) -> FileKind {
        let file = RepoPath::new(path);
        if path == gw_files::config::FILE {
            return FileKind::BuildInput;
        }
        if role == Role::BuildInput {
            return self.of_build_input(file, map);
        }
        // Nothing is left to say what a deleted definition did.
        let is_gone = !self.listed.contents.contains_key(path);
        let is_for_ci = role == Role::Ci || variable_of_other_ci(file).is_some();
        let is_for_machine = is_machine_file(file)
            || (is_for_ci && is_gone)
            || (!map.has_outline(path) && self.machine_inputs().contains(path));
        if is_for_machine {
            FileKind::Machine
        } else if is_for_ci {
            FileKind::Inert
        } else {
            FileKind::Other
        }
    }

    fn of_build_input(&self, file: RepoPath<'_>, map: &TestMap) -> FileKind {
        // Another commit may be tested with other packages than those that are installed here.
        if self.head != Head::WorkingTree {
            return FileKind::BuildInput;
        }
        let path = file.as_str();
        let settings = map
            .settings_in(path)
            .and_then(|before| Some((before, self.settings_in(path)?)));
        let has_same_settings =
            settings.is_some_and(|(before, now)| before.steering == now.steering);
        if !has_same_settings && !is_package_list(file) && !is_of_other_tool(file) {
            return FileKind::BuildInput;
        }
        let may_act = is_of_other_tool(file) || file.name() == "tox.ini";
        if may_act && self.machine_inputs().contains(path) {
            FileKind::Machine
        } else if is_of_other_tool(file) {
            FileKind::Other
        } else if settings.is_some_and(|(before, now)| before != now) {
            FileKind::Metadata
        } else {
            FileKind::Inert
        }
    }

    fn settings_in(&self, path: &str) -> Option<SharedSettings> {
        let bytes = Objects::new(self.repo).read_at(&self.head, path.into(), MAX_TEXT_BYTES);
        Some(fingerprint_of_settings(path, &bytes.ok()?))
    }

    fn machine_inputs(&self) -> &BTreeSet<String> {
        self.machine_inputs.get_or_init(|| {
            // This has the form `owner/name/.github/workflows/tests.yml@refs/heads/main`.
            let reference = env::var("GITHUB_WORKFLOW_REF").unwrap_or_default();
            let path = reference
                .splitn(3, '/')
                .nth(2)
                .and_then(|rest| rest.split('@').next());
            let may_act = |path: &str| {
                let path = RepoPath::new(path);
                let is_data = matches!(self.project.role(path), Role::Document | Role::Test);
                let is_settings = is_shared_settings(path) && path.name() != "tox.ini";
                !is_data && !is_package_list(path) && !is_settings
            };
            let repository = machine::Repository {
                files: self.listed.contents.keys().map(String::as_str).collect(),
                running_workflow: path,
                is_set: &|name| env::var_os(name).is_some(),
                may_act: &may_act,
            };
            let mut objects = Objects::new(self.repo);
            machine::inputs(&repository, |path| {
                let bytes = objects.read_at(&self.head, path.into(), MAX_TEXT_BYTES);
                bytes.unwrap_or_default().to_str_lossy().into_owned()
            })
        })
    }
}
