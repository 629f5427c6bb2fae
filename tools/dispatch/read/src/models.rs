//! The model catalog, and the model that it advises for an action.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use crate::Profile;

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

#[derive(Debug, Serialize)]
pub struct Recommendation<'a> {
    task_type: &'static str,
    objective: &'a str,
    override_mode: &'a str,
    pub candidates: Vec<Advice<'a>>,
    model_tier: (),
}

#[derive(Debug, Serialize)]
pub struct Advice<'a> {
    pub model_id: &'a str,
    pub source: &'static str,
    score: Option<f64>,
    rationale: Option<&'a str>,
    effort: Option<&'a str>,
}

impl Catalog {
    pub fn load(path: &Path) -> Result<Self> {
        let catalog: Self = gw_files::yaml::read(path)?;
        if let Some(limit) = catalog
            .routing_policy
            .freshness_policy
            .as_ref()
            .and_then(|it| it.max_catalog_age_hours)
        {
            let made: jiff::Timestamp = catalog
                .generated_at
                .parse()
                .with_context(|| format!("fix `generated_at` in {}", path.display()))?;
            let hours = jiff::Timestamp::now().duration_since(made).as_secs_f64() / 3600.0;
            ensure!(
                hours <= limit,
                "{} is over {limit} hours old; generate it again",
                path.display()
            );
        }
        Ok(catalog)
    }

    pub fn recommend<'a>(
        &'a self,
        action: &str,
        profile: &'a Profile,
    ) -> Option<Recommendation<'a>> {
        let (_, task_type) = TASK_TYPES.into_iter().find(|(known, _)| *known == action)?;
        let policy = &self.routing_policy;
        let cap = policy
            .tier_constraints
            .iter()
            .flatten()
            .find(|it| it.task_type == task_type)
            .map_or(Level::Premium, |it| it.max_tier);
        let fitting = self
            .models
            .iter()
            .filter(|model| model.cost.tier <= cap)
            .filter_map(|model| {
                let fit = model
                    .task_fit
                    .iter()
                    .find(|fit| fit.task_type == task_type)?;
                Some((model, fit, policy.weights.score(model, fit)))
            });
        let rank = |(_, fit, score): &(&Model, &Fit, f64)| {
            (
                if policy.objective == "quality_first" {
                    fit.score
                } else {
                    0.0
                },
                *score,
            )
        };
        let best = fitting.reduce(|best, next| {
            if rank(&next) > rank(&best) {
                next
            } else {
                best
            }
        });
        let from_catalog = best.map(|(model, fit, score)| Advice {
            model_id: &model.id,
            source: "catalog",
            score: Some(score),
            rationale: fit.rationale.as_deref(),
            effort: None,
        });
        let from_profile = profile.model.as_deref().map(|model_id| Advice {
            model_id,
            source: "profile",
            score: None,
            rationale: None,
            effort: profile.effort.as_deref(),
        });
        let candidates: Vec<_> = from_catalog.into_iter().chain(from_profile).collect();
        (!candidates.is_empty()).then(|| Recommendation {
            task_type,
            objective: &policy.objective,
            override_mode: &policy.override_policy.mode,
            candidates,
            model_tier: (),
        })
    }
}

impl Weights {
    fn score(&self, model: &Model, fit: &Fit) -> f64 {
        let pick = |level: Option<Level>, values: [f64; 4]| {
            level.map_or(0.5, |level| values[level as usize])
        };
        let (less_is_better, more_is_better) = ([1.0, 0.66, 0.33, 0.0], [0.33, 0.66, 1.0, 1.0]);
        self.quality * fit.score
            + self.cost * pick(Some(model.cost.tier), less_is_better)
            + self.risk * pick(fit.confidence, more_is_better)
            + self.latency * pick(model.latency_tier, less_is_better)
    }
}
