//! Results as Allure reads them: what was run where, and one file for each scenario.

use std::collections::HashMap;
use std::path::PathBuf;
use std::process::Command;
use std::time::{SystemTime, UNIX_EPOCH};
use std::{fs, io};

use cucumber::event::{self, Cucumber, StepError};
use cucumber::gherkin::{Feature, Rule, Scenario};
use cucumber::{Event, Writer, cli, parser, writer};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::world::Project;
use crate::{pass, variable};

pub struct Allure {
    folder: PathBuf,
    /// Of the scenario under way. Events arrive one scenario at a time.
    started: u128,
    steps: Vec<Value>,
}

impl Allure {
    /// Describes the run before any scenario starts, so that a run that dies still says what it was.
    pub fn begin(folder: PathBuf, pass: &str) -> io::Result<Self> {
        fs::create_dir_all(&folder)?;
        let commit = variable("GITHUB_SHA").or_else(head_commit);
        let environment = [
            ("cli.version", env!("CARGO_PKG_VERSION")),
            ("commit.sha", commit.as_deref().unwrap_or("unknown")),
            ("os.name", std::env::consts::OS),
            ("acceptance.pass", pass),
        ];
        let environment = HashMap::from(environment.map(|(key, value)| (key.into(), value.into())));
        java_properties::write(
            fs::File::create(folder.join("environment.properties"))?,
            &environment,
        )
        .map_err(io::Error::other)?;
        if let Some(executor) = executor(pass) {
            fs::write(folder.join("executor.json"), executor.to_string())?;
        }
        Ok(Self {
            folder,
            started: 0,
            steps: Vec::new(),
        })
    }

    fn finish(
        &mut self,
        feature: &Feature,
        rule: Option<&Rule>,
        scenario: &Scenario,
        stopped: u128,
    ) {
        let (uuid, steps) = (
            uuid::Uuid::new_v4().to_string(),
            std::mem::take(&mut self.steps),
        );
        let full_name = format!("{}: {}", feature.name, scenario.name);
        // The rows of an outline share a name, and their lines move.
        let identity =
            scenario
                .steps
                .iter()
                .fold(Sha256::new_with_prefix(&full_name), |hash, step| {
                    hash.chain_update(&step.value)
                        .chain_update(step.docstring.as_deref().unwrap_or_default())
                });
        let identity = format!("{:x}", identity.finalize());
        let labels = [("feature", &feature.name), ("suite", &feature.name)]
            .into_iter()
            .chain(pass::tags(feature, rule, scenario).map(|tag| ("tag", tag)));
        let fault = steps.iter().find(|step| step["status"] != "passed");
        let result = json!({
            "uuid": uuid,
            "name": scenario.name,
            "fullName": full_name,
            "historyId": identity,
            // Without this, Allure takes the rows for retries of one test, and shows only the last.
            "parameters": [{"name": "case", "value": identity[..8]}],
            "start": self.started,
            "stop": stopped,
            "status": fault.map_or(&json!("passed"), |step| &step["status"]),
            "statusDetails": fault.map(|step| &step["statusDetails"]),
            "labels": labels.map(|(name, value)| json!({"name": name, "value": value})).collect::<Value>(),
            "steps": steps,
        });
        fs::write(
            self.folder.join(format!("{uuid}-result.json")),
            result.to_string(),
        )
        .expect("a writable folder");
    }
}

impl writer::NonTransforming for Allure {}

impl Writer<Project> for Allure {
    type Cli = cli::Empty;

    async fn handle_event(
        &mut self,
        event: parser::Result<Event<Cucumber<Project>>>,
        _: &Self::Cli,
    ) {
        let Ok(Event {
            at,
            value: Cucumber::Feature(feature, event),
            ..
        }) = event
        else {
            return;
        };
        let (rule, scenario, event) = match event {
            event::Feature::Scenario(scenario, event) => (None, scenario, event),
            event::Feature::Rule(rule, event::Rule::Scenario(scenario, event)) => {
                (Some(rule), scenario, event)
            }
            _ => return,
        };
        match event.event {
            event::Scenario::Started => self.started = milliseconds(at),
            event::Scenario::Background(step, event) | event::Scenario::Step(step, event) => {
                let (status, message) = match event {
                    event::Step::Started => return,
                    event::Step::Passed(..) => ("passed", None),
                    event::Step::Skipped => ("skipped", None),
                    event::Step::Failed(.., error @ StepError::Panic(_)) => {
                        ("failed", Some(error.to_string()))
                    }
                    event::Step::Failed(.., error) => ("broken", Some(error.to_string())),
                };
                let name = format!("{} {}", step.keyword.trim(), step.value);
                self.steps.push(
                    json!({"name": name, "status": status, "statusDetails": {"message": message}}),
                );
            }
            event::Scenario::Finished => {
                self.finish(&feature, rule.as_deref(), &scenario, milliseconds(at))
            }
            _ => {}
        }
    }
}

fn milliseconds(time: SystemTime) -> u128 {
    time.duration_since(UNIX_EPOCH)
        .unwrap_or_default()
        .as_millis()
}

fn head_commit() -> Option<String> {
    let output = Command::new("git")
        .args(["rev-parse", "HEAD"])
        .output()
        .ok()
        .filter(|it| it.status.success())?;
    Some(String::from_utf8_lossy(&output.stdout).trim().into())
}

fn executor(pass: &str) -> Option<Value> {
    let (run, number) = (
        variable("GITHUB_RUN_ID")?,
        variable("GITHUB_RUN_NUMBER").unwrap_or_default(),
    );
    let repository = variable("GITHUB_SERVER_URL").zip(variable("GITHUB_REPOSITORY"));
    Some(json!({
        "name": "GitHub Actions",
        "type": "github",
        "buildName": format!("acceptance-{pass} #{number}"),
        "buildOrder": number.parse::<u64>().ok(),
        "buildUrl": repository.map(|(server, name)| format!("{server}/{name}/actions/runs/{run}")),
    }))
}
