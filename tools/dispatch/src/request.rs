//! Dispatching: one request, for real or as a dry run, or a stream of dry runs.

use std::io::{BufRead, Read};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use dispatch_read::{KeywordOnly, MAX_REQUEST_BYTES, Plan, Project, Refusal};
use gw_cli::{Outcome, github, output};
use gw_files::config;
use gw_files::input;
use serde_json::{Value, json};

use crate::args::{Cli, RoutingArgs};
use crate::config::Config;
use crate::failure::Failure;
use crate::ops::Ledger;
use crate::{answer, json, text};

/// The project and the routing options. It can write nothing.
pub struct Router<'a> {
    project: Project,
    profile: Option<&'a str>,
    keyword_only: KeywordOnly,
}

impl<'a> Router<'a> {
    pub fn load(root: &Path, args: &'a RoutingArgs) -> Result<Self> {
        let config: Config = config::load(root)?;
        let project = Project::load(
            root,
            args.model_catalog
                .clone()
                .or(config.model_catalog.map(|path| root.join(path))),
        )?;
        Ok(Self {
            project,
            profile: args.profile.as_deref(),
            keyword_only: args.keyword_only.unwrap_or(config.keyword_only),
        })
    }

    fn plan(&self, request: &str) -> Result<Plan<'_>, Refusal<'_>> {
        self.project.plan(request, self.profile, self.keyword_only)
    }

    /// Routes the request and opens its Op.
    pub fn open(&self, request: &str, ledger: &Ledger<'_>) -> Result<(Plan<'_>, String), Failure> {
        let warned = |failure: Failure| failure.with_warnings(&self.project.warnings);
        let plan = self
            .plan(request)
            .map_err(|refusal| warned(answer::refused(&refusal)))?;
        let id = ledger.open(request, &plan).map_err(warned)?;
        self.warn();
        Ok((plan, id))
    }

    fn warn(&self) {
        self.project
            .warnings
            .iter()
            .for_each(|warning| output::warning(warning));
    }

    fn dry_run(&self, request: &str) -> Result<Reply, Failure> {
        match self.plan(request) {
            Ok(plan) => Ok(Reply::of(&plan, None)),
            Err(Refusal::Ambiguous { tied, others, .. }) => Ok(Reply {
                json: answer::ambiguous(&tied),
                text: text::ambiguous(&tied),
                explanation: answer::explanation(&tied, &others),
            }),
            Err(refusal) => Err(answer::refused(&refusal)),
        }
    }
}

struct Reply {
    json: Value,
    text: String,
    explanation: Vec<[String; 3]>,
}

impl Reply {
    fn of(plan: &Plan<'_>, id: Option<&str>) -> Self {
        let explanation = answer::explanation(
            std::slice::from_ref(&plan.route.winner),
            &plan.route.alternatives,
        );
        Self {
            json: id.map_or_else(|| answer::dry_run(plan), |id| answer::opened(plan, id)),
            text: text::plan(plan, id),
            explanation,
        }
    }

    fn into_json(mut self, explain: bool) -> Value {
        if explain {
            self.json["explanation"] = self
                .explanation
                .iter()
                .map(|[verdict, id, why]| json!({"profile_id": id, "verdict": verdict, "why": why}))
                .collect();
        }
        self.json
    }
}

pub fn run(root: &Path, cli: &Cli) -> Result<Outcome, Failure> {
    let router = Router::load(root, &cli.routing)?;
    let request = match cli.request.as_deref() {
        None => return Ok(batch(&router, cli.explain)?),
        Some("-") => read_request(|bytes| std::io::stdin().take(READ_LIMIT).read_to_end(bytes))?
            .unwrap_or_default(),
        Some(text) => text.into(),
    };
    let reply = if cli.dry_run {
        router
            .dry_run(&request)
            .inspect(|_| router.warn())
            .map_err(|failure| failure.with_warnings(&router.project.warnings))?
    } else {
        let (plan, id) = router.open(&request, &Ledger::new(root, cli))?;
        Reply::of(&plan, Some(&id))
    };
    if cli.common.github {
        let keys = ["invocation_id", "profile_id", "action", "status"];
        github::set_outputs(keys.map(|key| (key, reply.json[key].as_str().unwrap_or_default())))?;
    }
    if cli.common.json {
        let spell = if cli.dry_run {
            json::line
        } else {
            json::indented
        };
        output::bytes(spell(&reply.into_json(cli.explain)).as_bytes())?;
    } else {
        output::text(&if cli.explain {
            format!("{}\n{}", text::table(&reply.explanation), reply.text)
        } else {
            reply.text
        })?;
    }
    Ok(Outcome::Pass)
}

/// The largest request, with room for a BOM, a line end and one byte too many.
const READ_LIMIT: u64 = MAX_REQUEST_BYTES as u64 + 6;

/// `None` at the end of the input.
fn read_request(
    read: impl FnOnce(&mut Vec<u8>) -> std::io::Result<usize>,
) -> Result<Option<String>> {
    let mut bytes = Vec::new();
    read(&mut bytes).context("cannot read stdin; check where it comes from")?;
    let text = String::from_utf8_lossy(input::without_bom(&bytes));
    let text = text.trim_end_matches(['\r', '\n']);
    ensure!(
        text.len() <= MAX_REQUEST_BYTES,
        "the request is over {} MiB; shorten it",
        MAX_REQUEST_BYTES >> 20
    );
    Ok((!bytes.is_empty()).then(|| text.into()))
}

/// Errors are answers too, so that line N of the output always belongs to line N of the input.
fn batch(router: &Router<'_>, explain: bool) -> Result<Outcome> {
    router.warn();
    let mut stdin = std::io::stdin().lock();
    let mut read_line = |bytes: &mut Vec<u8>| {
        let length = stdin.by_ref().take(READ_LIMIT).read_until(b'\n', bytes)?;
        if length as u64 == READ_LIMIT && !bytes.ends_with(b"\n") {
            stdin.skip_until(b'\n')
        } else {
            Ok(length)
        }
    };
    while let Some(request) = read_request(&mut read_line).transpose() {
        let request = match request {
            Err(error) if error.is::<std::io::Error>() => return Err(error),
            other => other,
        };
        let reply = request
            .map_err(Failure::from)
            .and_then(|request| router.dry_run(&request));
        json::print(&reply.map_or_else(|failure| failure.body, |reply| reply.into_json(explain)))?;
    }
    Ok(Outcome::Pass)
}
