//! Owns a child and everything that it starts: a time limit, Ctrl-C, and a bounded view of its output.

use std::collections::VecDeque;
use std::io::Read;
use std::process::{Command, ExitStatus, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver};
use std::sync::{Arc, LazyLock, Mutex, PoisonError};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use gw_cli::output::{aside, printable};
use gw_cli::style;
use indicatif::ProgressBar;

const KEPT_BYTES: usize = 64 << 10;
const TICK: Duration = Duration::from_millis(100);
/// How long a process may take to end by itself once it is asked to.
const GRACE: Duration = Duration::from_secs(3);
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

/// Every supervisor of the process goes by this one flag.
static INTERRUPTED: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);

pub struct Supervisor {
    timeout: Duration,
}

/// The last bytes of a process's output, shared with the thread that reads it.
#[derive(Clone, Default)]
struct Tail(Arc<Mutex<VecDeque<u8>>>);

impl Supervisor {
    pub fn new(timeout: Duration) -> Result<Self> {
        for signal in platform::SIGNALS {
            signal_hook::flag::register(*signal, INTERRUPTED.clone())?;
        }
        Ok(Self { timeout })
    }

    pub fn was_interrupted(&self) -> bool {
        INTERRUPTED.load(Ordering::Relaxed)
    }

    /// Runs the command to its end, showing `label` and its progress meanwhile.
    pub fn run(&self, label: &str, mut command: Command) -> Result<Finished> {
        if self.was_interrupted() {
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
        platform::in_own_group(&mut command);
        let mut child = command
            .spawn()
            .context("cannot start `sh`; put it on PATH, or run fewer targets")?;
        // The command holds the pipe's writing end, which must close for the reader to finish.
        drop(command);

        let group = child.id();
        let tail = Tail::default();
        let filled_tail = tail.clone();
        let drained = in_background(move || filled_tail.fill_from(pipe));
        let exited = in_background(move || child.wait());
        let ending = self.watch(label, &exited, &tail);
        if !matches!(ending, Ending::Exited(_)) {
            platform::ask_to_stop(group);
            let _ = exited.recv_timeout(GRACE);
        }
        platform::kill(group);
        // A daemon that left the group may hold the pipe open for ever.
        let _ = drained.recv_timeout(TICK);
        Ok(Finished {
            ending,
            output: tail.text(),
        })
    }

    fn watch(
        &self,
        label: &str,
        exited: &Receiver<std::io::Result<ExitStatus>>,
        tail: &Tail,
    ) -> Ending {
        if !label.is_empty() {
            aside(&style::faint(format!("{label}...")));
        }
        let started = Instant::now();
        let spinner = ProgressBar::new_spinner();
        let mut next_heartbeat = HEARTBEAT;
        let ending = loop {
            if let Ok(status) = exited.recv_timeout(TICK) {
                break Ending::Exited(status.map_or(-1, platform::code));
            } else if self.was_interrupted() {
                break Ending::Interrupted;
            } else if started.elapsed() >= self.timeout {
                break Ending::TimedOut(self.timeout);
            }
            if !spinner.is_hidden() {
                spinner.set_message(progress(started, tail));
            } else if started.elapsed() >= next_heartbeat {
                aside(&progress(started, tail));
                next_heartbeat += HEARTBEAT;
            }
        };
        spinner.finish_and_clear();
        ending
    }
}

/// The time so far, and the last line of the output.
fn progress(started: Instant, tail: &Tail) -> String {
    let output = tail.text();
    let last_line = printable(output.lines().last().unwrap_or_default());
    format!("{} s  {last_line:.70}", started.elapsed().as_secs())
}

fn in_background<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> Receiver<T> {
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
        String::from_utf8_lossy(kept.make_contiguous()).into_owned()
    }
}

#[cfg(unix)]
mod platform {
    use std::os::unix::process::{CommandExt, ExitStatusExt};

    use rustix::process::{Pid, Signal, kill_process_group};
    use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};

    pub const SIGNALS: &[i32] = &[SIGINT, SIGTERM, SIGHUP];

    pub fn in_own_group(command: &mut super::Command) {
        command.process_group(0);
    }

    pub fn ask_to_stop(group: u32) {
        signal(group, Signal::TERM);
    }

    pub fn kill(group: u32) {
        signal(group, Signal::KILL);
    }

    /// This fails if the group is gone already, which is what was wanted.
    fn signal(group: u32, signal: Signal) {
        if let Some(group) = Pid::from_raw(group as i32) {
            let _ = kill_process_group(group, signal);
        }
    }

    pub fn code(status: super::ExitStatus) -> i32 {
        status
            .code()
            .unwrap_or_else(|| -status.signal().unwrap_or(1))
    }
}

#[cfg(not(unix))]
mod platform {
    pub const SIGNALS: &[i32] = signal_hook::consts::TERM_SIGNALS;

    pub fn in_own_group(_: &mut super::Command) {}

    pub fn ask_to_stop(process: u32) {
        let _ = super::Command::new("taskkill")
            .args(["/T", "/F", "/PID", &process.to_string()])
            .output();
    }

    /// There are no groups here, and after an exit the id may be another process's.
    pub fn kill(_process: u32) {}

    pub fn code(status: super::ExitStatus) -> i32 {
        status.code().unwrap_or(-1)
    }
}
