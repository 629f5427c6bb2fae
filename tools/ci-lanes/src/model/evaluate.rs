//! Expressions, evaluated as the runner would in one job of one run.

use github_actions_expressions::call::{Call, Function};
use github_actions_expressions::op::BinOp;
use github_actions_expressions::{Evaluation, Expr, Origin, SpannedExpr};

use super::{Bdd, Cases, Logic, Mishap, Run, Unknown, Value};
use crate::expression::{self, Piece, Template};
use crate::workflow::Job;

const RESULTS: [&str; 4] = ["success", "failure", "cancelled", "skipped"];
/// Past this many combinations of arguments, a call's result is left unknown.
const MAX_COMBINATIONS: usize = 64;

pub(super) struct Scope<'s, 'm> {
    pub run: &'s Run<'m>,
    pub job: &'s Job<'s>,
    /// There, the status functions speak of earlier steps and not of needed jobs.
    pub in_step: bool,
}

impl Scope<'_, '_> {
    fn logic(&self) -> &Logic {
        &self.run.model.logic
    }

    fn known(&self, value: Evaluation) -> Cases {
        Cases::known(self.logic(), value)
    }

    fn opaque(&self, name: impl Into<String>) -> Cases {
        Cases::opaque(self.logic(), name.into())
    }

    pub fn holds(&self, condition: Option<&Template<'_>>) -> Bdd {
        let logic = self.logic();
        let implied = if condition.is_some_and(Template::checks_status) {
            logic.constant(true)
        } else {
            self.status(&Function::Success)
        };
        condition
            .filter(|_| !implied.is_false())
            .map_or(implied.clone(), |it| {
                logic.and(&implied, &self.template(it).truthy(logic))
            })
    }

    /// A skip or a failure spreads from every ancestor, not only from the jobs that are needed directly.
    fn status(&self, function: &Function) -> Bdd {
        let (logic, cancelled) = (
            self.logic(),
            matches!(self.run.mishap, Mishap::RunIsCancelledDuring(_)),
        );
        let ancestors = |result| {
            self.job
                .ancestors
                .iter()
                .filter(|_| !self.in_step)
                .map(move |&job| self.run.ends(job, result))
        };
        match function {
            Function::Success => {
                logic.all(ancestors("success").chain([logic.constant(!cancelled || self.in_step)]))
            }
            Function::Failure => logic.any(ancestors("failure")),
            Function::Cancelled => logic.constant(cancelled),
            _ => logic.constant(true),
        }
    }

