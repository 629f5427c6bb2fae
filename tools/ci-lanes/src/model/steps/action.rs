//! A step with `uses`, or a job that calls a workflow of another repository.

use gw_files::yaml::Node;
use gw_routing::action_input;
use gw_symbolic::{Case, Condition, Doubt, Field, Sources, Text, Value};

use super::judges;
use super::sequence::Sequence;
use super::setting::text_at;
use super::verdict::Effect;
use crate::model::{coerce, evaluate};
use crate::workflow::{DeclaredOutput, Step};

/// The runner allows composite actions to be nested nine deep. We follow fewer, since each level
/// can multiply the work.
const MAX_DEPTH: usize = 3;

/// Actions whose names begin so prepare a job, and never judge its needs.
const PREPARATIONS: [&str; 4] = [
    "actions/checkout@",
    "actions/setup-",
    "actions/cache",
    "step-security/harden-runner@",
];

impl Sequence<'_, '_> {
    /// `user` is the step or the job that has the `uses`.
    pub(super) fn action(&mut self, user: &Node, starts: Condition) -> Effect {
        let line = self.reported_line(user.line);
        let uses = text_at(user, &["uses"]).unwrap_or_default();
        let name = uses.to_lowercase();
        let input = |name: &str| match action_input(user, name) {
            Some(node) => evaluate::text(self, node),
            None => Text::default(),
        };
        if let Some(judge) = judges::find(&name) {
            return judge(&input).unwrap_or_else(|| Effect::unread(Doubt::Judge, line));
        }
        if PREPARATIONS.iter().any(|start| name.starts_with(start)) || name.contains("/gatewright@")
        {
            let mut effect = Effect::unread(Doubt::Chore, line);
            effect.verdict.does_work = false;
            return effect;
        }
        if name.starts_with("actions/github-script@") {
            return self.foreign_script(&[input("script")], starts, line);
        }
        if let Some(effect) = self.composite_action(user, uses, line) {
            return effect;
        }
        let inputs = user.get("with").map(Node::entries).unwrap_or_default();
        let mut inputs = inputs.iter().map(|(_, value)| evaluate::text(self, value));
        let is_handed_news = inputs.any(|text| text.depends_on(Sources::NEWS_OF_RESULTS));
        let is_informed = is_handed_news || self.is_informed(starts);
        Effect::unread(
            if is_informed {
                Doubt::Informed
            } else {
                Doubt::Chore
            },
            line,
        )
    }

    /// Gives `None` unless this is a composite action of the same repository that can be read.
    fn composite_action(&mut self, user: &Node, uses: &str, line: usize) -> Option<Effect> {
        let action = self.job.run.workflow.local_files.get(uses)?;
        if text_at(action, &["runs", "using"]) != Some("composite") || self.depth >= MAX_DEPTH {
            return None;
        }
        let steps = Step::read_all(action.get("runs")?).ok()?;
        let outputs = DeclaredOutput::read_all(action.get("outputs")).ok()?;

        let mut inputs = Vec::new();
        for (name, declaration) in action.get("inputs").map(Node::entries).unwrap_or_default() {
            let name = name.text()?;
            let given = action_input(user, name).or(declaration.get("default"));
            let text = given.map(|node| evaluate::text(self, node));
            inputs.push(Case::always(Field::new(name, text.unwrap_or_default())));
        }
        let mut inner = Sequence::new(self.job, self.workspace);
        inner.variables = self.variables.clone();
        inner.inputs = Some(Value::object(inputs));
        inner.outer_line = Some(line);
        inner.depth = self.depth + 1;

        let mut effect = Effect::passing();
        effect.verdict = inner.evaluate(&steps);
        for output in outputs {
            let text = coerce::to_text(&evaluate::template(&inner, &output.value));
            effect.outputs.insert(output.name, text);
        }
        for (name, text) in inner.variables {
            if self.variables.get(&name) != Some(&text) {
                self.exported.push(Case::always((name, text)));
            }
        }
        Some(effect)
    }
}
