//! Follows the steps of a job or of a composite action, as the runner does.

use std::collections::{BTreeMap, HashMap};

use github_actions_expressions::call::Function;
use gw_files::yaml::Node;
use gw_shell::Workspace;
use gw_symbolic::{Case, Condition, Doubt, Source, Sources, Text, Unknown, Value};

use super::setting::is_true;
use super::verdict::{Effect, Hindrance, Verdict};
use crate::model::evaluate::{self, Scope};
use crate::model::functions;
use crate::model::run::JobScope;
use crate::workflow::Step;

pub struct Sequence<'s, 'm> {
    pub job: &'s JobScope<'s, 'm>,
    pub workspace: &'s mut Workspace,
    /// The environment of the current step.
    pub variables: BTreeMap<String, Text>,
    /// What the current step writes to `GITHUB_ENV`, for the steps after it.
    pub exported: Vec<Case<(String, Text)>>,
    /// The `inputs` context, if these are the steps of a composite action.
    pub inputs: Option<Value>,
    /// The line that stands for every step, if they are in another file than the checked one.
    pub outer_line: Option<usize>,
    /// How many composite actions enclose these steps.
    pub depth: usize,
    has_failed: Condition,
    /// The steps so far that have an id, by that id in lower case.
    finished: HashMap<String, FinishedStep>,
}

struct FinishedStep {
    ran: Condition,
    failed: Condition,
    is_tolerated: Condition,
    outputs: HashMap<String, Text>,
    /// Where any other output comes from. With `None` there is no other.
    other_outputs: Option<Source>,
}

impl<'s, 'm> Sequence<'s, 'm> {
    pub fn new(job: &'s JobScope<'s, 'm>, workspace: &'s mut Workspace) -> Self {
        Self {
            job,
            workspace,
            variables: BTreeMap::new(),
            exported: Vec::new(),
            inputs: None,
            outer_line: job.run.call_line,
            depth: 0,
            has_failed: Condition::FALSE,
            finished: HashMap::new(),
        }
    }

    /// The line to report for something that stands on this line of its own file.
    pub fn reported_line(&self, line: usize) -> usize {
        self.outer_line.unwrap_or(line)
    }

    /// Adds the entries of an `env` to the environment. They cannot see each other.
    pub fn set_variables(&mut self, env: Option<&Node>) {
        let mut values = Vec::new();
        for (name, value) in env.map(Node::entries).unwrap_or_default() {
            values.push((
                name.text().unwrap_or_default().to_owned(),
                evaluate::text(self, value),
            ));
        }
        self.variables.extend(values);
    }

    /// Whether anything that starts under this condition can tell how the needed jobs ended.
    pub fn is_informed(&self, starts: Condition) -> bool {
        let mut texts = self.variables.values().chain(self.workspace.files.values());
        self.workspace.has_news
            || starts.depends_on(Sources::NEWS_OF_RESULTS)
            || texts.any(|text| text.depends_on(Sources::NEWS_OF_RESULTS))
    }

