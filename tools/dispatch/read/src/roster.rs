//! The profiles that a project has, from all of its layers.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use gw_files::yaml::{Error, Node};
use gw_findings::Finding;
use rayon::prelude::*;
use walkdir::WalkDir;

use crate::charter::{Charter, Exclusion};
use crate::profile::{Layer, Profile};
use crate::{installed, read_profile, rules};

/// The project's own folders of profiles, in the order in which they are read.
const PROJECT_FOLDERS: [(Layer, &str); 3] = [
    (Layer::Project, ".kittify/doctrine/agent_profiles"),
    (Layer::Project, ".kittify/charter-packs/agent_profiles"),
    (Layer::Local, ".kittify/profiles"),
];

#[derive(Debug, Default)]
pub struct Roster {
    /// The profiles that the router sees, in order of id.
    pub active: Vec<Profile>,
    pub inactive: Vec<Inactive>,
    /// One finding for each file that could not be used.
    pub problems: Vec<Finding>,
    /// Every file that was read, including the bad ones and those that a later layer replaces.
    pub files: Vec<ProfileFile>,
}

/// A sound profile that the charter keeps from the router.
#[derive(Debug)]
pub struct Inactive {
    pub profile: Profile,
    pub reason: Exclusion,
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

    fn parse(&self) -> Result<Node, Error> {
        let text = gw_files::input::text(&self.path).map_err(|error| Error {
            line: 1,
            message: format!("{error:#}"),
        })?;
        Node::parse(&text)
    }
}

impl Roster {
    /// Reads every layer. A bad file never fails the load, and is listed in `problems`.
    pub fn load(root: &Path, charter: &Charter) -> Self {
        let files = profile_files(root, charter);
        // Parsing is the slow part, so it runs in parallel. The layers are then applied in order.
        let trees: Vec<Result<Node, Error>> = files.par_iter().map(ProfileFile::parse).collect();

        let mut roster = Self::default();
        let mut reader = LayerReader {
            charter,
            built_in_trees: HashMap::new(),
        };
        let mut profiles_by_id = BTreeMap::new();
        for (file, tree) in files.iter().zip(&trees) {
            let name = file.name(root);
            let result = match tree {
                Ok(tree) => reader.read(tree, file.layer, &name),
                Err(error) => Err(error.clone()),
            };
            match result {
                Ok(profile) => {
                    profiles_by_id.insert(profile.id.clone(), profile);
                }
                Err(Error { line, message }) => {
                    let finding = Finding::new(rules::BAD_PROFILE, &name, line, message);
                    roster.problems.push(finding);
                }
            }
        }

        for profile in profiles_by_id.into_values() {
            if profile.layer != Layer::Local
                && let Some(reason) = charter.exclusion(&profile)
            {
                roster.inactive.push(Inactive { profile, reason });
            } else {
                roster.active.push(profile);
            }
        }
        roster.files = files;
        roster
    }
}

/// Reads profiles in the order of their layers.
struct LayerReader<'a> {
    charter: &'a Charter,
    /// The built-in profiles by id. A later file with one of these ids is merged over it.
    built_in_trees: HashMap<&'a str, &'a Node>,
}

impl<'a> LayerReader<'a> {
    fn read(&mut self, tree: &'a Node, layer: Layer, file_name: &str) -> Result<Profile, Error> {
        let id = read_profile::id_of(tree);
        let built_in = id.and_then(|id| self.built_in_trees.get(id).copied());
        let profile = read_profile::read(tree, built_in, layer, file_name)?;
        if layer != Layer::Local
            && let Some(activated) = self.charter.near_miss(&profile.id)
        {
            let message = format!("it is activated as {activated:?}; spell both ids alike");
            return Err(tree.error(message));
        }
        if layer == Layer::BuiltIn
            && let Some(id) = id
        {
            self.built_in_trees.insert(id, tree);
        }
        Ok(profile)
    }
}

/// Lists the files of every layer, the weakest layer first.
fn profile_files(root: &Path, charter: &Charter) -> Vec<ProfileFile> {
    let mut files = Vec::new();
    if let Some(folder) = installed::built_in_profiles() {
        files.extend(files_under(&folder, Layer::BuiltIn));
    }
    for pack in &charter.org_packs {
        files.extend(files_under(&pack.join("agent_profiles"), Layer::Org));
    }
    for (layer, folder) in PROJECT_FOLDERS {
        files.extend(files_under(&root.join(folder), layer));
    }
    files
}

/// Lists the profiles at any depth, in order of name. A folder that cannot be read has none.
fn files_under(folder: &Path, layer: Layer) -> Vec<ProfileFile> {
    let mut files = Vec::new();
    for entry in WalkDir::new(folder).sort_by_file_name() {
        if let Ok(entry) = entry
            && entry.file_name().to_string_lossy().ends_with(".agent.yaml")
        {
            let path = entry.into_path();
            files.push(ProfileFile { layer, path });
        }
    }
    files
}
