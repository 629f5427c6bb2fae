//! Which jobs of a workflow run, once a selection has given the filter steps their outputs.

use anyhow::Result;

use crate::args::Names;
use crate::model::{Facts, Fate, Model};
use crate::select::outputs;
use crate::select::selection::Selection;
use crate::workflow::Workflow;
use crate::{github_context, needs};

/// One job, and what a change makes of it.
pub struct Lane {
    pub id: String,
    pub fate: Fate,
    /// The groups that its running depends on, in lower case.
    pub groups: Vec<String>,
}

pub fn of(
    workflow: &Workflow<'_>,
    selection: &Selection<'_>,
    names: &Names,
    event: Option<&str>,
) -> Result<Vec<Lane>> {
    needs::require_sound_graph(workflow)?;
    let filter_steps = 0..workflow.routing.steps.len();
    let facts = Facts {
        step_outputs: filter_steps
            .map(|step| outputs::of_step(selection, step))
            .collect(),
        prose_only: Some(selection.prose_only),
        github: github_context::current(event),
        ..Facts::default()
    };
    let model = Model::new(workflow, facts, names.prose_output());
    let run = model.clean_run(|_| true);
    model.logic.stayed_in_bounds(&workflow.file)?;

    let mut lanes = Vec::new();
    for (job, starts) in workflow.jobs.iter().zip(&run.starts) {
        lanes.push(Lane {
            id: job.id.into(),
            fate: Fate::of(starts),
            groups: workflow.groups_gating(job),
        });
    }
    Ok(lanes)
}
