//! The profiles that a project has, from all of its layers.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use gw_cli::finding::{Finding, Severity};
use gw_files::yaml::{Error, Node};
use rayon::prelude::*;
use serde::Serialize;
use walkdir::WalkDir;

use crate::profile::id_of;
use crate::{Charter, Profile, installed};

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
        let files: Vec<(Layer, PathBuf)> = folders
            .flat_map(|(layer, folder)| profile_files(&folder).map(move |file| (layer, file)))
            .collect();
        let parse = |file: &Path| {
            Node::parse(&gw_files::input::text(file).map_err(|error| Error {
                line: 1,
                message: format!("{error:#}"),
            })?)
        };
        let trees: Vec<_> = files.par_iter().map(|(_, file)| parse(file)).collect();

        let (mut roster, mut built_in, mut by_id) =
            (Self::default(), HashMap::new(), BTreeMap::new());
        for ((layer, path), tree) in files.iter().zip(&trees) {
            let file = path
                .strip_prefix(root)
                .unwrap_or(path)
                .display()
                .to_string();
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
                Err(Error { line, message }) => roster.problems.push(Finding {
                    rule: "BAD_PROFILE",
                    severity: Severity::Error,
                    file,
                    line,
                    message,
                }),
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
