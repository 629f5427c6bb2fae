//! Hands events to a command of the user's. A failure is logged, and never fails the call.

use std::io::{Seek, Write};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Result, bail, ensure};
use gw_cli::output;
use gw_files::journal;
use serde_json::{Value, json};

use super::Ledger;
use super::event::now;
use crate::json;

const TIME_LIMIT: Duration = Duration::from_secs(5);
const POLL_INTERVAL: Duration = Duration::from_millis(2);
const ERROR_LOG: &str = "kitty-ops/propagation-errors.jsonl";

impl Ledger<'_> {
    /// Hands a `started` or `completed` event to the command of `--propagate-to`, if there is one.
    pub(super) fn propagate(&self, event: &Value) {
        let Some(script) = self.propagate_to else {
            return;
        };
        let Err(error) = run_script(script, &json::line(&message_for(event))) else {
            return;
        };
        let entry = json!({
            "invocation_id": event["invocation_id"],
            "event": event["event"],
            "error": error.to_string(),
            "at": now(),
        });
        let _ = journal::append(&self.root.join(ERROR_LOG), &json::line(&entry));
        output::warning(&format!("--propagate-to failed ({error}); see {ERROR_LOG}"));
    }
}

/// Returns the event as it is sent, with an `event_type` in place of its `event` key.
fn message_for(event: &Value) -> Value {
    let event_type = if event["event"] == "started" {
        "ProfileInvocationStarted"
    } else {
        "ProfileInvocationCompleted"
    };
    let mut message = event.clone();
    if let Some(fields) = message.as_object_mut() {
        fields.shift_remove("event");
    }
    message["event_type"] = event_type.into();
    message
}

/// Runs a shell command with `input` on its stdin, and kills it at the time limit.
fn run_script(script: &str, input: &str) -> Result<()> {
    // The input is a file, because writing to a pipe would block if the command does not read it.
    let mut stdin = tempfile::tempfile()?;
    stdin.write_all(input.as_bytes())?;
    stdin.rewind()?;
    let mut child = Command::new(gw_files::posix_shell::program())
        .args(["-c", script])
        .stdin(stdin)
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()?;
    let started = Instant::now();
    while started.elapsed() < TIME_LIMIT {
        if let Some(status) = child.try_wait()? {
            ensure!(status.success(), "{status}");
            return Ok(());
        }
        std::thread::sleep(POLL_INTERVAL);
    }
    child.kill()?;
    child.wait()?;
    bail!("it took over {} s", TIME_LIMIT.as_secs())
}
