//! The `ops` commands: `complete`, `list`, `sweep` and `run`.

use std::io;
use std::path::Path;
use std::process::{Command, ExitStatus};
use std::sync::Arc;

use anyhow::{Context, Result};
use gw_cli::output::{count, printable};
use gw_cli::{Outcome, output};
use serde_json::Value;

use crate::args::{Cli, CompleteArgs, OpsCommand, RoutingArgs};
use crate::failure::Failure;
use crate::ledger::Ledger;
use crate::ledger::op::Op;
use crate::router::Router;
use crate::{json, text};

pub fn run(root: &Path, command: &OpsCommand, cli: &Cli) -> Result<Outcome, Failure> {
    let ledger = Ledger::new(root, cli);
    match command {
        OpsCommand::Complete(args) => {
            let answer = ledger.complete(args)?;
            let text = format!("Closed {} as {}.\n", args.invocation_id, args.outcome);
            print(cli, &answer, &text)?;
        }
        OpsCommand::List {
            profile,
            limit,
            open,
        } => {
            let ops: Vec<Op> = ledger
                .newest_first()?
                .filter(|op| profile.as_ref().is_none_or(|id| op.has_profile(id)))
                .filter(|op| !open || op.is_open())
                .take(*limit)
                .collect();
            let answer = ops.iter().map(Op::to_json).collect();
            print(cli, &answer, &listing(&ops))?;
        }
        OpsCommand::Sweep { threshold, .. } => {
            let sweep = ledger.sweep(*threshold)?;
            let text = format!(
                "Closed {} as abandoned; {} still fresh.\n",
                count(sweep.closed_count(), "Op"),
                sweep.fresh_count()
            );
            print(cli, &sweep.to_json(), &text)?;
        }
        OpsCommand::Run {
            request,
            command,
            routing,
        } => return run_as_op(root, &ledger, request, command, routing),
    }
    Ok(Outcome::Pass)
}

/// Prints whichever form of an answer the user asked for.
fn print(cli: &Cli, as_json: &Value, as_text: &str) -> Result<()> {
    if cli.common.json {
        json::print(as_json)
    } else {
        output::text(as_text)
    }
}

fn listing(ops: &[Op]) -> String {
    if ops.is_empty() {
        return "No Ops.\n".into();
    }
    let mut rows = Vec::new();
    for op in ops {
        rows.push([
            op.id.to_string(),
            // The first 16 characters of a timestamp reach to the minute.
            format!("{:.16}", op.text("started_at").unwrap_or_default()),
            op.outcome().unwrap_or("open").into(),
            op.text("profile_id").unwrap_or_default().into(),
            format!("{:.60}", op.text("request_text").unwrap_or_default()),
        ]);
    }
    text::table(&rows)
}

/// Opens an Op, runs the command, closes the Op and exits as the command did.
///
/// Stdout belongs to the command, so what is said here goes to stderr.
fn run_as_op(
    root: &Path,
    ledger: &Ledger<'_>,
    request: &str,
    command: &[String],
    routing: &RoutingArgs,
) -> Result<Outcome, Failure> {
    let router = Router::load(root, routing)?;
    // Ctrl-C reaches the command too, and this process must outlive it to close the Op. The handler
    // sets a flag that nothing reads.
    signal_hook::flag::register(signal_hook::consts::SIGINT, Arc::default())
        .context("cannot handle Ctrl-C; try again")?;
    let opened = router.open(request, ledger)?;
    let id = &opened.id;
    let winner = &opened.plan.route.winner;
    let (program, args) = command.split_first().context("name a command after `--`")?;
    output::aside(&format!(
        "Opened {id} for {}.",
        printable(&winner.profile.id)
    ));

    let status = Command::new(program)
        .args(args)
        .env("DISPATCH_ID", id)
        .env("DISPATCH_PROFILE", &winner.profile.id)
        .env("DISPATCH_ACTION", winner.action)
        .env("DISPATCH_CONTEXT", &opened.plan.context.text)
        .status();

    let closing = ledger.complete(&CompleteArgs {
        invocation_id: id.clone(),
        outcome: outcome_of(&status).into(),
        ..CompleteArgs::default()
    });
    // The command may have closed its own Op, to add evidence.
    if let Err(failure) = closing
        && failure.body["error"] != "already_closed"
    {
        return Err(failure);
    }
    output::aside(&format!("Closed {id}."));

    let status = status.with_context(|| format!("cannot start {program}; check its name"))?;
    // A command that a signal killed has no exit code.
    std::process::exit(status.code().unwrap_or(1))
}

/// Returns the outcome to record for a command that succeeded, failed or was killed.
fn outcome_of(status: &io::Result<ExitStatus>) -> &'static str {
    match status {
        Ok(status) if status.success() => "done",
        Ok(status) if status.code().is_none() => "abandoned",
        Ok(_) | Err(_) => "failed",
    }
}
