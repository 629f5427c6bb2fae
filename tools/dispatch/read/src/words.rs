//! How a request is split into words, and the verbs that name each role. These tables are Spec Kitty's interface.

use unicode_properties::{GeneralCategoryGroup, UnicodeGeneralCategory};

pub struct Role {
    pub name: &'static str,
    pub verbs: &'static str,
    /// When the request holds one of the verbs.
    pub action: &'static str,
    /// When it does not.
    pub default_action: &'static str,
}

const fn role(
    name: &'static str,
    action: &'static str,
    default_action: &'static str,
    verbs: &'static str,
) -> Role {
    Role {
        name,
        verbs,
        action,
        default_action,
    }
}

pub const ROLES: [Role; 8] = [
    role(
        "implementer",
        "implement",
        "generate",
        "implement build code develop create write generate produce output refine improve fix patch repair debug",
    ),
    role(
        "reviewer",
        "review",
        "audit",
        "review check inspect evaluate audit assess",
    ),
    role(
        "planner",
        "plan",
        "plan",
        "plan decompose break outline schedule prioritize triage rank order",
    ),
    role(
        "architect",
        "specify",
        "audit",
        "specify spec define requirements scope",
    ),
    role(
        "designer",
        "design",
        "synthesize",
        "design mockup prototype wireframe",
    ),
    role(
        "researcher",
        "analyze",
        "analyze",
        "analyze investigate research explore study summarize synthesize compile report",
    ),
    role(
        "curator",
        "curate",
        "classify",
        "curate classify organize tag validate verify",
    ),
    role(
        "manager",
        "coordinate",
        "coordinate",
        "coordinate manage delegate monitor track",
    ),
];

const STOP_WORDS: &str = "a an the this that these those is are was were be been being have has had do does did will \
    would could should may might must can please kindly some for me us our my to and or in on at of with by";

pub(crate) fn is_among(word: &str, list: &str) -> bool {
    list.as_bytes()
        .split(|byte| *byte == b' ')
        .any(|listed| listed == word.as_bytes())
}

pub(crate) fn role_of(verb: &str) -> Option<&'static Role> {
    ROLES.iter().find(|role| is_among(verb, role.verbs))
}

pub(crate) fn default_action(role: &str) -> &'static str {
    ROLES
        .iter()
        .find(|known| known.name == role)
        .map_or("review", |known| known.default_action)
}

/// Runs of letters, numbers and `_`. Unlike for `\w`, a combining mark ends one.
pub(crate) fn split(lower_case: &str) -> impl Iterator<Item = &str> {
    let is_part = |c: char| match c {
        _ if c.is_ascii() => c.is_ascii_alphanumeric() || c == '_',
        _ => matches!(
            c.general_category_group(),
            GeneralCategoryGroup::Letter | GeneralCategoryGroup::Number
        ),
    };
    lower_case
        .split(move |c| !is_part(c))
        .filter(|word| !word.is_empty())
}

pub(crate) fn routing_words(lower_case: &str) -> impl Iterator<Item = &str> {
    split(lower_case).filter(|word| !is_among(word, STOP_WORDS))
}

/// A keyword is compared with one word of a request, and never with a stop word.
pub fn can_match(keyword: &str) -> bool {
    let lower_case = keyword.to_lowercase();
    routing_words(&lower_case).next() == Some(&lower_case)
}
