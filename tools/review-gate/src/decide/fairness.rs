//! Whether the comparison is fair: whether a failure at the base is one of the base's own.
//!
//! The base runs in a fresh checkout, but with the head's packages and with the generated files
//! that it borrows from the head. A failure that comes from those is the change's.

use std::time::SystemTime;

use gw_project::RepoPath;

use crate::test_run::{TestRun, Usage};

/// Build backends write these, and they hold nothing but the version.
const VERSION_FILES: [&str; 3] = ["_version.py", "version.py", "__version__.py"];
const EXTENSION_MODULES: [&str; 2] = ["so", "pyd"];

pub struct Circumstances<'a> {
    /// Whether the base and the head have the very same files.
    pub nothing_changed: bool,
    /// A changed file that pins other packages than it did at the base.
    pub changed_pins: Option<&'a str>,
    pub has_setup_command: bool,
    /// What the head's runs used. It is `None` for a runner other than pytest.
    pub head: Option<&'a Usage>,
    /// The changed files that a build may have read, which leaves out tests and documents.
    pub changed_inputs: &'a [DatedFile],
    /// The ignored files that were copied from the user's checkout into the base's.
    pub borrowed: &'a [DatedFile],
    /// An ignored file or folder that was too large to copy into a checkout that may need it.
    pub too_large_to_copy: Option<&'a str>,
    /// A file that the head has, and of which the base has only Git LFS's pointer.
    pub lfs_pointer: Option<&'a str>,
    /// Whether the base has got all of the head's ignored files, and not only the `borrowed` ones.
    pub has_every_ignored_file: bool,
}

pub struct DatedFile {
    pub path: String,
    /// When it was last written in the user's checkout. It is `None` if it is not there.
    pub modified: Option<SystemTime>,
}

pub fn why_unfair(circumstances: &Circumstances<'_>, base: &TestRun) -> Option<String> {
    if circumstances.nothing_changed {
        return Some(
            "the base is the head itself; pass --base REV to name an earlier commit".into(),
        );
    }
    if let Some(why) = base.why_foreign() {
        return Some(why);
    }
    if let Some(file) = circumstances.changed_pins
        && !has_own_environment(circumstances.head, base, circumstances.has_setup_command)
    {
        return Some(format!(
            "{file} pins other packages, and the base ran with the head's; \
             give it its own with --setup-command and --test-command"
        ));
    }
    let only_in_copy = [circumstances.head, base.usage.as_ref()]
        .into_iter()
        .flatten();
    if let Some(file) = only_in_copy
        .flat_map(|usage| &usage.files_only_in_copies)
        .next()
    {
        return Some(format!(
            "the checkout lacks {file}, which the installed copy has; \
             install the project with `pip install -e .`"
        ));
    }
    if let Some(path) = circumstances.too_large_to_copy {
        return Some(format!(
            "the ignored {path} is too large to copy into a fresh checkout; \
             provide it with --setup-command"
        ));
    }
    if let Some(path) = circumstances.lfs_pointer {
        return Some(format!(
            "the base's version of {path} is not on this machine; get it with `git lfs fetch origin BASE`"
        ));
    }
    if circumstances.has_every_ignored_file {
        return Some(
            "it ran with all of the head's ignored files, since an import fails at the head".into(),
        );
    }
    for generated in circumstances.borrowed {
        if let Some(input) = possible_input(generated, circumstances) {
            return Some(format!(
                "it ran with the head's {}, which may have been made from the changed {input}; \
                 make the base's own with --setup-command",
                generated.path
            ));
        }
    }
    None
}

/// The plugin sees which environment ran. For another runner, a setup command is taken to make one.
pub fn has_own_environment(head: Option<&Usage>, base: &TestRun, has_setup_command: bool) -> bool {
    match (head, &base.usage) {
        (Some(head), Some(base)) => {
            head.prefix != base.prefix || head.environment != base.environment
        }
        _ => has_setup_command,
    }
}

/// A changed file from which `generated` may have been made.
///
/// Nothing records what a build read. A module that the tests import is the one kind of changed
/// file that is cleared, and only if it is newer than the generated file or that file is compiled.
fn possible_input<'a>(generated: &DatedFile, circumstances: &Circumstances<'a>) -> Option<&'a str> {
    let path = RepoPath::new(&generated.path);
    let is_metadata = path
        .folders()
        .any(|folder| folder.extension() == "egg-info");
    if is_metadata || VERSION_FILES.contains(&path.name()) {
        return None;
    }
    for changed in circumstances.changed_inputs {
        let is_imported = circumstances
            .head
            .is_some_and(|head| head.loaded.contains(&changed.path));
        let changed_afterwards = changed.modified > generated.modified;
        if !is_imported || !(changed_afterwards || path.has_extension(&EXTENSION_MODULES)) {
            return Some(&changed.path);
        }
    }
    None
}
