//! The meanings that an entry of the vocabulary can have.

pub type RoleName = &'static str;

pub const IMPLEMENTER: RoleName = "implementer";
pub const REVIEWER: RoleName = "reviewer";
pub const PLANNER: RoleName = "planner";
pub const ARCHITECT: RoleName = "architect";
pub const DESIGNER: RoleName = "designer";
pub const RESEARCHER: RoleName = "researcher";
pub const CURATOR: RoleName = "curator";
pub const MANAGER: RoleName = "manager";

#[derive(Clone, Copy)]
pub enum Verb {
    /// It means this role whatever its object, as "review" does.
    Firm(RoleName),
    /// It makes or changes its object: "write a test", but "write a spec".
    Make,
    /// It gives its object a form: "design a screen", but "design an API".
    Shape(Option<RoleName>),
    /// It looks at its object: "check the figures", but "check the status".
    Examine(RoleName),
    /// It puts its object in order: "tidy the wiki", but "tidy the module".
    Tidy,
    /// It says nothing without its object, as "do" and "give" do not.
    Light,
}

impl Verb {
    /// The role when the object is unknown, or makes no difference.
    pub fn usual_role(self) -> Option<RoleName> {
        match self {
            Self::Firm(role) | Self::Examine(role) => Some(role),
            Self::Make => Some(IMPLEMENTER),
            Self::Shape(role) => role,
            Self::Tidy => Some(CURATOR),
            Self::Light => None,
        }
    }
}

#[derive(Clone, Copy)]
pub enum Topic {
    /// It is what this role produces or keeps, such as a roadmap.
    Work(RoleName),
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

#[derive(Clone, Copy)]
pub enum Question {
    /// It means this role whatever follows, as "why" does.
    Firm(RoleName),
    /// It asks what ought to be.
    Advice,
    /// It asks what is.
    Fact,
    YesOrNo,
}
