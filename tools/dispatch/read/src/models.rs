//! Spec Kitty's catalog of language models, and the model that it advises for an action.

use std::fmt;
use std::path::Path;

use anyhow::{Context, Result, bail};
use serde::{Deserialize, Serialize};

use crate::profile::Profile;

/// Each action, with the task type that the catalog knows it by. Other actions get no advice.
const TASK_TYPES: [(&str, &str); 11] = [
    ("implement", "code-implementation"),
    ("generate", "code-generation"),
    ("review", "code-review"),
    ("audit", "quality-audit"),
    ("plan", "planning"),
    ("design", "design"),
    ("synthesize", "synthesis"),
    ("analyze", "analysis"),
    ("curate", "curation"),
    ("classify", "classification"),
    ("coordinate", "coordination"),
];

/// The score for a level that the catalog leaves out.
const UNKNOWN_LEVEL_SCORE: f64 = 0.5;
const SECONDS_PER_HOUR: f64 = 3600.0;

#[derive(Deserialize)]
pub(crate) struct Catalog {
    generated_at: String,
    models: Vec<Model>,
    routing_policy: Policy,
}

#[derive(Deserialize)]
struct Model {
    id: String,
    cost: Cost,
    latency_tier: Option<Level>,
    #[serde(default)]
    task_fit: Vec<Fit>,
}

#[derive(Deserialize)]
struct Cost {
    tier: Level,
}

#[derive(Clone, Copy, Deserialize, PartialEq, Eq, PartialOrd, Ord)]
#[serde(rename_all = "snake_case")]
enum Level {
    Low,
    Medium,
    High,
    Premium,
}

/// How well a model does one type of task.
#[derive(Deserialize)]
struct Fit {
    task_type: String,
    score: f64,
    confidence: Option<Level>,
    rationale: Option<String>,
}

#[derive(Deserialize)]
struct Policy {
    objective: String,
    weights: Weights,
    tier_constraints: Option<Vec<Constraint>>,
    override_policy: OverridePolicy,
    freshness_policy: Option<Freshness>,
}

#[derive(Deserialize)]
struct Weights {
    quality: f64,
    cost: f64,
    risk: f64,
    latency: f64,
}

/// The most that a model may cost for one type of task.
#[derive(Deserialize)]
struct Constraint {
    task_type: String,
    max_tier: Level,
}

#[derive(Deserialize)]
struct OverridePolicy {
    mode: String,
}

#[derive(Deserialize)]
struct Freshness {
    max_catalog_age_hours: Option<f64>,
}

/// The models that are advised for a request. The fields are the keys of Spec Kitty's JSON.
#[derive(Debug, Serialize)]
pub struct Recommendation<'a> {
    task_type: &'static str,
    objective: &'a str,
    override_mode: &'a str,
    pub candidates: Vec<Advice<'a>>,
    /// This is always null. The key is there for readers that expect it.
    model_tier: (),
}

#[derive(Debug, Serialize)]
pub struct Advice<'a> {
    pub model_id: &'a str,
    pub source: AdviceSource,
    score: Option<f64>,
    rationale: Option<&'a str>,
    effort: Option<&'a str>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum AdviceSource {
    Catalog,
    Profile,
}

impl fmt::Display for AdviceSource {
    /// Writes the same name as the JSON has.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// Ranks are compared by their first field, and then by their second.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
struct Rank {
    /// This is the model's fit for the task if the policy puts quality first, and zero otherwise.
    quality: f64,
    weighted_score: f64,
}

impl Catalog {
    /// Reads a catalog, and refuses one that is older than its own policy allows.
    pub fn load(path: &Path) -> Result<Self> {
        let catalog: Self = gw_files::yaml::read(path)?;
        if let Some(freshness) = &catalog.routing_policy.freshness_policy
            && let Some(max_hours) = freshness.max_catalog_age_hours
        {
            let file = path.display();
            let generated_at: jiff::Timestamp = catalog
                .generated_at
                .parse()
                .with_context(|| format!("fix `generated_at` in {file}"))?;
            let age = jiff::Timestamp::now().duration_since(generated_at);
            let is_fresh = age.as_secs_f64() / SECONDS_PER_HOUR <= max_hours;
            if !is_fresh {
                bail!("{file} is over {max_hours} hours old; generate it again");
            }
        }
        Ok(catalog)
    }

