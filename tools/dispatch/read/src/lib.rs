//! Everything that `dispatch` works out before it writes: the route, the governance context, the glossary scan and
//! the model. A dry run is this crate alone, and clippy.toml bars it from writing.

mod charter;
mod context;
mod glossary;
mod installed;
mod layers;
mod models;
mod profile;
mod project;
mod root;
mod router;
pub mod rules;
mod words;

pub use charter::{ACTIVATION_KEY, Charter};
pub use glossary::Scan;
pub use layers::{Layer, ProfileFile, Roster};
pub use profile::Profile;
pub use project::{Plan, Project};
pub use root::find_root;
pub use router::{Candidate, Confidence, KeywordOnly, Refusal, Route};
pub use words::{ROLES, can_match};

pub const MAX_REQUEST_BYTES: usize = 1 << 20;
