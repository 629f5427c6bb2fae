//! An agent profile: one kind of agent that a request can be routed to.

use serde::Serialize;

/// Where a profile comes from. It replaces a profile with the same id from an earlier layer.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Layer {
    /// It comes with an installed Spec Kitty.
    #[default]
    BuiltIn,
    /// It is in a pack that the project shares with its organisation.
    Org,
    Project,
    /// It is in `.kittify/profiles`, and so is active whatever the charter says.
    Local,
}

#[derive(Debug, Clone, Default)]
pub struct Profile {
    pub id: String,
    pub name: String,
    /// The first of the profile's roles, in lower case. Routing reads no other.
    pub role: String,
    /// This is from 0 to 100, and the highest wins.
    pub priority: u8,
    pub keywords: Vec<Keyword>,
    /// The languages that the profile is for, in lower case. With none, it is for all.
    pub languages: Vec<String>,
    /// The model that the profile asks for.
    pub model: Option<String>,
    /// How much reasoning it asks of that model.
    pub effort: Option<String>,
    /// What the governance context says about the profile.
    pub brief: Vec<BriefItem>,
    pub layer: Layer,
    /// The name of its file, as messages show it.
    pub file: String,
}

/// A word that makes a profile a candidate for any request that holds it.
#[derive(Debug, Clone)]
pub struct Keyword {
    pub written: String,
    pub lower_case: String,
    pub line: usize,
}

/// One line of a profile's description, such as `Purpose: ...`.
#[derive(Debug, Clone)]
pub struct BriefItem {
    pub label: &'static str,
    pub text: String,
}
