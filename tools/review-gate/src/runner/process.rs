//! Owns a child and everything that it starts: a time limit, Ctrl-C, and a bounded view of its output.

use std::collections::VecDeque;
use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver};
use std::sync::{Arc, LazyLock, Mutex, Once, PoisonError};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use gw_cli::output::{aside, clipped, printable};
use gw_cli::style;
use indicatif::ProgressBar;

use crate::runner::group::{self, ProcessGroup};
use crate::runner::private_values::PrivateValues;

const KEPT_BYTES: usize = 64 << 10;
pub const TICK: Duration = Duration::from_millis(50);
/// How long fixtures may take to tear down, after Ctrl-C and after the time limit.
const GRACE_AFTER_INTERRUPT: Duration = Duration::from_secs(60);
const GRACE_AFTER_TIMEOUT: Duration = Duration::from_secs(10);
/// Without a terminal, progress is one line this often.
const HEARTBEAT: Duration = Duration::from_secs(30);

pub enum Ending {
    /// The status is negative if a signal ended the process.
    Exited(i32),
    TimedOut(Duration),
    Interrupted,
}

pub struct Finished {
    pub ending: Ending,
    /// The end of what the process printed, on either stream.
    pub output: String,
}

/// This is set by the first signal, and stays so.
static INTERRUPTED: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);
/// This is set by every signal, and cleared to notice the next one.
static SIGNALLED: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);

pub fn was_interrupted() -> bool {
    INTERRUPTED.load(Ordering::Relaxed)
}

pub fn forget_interruption() {
    INTERRUPTED.store(false, Ordering::Relaxed);
}

/// Until a child has been started, a signal can simply end the program.
pub fn catch_signals() {
    static CAUGHT: Once = Once::new();
    CAUGHT.call_once(|| {
        for signal in group::SIGNALS {
            for flag in [&INTERRUPTED, &SIGNALLED] {
                // This fails only for a signal that cannot be caught, which none of these is.
                let _ = signal_hook::flag::register(*signal, Arc::clone(flag));
            }
        }
    });
}

pub struct Supervision<'a> {
    /// What the progress line calls the command.
    pub label: &'a str,
    pub timeout: Option<Duration>,
    pub private_values: &'a PrivateValues,
    /// Each copy of pytest that takes a snapshot holds the lock of a file in this folder. It may outlive the command.
    pub copies: Option<PathBuf>,
}

/// The last bytes of a process's output, shared with the thread that reads it.
#[derive(Clone, Default)]
struct Tail(Arc<Mutex<VecDeque<u8>>>);

