//! The project's terms, and which of them a request uses.

use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::time::Instant;

use anyhow::{Result, ensure};
use gw_files::yaml;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::words;

const SCOPES: [&str; 2] = ["team_domain", "spec_kitty_core"];
const SUFFIXES: [&str; 11] = [
    "ments", "ment", "tions", "tion", "ness", "ings", "ing", "ers", "ed", "er", "s",
];
const COMMON_WORDS: &str = "the and that have for not with you this but his from they say her she will one all would \
    there their what out about who get which when make can like time just him know take people into year your good \
    some could them see other than then now look only come its over think also back after use two how our work first \
    well way even new want because any these give day most";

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
struct Sense {
    surface: String,
    scope: &'static str,
    definition: String,
    confidence: f64,
}

/// Active senses, by their surface and by its stem. A bad file never stops a dispatch.
pub(crate) struct Glossary(Result<HashMap<String, Vec<Sense>>, String>);

#[derive(Debug, Default, Serialize)]
pub struct Scan {
    pub matched_urns: Vec<String>,
    pub high_severity: [(); 0],
    pub all_conflicts: Vec<Value>,
    pub tokens_checked: usize,
    pub duration_ms: f64,
    pub error_msg: Option<String>,
    #[serde(skip)]
    pub unknown_stems: Vec<String>,
}

impl Glossary {
    pub fn load(root: &Path) -> Self {
        Self(
            senses(root)
                .map_err(|error| format!("{error:#}").replace(&format!("{}/", root.display()), "")),
        )
    }

    pub fn scan(&self, request: &str) -> Scan {
        let (started, lower_case) = (Instant::now(), request.to_lowercase());
        let mut scan = Scan::default();
        let senses = match &self.0 {
            Ok(senses) => senses,
            Err(why) => {
                return Scan {
                    error_msg: Some(why.clone()),
                    ..scan
                };
            }
        };
        let mut seen = HashSet::new();
        let words = words::split(&lower_case)
            .filter(|word| word.chars().nth(2).is_some() && !words::is_among(word, COMMON_WORDS));
        for stem in words.map(stem).filter(|stem| seen.insert(*stem)) {
            scan.tokens_checked += 1;
            let Some(found @ [first, others @ ..]) = senses.get(stem).map(Vec::as_slice) else {
                scan.unknown_stems.push(stem.into());
                continue;
            };
            scan.matched_urns
                .push(format!("glossary:{:.8x}", Sha256::digest(&first.surface)));
            scan.all_conflicts.extend((!others.is_empty()).then(|| {
                json!({
                    "term": {"surface_text": first.surface},
                    "conflict_type": "ambiguous",
                    "severity": "medium",
                    "confidence": 1.0,
                    "candidate_senses": found,
                    "context": "request_text",
                })
            }));
        }
        Scan {
            duration_ms: started.elapsed().as_secs_f64() * 1000.0,
            ..scan
        }
    }
}

fn senses(root: &Path) -> Result<HashMap<String, Vec<Sense>>> {
    let mut index = HashMap::<String, Vec<Sense>>::new();
    for scope in SCOPES {
        let path = root.join(format!(".kittify/glossaries/{scope}.yaml"));
        let seed: Option<Seed> = if path.exists() {
            yaml::read(&path)?
        } else {
            None
        };
        for Term {
            surface,
            definition,
            confidence,
            status,
        } in seed.into_iter().flat_map(|seed| seed.terms).flatten()
        {
            let (file, confidence) = (path.display(), confidence.unwrap_or(1.0));
            ensure!(
                !surface.is_empty() && surface == surface.trim().to_lowercase(),
                "{file}: write {surface:?} in lower case, with no space around it"
            );
            ensure!(
                (0.0..=1.0).contains(&confidence),
                "{file}: give {surface:?} a confidence from 0 to 1"
            );
            let sense = Sense {
                surface,
                scope,
                definition,
                confidence,
            };
            for key in HashSet::from([&*sense.surface, stem(&sense.surface)])
                .into_iter()
                .filter(|_| status == Some(Status::Active))
            {
                index.entry(key.into()).or_default().push(sense.clone());
            }
        }
    }
    Ok(index)
}

fn stem(word: &str) -> &str {
    SUFFIXES
        .iter()
        .filter_map(|suffix| word.strip_suffix(suffix))
        .find(|rest| rest.chars().nth(2).is_some())
        .unwrap_or(word)
}