    pub fn template(&self, template: &Template<'_>) -> Cases {
        let piece = |piece: &Piece<'_>| match piece {
            Piece::Text(text) => self.known(Evaluation::String((*text).into())),
            Piece::Expression { tree, .. } => self.expression(tree),
        };
        if let [only] = &template.pieces[..] {
            return piece(only);
        }
        // Text around an expression makes a string, which is truthy whatever the expression gave.
        self.combine(
            &template.pieces.iter().map(piece).collect::<Vec<_>>(),
            |values| {
                let text = |value: &Value| {
                    if let Value::Known(known) = value {
                        Some(known.sema().to_string())
                    } else {
                        None
                    }
                };
                let words = || Value::Words {
                    words: values
                        .iter()
                        .map(|it| (self.logic().constant(true), it.name()))
                        .collect(),
                    as_text: true,
                };
                Cases(vec![(
                    self.logic().constant(true),
                    values
                        .iter()
                        .map(text)
                        .collect::<Option<String>>()
                        .map_or_else(words, |it| Value::Known(Evaluation::String(it))),
                )])
            },
        )
    }

    fn expression(&self, tree: &SpannedExpr<'_>) -> Cases {
        let logic = self.logic();
        match &tree.inner {
            Expr::Context(context) => self
                .context(&context.parts)
                .unwrap_or_else(|| self.opaque(tree.origin.raw.to_lowercase())),
            Expr::UnExpr { expr, .. } => {
                Cases::flag(logic, &self.expression(expr).truthy(logic).not())
            }
            Expr::BinExpr(binary) => {
                let (left, right) = (self.expression(&binary.lhs), self.expression(&binary.rhs));
                match &binary.op {
                    BinOp::And => Cases::choose(logic, &left.truthy(logic), &right, &left),
                    BinOp::Or => Cases::choose(logic, &left.truthy(logic), &left, &right),
                    comparison => Cases::flag(logic, &left.compare(logic, comparison, &right)),
                }
            }
            Expr::Call(Call { func, args }) if args.is_empty() => {
                Cases::flag(logic, &self.status(func))
            }
            Expr::Call(Call { func, args }) => self.combine(
                &args
                    .iter()
                    .map(|arg| self.expression(arg))
                    .collect::<Vec<_>>(),
                |values| self.call(func, values),
            ),
            other => other
                .consteval()
                .map_or_else(|| self.opaque(tree.origin.raw), |value| self.known(value)),
        }
    }

    /// Applies `function` to each combination of the arguments' cases.
    fn combine(&self, args: &[Cases], function: impl Fn(&[Value]) -> Cases) -> Cases {
        let logic = self.logic();
        let mut combinations = vec![(logic.constant(true), Vec::new())];
        for arg in args {
            let extended = combinations
                .iter()
                .flat_map(|(so_far, values): &(Bdd, Vec<Value>)| {
                    arg.0.iter().map(move |(when, value)| {
                        (
                            logic.and(so_far, when),
                            [values.as_slice(), std::slice::from_ref(value)].concat(),
                        )
                    })
                });
            combinations = extended.filter(|(when, _)| !when.is_false()).collect();
            if combinations.len() > MAX_COMBINATIONS {
                return self.opaque(format!(
                    "a value in {} with {} parts",
                    self.job.id,
                    args.len()
                ));
            }
        }
        let results = combinations.iter().flat_map(|(when, values)| {
            function(values)
                .0
                .into_iter()
                .map(move |(own, value)| (logic.and(when, &own), value))
        });
        Cases::gather(logic, results)
    }

    fn call(&self, function: &Function, args: &[Value]) -> Cases {
        let logic = self.logic();
        let words = |words: &Vec<_>, as_text| {
            Cases(vec![(
                logic.constant(true),
                Value::Words {
                    words: words.clone(),
                    as_text,
                },
            )])
        };
        match (function, args) {
            (Function::Contains, [Value::Words { words, as_text }, Value::Known(needle)]) => {
                let needle = needle.sema().to_string().to_lowercase();
                let holds = |word: &str| {
                    if *as_text {
                        format!("\"{word}\"").contains(&needle)
                    } else {
                        word == needle
                    }
                };
                Cases::flag(
                    logic,
                    &logic.any(
                        words
                            .iter()
                            .filter(|(_, word)| holds(word))
                            .map(|(when, _)| when.clone()),
                    ),
                )
            }
            (Function::Contains, [Value::Known(Evaluation::Array(items)), Value::Opaque(name)]) => {
                Cases::flag(
                    logic,
                    &logic.any(
                        items.iter().map(|item| {
                            logic.equals(name, &item.sema().to_string().to_lowercase())
                        }),
                    ),
                )
            }
            (Function::FromJSON, [Value::Words { words: list, .. }]) => words(list, false),
            (Function::ToJSON | Function::Join, [Value::Words { words: list, .. }, ..]) => {
                words(list, true)
            }
            _ => call_on_known(function, args).map_or_else(
                || {
                    self.opaque(format!(
                        "{function:?}({})",
                        args.iter().map(Value::name).collect::<Vec<_>>().join(", ")
                    ))
                },
                |value| self.known(value),
            ),
        }
    }

    /// `None` for what cannot be known.
    fn context(&self, parts: &[SpannedExpr<'_>]) -> Option<Cases> {
        let keys: Vec<String> = parts
            .get(1..)?
            .iter()
            .map(expression::key)
            .collect::<Option<_>>()?;
        let keys: Vec<&str> = keys.iter().map(String::as_str).collect();
        let Some(root) = expression::key(parts.first()?) else {
            return Some(
                self.combine(&[self.expression(&parts[0])], |values| match &values[0] {
                    Value::Known(known) if !keys.contains(&"*") => {
                        self.known(descend(known.clone(), &keys))
                    }
                    other => self.opaque(format!("{}.{}", other.name(), keys.join("."))),
                }),
            );
        };
        let github = &self.run.model.facts.github;
        match (root.as_str(), &keys[..]) {
            ("needs", keys) => self.needs(keys),
            ("steps", [id, "outputs", name]) if let Some(output) = self.filter_output(id, name) => {
                Some(output)
            }
            ("steps" | "env" | "matrix", _) => {
                Some(self.opaque(format!("{root}.{} of `{}`", keys.join("."), self.job.id)))
            }
            ("github", ["event_name"]) => Some(self.event_name()),
            ("github", [first, rest @ ..]) if !rest.contains(&"*") => {
                Some(self.known(descend(github.get(first)?.clone().try_into().ok()?, rest)))
            }
            ("inputs", _) if !self.run.model.workflow.triggers.contains(&"workflow_call") => {
                let dispatched = self.event_name().is_text(self.logic(), "workflow_dispatch");
                Some(Cases::choose(
                    self.logic(),
                    &dispatched,
                    &self.opaque(format!("inputs.{}", keys.join("."))),
                    &self.known(Evaluation::Null),
                ))
            }
            _ => None,
        }
    }

    fn event_name(&self) -> Cases {
        let (model, text) = (self.run.model, |name: &str| {
            self.known(Evaluation::String(name.into()))
        });
        match (
            model.facts.github["event_name"].as_str(),
            &model.workflow.triggers[..],
        ) {
            (Some(name), _) => text(name),
            // A called workflow sees its caller's event.
            (None, all @ [first, others @ ..]) if !all.contains(&"workflow_call") => {
                others.iter().fold(text(first), |rest, name| {
                    Cases::choose(
                        self.logic(),
                        &self.logic().equals("github.event_name", name),
                        &text(name),
                        &rest,
                    )
                })
            }
            _ => self.opaque("github.event_name"),
        }
    }

    fn needs(&self, keys: &[&str]) -> Option<Cases> {
        let (logic, run) = (self.logic(), self.run);
        let results = |job: usize| RESULTS.map(|result| (run.ends(job, result), result.to_owned()));
        if let [] | ["*"] | ["*", "result"] = keys {
            let words = self
                .job
                .needs
                .iter()
                .flat_map(|&job| results(job))
                .filter(|(when, _)| !when.is_false())
                .collect();
            return Some(Cases(vec![(
                logic.constant(true),
                Value::Words {
                    words,
                    as_text: false,
                },
            )]));
        }
        match (
            run.model
                .workflow
                .find(keys[0])
                .filter(|job| self.job.needs.contains(job)),
            &keys[1..],
        ) {
            (None, _) => (keys[0] != "*").then(|| self.known(Evaluation::Null)),
            (Some(job), ["result"]) => Some(Cases::gather(
                logic,
                results(job).map(|(when, word)| (when, Value::Known(Evaluation::String(word)))),
            )),
            (Some(job), ["outputs", name]) => Some(run.output(job, name)),
            _ => None,
        }
    }

    fn filter_output(&self, id: &str, name: &str) -> Option<Cases> {
        let (logic, model) = (self.logic(), self.run.model);
        let (index, step) = model.workflow.filter_step(self.job, id)?;
        let lit = |name: &str| logic.variable(Unknown::Group(index, name.into()));
        let groups = || {
            step.filters
                .groups
                .iter()
                .map(|group| group.name.to_lowercase())
        };
        // Every lane asks this of every group, so the usual name is compared without a copy.
        let is_group = |name: &str| {
            let mut names = step.filters.groups.iter().map(|group| &group.name);
            names.any(|it| {
                if it.is_ascii() {
                    it.eq_ignore_ascii_case(name)
                } else {
                    it.to_lowercase() == name
                }
            })
        };
        let text = |text: &str| self.known(Evaluation::String(text.into()));
        let value = match model.facts.step_outputs.get(index) {
            Some(outputs) => text(outputs.get(name)?),
            None if is_group(name) => Cases::flag(logic, &lit(name)).into_text(),
            None if name == "changes" => Cases(vec![(
                logic.constant(true),
                Value::Words {
                    words: groups().map(|it| (lit(&it), it)).collect(),
                    as_text: true,
                },
            )]),
            None => Cases::choose(
                logic,
                &lit(name.strip_suffix("_count").filter(|it| is_group(it))?),
                &text("1"),
                &text("0"),
            ),
        };
        // A step's condition may read the step itself, which has set nothing by then.
        let condition = self.job.step(id)?.condition.as_ref();
        let reads_steps = condition.is_some_and(|it| {
            it.references()
                .iter()
                .any(|reference| reference.parts().first() == Some(&"steps"))
        });
        let runs = if reads_steps {
            logic
                .equals(&format!("step {id} of `{}`", self.job.id), "skipped")
                .not()
        } else {
            self.run.step_runs(self.job, condition)
        };
        Some(Cases::choose(
            logic,
            &runs,
            &value,
            &self.known(Evaluation::Null),
        ))
    }
}

/// The parser's crate evaluates functions of literals, so the arguments are handed back to it as literals.
fn call_on_known(function: &Function, args: &[Value]) -> Option<Evaluation> {
    let tree = |inner| SpannedExpr {
        origin: Origin::new(0..0, ""),
        inner,
    };
    let literal = |value: &Value| {
        let Value::Known(known) = value else {
            return None;
        };
        let json: serde_json::Value = known.clone().try_into().ok()?;
        Some(tree(Expr::Call(Call {
            func: Function::FromJSON,
            args: vec![tree(json.to_string().into())],
        })))
    };
    Expr::Call(Call {
        func: *function,
        args: args.iter().map(literal).collect::<Option<_>>()?,
    })
    .consteval()
}

fn descend(value: Evaluation, keys: &[&str]) -> Evaluation {
    keys.iter().fold(value, |value, key| {
        let found = match value {
            Evaluation::Object(fields) => fields
                .into_iter()
                .find(|(name, _)| name.eq_ignore_ascii_case(key))
                .map(|(_, it)| it),
            Evaluation::Array(items) => key
                .parse()
                .ok()
                .and_then(|index: usize| items.into_iter().nth(index)),
            _ => None,
        };
        found.unwrap_or(Evaluation::Null)
    })
}
