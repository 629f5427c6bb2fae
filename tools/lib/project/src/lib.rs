//! What a Python repository is: its files, its settings, and the role of each file.
//!
//! Every program asks [`Project::role`] whether a path is source, a test, a document or a build
//! input, so no two programs can disagree about it.

mod classify;
mod corrections;
mod effect;
mod import_roots;
mod installation;
mod location;
mod names;
mod path;
mod pins;
mod project;
mod role;
mod settings;
mod subproject;
mod tree;

pub use corrections::ProjectSection;
pub use effect::{
    SettingsForTests, is_machine_file, is_of_other_tool, is_package_list, is_shared_settings,
    variable_of_other_ci,
};
pub use import_roots::ImportRoots;
pub use installation::{
    Component, Installation, Installer, Matrix, MatrixEntry, TestDependencies, can_record,
};
pub use names::{is_document_name, is_javascript};
pub use path::RepoPath;
pub use pins::changes_packages;
pub use project::Project;
pub use role::{Basis, Classification, Role};
pub use settings::coverage::CoverageSettings;
pub use settings::coverage_patterns::{AppliedPatterns, FilePatterns};
pub use settings::section::ToolSection;
pub use settings::variables::Environment;
pub use tree::Tree;
