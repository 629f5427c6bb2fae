//! From a request and some profiles to one profile, or to the reason why not. A pure function.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};

use crate::Profile;
use crate::words::{self, Role};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Confidence {
    Exact,
    CanonicalVerb,
    DomainKeyword,
    GenericFallback,
}

/// What to do with a request that matches keywords and no verb.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum KeywordOnly {
    #[default]
    Refuse,
    Select,
}

#[derive(Debug, Clone)]
pub struct Candidate<'a> {
    pub profile: &'a Profile,
    pub action: &'static str,
    pub confidence: Confidence,
    pub match_reason: String,
}

#[derive(Debug)]
pub struct Route<'a> {
    pub winner: Candidate<'a>,
    pub alternatives: Vec<Candidate<'a>>,
}

#[derive(Debug)]
pub enum Refusal<'a> {
    NoMatch,
    ProfileNotFound,
    /// `tied` share the top priority, or match by keyword alone.
    Ambiguous {
        tied: Vec<Candidate<'a>>,
        others: Vec<Candidate<'a>>,
        keywords_only: bool,
    },
}

/// `profiles` are in order of id.
pub(crate) fn route<'a>(
    request: &str,
    profiles: &'a [Profile],
    keyword_only: KeywordOnly,
) -> Result<Route<'a>, Refusal<'a>> {
    let lower_case = request.to_lowercase();
    let words: Vec<&str> = words::routing_words(&lower_case).collect();
    let mut all = Vec::new();
    let verbs = first_verbs(&words);
    for (verb, role) in &verbs {
        let match_reason = format!("token '{verb}' matched {} canonical verb", role.name);
        let candidate = |profile| Candidate {
            profile,
            action: role.action,
            confidence: Confidence::CanonicalVerb,
            match_reason: match_reason.clone(),
        };
        all.extend(
            profiles
                .iter()
                .filter(|profile| profile.role == role.name)
                .map(candidate),
        );
    }
    let tier = if all.is_empty() {
        Confidence::DomainKeyword
    } else {
        Confidence::CanonicalVerb
    };
    let present: HashSet<&str> = words.into_iter().collect();
    for profile in profiles
        .iter()
        .filter(|profile| verbs.iter().all(|(_, role)| role.name != profile.role))
    {
        all.extend(
            profile
                .keywords
                .iter()
                .find(|keyword| present.contains(keyword.lower_case.as_str()))
                .map(|keyword| Candidate {
                    profile,
                    action: words::default_action(&profile.role),
                    confidence: Confidence::DomainKeyword,
                    match_reason: format!("domain keyword '{}' matched", keyword.written),
                }),
        );
    }
    let top = all
        .iter()
        .filter(|it| it.confidence == tier)
        .map(|it| it.profile.priority)
        .max()
        .ok_or(Refusal::NoMatch)?;
    if tier == Confidence::DomainKeyword && keyword_only == KeywordOnly::Refuse {
        return Err(Refusal::Ambiguous {
            tied: all,
            others: Vec::new(),
            keywords_only: true,
        });
    }
    let (tied, others): (Vec<_>, Vec<_>) = all
        .into_iter()
        .partition(|it| it.confidence == tier && it.profile.priority == top);
    match <[_; 1]>::try_from(tied) {
        Ok([winner]) => Ok(Route {
            winner,
            alternatives: others,
        }),
        Err(tied) => Err(Refusal::Ambiguous {
            tied,
            others,
            keywords_only: false,
        }),
    }
}

pub(crate) fn exact<'a>(id: &str, profiles: &'a [Profile]) -> Result<Route<'a>, Refusal<'a>> {
    let profile = profiles
        .iter()
        .find(|profile| profile.id == id)
        .ok_or(Refusal::ProfileNotFound)?;
    Ok(alone(
        profile,
        words::default_action(&profile.role),
        Confidence::Exact,
        "named with --profile",
    ))
}

pub(crate) fn fallback<'a>(request: &str, generic: &'a Profile) -> Route<'a> {
    let action = words::split(&request.to_lowercase())
        .find_map(words::role_of)
        .map_or("generate", |role| role.action);
    alone(
        generic,
        action,
        Confidence::GenericFallback,
        "the project has no charter and activates no profile",
    )
}

fn alone<'a>(
    profile: &'a Profile,
    action: &'static str,
    confidence: Confidence,
    why: &str,
) -> Route<'a> {
    Route {
        winner: Candidate {
            profile,
            action,
            confidence,
            match_reason: why.into(),
        },
        alternatives: Vec::new(),
    }
}

/// Each role that the request names, with the first verb that names it.
fn first_verbs<'w>(words: &[&'w str]) -> Vec<(&'w str, &'static Role)> {
    let mut seen = HashSet::new();
    words
        .iter()
        .filter_map(|word| Some((*word, words::role_of(word)?)))
        .filter(|(_, role)| seen.insert(role.name))
        .collect()
}
