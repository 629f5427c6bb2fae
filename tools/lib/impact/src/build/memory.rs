//! Chooses what the new map keeps of memory.

use crate::build::inputs::Inputs;
use crate::leftovers::UsualLeftovers;
use crate::memory::Memory;
use crate::timeline::PastTimelines;
use crate::unusable::Unusable;

/// Every run collects the whole suite, so the newest snapshot stands for all of it.
pub fn at_start(inputs: &Inputs<'_>) -> Result<Vec<Memory>, Unusable> {
    let mut memory = inputs.recording.memory.clone();
    let Some(earlier) = &inputs.earlier else {
        return Ok(memory);
    };
    let recorded = earlier.map.memory()?;
    for known in [earlier.head_memory, &recorded] {
        if memory.is_empty() {
            memory = known.to_vec();
        }
        for (session, known) in memory.iter_mut().zip(known) {
            session.learn_from(known);
        }
    }
    Ok(memory)
}

pub fn usual_leftovers(inputs: &Inputs<'_>) -> Result<UsualLeftovers, Unusable> {
    let mut usual = match &inputs.earlier {
        Some(earlier) => earlier.map.usual_leftovers()?,
        None => UsualLeftovers::default(),
    };
    usual.add_run(&inputs.recording.leftovers);
    for run in &inputs.recording.superseded {
        usual.add_superseded(&run.tests, &run.leftovers);
    }
    Ok(usual)
}

pub fn past_timelines(inputs: &Inputs<'_>) -> Result<PastTimelines, Unusable> {
    let timelines = &inputs.recording.timelines;
    let Some(earlier) = &inputs.earlier else {
        return Ok(PastTimelines::of_full_recording(timelines));
    };
    let tests = earlier.map.tests.iter().map(|it| earlier.map.target_of(it));
    let outdated = Vec::from_iter(tests.filter(|it| earlier.outdated.holds(it)));
    let mut past = earlier.map.past_timelines()?;
    past.forget(&outdated, timelines);
    past.add(timelines);
    for run in &inputs.recording.superseded {
        past.add(&run.timelines);
    }
    Ok(past)
}
