//! The current thread's diagram and unknowns.

use std::cell::RefCell;

use crate::diagram::{Diagram, MAX_STEPS};
use crate::table::Table;

#[derive(Default)]
pub struct Store {
    pub diagram: Diagram,
    pub unknowns: Table,
}

thread_local! {
    static STORE: RefCell<Store> = RefCell::default();
}

/// The conditions grew past the limit, so nothing that was worked out can be trusted.
#[derive(Debug, PartialEq, Eq)]
pub struct TooEntangled;

/// Runs `work` with an empty store. Its result must hold no condition, unknown, text or value.
pub fn reason<T>(work: impl FnOnce() -> T) -> Result<T, TooEntangled> {
    reason_within(MAX_STEPS, work)
}

/// Like [`reason`], for work that has a fallback and should give up early.
pub fn reason_within<T>(steps: usize, work: impl FnOnce() -> T) -> Result<T, TooEntangled> {
    let outer = STORE.take();
    with(|store| store.diagram.max_steps = steps.min(MAX_STEPS));
    let result = work();
    if STORE.replace(outer).diagram.has_overflowed() {
        return Err(TooEntangled);
    }
    Ok(result)
}

pub fn with<T>(work: impl FnOnce(&mut Store) -> T) -> T {
    STORE.with_borrow_mut(work)
}