    pub fn evaluate(&mut self, steps: &[Step<'_>]) -> Verdict {
        let mut verdict = Verdict::failing_when(Condition::FALSE);
        for step in steps {
            self.step(step, &mut verdict);
        }
        verdict.fails = self.has_failed;
        verdict
    }

    fn step(&mut self, step: &Step<'_>, whole: &mut Verdict) {
        let line = self.reported_line(step.body.line);
        let outer_variables = self.variables.clone();
        self.set_variables(step.body.get("env"));
        let is_wanted = evaluate::as_written(self, step.condition.as_ref());
        let ran = is_wanted & evaluate::implied_status(self, step.condition.as_ref());
        let is_tolerated = match step.body.get("continue-on-error") {
            Some(setting) => is_true(&evaluate::text(self, setting)),
            None => Condition::FALSE,
        };

        // A step that never runs is evaluated too, to tell the user if it was meant to judge.
        let (files, had_news) = (self.workspace.files.clone(), self.workspace.has_news);
        let Effect {
            mut verdict,
            outputs,
            doubt,
        } = match step.body.get("run") {
            Some(script) => self.script(step, script, is_wanted),
            None => self.action(step.body, is_wanted),
        };
        if doubt.is_some() && step.body.get("run").is_none() {
            self.workspace.forget_files();
        }
        self.keep_files_if(ran, files);
        self.workspace.has_news |= doubt >= Some(Doubt::Informed);
        self.workspace.has_news &= had_news || ran.is_possible();
        self.variables = outer_variables;
        self.apply_exports(ran);

        if verdict.rejects.is_possible()
            && is_wanted.without(Sources::CHORE).is_false()
            && !is_wanted.depends_on(Sources::NEWS_OF_RESULTS)
        {
            verdict.hindrance = Some(Hindrance::NeverRuns { line });
        } else if verdict.fails.is_possible()
            && is_tolerated.is_true()
            && verdict.rejects.is_possible()
        {
            verdict.hindrance = Some(Hindrance::ContinuesOnError { line });
        }
        let failed = ran & verdict.fails;
        self.has_failed |= failed & !is_tolerated;
        whole.take_notes_from(verdict, is_wanted);

        let other_outputs = doubt.map(|doubt| Source::Unread {
            doubt: doubt.max(Doubt::Blind),
            line: Some(line),
        });
        let finished = FinishedStep {
            ran,
            failed,
            is_tolerated,
            outputs,
            other_outputs,
        };
        self.finished
            .insert(step.text("id").to_lowercase(), finished);
    }

    /// Where the step did not run, the files are as they were before it.
    fn keep_files_if(&mut self, ran: Condition, mut before: HashMap<String, Text>) {
        if ran.is_true() {
            return;
        }
        for (name, content) in &mut self.workspace.files {
            let old = before
                .remove(name)
                .unwrap_or_else(|| Unknown::unread(Doubt::Blind, None).into());
            *content = Text::choose(ran, content, &old);
        }
    }

    fn apply_exports(&mut self, ran: Condition) {
        for Case {
            when,
            value: (name, text),
        } in std::mem::take(&mut self.exported)
        {
            let old = self.variables.remove(&name).unwrap_or_default();
            self.variables
                .insert(name, Text::choose(ran & when, &text, &old));
        }
    }

    fn step_property(&self, id: &str, keys: &[&str]) -> Value {
        let Some(step) = self.finished.get(id) else {
            return Value::null();
        };
        let result = |failed: Condition| {
            let words = [
                (!step.ran, "skipped"),
                (failed, "failure"),
                (step.ran & !failed, "success"),
            ];
            Text::one_of(words.map(|(when, word)| Case::new(when, word))).into()
        };
        match keys {
            ["outcome"] => result(step.failed),
            ["conclusion"] => result(step.failed & !step.is_tolerated),
            ["outputs", name] if *name != "*" => {
                let text = match (step.outputs.get(*name), step.other_outputs) {
                    (Some(text), _) => text.clone(),
                    (None, Some(source)) => {
                        Unknown::named(&format!("steps.{id}.outputs.{name}"), source).into()
                    }
                    (None, None) => Text::default(),
                };
                Text::choose(step.ran, &text, &Text::default()).into()
            }
            _ => Unknown::undecided().into(),
        }
    }

    fn variable(&self, name: &str) -> Text {
        let mut variables = self.variables.iter();
        if let Some((_, text)) = variables.find(|(known, _)| known.eq_ignore_ascii_case(name)) {
            return text.clone();
        }
        // A step that was not read may have exported it.
        match self.finished.values().find_map(|step| step.other_outputs) {
            Some(_) if self.workspace.has_news => Unknown::undecided().into(),
            Some(_) => Unknown::unread(Doubt::Blind, None).into(),
            None => Text::default(),
        }
    }
}

impl Scope for Sequence<'_, '_> {
    /// In a step, the status functions speak of the steps before it, and not of the needed jobs.
    fn status(&self, function: &Function) -> Condition {
        match function {
            Function::Success => !self.has_failed,
            Function::Failure => self.has_failed,
            Function::Cancelled => Condition::FALSE,
            _ => Condition::TRUE,
        }
    }

    fn context(&self, root: &str, keys: &[&str]) -> Value {
        match (root, keys, &self.inputs) {
            ("env", [name], _) if *name != "*" => self.variable(name).into(),
            ("steps", [id, rest @ ..], _) if *id != "*" => self.step_property(id, rest),
            ("env" | "steps", ..) => Unknown::undecided().into(),
            ("job", ["status"], _) => {
                Text::choose(self.has_failed, &"failure".into(), &"success".into()).into()
            }
            ("inputs", _, Some(inputs)) => functions::property(inputs, keys),
            _ => self.job.context(root, keys),
        }
    }
}
