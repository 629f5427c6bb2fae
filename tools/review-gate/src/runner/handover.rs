//! Passes a running pytest's snapshot out, and the tests that it is to run back in.

use std::fs;
use std::sync::mpsc::{Receiver, Sender};

use gw_impact::{Memory, Targets};

use crate::runner::events;
use crate::runner::plugin::{self, Outputs};

pub struct Handover {
    pub memory: Sender<Vec<Memory>>,
    pub selection: Receiver<Targets>,
}

impl Handover {
    /// Returns itself again if the snapshot is not there yet.
    pub(super) fn look(self, left: &Outputs) -> Option<Self> {
        let mut marks = fs::read_dir(&left.marks).into_iter().flatten().flatten();
        if !marks.any(|mark| {
            mark.file_name()
                .as_encoded_bytes()
                .starts_with(b"snapshot-")
        }) {
            return Some(self);
        }
        let so_far = events::read(&left.events, None)
            .ok()
            .flatten()
            .unwrap_or_default();
        let _ = self.memory.send(so_far.observed.memory);
        let tests = self.selection.recv().unwrap_or_default();
        // This fails only if the tests have removed the folder, which the run's end reports.
        let _ = plugin::write_selection(&left.selection, &tests);
        None
    }
}
