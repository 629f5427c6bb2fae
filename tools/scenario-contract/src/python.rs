//! Python modules as both Python runners load them: what they import, where the imported modules
//! lie, and what is missing from them.

mod attribute_uses;
mod attributes;
mod build_files;
mod hooks;
mod imports;
mod missing;
mod modules;
mod names;
mod paths;
mod pins;
mod places;
mod sure_use;

pub use hooks::tags_that_hooks_skip;
pub use imports::Import;
pub use missing::Missing;
pub use modules::{Facts, Modules};
pub use paths::path_of;
pub use pins::{Version, newest_allowed};
