//! Where unknown values come from.

use std::ops::BitOr;

/// Where an unknown value comes from.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Source {
    /// A circumstance of the run, such as its event.
    Setting,
    /// Whether a changed file matches a filter group.
    Group,
    /// Whether the change is prose-only.
    Prose,
    /// What a job puts out.
    Output,
    /// How a job ends.
    Result,
    /// Something that has a definite value, which we could not work out.
    Unread { doubt: Doubt, line: Option<usize> },
}

/// How much something unread may have to do with the jobs' results.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Doubt {
    /// Whether some work fails that cannot see them. Normally it does not.
    Chore,
    /// Any other value from something that cannot see them.
    Blind,
    /// It can see them, as a notification does.
    Informed,
    /// It can see them, and is written as if to pass or fail by them.
    Judge,
}

/// A set of kinds of [`Source`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Sources(u8);

impl Sources {
    pub const NONE: Self = Self(0);
    pub const SETTING: Self = Self(1);
    /// The groups, and whether the change is prose-only.
    pub const CHANGE: Self = Self(2);
    pub const OUTPUT: Self = Self(4);
    pub const RESULT: Self = Self(8);
    pub const CHORE: Self = Self(16);
    pub const BLIND: Self = Self(32);
    pub const INFORMED: Self = Self(64);
    pub const JUDGE: Self = Self(128);

    pub const UNREAD: Self = Self(Self::CHORE.0 | Self::BLIND.0 | Self::INFORMED.0 | Self::JUDGE.0);
    /// The results, and all that may have been worked out from them.
    pub const NEWS_OF_RESULTS: Self = Self(Self::RESULT.0 | Self::INFORMED.0 | Self::JUDGE.0);
    pub const ALL_BUT_SETTINGS: Self = Self(!Self::SETTING.0);

    pub fn overlaps(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }
}

impl BitOr for Sources {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl Source {
    pub(crate) fn kind(self) -> Sources {
        match self {
            Self::Setting => Sources::SETTING,
            Self::Group | Self::Prose => Sources::CHANGE,
            Self::Output => Sources::OUTPUT,
            Self::Result => Sources::RESULT,
            Self::Unread { doubt, .. } => match doubt {
                Doubt::Chore => Sources::CHORE,
                Doubt::Blind => Sources::BLIND,
                Doubt::Informed => Sources::INFORMED,
                Doubt::Judge => Sources::JUDGE,
            },
        }
    }
}
