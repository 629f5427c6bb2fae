//! The shell around `gw_impact`: it reads test maps, and tells them what the repository is now.

mod changes;
mod consult;
mod contents;
mod file;
mod kinds;
mod machine;
mod native_code;
mod recording;
mod scored;
mod setup;
mod shelf;

pub use changes::{Describer, parse};
pub use consult::{Consultation, SnapshotOf, TakeSnapshot, of_any_environment};
pub use contents::Listed;
pub use file::{MapFile, check_replaceable};
pub use recording::{Sources, add_links, recording_of};
pub use scored::scored_modules;
pub use setup::{Probed, probe};
pub use shelf::{Shelf, for_environment};
