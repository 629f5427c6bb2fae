//! The wide router, which reads everyday English. It reads no files and keeps no state.
//!
//! `prose` cuts a request into clauses of words, `intent` finds the role that they ask for, and this
//! module chooses a profile. The words themselves are listed in `vocabulary`.

mod grammar;
mod intent;
mod label;
mod own_words;
mod phrases;
mod prose;
mod vocabulary;

use intent::{Evidence, Intent};
use own_words::Match;
pub(crate) use own_words::OwnWords;
pub use own_words::can_match_wide;

use crate::profile::Profile;
use crate::roles;
use crate::router::{Candidate, Confidence, KeywordOnly, Refusal, Route};

/// A candidate, and how well the request matches its profile's own words.
struct Entrant<'a> {
    candidate: Candidate<'a>,
    rank: Rank,
}

/// The greater rank wins, and the fields are compared in this order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Rank {
    /// A word of a description is half a match, so one alone cannot beat a higher priority.
    whole_matches: usize,
    priority: u8,
    has_half_match: bool,
}

/// Routes a request. `own_words` must have been made from `profiles`.
pub(crate) fn route<'a>(
    request: &str,
    profiles: &'a [Profile],
    own_words: &OwnWords,
    keyword_only: Option<KeywordOnly>,
) -> Result<Route<'a>, Refusal<'a>> {
    let clauses = prose::clauses(request);
    let matches = own_words.matches(&clauses);
    let field = Field { profiles, matches };

    let by_own_verb = field.by_own_verb();
    if !by_own_verb.is_empty() {
        return field.choose(by_own_verb);
    }
    let by_own_words = field.by_own_words();
    match intent::read(request) {
        Intent::Asked(evidence) => {
            let by_role = field.by_role(&evidence);
            if !by_role.is_empty() {
                return field.choose(by_role);
            }
            // Nobody has the role that is asked for, so a keyword is no more than a suggestion.
            field.in_doubt(by_own_words, keyword_only)
        }
        _ if has_clear_leader(&by_own_words) && keyword_only != Some(KeywordOnly::Refuse) => {
            field.choose(by_own_words)
        }
        Intent::Implied(evidence) => {
            let by_role = field.by_role(&evidence);
            if by_own_words.is_empty() && !by_role.is_empty() {
                return field.choose(by_role);
            }
            field.in_doubt(merged(by_role, by_own_words), keyword_only)
        }
        Intent::Unclear(hints) => {
            let by_role = hints.iter().flat_map(|hint| field.by_role(hint)).collect();
            field.in_doubt(merged(by_role, by_own_words), keyword_only)
        }
    }
}

/// The profiles, each with its own words that the request holds.
struct Field<'a> {
    profiles: &'a [Profile],
    matches: Vec<Match>,
}

impl<'a> Field<'a> {
    fn entries(&self) -> impl Iterator<Item = (&'a Profile, &Match)> {
        self.profiles.iter().zip(&self.matches)
    }

