//! What the project's manifests say about the packages and names that a script can use.

use std::path::{Path, PathBuf};

use crate::files;

const LOCK_FILES: [&str; 3] = ["package-lock.json", "pnpm-lock.yaml", "yarn.lock"];
const NODES_OWN_PACKAGES: &str = "assert async_hooks buffer child_process cluster console constants crypto dgram \
    diagnostics_channel dns domain events fs http http2 https inspector module net os path perf_hooks process \
    punycode querystring readline repl stream string_decoder sys timers tls trace_events tty url util v8 vm wasi \
    worker_threads zlib";
/// Scripts often use these without a thought, and Node has none of them as a global.
const USUAL_IMPORTS: [&str; 6] = ["assert", "expect", "fs", "os", "path", "util"];
/// With one of these in the manifest or a script, `expect` or `assert` can be a global.
const SIGNS_OF_GLOBALS: [&str; 8] = [
    "/register-",
    "@types/jest",
    "@wdio",
    "codecept",
    "cypress",
    "jasmine",
    "nightwatch",
    "protractor",
];
/// With one of these, an import that looks like a package can name a file.
const SIGNS_OF_ALIASES: [&str; 5] = [
    "\"baseUrl\"",
    "\"extends\"",
    "\"paths\"",
    "NODE_PATH",
    "module-",
];

/// With one of these, something else than Node may find a module's file.
const SIGNS_OF_LOADERS: [&str; 9] = [
    "babel",
    "bun",
    "createRequire",
    "esbuild",
    "loader",
    "specifier-resolution",
    "swc",
    "ts-node",
    "tsx",
];

pub(super) struct Packages {
    /// Whether ts-node checks the types as it loads a script, which it does unless it is told not to.
    pub checks_types: bool,
    has_more_globals: bool,
    has_es_modules: bool,
    has_a_loader: bool,
    /// The manifest and the lock file, if there is one and every bare import must name a package of it.
    all_known: Option<String>,
}

impl Packages {
    pub fn read<'s>(scripts: impl Iterator<Item = &'s PathBuf>) -> Self {
        let text = |file: &Path| files::read(file).unwrap_or_default();
        let manifest = text(Path::new("package.json"));
        let typescript = text(Path::new("tsconfig.json"));
        let options = typescript
            .lines()
            .filter(|line| !line.trim_start().starts_with("//"));
        let mut settings = manifest.clone() + &options.collect::<String>();
        settings.extend(super::settings::config_file().map(|file| text(&file)));
        // A script can register the compiler or a library's globals.
        let with_scripts = settings.clone() + &scripts.map(|file| text(file)).collect::<String>();

        let has_aliases = SIGNS_OF_ALIASES
            .iter()
            .any(|sign| settings.replace("require-module", "").contains(sign));
        let lock = LOCK_FILES
            .iter()
            .find_map(|file| files::read(Path::new(file)).ok());
        let skips_the_check = ["transpile", "\"swc\""]
            .iter()
            .any(|sign| with_scripts.to_lowercase().contains(sign));
        Self {
            checks_types: settings.contains("ts-node/") && !skips_the_check,
            has_es_modules: manifest.replace(' ', "").contains(r#""type":"module""#),
            has_a_loader: SIGNS_OF_LOADERS
                .iter()
                .any(|sign| with_scripts.contains(sign)),
            has_more_globals: SIGNS_OF_GLOBALS
                .iter()
                .any(|sign| with_scripts.contains(sign)),
            all_known: lock.filter(|_| !has_aliases).map(|lock| manifest + &lock),
        }
    }

    pub fn is_plain_es_module(&self, script: &Path) -> bool {
        let has_ending = |ending: &str| script.extension().is_some_and(|own| own == ending);
        let has_own_manifest = script.with_file_name("package.json").exists();
        !self.has_a_loader
            && (has_ending("mjs") || (has_ending("js") && self.has_es_modules && !has_own_manifest))
    }

    pub fn must_be_imported(&self, name: &str) -> bool {
        !self.has_more_globals && USUAL_IMPORTS.contains(&name)
    }

    /// The package that an import names, if the project surely has none of that name.
    pub fn lacking<'s>(&self, specifier: &'s str) -> Option<&'s str> {
        let is_bare = specifier
            .starts_with(|first: char| first.is_ascii_alphabetic() || first == '@')
            && !specifier.contains(':');
        let package = package_of(specifier);
        let is_known = self.all_known.as_ref()?.contains(package)
            || NODES_OWN_PACKAGES
                .split_whitespace()
                .any(|own| own == package)
            || Path::new("node_modules").join(package).exists();
        (is_bare && !is_known).then_some(package)
    }
}

/// The package's name, without the path that follows it.
pub(super) fn package_of(specifier: &str) -> &str {
    let parts = if specifier.starts_with('@') { 2 } else { 1 };
    let end = specifier.match_indices('/').nth(parts - 1);
    end.map_or(specifier, |(at, _)| &specifier[..at])
}
