//! The folders that the reports measure, as far as the files that they list show it.

use std::collections::HashSet;

use gw_project::{Project, RepoPath, Role};

use crate::locate::Located;

/// A folder in which the files of one extension are measured.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct MeasuredFolder<'a> {
    pub folder: RepoPath<'a>,
    pub extension: &'a str,
    pub sign: Sign,
}

/// What shows that a folder is measured.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Sign {
    /// A report names it as a source.
    Declared,
    /// A report lists a file in it.
    ListedFile,
    /// A report lists a package in it, so the other packages there count too.
    ListedPackage,
}

pub fn of_report<'a>(located: &Located<'a>, project: &Project<'_>) -> HashSet<MeasuredFolder<'a>> {
    let mut measured = HashSet::new();
    let mut seen = HashSet::new();
    for file in located
        .files
        .iter()
        .flatten()
        .map(|file| RepoPath::new(file))
    {
        let extension = file.extension();
        // The files of one folder and extension all give the same answer.
        if !seen.insert((file.parent(), extension)) {
            continue;
        }
        let mut add = |folder, sign| {
            measured.insert(MeasuredFolder {
                folder,
                extension,
                sign,
            })
        };
        if let Some(source) = declared_source(file, located) {
            add(source, Sign::Declared);
        } else if let Some(source) = file
            .folders()
            .find(|folder| matches!(folder.name(), "src" | "lib"))
        {
            add(source, Sign::ListedFile);
        } else if let Some(package) = file
            .folders()
            .find(|folder| project.tree().is_package(*folder))
        {
            add(package, Sign::ListedFile);
            // A measured package of tests says nothing about the product beside it.
            if project.role(RepoPath::new(&package.join("__init__.py"))) == Role::Source {
                add(package.parent(), Sign::ListedPackage);
            }
        } else {
            add(
                file.folders().next().unwrap_or(RepoPath::ROOT),
                Sign::ListedFile,
            );
        }
    }
    measured
}

/// The innermost of the report's source folders that holds the file. The root does not count,
/// because coverage.py names it whenever it was given no source.
fn declared_source<'a>(file: RepoPath<'_>, located: &Located<'a>) -> Option<RepoPath<'a>> {
    let sources = located.sources.iter().map(|source| RepoPath::new(source));
    sources
        .filter(|source| !source.is_root() && file.is_within(*source))
        .max()
}
