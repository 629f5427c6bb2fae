//! The `ops` commands.

mod close;
mod git;
mod ledger;
mod open;
mod propagate;
mod whole_file;

use std::path::Path;
use std::process::Command;
use std::sync::Arc;

use anyhow::Context;
use gw_cli::output::{count, printable};
use gw_cli::{Outcome, output};
pub use ledger::Ledger;
use serde_json::{Value, json};

use crate::args::{Cli, CompleteArgs, OpsCommand, RoutingArgs};
use crate::failure::Failure;
use crate::request::Router;
use crate::{json, text};

pub fn run(root: &Path, command: &OpsCommand, cli: &Cli) -> Result<Outcome, Failure> {
    let ledger = Ledger::new(root, cli);
    let (answer, shown) = match command {
        OpsCommand::Complete(args) => (
            ledger.complete(args)?,
            format!("Closed {} as {}.\n", args.invocation_id, args.outcome),
        ),
        OpsCommand::List {
            profile,
            limit,
            open,
        } => {
            let wanted = |op: &Value| {
                profile.as_ref().is_none_or(|id| op["profile_id"] == **id)
                    && (!open || op["status"] == "open")
            };
            let ops: Vec<Value> = ledger.newest_first()?.filter(wanted).take(*limit).collect();
            let shown = listing(&ops);
            (ops.into(), shown)
        }
        OpsCommand::Sweep { threshold, .. } => {
            let swept = ledger.sweep(*threshold)?;
            let number = |key: &str| swept[key].as_u64().unwrap_or_default() as usize;
            let shown = format!(
                "Closed {} as abandoned; {} still fresh.\n",
                count(number("swept"), "Op"),
                number("skipped_fresh")
            );
            (swept, shown)
        }
        OpsCommand::Run {
            request,
            command,
            routing,
        } => return run_as_op(root, &ledger, request, command, routing),
    };
    if cli.common.json {
        json::print(&answer)?
    } else {
        output::text(&shown)?
    }
    Ok(Outcome::Pass)
}

fn listing(ops: &[Value]) -> String {
    let row = |op: &Value| {
        let text = |key: &str| op[key].as_str().unwrap_or_default();
        let state = op["outcome"].as_str().unwrap_or("open");
        [
            text("invocation_id").into(),
            format!("{:.16}", text("started_at")),
            state.into(),
            text("profile_id").into(),
            format!("{:.60}", text("request_text")),
        ]
    };
    if ops.is_empty() {
        "No Ops.\n".into()
    } else {
        text::table(&ops.iter().map(row).collect::<Vec<_>>())
    }
}

/// Stdout is the command's, so what is said here goes to stderr.
fn run_as_op(
    root: &Path,
    ledger: &Ledger<'_>,
    request: &str,
    command: &[String],
    routing: &RoutingArgs,
) -> Result<Outcome, Failure> {
    let router = Router::load(root, routing)?;
    // Ctrl-C reaches the command too, and this process must outlive it to close the Op.
    signal_hook::flag::register(signal_hook::consts::SIGINT, Arc::default())
        .context("cannot handle Ctrl-C; try again")?;
    let (plan, id) = router.open(request, ledger)?;
    let (winner, (program, args)) = (
        &plan.route.winner,
        command.split_first().context("name a command after `--`")?,
    );
    output::aside(&format!(
        "Opened {id} for {}.",
        printable(&winner.profile.id)
    ));
    let variables = [
        ("ID", &*id),
        ("PROFILE", &winner.profile.id),
        ("ACTION", winner.action),
        ("CONTEXT", &plan.context.text),
    ];
    let status = Command::new(program)
        .args(args)
        .envs(variables.map(|(name, value)| (format!("DISPATCH_{name}"), value)))
        .status();
    let (outcome, code) = match status.as_ref().map(|status| status.code()) {
        Ok(Some(0)) => ("done", 0),
        Ok(Some(code)) => ("failed", code),
        Ok(None) => ("abandoned", 1),
        Err(_) => ("failed", 2),
    };
    match ledger.complete(&CompleteArgs {
        invocation_id: id.clone(),
        outcome: outcome.into(),
        ..CompleteArgs::default()
    }) {
        // The command may close its own Op, with evidence.
        Err(failure) if failure.body["error"] != json!("already_closed") => return Err(failure),
        _ => output::aside(&format!("Closed {id}.")),
    }
    status.with_context(|| format!("cannot start {program}; check its name"))?;
    std::process::exit(code)
}