    /// Lists the catalog's best model for the action, and then the profile's own. Returns `None` if
    /// the action has no task type, or if neither has a model to offer.
    pub fn recommend<'a>(
        &'a self,
        action: &str,
        profile: &'a Profile,
    ) -> Option<Recommendation<'a>> {
        let (_, task_type) = TASK_TYPES.into_iter().find(|(known, _)| *known == action)?;
        let mut candidates = Vec::new();
        if let Some(advice) = self.best_model(task_type) {
            candidates.push(advice);
        }
        if let Some(model_id) = &profile.model {
            candidates.push(Advice {
                model_id,
                source: AdviceSource::Profile,
                score: None,
                rationale: None,
                effort: profile.effort.as_deref(),
            });
        }
        if candidates.is_empty() {
            return None;
        }
        Some(Recommendation {
            task_type,
            objective: &self.routing_policy.objective,
            override_mode: &self.routing_policy.override_policy.mode,
            candidates,
            model_tier: (),
        })
    }

    /// Picks among the models that fit the task and cost no more than the policy allows. Of equals,
    /// the first in the catalog wins.
    fn best_model(&self, task_type: &str) -> Option<Advice<'_>> {
        let max_cost = self.routing_policy.max_cost(task_type);
        let mut best = None;
        let mut best_rank = None;
        for model in &self.models {
            if model.cost.tier > max_cost {
                continue;
            }
            let Some(fit) = model.task_fit.iter().find(|fit| fit.task_type == task_type) else {
                continue;
            };
            let rank = self.routing_policy.rank(model, fit);
            if best_rank.is_none_or(|best_rank| rank > best_rank) {
                best_rank = Some(rank);
                best = Some(Advice {
                    model_id: &model.id,
                    source: AdviceSource::Catalog,
                    score: Some(rank.weighted_score),
                    rationale: fit.rationale.as_deref(),
                    effort: None,
                });
            }
        }
        best
    }
}

impl Policy {
    fn max_cost(&self, task_type: &str) -> Level {
        for constraint in self.tier_constraints.as_deref().unwrap_or_default() {
            if constraint.task_type == task_type {
                return constraint.max_tier;
            }
        }
        Level::Premium
    }

    fn rank(&self, model: &Model, fit: &Fit) -> Rank {
        let weights = &self.weights;
        let weighted_score = weights.quality * fit.score
            + weights.cost * lower_is_better(Some(model.cost.tier))
            + weights.risk * higher_is_better(fit.confidence)
            + weights.latency * lower_is_better(model.latency_tier);
        let quality = match self.objective.as_str() {
            "quality_first" => fit.score,
            _ => 0.0,
        };
        Rank {
            quality,
            weighted_score,
        }
    }
}

/// Scores a cost or a latency from 0 to 1.
fn lower_is_better(level: Option<Level>) -> f64 {
    match level {
        Some(Level::Low) => 1.0,
        Some(Level::Medium) => 0.66,
        Some(Level::High) => 0.33,
        Some(Level::Premium) => 0.0,
        None => UNKNOWN_LEVEL_SCORE,
    }
}

/// Scores a confidence from 0 to 1.
fn higher_is_better(level: Option<Level>) -> f64 {
    match level {
        Some(Level::Low) => 0.33,
        Some(Level::Medium) => 0.66,
        Some(Level::High | Level::Premium) => 1.0,
        None => UNKNOWN_LEVEL_SCORE,
    }
}
