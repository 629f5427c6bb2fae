//! The imports that look like a package and name a file: TypeScript's `paths` and `baseUrl`, and the `imports`
//! of `package.json`.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::endings::file_at;
use super::packages::package_of;
use crate::files;

/// A chain of `extends` is followed this far, so a circle ends.
const MAX_CONFIGS: usize = 16;

#[derive(Default)]
pub(super) struct Aliases {
    base_url: Option<PathBuf>,
    all: Vec<Alias>,
}

struct Alias {
    /// This and each target can have one `*`.
    pattern: String,
    targets: Vec<PathBuf>,
}

impl Aliases {
    pub fn read() -> Self {
        let configs = typescript_configs();
        let option = |name: &str| {
            let mut options = configs
                .iter()
                .map(|(folder, config)| (folder, &config["compilerOptions"][name]));
            options.find(|(_, value)| !value.is_null())
        };
        let base_url = option("baseUrl").and_then(|(folder, it)| Some(folder.join(it.as_str()?)));
        let mut all = aliases_in(
            &json_at(Path::new("package.json"))["imports"],
            Path::new(""),
        );
        if let Some((folder, paths)) = option("paths") {
            all.extend(aliases_in(paths, base_url.as_ref().unwrap_or(folder)));
        }
        // The pattern with the longest fixed start wins.
        all.sort_by_key(|alias| std::cmp::Reverse(alias.pattern.find('*').unwrap_or(usize::MAX)));
        Self { base_url, all }
    }

    /// The place is that of a file which exists, or else of one that must.
    pub fn place_of(&self, specifier: &str) -> Option<PathBuf> {
        let matching = self
            .all
            .iter()
            .find_map(|alias| Some((alias, alias.places_for(specifier)?)));
        let aliased = matching.iter().flat_map(|(_, places)| places).cloned();
        let in_base = self
            .base_url
            .iter()
            .map(|base| files::absolute(&base.join(specifier)));
        if let Some(found) = aliased
            .chain(in_base)
            .find(|place| file_at(place).is_some())
        {
            return Some(found);
        }
        let (alias, places) = matching?;
        let package = package_of(specifier);
        let may_be_a_package = alias.pattern.starts_with('*')
            || Path::new("node_modules").join(package).exists()
            || ["dependencies", "devDependencies"]
                .iter()
                .any(|kind| !json_at(Path::new("package.json"))[kind][package].is_null());
        places.into_iter().next().filter(|_| !may_be_a_package)
    }
}

impl Alias {
    fn places_for(&self, specifier: &str) -> Option<Vec<PathBuf>> {
        let middle = match self.pattern.split_once('*') {
            Some((start, end)) => specifier.strip_prefix(start)?.strip_suffix(end)?,
            None => (self.pattern == specifier).then_some("")?,
        };
        let targets = self
            .targets
            .iter()
            .map(|it| it.to_string_lossy().replace('*', middle));
        Some(targets.map(|it| files::absolute(Path::new(&it))).collect())
    }
}

fn aliases_in(table: &Value, folder: &Path) -> Vec<Alias> {
    let entries = table.as_object().into_iter().flatten();
    let aliases = entries.filter_map(|(pattern, value)| {
        let targets = texts_in(value);
        // In `imports`, a target that is no path names a package.
        let names_a_package =
            pattern.starts_with('#') && targets.iter().any(|it| !it.starts_with('.'));
        (!names_a_package).then(|| Alias {
            pattern: pattern.clone(),
            targets: targets.iter().map(|target| folder.join(target)).collect(),
        })
    });
    aliases.collect()
}

/// A value can be a text, a list of them, or one for each condition.
fn texts_in(value: &Value) -> Vec<&str> {
    match value {
        Value::Array(items) => items.iter().flat_map(texts_in).collect(),
        Value::Object(conditions) => {
            let for_node = conditions
                .iter()
                .filter(|(name, _)| !matches!(name.as_str(), "browser" | "types"));
            for_node.flat_map(|(_, value)| texts_in(value)).collect()
        }
        _ => Vec::from_iter(value.as_str()),
    }
}

/// The project's config and those that it extends, each with its folder. An earlier one overrides a later.
fn typescript_configs() -> Vec<(PathBuf, Value)> {
    let (mut configs, mut pending) = (Vec::new(), vec![PathBuf::from("tsconfig.json")]);
    while let Some(file) = pending.pop().filter(|_| configs.len() < MAX_CONFIGS) {
        let folder = file.parent().unwrap_or(Path::new("")).to_owned();
        let config = json_at(&file);
        for base in texts_in(&config["extends"]) {
            pending.push(folder.join(format!("{}.json", base.trim_end_matches(".json"))));
        }
        configs.push((folder, config));
    }
    configs
}

/// TypeScript allows comments and trailing commas. A file that cannot be read sets nothing.
fn json_at(file: &Path) -> Value {
    let mut text = files::read(file).unwrap_or_default();
    let stripped = json_strip_comments::strip(&mut text).ok();
    stripped
        .and_then(|()| serde_json::from_str(&text).ok())
        .unwrap_or_default()
}
