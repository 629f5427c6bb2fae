//! The project's glossary of terms, and which of them a request uses.
//!
//! The names are Spec Kitty's. A term's *surface* is how it is written, and a *sense* is one of its
//! meanings. A surface with several senses is a *conflict*.

use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::time::Instant;

use anyhow::{Result, bail};
use gw_files::yaml;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::words;

/// Each scope has a file of this name in `.kittify/glossaries`.
const SCOPES: [&str; 2] = ["team_domain", "spec_kitty_core"];

/// A word's stem is the word without the first of these that fits.
const SUFFIXES: [&str; 11] = [
    "ments", "ment", "tions", "tion", "ness", "ings", "ing", "ers", "ed", "er", "s",
];

/// A word or a stem needs this many characters to be looked up.
const MIN_CHARS: usize = 3;

/// These words are never looked up.
const COMMON_WORDS: &[&str] = &[
    "the", "and", "that", "have", "for", "not", "with", "you", "this", "but", "his", "from",
    "they", "say", "her", "she", "will", "one", "all", "would", "there", "their", "what", "out",
    "about", "who", "get", "which", "when", "make", "can", "like", "time", "just", "him", "know",
    "take", "people", "into", "year", "your", "good", "some", "could", "them", "see", "other",
    "than", "then", "now", "look", "only", "come", "its", "over", "think", "also", "back", "after",
    "use", "two", "how", "our", "work", "first", "well", "way", "even", "new", "want", "because",
    "any", "these", "give", "day", "most",
];

#[derive(Deserialize)]
struct Seed {
    terms: Option<Vec<Term>>,
}

#[derive(Deserialize)]
struct Term {
    surface: String,
    definition: String,
    confidence: Option<f64>,
    status: Option<Status>,
}

#[derive(Deserialize, PartialEq, Eq)]
#[serde(rename_all = "snake_case")]
enum Status {
    Active,
    Deprecated,
    Draft,
}

#[derive(Debug, Clone, Serialize)]
pub(crate) struct Sense {
    surface: String,
    scope: &'static str,
    definition: String,
    confidence: f64,
}

/// The active senses. Each is listed under its surface, and under the stem of its surface.
type Index = HashMap<String, Vec<Sense>>;

pub(crate) enum Glossary {
    Loaded(Index),
    /// A bad file never stops a dispatch. Each scan reports this message instead.
    Unreadable(String),
}

/// What a scan of one request found. The fields are the keys of Spec Kitty's JSON.
#[derive(Debug, Default, Serialize)]
pub struct Scan {
    /// An id for each term that the request uses.
    pub matched_urns: Vec<String>,
    /// This is always an empty list, because every conflict found here is of medium severity.
    pub high_severity: [(); 0],
    pub all_conflicts: Vec<Conflict>,
    pub tokens_checked: usize,
    pub duration_ms: f64,
    pub error_msg: Option<String>,
    /// The stems of the request's words that the glossary lacks.
    #[serde(skip)]
    pub unknown_stems: Vec<String>,
}

/// A term in the request that has several senses.
#[derive(Debug, Serialize)]
pub struct Conflict {
    pub term: ConflictTerm,
    conflict_type: &'static str,
    severity: &'static str,
    confidence: f64,
    candidate_senses: Vec<Sense>,
    context: &'static str,
}

#[derive(Debug, Serialize)]
pub struct ConflictTerm {
    pub surface_text: String,
}

impl Conflict {
    fn new(surface: &str, senses: &[Sense]) -> Self {
        Self {
            term: ConflictTerm {
                surface_text: surface.to_owned(),
            },
            conflict_type: "ambiguous",
            severity: "medium",
            confidence: 1.0,
            candidate_senses: senses.to_vec(),
            context: "request_text",
        }
    }
}

impl Glossary {
    pub fn load(root: &Path) -> Self {
        match read_index(root) {
            Ok(index) => Self::Loaded(index),
            Err(error) => {
                // The message goes into a record that is committed, so its paths are made relative.
                let root_prefix = format!("{}/", root.display());
                Self::Unreadable(format!("{error:#}").replace(&root_prefix, ""))
            }
        }
    }

    pub fn scan(&self, request: &str) -> Scan {
        match self {
            Self::Loaded(index) => scan_request(index, request),
            Self::Unreadable(message) => Scan {
                error_msg: Some(message.clone()),
                ..Scan::default()
            },
        }
    }
}

fn scan_request(index: &Index, request: &str) -> Scan {
    let started = Instant::now();
    let lower_case = request.to_lowercase();
    let mut scan = Scan::default();
    let mut seen_stems = HashSet::new();
    for word in words::split(&lower_case) {
        if !is_long_enough(word) || COMMON_WORDS.contains(&word) {
            continue;
        }
        let stem = stem(word);
        if !seen_stems.insert(stem) {
            continue;
        }
        scan.tokens_checked += 1;
        let senses = index.get(stem).map(Vec::as_slice).unwrap_or_default();
        let Some(Sense { surface, .. }) = senses.first() else {
            scan.unknown_stems.push(stem.into());
            continue;
        };
        let urn = format!("glossary:{:.8x}", Sha256::digest(surface));
        scan.matched_urns.push(urn);
        if senses.len() > 1 {
            scan.all_conflicts.push(Conflict::new(surface, senses));
        }
    }
    scan.duration_ms = started.elapsed().as_secs_f64() * 1000.0;
    scan
}

fn read_index(root: &Path) -> Result<Index> {
    let mut index = Index::new();
    for scope in SCOPES {
        let path = root.join(format!(".kittify/glossaries/{scope}.yaml"));
        for term in read_terms(&path)? {
            let sense = Sense {
                surface: term.surface,
                scope,
                definition: term.definition,
                confidence: term.confidence.unwrap_or(1.0),
            };
            check_sense(&sense, &path)?;
            if term.status == Some(Status::Active) {
                add_to_index(&mut index, sense);
            }
        }
    }
    Ok(index)
}

/// A file that is missing or empty has no terms.
fn read_terms(path: &Path) -> Result<Vec<Term>> {
    if !path.exists() {
        return Ok(Vec::new());
    }
    let seed: Option<Seed> = yaml::read(path)?;
    Ok(seed.and_then(|seed| seed.terms).unwrap_or_default())
}

fn check_sense(sense: &Sense, path: &Path) -> Result<()> {
    let file = path.display();
    let surface = &sense.surface;
    if surface.is_empty() || *surface != surface.trim().to_lowercase() {
        bail!("{file}: write {surface:?} in lower case, with no space around it");
    }
    if !(0.0..=1.0).contains(&sense.confidence) {
        bail!("{file}: give {surface:?} a confidence from 0 to 1");
    }
    Ok(())
}

fn add_to_index(index: &mut Index, sense: Sense) {
    let stem = stem(&sense.surface);
    if stem != sense.surface {
        index.entry(stem.into()).or_default().push(sense.clone());
    }
    index.entry(sense.surface.clone()).or_default().push(sense);
}

fn stem(word: &str) -> &str {
    for suffix in SUFFIXES {
        if let Some(stem) = word.strip_suffix(suffix)
            && is_long_enough(stem)
        {
            return stem;
        }
    }
    word
}

fn is_long_enough(word: &str) -> bool {
    word.chars().count() >= MIN_CHARS
}
