//! The profiles that a project has, from all of its layers.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use gw_files::yaml::{Error, Node};
use gw_findings::Finding;
use rayon::prelude::*;
use serde::Serialize;
use walkdir::WalkDir;

use crate::profile::id_of;
use crate::{Charter, Profile, installed, rules};

/// A later one wins.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Layer {
    #[default]
    BuiltIn,
    Org,
    Project,
    /// `.kittify/profiles`, which no filter applies to.
    Local,
}

#[derive(Debug, Default)]
pub struct Roster {
    /// In order of id.
    pub active: Vec<Profile>,
    /// Each with the reason.
    pub inactive: Vec<(Profile, &'static str)>,
    pub problems: Vec<Finding>,
    /// Every file that was read, including the bad ones and those that a later layer replaces.
    pub files: Vec<ProfileFile>,
}

#[derive(Debug)]
pub struct ProfileFile {
    pub layer: Layer,
    pub path: PathBuf,
}

impl ProfileFile {
    /// The path as messages show it, which is from the project's root if the file is below that.
    pub fn name(&self, root: &Path) -> String {
        let path = self.path.strip_prefix(root).unwrap_or(&self.path);
        path.display().to_string()
    }
}

impl Roster {
    pub fn load(root: &Path, charter: &Charter) -> Self {
        let own = ["doctrine/agent_profiles", "charter-packs/agent_profiles"]
            .map(|folder| (Layer::Project, root.join(".kittify").join(folder)));
        let folders = (installed::built_in_profiles()
            .map(|folder| (Layer::BuiltIn, folder))
            .into_iter())
        .chain(
            charter
                .org_packs
                .iter()
                .map(|pack| (Layer::Org, pack.join("agent_profiles"))),
        )
        .chain(own)
        .chain([(Layer::Local, root.join(".kittify/profiles"))]);
        let files: Vec<ProfileFile> = folders
            .flat_map(|(layer, folder)| {
                profile_files(&folder).map(move |path| ProfileFile { layer, path })
            })
            .collect();
        let parse = |file: &Path| {
            Node::parse(&gw_files::input::text(file).map_err(|error| Error {
                line: 1,
                message: format!("{error:#}"),
            })?)
        };
        let trees: Vec<_> = files.par_iter().map(|file| parse(&file.path)).collect();

        let (mut roster, mut built_in, mut by_id) =
            (Self::default(), HashMap::new(), BTreeMap::new());
        for (source, tree) in files.iter().zip(&trees) {
            let layer = &source.layer;
            let file = source.name(root);
            let read = tree.as_ref().map_err(Error::clone).and_then(|tree| {
                let profile = Profile::read(
                    tree,
                    id_of(tree).and_then(|id| built_in.get(id).copied()),
                    *layer,
                    file.clone(),
                )?;
                if let Some(activated) = charter
                    .near_miss(&profile.id)
                    .filter(|_| *layer != Layer::Local)
                {
                    return Err(tree.error(format!(
                        "it is activated as {activated:?}; spell both ids alike"
                    )));
                }
                built_in.extend(
                    id_of(tree)
                        .filter(|_| *layer == Layer::BuiltIn)
                        .map(|id| (id, tree)),
                );
                Ok(profile)
            });
            match read {
                Ok(profile) => drop(by_id.insert(profile.id.clone(), profile)),
                Err(Error { line, message }) => {
                    roster
                        .problems
                        .push(Finding::new(rules::BAD_PROFILE, &file, line, message))
                }
            }
        }
        for profile in by_id.into_values() {
            match charter
                .bars(&profile)
                .filter(|_| profile.layer != Layer::Local)
            {
                Some(why) => roster.inactive.push((profile, why)),
                None => roster.active.push(profile),
            }
        }
        roster.files = files;
        roster
    }
}

fn profile_files(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let entries = WalkDir::new(folder)
        .sort_by_file_name()
        .into_iter()
        .flatten();
    entries
        .filter(|entry| entry.file_name().to_string_lossy().ends_with(".agent.yaml"))
        .map(walkdir::DirEntry::into_path)
}
