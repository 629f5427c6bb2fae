//! Owns a child and everything that it starts: a time limit, Ctrl-C, and a bounded view of its output.

use std::collections::VecDeque;
use std::io::Read;
use std::process::{Command, ExitStatus, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use gw_cli::output::{aside, printable};
use gw_cli::style;
use indicatif::ProgressBar;

const KEPT_BYTES: usize = 64 << 10;
const TICK: Duration = Duration::from_millis(100);
const GRACE: Duration = Duration::from_secs(3);
const HEARTBEAT: Duration = Duration::from_secs(30);

pub enum Ending {
    /// Negative for a signal.
    Exited(i32),
    TimedOut(Duration),
    Interrupted,
}

pub struct Supervisor {
    timeout: Duration,
    interrupted: Arc<AtomicBool>,
}

#[derive(Clone, Default)]
struct Tail(Arc<Mutex<VecDeque<u8>>>);

impl Supervisor {
    pub fn new(timeout: Duration) -> Result<Self> {
        let interrupted = Arc::new(AtomicBool::new(false));
        for signal in platform::SIGNALS {
            signal_hook::flag::register(*signal, interrupted.clone())?;
        }
        Ok(Self {
            timeout,
            interrupted,
        })
    }

    pub fn was_interrupted(&self) -> bool {
        self.interrupted.load(Ordering::Relaxed)
    }

    /// How it ended, and the end of its output.
    pub fn run(&self, label: &str, mut command: Command) -> Result<(Ending, String)> {
        if self.was_interrupted() {
            return Ok((Ending::Interrupted, String::new()));
        }
        let (pipe, writer) = std::io::pipe()?;
        platform::in_own_group(
            command
                .stdin(Stdio::null())
                .stdout(writer.try_clone()?)
                .stderr(writer),
        );
        let mut child = command
            .spawn()
            .context("cannot start `sh`; put it on PATH, or run fewer targets")?;
        drop(command);
        let (group, tail) = (child.id(), Tail::default());
        let drained = in_background({
            let tail = tail.clone();
            move || tail.fill_from(pipe)
        });
        let exited = in_background(move || child.wait());
        let ending = self.watch(label, &exited, &tail);
        if !matches!(ending, Ending::Exited(_)) {
            platform::stop(group, false);
            let _ = exited.recv_timeout(GRACE);
        }
        platform::stop(group, true);
        // A daemon that left the group may hold the pipe open for ever.
        let _ = drained.recv_timeout(TICK);
        Ok((ending, tail.text()))
    }

    fn watch(
        &self,
        label: &str,
        exited: &Receiver<std::io::Result<ExitStatus>>,
        tail: &Tail,
    ) -> Ending {
        aside(&style::faint(format!("{label}...")));
        let (started, spinner, mut beats) = (Instant::now(), ProgressBar::new_spinner(), 1);
        let ending = loop {
            if let Ok(status) = exited.recv_timeout(TICK) {
                break Ending::Exited(status.map_or(-1, platform::code));
            } else if self.was_interrupted() {
                break Ending::Interrupted;
            } else if started.elapsed() >= self.timeout {
                break Ending::TimedOut(self.timeout);
            }
            let progress = || {
                format!(
                    "{} s  {:.70}",
                    started.elapsed().as_secs(),
                    printable(tail.text().lines().last().unwrap_or_default())
                )
            };
            if !spinner.is_hidden() {
                spinner.set_message(progress());
            } else if started.elapsed() >= HEARTBEAT * beats {
                aside(&progress());
                beats += 1;
            }
        };
        spinner.finish_and_clear();
        ending
    }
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
        String::from_utf8_lossy(
            self.0
                .lock()
                .unwrap_or_else(PoisonError::into_inner)
                .make_contiguous(),
        )
        .into_owned()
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

    pub fn stop(group: u32, by_force: bool) {
        let _ = Pid::from_raw(group as i32).map(|group| {
            kill_process_group(group, if by_force { Signal::KILL } else { Signal::TERM })
        });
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

    /// There are no groups here, and after an exit the id may be another process's.
    pub fn stop(process: u32, by_force: bool) {
        if !by_force {
            let _ = super::Command::new("taskkill")
                .args(["/T", "/F", "/PID", &process.to_string()])
                .output();
        }
    }

    pub fn code(status: super::ExitStatus) -> i32 {
        status.code().unwrap_or(-1)
    }
}
