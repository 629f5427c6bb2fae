//! The meanings that an entry of the vocabulary can have.

use serde::Deserialize;

#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    Implementer,
    Reviewer,
    Planner,
    Architect,
    Designer,
    Researcher,
    Curator,
    Manager,
}

impl Role {
    /// The name by which a profile claims the role.
    pub fn name(self) -> &'static str {
        match self {
            Self::Implementer => "implementer",
            Self::Reviewer => "reviewer",
            Self::Planner => "planner",
            Self::Architect => "architect",
            Self::Designer => "designer",
            Self::Researcher => "researcher",
            Self::Curator => "curator",
            Self::Manager => "manager",
        }
    }
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Verb {
    /// It means this role whatever its object, as "review" does.
    Firm(Role),
    /// It makes or changes its object: "write a test", but "write a spec".
    Make,
    /// It mends code, unless its object is a document: "fix the login", but "fix the README".
    Mend,
    /// It gives its object a form: "design a screen", but "design an API".
    Shape(Role),
    /// It does so too, and suggests no role without its object, as "propose" does not.
    ShapeAnything,
    /// It looks at its object: "check the figures", but "check the status".
    Examine(Role),
    /// It puts its object in order: "tidy the wiki", but "tidy the module".
    Tidy,
    /// It says nothing without its object, as "do" and "give" do not.
    Light,
}

impl Verb {
    /// The role when the object is unknown, or makes no difference.
    pub fn usual_role(self) -> Option<Role> {
        match self {
            Self::Firm(role) | Self::Examine(role) | Self::Shape(role) => Some(role),
            Self::Make | Self::Mend => Some(Role::Implementer),
            Self::Tidy => Some(Role::Curator),
            Self::Light | Self::ShapeAnything => None,
        }
    }
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Topic {
    /// It is what this role produces or keeps, such as a roadmap.
    Work(Role),
    /// It is work that awaits review, such as a pull request.
    Change,
    /// It is something to be looked into, such as costs.
    Facts,
    /// It is a way in which parts meet, such as an API.
    Structure,
    /// It is something that users see, such as a form.
    Screen,
    /// It is any other part of a program.
    Code,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Question {
    /// It means this role whatever follows, as "why" does.
    Firm(Role),
    /// It asks what ought to be.
    Advice,
    /// It asks what is.
    Fact,
    YesOrNo,
}
