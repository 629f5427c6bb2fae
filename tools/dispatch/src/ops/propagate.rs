//! Hands events to a command of the user's. A failure is logged, and never fails the call.

use std::io::{Seek, Write};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Result, bail, ensure};
use gw_cli::output;
use gw_files::journal;
use serde_json::{Value, json};

use super::ledger::{Ledger, now};
use crate::json;

const LIMIT: Duration = Duration::from_secs(5);
const LOG: &str = "kitty-ops/propagation-errors.jsonl";

impl Ledger<'_> {
    pub(super) fn propagate(&self, event: &Value) {
        let Some(script) = self.propagate_to else {
            return;
        };
        let mut message = event.clone();
        message
            .as_object_mut()
            .map(|fields| fields.shift_remove("event"));
        message["event_type"] = if event["event"] == "started" {
            "ProfileInvocationStarted"
        } else {
            "ProfileInvocationCompleted"
        }
        .into();
        if let Err(error) = hand_over(script, &json::line(&message)) {
            let entry = json!({"invocation_id": event["invocation_id"], "event": event["event"], "error": error.to_string(), "at": now()});
            let _ = journal::append(&self.root.join(LOG), &json::line(&entry));
            output::warning(&format!("--propagate-to failed ({error}); see {LOG}"));
        }
    }
}

/// Through a file, since a pipe would block on a command that does not read.
fn hand_over(script: &str, line: &str) -> Result<()> {
    let mut stdin = tempfile::tempfile()?;
    stdin.write_all(line.as_bytes())?;
    stdin.rewind()?;
    let mut child = Command::new("sh")
        .args(["-c", script])
        .stdin(stdin)
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()?;
    let started = Instant::now();
    while started.elapsed() < LIMIT {
        if let Some(status) = child.try_wait()? {
            ensure!(status.success(), "{status}");
            return Ok(());
        }
        std::thread::sleep(Duration::from_millis(2));
    }
    child.kill().and_then(|()| child.wait())?;
    bail!("it took over {} s", LIMIT.as_secs())
}
