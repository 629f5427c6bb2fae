//! What it means that no report lists a file: either nobody measures it, or nothing ran it.

use std::sync::LazyLock;

use gw_project::{AppliedPatterns, Basis, Project, RepoPath, Role};

use crate::coverage_config::CoverageConfig;
use crate::evidence::Evidence;
use crate::language;
use crate::measured_folders::{self, MeasuredFolder, Sign};
use crate::verdict::Cause;

/// This is worked out only if some Python file is in no report, since it looks at all that are.
pub type Omitted<'a> =
    LazyLock<AppliedPatterns<'a>, Box<dyn FnOnce() -> AppliedPatterns<'a> + Send + 'a>>;

/// Returns why the file need not be in a report, or `None` if it must be.
pub fn excuse(
    path: RepoPath<'_>,
    evidence: &Evidence<'_>,
    config: &CoverageConfig,
    omitted: &Omitted<'_>,
    project: &Project<'_>,
) -> Option<Cause> {
    let is_python = path.extension() == "py";
    let language = language::of(path);
    if !is_python && !evidence.languages.contains(language) {
        return Some(Cause::NotSource);
    }
    if is_python && omitted.omits(path.as_str()) {
        return Some(Cause::Omitted);
    }
    let holding = measured_folders::holding(path, &evidence.measured_folders);

    let file = project.classify(path);
    match (file.role, file.basis) {
        (Role::Test | Role::TestSupport, _) => return Some(Cause::Test),
        (Role::Source, Basis::Config) => return None,
        (Role::Source, _) | (Role::Other, Basis::Unknown) => {}
        (Role::Document, Basis::Config) => return Some(Cause::NotSource),
        (_, Basis::Config) => return Some(Cause::Script),
        // Someone measures this very folder, so to them it holds no mere scripts.
        _ if holding.iter().any(|measured| !measured.folder.is_root()) => {}
        _ => return Some(Cause::Script),
    }
    // Declarations hold nothing to run, so reports leave them out.
    if path.name().ends_with(".d.ts") || path.has_extension(&["h", "hpp"]) {
        return Some(Cause::NotSource);
    }

    let mut named_as_source = None;
    if is_python {
        named_as_source = config.settings.names_as_source(path, project.tree());
    }
    let is_measured = match named_as_source {
        Some(true) => true,
        Some(false) => holding
            .iter()
            .any(|measured| measured.sign == Sign::Declared),
        None if is_python && file.role == Role::Source && evidence.measures_all_source => true,
        None => holding
            .iter()
            .any(|measured| takes_in(measured, path, project)),
    };
    // A report that fits no file here may well have been meant for this one.
    let may_be_mislaid = evidence.unmatched_languages.contains(language)
        || (is_python && !evidence.unmatched_reports.is_empty());
    if is_measured || may_be_mislaid {
        return None;
    }
    Some(Cause::OutsideMeasuredTree)
}

/// Whether a measured folder that holds the file also measures it.
fn takes_in(measured: &MeasuredFolder<'_>, path: RepoPath<'_>, project: &Project<'_>) -> bool {
    match measured.sign {
        Sign::Declared | Sign::ListedFile => true,
        Sign::ListedPackage if path.parent() == measured.folder => true,
        Sign::ListedPackage => {
            let mut below = path
                .folders()
                .filter(|it| it.is_within(measured.folder) && *it != measured.folder);
            // A folder with no `__init__.py` can be imported too, unless it is another project's.
            let is_importable = |folder: RepoPath<'_>| {
                !project.is_project_top(folder)
                    && folder
                        .name()
                        .chars()
                        .all(|it| it.is_alphanumeric() || it == '_')
            };
            below.next().is_some_and(|top| {
                project.tree().is_package(top) || (is_importable(top) && below.all(is_importable))
            })
        }
    }
}
