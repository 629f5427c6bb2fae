//! A stand-in for GitHub: a repository, its caches, and the runs of its workflow.

use std::collections::{BTreeSet, HashMap};
use std::fs;
use std::path::PathBuf;

use gw_testkit::{Run, Sandbox, offer_packages, python};
use serde_json::{Value, json};

use crate::expression::{Context, allows};
use crate::job::Job;

pub enum Event {
    Push,
    Schedule,
    /// It proposes a new text for one file.
    PullRequest(&'static str, String),
    /// The same change, as an entry of the merge queue.
    MergeGroup(&'static str, String),
}

/// What `actions/cache/save` stored.
pub struct Cache {
    pub key: String,
    /// GitHub tells caches apart by this too.
    pub path: String,
    pub copy: PathBuf,
}

pub struct GitHub {
    pub repository: Sandbox,
    /// The oldest comes first.
    pub caches: Vec<Cache>,
    runs: usize,
}

pub struct WorkflowRun {
    is_green: bool,
    tests: BTreeSet<String>,
    pub log: String,
}

impl WorkflowRun {
    /// The gate's colour and the tests that ran, such as `green: one two`.
    pub fn outcome(&self) -> String {
        let colour = if self.is_green { "green" } else { "red" };
        format!("{colour}: {}", Vec::from_iter(self.tests.clone()).join(" "))
    }
}

impl GitHub {
    /// A repository of `files`, with the workflow that `init` writes when it is given `flags`.
    pub fn with(files: &[(&str, &str)], flags: &[&str]) -> Self {
        let mut repository = Sandbox::repository();
        for (path, text) in files {
            repository.write(path, text);
        }
        repository
            .run(
                "ci-lanes",
                &[&["init", "--install-from=gatewright"], flags].concat(),
            )
            .exits(0);
        repository.commit();
        provide_python(&mut repository);
        offer_packages(&mut repository, "ci/workflows");
        Self {
            repository,
            caches: Vec::new(),
            runs: 0,
        }
    }

    pub fn play(&mut self, event: Event) -> WorkflowRun {
        self.runs += 1;
        let tests_that_ran = self.repository.outside("tests-that-ran");
        fs::write(&tests_that_ran, "").unwrap();
        self.repository.set("TESTS_THAT_RAN", &tests_that_ran);
        self.repository
            .shell("rm -rf ../artifacts; mkdir ../artifacts");
        let mut context = self.announce(event);

        let text = self.repository.read(".github/workflows/gatewright.yml");
        let workflow: Value = serde_yaml::from_str(&text).unwrap();
        let mut results = HashMap::new();
        let mut log = String::new();
        // Each job stands after those that it needs.
        for (name, job) in workflow["jobs"].as_object().unwrap() {
            let needs = job["needs"].as_array().into_iter().flatten();
            let needed: Vec<&str> = needs.map(|it| results[it.as_str().unwrap()]).collect();
            context.insert("join(needs.*.result, ' ')".into(), needed.join(" "));
            let mut result = "skipped";
            if allows(
                &job["if"],
                needed.iter().all(|it| *it == "success"),
                &context,
            ) {
                result = self.run_matrix(job, &context, &mut log);
            }
            results.insert(name.as_str(), result);
        }
        let tests = fs::read_to_string(tests_that_ran).unwrap();
        WorkflowRun {
            is_green: results["gate"] == "success",
            tests: tests.lines().map(String::from).collect(),
            log,
        }
    }

    fn run_matrix(&mut self, job: &Value, context: &Context, log: &mut String) -> &'static str {
        let values_of = |key: &str| job["strategy"]["matrix"][key].as_array().cloned();
        let [environments, shards] =
            ["environment", "shard"].map(|key| values_of(key).unwrap_or(vec![Value::Null]));
        let mut result = "success";
        for (environment, shard) in environments
            .iter()
            .flat_map(|it| shards.iter().map(move |shard| (it, shard)))
        {
            let mut own = context.clone();
            own.insert("matrix.shard".into(), shard.to_string());
            for (key, value) in environment.as_object().into_iter().flatten() {
                own.insert(
                    format!("matrix.environment.{key}"),
                    value.as_str().unwrap().into(),
                );
            }
            let mut running = Job {
                github: self,
                context: own,
                log,
            };
            if !running.run(job) {
                result = "failure";
            }
        }
        result
    }

    /// Makes the event's commit, and tells every later step of it as the runner would.
    fn announce(&mut self, event: Event) -> Context {
        let repository = &mut self.repository;
        let main = repository.git(&["rev-parse", "main"]);
        let (name, payload) = match event {
            Event::Push => ("push", json!({"before": "0".repeat(40), "after": main})),
            Event::Schedule => ("schedule", json!({})),
            Event::MergeGroup(path, text) => {
                repository.git(&["switch", "--quiet", "--force-create", "queue"]);
                repository.write(path, text);
                let head = repository.commit();
                let group =
                    json!({"base_ref": "refs/heads/main", "base_sha": main, "head_sha": head});
                ("merge_group", json!({"merge_group": group}))
            }
            Event::PullRequest(path, text) => {
                repository.git(&["switch", "--quiet", "--detach"]);
                repository.write(path, text);
                let head = repository.commit();
                repository.git(&["switch", "--quiet", "--force-create", "merge", "main"]);
                repository.git(&["merge", "--quiet", "--no-ff", "--no-edit", &head]);
                let sides = json!({"base": {"sha": main}, "head": {"sha": head}});
                ("pull_request", json!({"pull_request": sides}))
            }
        };
        repository.set("GITHUB_SHA", repository.git(&["rev-parse", "HEAD"]));
        repository.git(&["switch", "--quiet", "main"]);
        repository.write("../event.json", payload.to_string());
        repository.set("GITHUB_ACTIONS", "true");
        repository.set("GITHUB_EVENT_NAME", name);
        for (variable, file) in [
            ("GITHUB_EVENT_PATH", "event.json"),
            ("GITHUB_OUTPUT", "output"),
            ("GITHUB_STEP_SUMMARY", "summary.md"),
            ("RUNNER_TEMP", "temp"),
        ] {
            repository.set(variable, repository.outside(file));
        }
        let temp = repository.outside("temp").display().to_string();
        let values = [
            ("github.event_name", name.to_owned()),
            ("github.run_id", self.runs.to_string()),
            ("github.run_attempt", "1".to_owned()),
            ("runner.temp", temp),
        ];
        values.map(|(name, value)| (name.to_owned(), value)).into()
    }
}

/// Makes the runner's Python, which has nothing installed but pip and pipx.
fn provide_python(sandbox: &mut Sandbox) {
    let venv = sandbox.outside("venv");
    Run::of(sandbox.command(python()).args(["-m", "venv"]).arg(&venv)).exits(0);
    sandbox.write("../venv/bin/pipx", "#!/bin/sh\nexec python -m pip \"$@\"\n");
    sandbox.shell("chmod +x ../venv/bin/pipx");
    sandbox.put_first_on_path(venv.join("bin"));
}
