//! A run whose output the user sees as it comes, and whose debugger they can type into.

use std::process::Command;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock};

use anyhow::{Context, Result};
use gw_impact::Target;
use signal_hook::consts::SIGTERM;

use crate::runner::group;
use crate::runner::process::{self, Ending, Finished, TICK};

/// This is from `pytest.ExitCode`.
const INTERRUPTED: i32 = 2;

/// Why the run that reports to the user has their terminal. Any other run of the command is silent.
#[derive(Clone)]
pub enum Terminal {
    /// It may stop in a debugger. Its output goes to stderr, since stdout is for the gate's answer.
    ForDebugger,
    /// It stands in for the user's own `pytest`, so its output and its `-x` are pytest's own.
    AsPytest {
        /// These tests run ahead of the others.
        first: Vec<Target>,
    },
}

static TERMINATED: LazyLock<Arc<AtomicBool>> = LazyLock::new(|| {
    let flag = Arc::default();
    // This fails only for a signal that cannot be caught.
    let _ = signal_hook::flag::register(SIGTERM, Arc::clone(&flag));
    flag
});

impl Terminal {
    /// The command stays in this program's process group, since only that may read the terminal. So
    /// Ctrl-C reaches it directly.
    pub(super) fn run(&self, mut command: Command, mut look: impl FnMut()) -> Result<Finished> {
        process::catch_signals();
        let terminated = Arc::clone(&TERMINATED);
        if matches!(self, Self::ForDebugger) {
            command.stdout(std::io::stderr());
        }
        let mut child = command
            .spawn()
            .context("cannot start `sh`; put it on PATH")?;
        let id = child.id();
        let exited = process::in_background(move || child.wait());
        let code = loop {
            if let Ok(status) = exited.recv_timeout(TICK) {
                break status.map_or(-1, group::exit_code);
            }
            if terminated.swap(false, Ordering::Relaxed) {
                group::interrupt_process(id);
            }
            look();
        };
        // A debugger takes Ctrl-C as an order to stop, after which the run can go on.
        if (0..INTERRUPTED).contains(&code) {
            process::forget_interruption();
        }
        Ok(Finished {
            ending: Ending::Exited(code),
            output: String::new(),
        })
    }
}