    /// Finds the profiles that list the request's leading verb as a word of their own.
    fn by_own_verb(&self) -> Vec<Entrant<'a>> {
        let mut entrants = Vec::new();
        for (profile, matched) in self.entries() {
            if let Some(verb) = &matched.leading_verb {
                let reason = format!("the request leads with its own word '{verb}'");
                entrants.push(Entrant::by_keyword(profile, matched, reason));
            }
        }
        entrants
    }

    fn by_own_words(&self) -> Vec<Entrant<'a>> {
        let mut entrants = Vec::new();
        for (profile, matched) in self.entries() {
            if matched.whole_matches() > 0 {
                entrants.push(Entrant::by_keyword(profile, matched, matched.to_string()));
            }
        }
        entrants
    }

    fn by_role(&self, evidence: &Evidence) -> Vec<Entrant<'a>> {
        let mut entrants = Vec::new();
        for (profile, matched) in self.entries() {
            if profile.role != evidence.role.name() {
                continue;
            }
            let mut match_reason = evidence.to_string();
            if !matched.is_empty() {
                match_reason += &format!(", and {matched}");
            }
            entrants.push(Entrant {
                rank: Rank::of(profile, matched),
                candidate: Candidate {
                    profile,
                    action: roles::action(evidence.role.name()),
                    confidence: Confidence::CanonicalVerb,
                    match_reason,
                },
            });
        }
        entrants
    }

    /// Picks the entrant of the greatest rank. The reason of each loser says why it lost.
    fn choose(&self, entrants: Vec<Entrant<'a>>) -> Result<Route<'a>, Refusal<'a>> {
        let ranks = entrants.iter().map(|entrant| entrant.rank);
        let top = ranks.max().ok_or(Refusal::NoMatch)?;
        let bystanders = without_profiles_of(self.by_own_words(), &entrants);

        let mut tied = Vec::new();
        let mut others = Vec::new();
        for Entrant { candidate, rank } in entrants {
            if rank == top {
                tied.push(candidate);
            } else if rank.whole_matches == top.whole_matches && rank.priority < top.priority {
                let why = format!("its priority {} is below {}", rank.priority, top.priority);
                others.push(lost(candidate, &why));
            } else {
                others.push(lost(candidate, "another's own words match better"));
            }
        }
        for Entrant { candidate, .. } in bystanders {
            others.push(lost(candidate, "what is asked for beats a keyword"));
        }
        if tied.len() == 1 {
            return Ok(Route {
                winner: tied.remove(0),
                alternatives: others,
            });
        }
        Err(Refusal::Ambiguous {
            tied,
            others,
            keywords_only: false,
        })
    }

    /// Does not route, unless the user has asked for a choice all the same.
    fn in_doubt(
        &self,
        entrants: Vec<Entrant<'a>>,
        keyword_only: Option<KeywordOnly>,
    ) -> Result<Route<'a>, Refusal<'a>> {
        if entrants.is_empty() {
            return Err(Refusal::NoMatch);
        }
        if keyword_only == Some(KeywordOnly::Select) {
            return self.choose(entrants);
        }
        Err(Refusal::Ambiguous {
            tied: entrants.into_iter().map(|one| one.candidate).collect(),
            others: Vec::new(),
            keywords_only: true,
        })
    }
}

impl<'a> Entrant<'a> {
    fn by_keyword(profile: &'a Profile, matched: &Match, match_reason: String) -> Self {
        Self {
            rank: Rank::of(profile, matched),
            candidate: Candidate {
                profile,
                action: roles::default_action(&profile.role),
                confidence: Confidence::DomainKeyword,
                match_reason,
            },
        }
    }
}

impl Rank {
    fn of(profile: &Profile, matched: &Match) -> Self {
        Self {
            whole_matches: matched.whole_matches(),
            priority: profile.priority,
            has_half_match: matched.has_half_match(),
        }
    }
}

/// Whether one entrant matches more words than every other. Priority alone is no evidence.
fn has_clear_leader(entrants: &[Entrant<'_>]) -> bool {
    let counts = entrants.iter().map(|entrant| entrant.rank.whole_matches);
    let most = counts.clone().max();
    counts.filter(|count| Some(*count) == most).count() == 1
}

fn merged<'a>(mut first: Vec<Entrant<'a>>, second: Vec<Entrant<'a>>) -> Vec<Entrant<'a>> {
    first.extend(without_profiles_of(second, &first));
    first
}

fn without_profiles_of<'a>(
    mut entrants: Vec<Entrant<'a>>,
    known: &[Entrant<'a>],
) -> Vec<Entrant<'a>> {
    entrants.retain(|entrant| {
        let id = &entrant.candidate.profile.id;
        known.iter().all(|other| other.candidate.profile.id != *id)
    });
    entrants
}

fn lost<'a>(mut candidate: Candidate<'a>, why: &str) -> Candidate<'a> {
    candidate.match_reason += &format!(", but {why}");
    candidate
}
