//! Results as Allure reads them: what was run where, and one file for each scenario.

use std::collections::HashMap;
use std::path::PathBuf;
use std::process::Command;
use std::time::{SystemTime, UNIX_EPOCH};
use std::{fs, io};

use cucumber::event::{self, Cucumber, StepError};
use cucumber::gherkin::{Feature, Rule, Scenario, Step};
use cucumber::{Event, Writer, cli, parser, writer};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::environment::variable;
use crate::pass;
use crate::world::Project;

pub struct Allure {
    folder: PathBuf,
    /// When the current scenario started. Events arrive one scenario at a time.
    started: u128,
    /// The results of the current scenario's steps so far.
    steps: Vec<Value>,
}

impl Allure {
    /// Describes the run before any scenario starts, so that even a run that dies is identified.
    pub fn begin(folder: PathBuf, pass: &str) -> io::Result<Self> {
        fs::create_dir_all(&folder)?;
        let commit = variable("GITHUB_SHA").or_else(head_commit);
        let environment = HashMap::from([
            ("cli.version".into(), env!("CARGO_PKG_VERSION").into()),
            ("commit.sha".into(), commit.unwrap_or("unknown".into())),
            ("os.name".into(), std::env::consts::OS.into()),
            ("acceptance.pass".into(), pass.into()),
        ]);
        let file = fs::File::create(folder.join("environment.properties"))?;
        java_properties::write(file, &environment).map_err(io::Error::other)?;
        if let Some(executor) = executor(pass) {
            fs::write(folder.join("executor.json"), executor.to_string())?;
        }
        Ok(Self {
            folder,
            started: 0,
            steps: Vec::new(),
        })
    }

    fn write_result(
        &mut self,
        feature: &Feature,
        rule: Option<&Rule>,
        scenario: &Scenario,
        stopped: u128,
    ) {
        let uuid = uuid::Uuid::new_v4().to_string();
        let steps = std::mem::take(&mut self.steps);
        let full_name = format!("{}: {}", feature.name, scenario.name);
        let history_id = history_id(&full_name, scenario);
        let (status, details) = match steps.iter().find(|step| step["status"] != "passed") {
            Some(step) => (step["status"].clone(), step["statusDetails"].clone()),
            None => (json!("passed"), Value::Null),
        };
        let result = json!({
            "uuid": uuid,
            "name": scenario.name,
            "fullName": full_name,
            "historyId": history_id,
            // Without a parameter, Allure takes an outline's rows for retries of one test, and
            // shows only the last.
            "parameters": [{"name": "case", "value": history_id[..8]}],
            "start": self.started,
            "stop": stopped,
            "status": status,
            "statusDetails": details,
            "labels": labels(feature, rule, scenario),
            "steps": steps,
        });
        let file = self.folder.join(format!("{uuid}-result.json"));
        fs::write(file, result.to_string()).expect("a writable folder");
    }

    fn record_step(&mut self, step: &Step, event: event::Step<Project>) {
        let (status, message) = match event {
            event::Step::Started => return,
            event::Step::Passed(..) => ("passed", None),
            event::Step::Skipped => ("skipped", None),
            // To Allure, a failed assertion is "failed" and any other error is "broken".
            event::Step::Failed(.., error @ StepError::Panic(_)) => {
                ("failed", Some(error.to_string()))
            }
            event::Step::Failed(.., error) => ("broken", Some(error.to_string())),
        };
        self.steps.push(json!({
            "name": format!("{} {}", step.keyword.trim(), step.value),
            "status": status,
            "statusDetails": {"message": message},
        }));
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
                self.record_step(&step, event);
            }
            event::Scenario::Finished => {
                self.write_result(&feature, rule.as_deref(), &scenario, milliseconds(at))
            }
            _ => {}
        }
    }
}

/// Identifies a scenario from run to run. It hashes the steps, because the rows of an outline
/// share a name and line numbers move.
fn history_id(full_name: &str, scenario: &Scenario) -> String {
    let mut hash = Sha256::new_with_prefix(full_name);
    for step in &scenario.steps {
        hash.update(&step.value);
        hash.update(step.docstring.as_deref().unwrap_or_default());
    }
    format!("{:x}", hash.finalize())
}

fn labels(feature: &Feature, rule: Option<&Rule>, scenario: &Scenario) -> Vec<Value> {
    let mut labels = vec![
        json!({"name": "feature", "value": feature.name}),
        json!({"name": "suite", "value": feature.name}),
    ];
    for tag in pass::tags(feature, rule, scenario) {
        labels.push(json!({"name": "tag", "value": tag}));
    }
    labels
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
        .ok()?;
    if !output.status.success() {
        return None;
    }
    Some(String::from_utf8_lossy(&output.stdout).trim().into())
}

/// Describes the GitHub Actions run, if this is one.
fn executor(pass: &str) -> Option<Value> {
    let run = variable("GITHUB_RUN_ID")?;
    let number = variable("GITHUB_RUN_NUMBER").unwrap_or_default();
    let repository = variable("GITHUB_SERVER_URL").zip(variable("GITHUB_REPOSITORY"));
    Some(json!({
        "name": "GitHub Actions",
        "type": "github",
        "buildName": format!("acceptance-{pass} #{number}"),
        "buildOrder": number.parse::<u64>().ok(),
        "buildUrl": repository.map(|(server, name)| format!("{server}/{name}/actions/runs/{run}")),
    }))
}
