//! Conditions, text and JSON values that depend on unknowns.
//!
//! A job's result is not known when a workflow is only read, and twenty jobs can end in 4^20 ways.
//! Instead of trying each, we compute once with values that hold all their possibilities:
//!
//! - An [`Unknown`] is a named value that could be anything.
//! - A [`Condition`] is a Boolean formula over statements such as "this unknown is `failure`".
//! - A [`Text`] is a row of pieces, each of which is there under some condition.
//! - A [`Value`] is JSON that is built from those.
//!
//! All of them live in a store that belongs to the current thread, which lets conditions be
//! combined with `&`, `|` and `!`. [`reason`] provides that store.

mod case;
mod condition;
mod data;
mod diagram;
mod source;
mod statement;
mod store;
mod table;
mod text;
mod unknown;
mod value;

pub use case::{Case, choose_row};
pub use condition::Condition;
pub use data::{Field, Kind, Layout, Text, Value};
pub use source::{Doubt, Source, Sources};
pub use statement::Statement;
pub use store::{TooEntangled, reason, reason_within};
pub use text::{Flat, Lines, Pattern};
pub use unknown::Unknown;
