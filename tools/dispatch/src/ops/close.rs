//! Closes Ops, one by one or by a sweep. A record's lock makes sure that each is closed once.

use std::fs::{File, OpenOptions};
use std::io;
use std::path::{Component, PathBuf};

use gw_files::journal;
use serde_json::{Value, json};

use super::ledger::{CLOSURES, Ledger, OpId, now};
use super::open::without_nulls;
use crate::args::CompleteArgs;
use crate::failure::Failure;
use crate::json;

fn completed(id: &str, outcome: &str, closed_by: &str, evidence_ref: Option<&str>) -> Value {
    without_nulls(
        json!({"event": "completed", "invocation_id": id, "completed_at": now(), "outcome": outcome, "closed_by": closed_by, "evidence_ref": evidence_ref}),
    )
}

fn subject(op: &Value) -> String {
    let text = |key: &str| op[key].as_str().unwrap_or("unknown");
    format!(
        "op({}): {} [{:.8}]",
        text("profile_id"),
        text("action"),
        text("invocation_id")
    )
}

impl Ledger<'_> {
    pub(super) fn complete(&self, args: &CompleteArgs) -> Result<Value, Failure> {
        let name = args.invocation_id.as_str();
        let failed = |why: String| Failure::named("complete_failed", why);
        let id = OpId::parse(name.as_bytes()).ok_or_else(|| {
            failed(format!(
                "{name:?} is no invocation id; see `dispatch ops list`"
            ))
        })?;
        let record = self.lock(id).map_err(|error| {
            failed(format!(
                "cannot open the Op {name}: {error}; see `dispatch ops list`"
            ))
        })?;
        let op = self.summary(id, &self.closures()).ok_or_else(|| {
            failed(format!(
                "the record of {name} has no whole `started` line; remove it"
            ))
        })?;
        if op["status"] == "closed" {
            return Err(Failure::of(
                json!({"error": "already_closed", "invocation_id": name}),
            ));
        }
        let evidence_ref = args.evidence.as_deref().map(|it| {
            if std::path::Path::new(it).is_file() {
                self.reference(it)
            } else {
                it.into()
            }
        });
        let event = completed(name, &args.outcome, "agent", evidence_ref.as_deref());
        let artifacts: Vec<String> = args
            .artifacts
            .iter()
            .map(|artifact| self.reference(artifact))
            .collect();
        let links = artifacts.iter().map(
            |it| json!({"event": "artifact_link", "invocation_id": name, "at": now(), "kind": "artifact", "ref": it}),
        );
        let commit = args.commit.iter().map(
            |sha| json!({"event": "commit_link", "invocation_id": name, "at": now(), "sha": sha}),
        );
        let lines: String = [event.clone()]
            .into_iter()
            .chain(links)
            .chain(commit)
            .map(|it| json::line(&it))
            .collect();
        let kept = args.evidence.as_deref().map_or(Ok(()), |evidence| {
            self.keep_evidence(name, evidence, &event)
        });
        kept.and_then(|()| journal::append_to(&record, &lines))
            .map_err(|error| failed(format!("cannot write: {error}; the Op is still open")))?;
        drop(record);
        self.propagate(&event);
        let committed = self.commit(&format!("kitty-ops/{name}.jsonl"), &subject(&op));
        Ok(json!({
            "result": "success",
            "invocation_id": name,
            "outcome": args.outcome,
            "evidence_ref": evidence_ref,
            "artifact_links": artifacts,
            "commit_link": args.commit,
            "committed": committed,
        }))
    }

    /// A link could lead out of `kitty-ops`.
    fn lock(&self, id: OpId) -> io::Result<File> {
        let path = self.record(id.as_str());
        if path.symlink_metadata()?.is_file() {
            journal::open(&path, &mut OpenOptions::new())
        } else {
            Err(io::Error::other("it is not a plain file"))
        }
    }

    fn keep_evidence(&self, id: &str, evidence: &str, event: &Value) -> io::Result<()> {
        let folder = self.root.join(".kittify/evidence").join(id);
        std::fs::create_dir_all(&folder)?;
        std::fs::write(
            folder.join("evidence.md"),
            std::fs::read(evidence).unwrap_or_else(|_| evidence.into()),
        )?;
        std::fs::write(folder.join("record.json"), json::indented(event))
    }

    /// A path from the root. A URL stays as it is.
    fn reference(&self, given: &str) -> String {
        let Some(absolute) = std::path::absolute(given)
            .ok()
            .filter(|_| !given.contains("://"))
        else {
            return given.into();
        };
        let mut path = PathBuf::new();
        for part in absolute.components() {
            if part == Component::ParentDir {
                path.pop();
            } else {
                path.push(part);
            }
        }
        path.strip_prefix(self.root)
            .unwrap_or(&path)
            .display()
            .to_string()
    }

    /// Records of other people's Ops stay as they are: the closures go to a file of their own.
    pub(super) fn sweep(&self, threshold_hours: f64) -> Result<Value, Failure> {
        let (mut ops, mut subjects) = (Vec::new(), Vec::new());
        let failed = |error: io::Error| {
            Failure::named(
                "write_failed",
                format!("cannot write {CLOSURES}: {error}; make it writable"),
            )
        };
        // Held throughout, so that two sweeps never close the same Op.
        let _alone = File::open(self.root.join("kitty-ops"))
            .and_then(|folder| folder.lock().map(|()| folder));
        for op in self.newest_first()?.filter(|op| op["status"] == "open") {
            let Some(id) = op["invocation_id"]
                .as_str()
                .and_then(|id| OpId::parse(id.as_bytes()))
            else {
                continue;
            };
            let started = op["started_at"]
                .as_str()
                .and_then(|time| time.parse::<jiff::Timestamp>().ok());
            let age = started.map(|started| {
                jiff::Timestamp::now().duration_since(started).as_secs_f64() / 3600.0
            });
            let is_stale = age.is_none_or(|hours| hours >= threshold_hours);
            if is_stale {
                let record = self.lock(id).map_err(failed)?;
                if self
                    .summary(id, &Default::default())
                    .is_some_and(|op| op["status"] == "closed")
                {
                    continue;
                }
                let event = completed(id.as_str(), "abandoned", "doctor_sweep", None);
                journal::append(&self.root.join(CLOSURES), &json::line(&event)).map_err(failed)?;
                drop(record);
                self.propagate(&event);
                subjects.push(subject(&op));
            }
            let action = if is_stale { "closed_abandoned" } else { "none" };
            ops.push(json!({"invocation_id": id.as_str(), "profile_id": op["profile_id"], "started_at": op["started_at"], "age_hours": age, "action_taken": action}));
        }
        let committed = match &subjects[..] {
            [] => false,
            [only] => self.commit(CLOSURES, &format!("{only} (doctor sweep)")),
            many => self.commit(
                CLOSURES,
                &format!("op: close {} abandoned Ops (doctor sweep)", many.len()),
            ),
        };
        for op in ops.iter_mut().filter(|op| op["action_taken"] != "none") {
            op["commit"] = if committed {
                "committed"
            } else {
                "uncommitted"
            }
            .into();
        }
        let (swept, fresh) = (subjects.len(), ops.len() - subjects.len());
        Ok(
            json!({"open_ops": ops, "swept": swept, "skipped_fresh": fresh, "threshold_hours": threshold_hours, "closure_spine": CLOSURES}),
        )
    }
}