impl Supervision<'_> {
    /// Runs the command to its end, showing its progress and calling `look` every so often.
    pub fn run(&self, mut command: Command, look: impl FnMut()) -> Result<Finished> {
        catch_signals();
        if was_interrupted() {
            return Ok(Finished {
                ending: Ending::Interrupted,
                output: String::new(),
            });
        }
        let (pipe, writer) = std::io::pipe()?;
        command
            .stdin(Stdio::null())
            .stdout(writer.try_clone()?)
            .stderr(writer);
        // This takes the command, which holds the pipe's writing end, so that the reader can finish.
        let (group, mut child) = ProcessGroup::start(command)
            .context("cannot start `sh`; put it on PATH, or run fewer targets")?;

        let tail = Tail::default();
        let filled_tail = tail.clone();
        let drained = in_background(move || filled_tail.fill_from(pipe));
        let copies = self.copies.clone();
        let exited = in_background(move || {
            let status = child.wait()?;
            if let Some(folder) = copies {
                wait_for_locks(&folder);
            }
            Ok(status)
        });
        let ending = self.watch(&exited, &tail, look);
        if !matches!(ending, Ending::Exited(_)) {
            let_tear_down(&group, &ending, &exited, &drained);
        }
        #[cfg_attr(windows, expect(clippy::drop_non_drop))]
        drop(group);
        // A daemon that left the group may hold the pipe open for ever.
        let _ = drained.recv_timeout(2 * TICK);
        Ok(Finished {
            ending,
            output: self.text_of(&tail),
        })
    }

    fn watch(
        &self,
        exited: &Receiver<std::io::Result<ExitStatus>>,
        tail: &Tail,
        mut look: impl FnMut(),
    ) -> Ending {
        if !self.label.is_empty() {
            aside(&style::faint(format!("{}...", self.label)));
        }
        let started = Instant::now();
        let spinner = ProgressBar::new_spinner();
        let mut next_heartbeat = HEARTBEAT;
        let ending = loop {
            if let Ok(status) = exited.recv_timeout(TICK) {
                break Ending::Exited(status.map_or(-1, group::exit_code));
            } else if was_interrupted() {
                break Ending::Interrupted;
            } else if let Some(limit) = self.timeout.filter(|it| started.elapsed() >= *it) {
                break Ending::TimedOut(limit);
            }
            look();
            if !spinner.is_hidden() {
                spinner.set_message(self.progress(started, tail));
            } else if started.elapsed() >= next_heartbeat {
                aside(&self.progress(started, tail));
                next_heartbeat += HEARTBEAT;
            }
        };
        spinner.finish_and_clear();
        ending
    }

    /// The time so far, and the last line of the output.
    fn progress(&self, started: Instant, tail: &Tail) -> String {
        let output = self.text_of(tail);
        let last_line = printable(output.lines().last().unwrap_or_default());
        format!(
            "{} s  {}",
            started.elapsed().as_secs(),
            clipped(&last_line, 80)
        )
    }

    fn text_of(&self, tail: &Tail) -> String {
        let mut text = tail.text();
        self.private_values.scrub(&mut text);
        text
    }
}

/// Stops the tests as Ctrl-C stops plain pytest, and waits for them. Another signal ends the wait.
///
/// A wrapper script may die at once while pytest tears down, so the output must have ended too.
fn let_tear_down<T>(
    group: &ProcessGroup,
    ending: &Ending,
    exited: &Receiver<T>,
    drained: &Receiver<()>,
) {
    let grace = match ending {
        Ending::Interrupted => {
            aside("waiting for the tests to tear down; Ctrl-C again kills them");
            GRACE_AFTER_INTERRUPT
        }
        _ => GRACE_AFTER_TIMEOUT,
    };
    SIGNALLED.store(false, Ordering::Relaxed);
    group.interrupt();
    let deadline = Instant::now() + grace;
    let may_wait = || Instant::now() < deadline && !SIGNALLED.load(Ordering::Relaxed);
    while may_wait() && exited.recv_timeout(TICK).is_err() {}
    while may_wait() && drained.recv_timeout(TICK).is_err() {}
}

/// If a test has removed the folder, reading the events beside it reports that.
fn wait_for_locks(folder: &Path) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let _ = File::open(entry.path()).and_then(|file| file.lock_shared());
    }
}

pub fn in_background<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> Receiver<T> {
    let (sender, receiver) = mpsc::channel();
    std::thread::spawn(move || sender.send(work()));
    receiver
}

impl Tail {
    fn fill_from(&self, mut pipe: impl Read) {
        let mut chunk = [0; 1 << 14];
        while let Ok(length @ 1..) = pipe.read(&mut chunk) {
            let mut kept = self.0.lock().unwrap_or_else(PoisonError::into_inner);
            kept.extend(&chunk[..length]);
            let excess = kept.len().saturating_sub(KEPT_BYTES);
            kept.drain(..excess);
        }
    }

    fn text(&self) -> String {
        let mut kept = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let is_cut = kept.len() == KEPT_BYTES;
        let text = String::from_utf8_lossy(kept.make_contiguous());
        // The first line has lost its start, which may have been half of a secret.
        match text.split_once('\n') {
            Some((_, whole_lines)) if is_cut => whole_lines.to_owned(),
            _ => text.into_owned(),
        }
    }
}
