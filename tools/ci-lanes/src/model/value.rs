//! A value that depends on unknowns, and the runner's operators over it.

use github_actions_expressions::Evaluation;
use github_actions_expressions::op::BinOp;

use super::{Bdd, Logic};

#[derive(Debug, Clone, PartialEq)]
pub enum Value {
    Known(Evaluation),
    /// Anything, named by the expression that gives it.
    Opaque(String),
    /// A list of words, each in it under its own condition; `as_text` once it is joined or written as JSON.
    Words {
        words: Vec<(Bdd, String)>,
        as_text: bool,
    },
}

/// Values with the conditions under which they arise. Exactly one condition holds at a time.
#[derive(Debug, Clone)]
pub struct Cases(pub Vec<(Bdd, Value)>);

impl Cases {
    pub fn known(logic: &Logic, value: Evaluation) -> Self {
        Self(vec![(logic.constant(true), Value::Known(value))])
    }

    pub fn opaque(logic: &Logic, name: String) -> Self {
        Self(vec![(logic.constant(true), Value::Opaque(name))])
    }

    pub fn flag(logic: &Logic, when: &Bdd) -> Self {
        Self::gather(
            logic,
            [(when.clone(), true), (when.not(), false)]
                .map(|(when, it)| (when, Value::Known(Evaluation::Boolean(it)))),
        )
    }

    /// Joins equal values, which keeps a long chain of `||` to two cases.
    pub fn gather(logic: &Logic, cases: impl IntoIterator<Item = (Bdd, Value)>) -> Self {
        let mut all: Vec<(Bdd, Value)> = Vec::new();
        for (when, value) in cases.into_iter().filter(|(when, _)| !when.is_false()) {
            match all.iter_mut().find(|(_, known)| *known == value) {
                Some((known, _)) => *known = logic.or(known, &when),
                None => all.push((when, value)),
            }
        }
        Self(all)
    }

    pub fn choose(logic: &Logic, when: &Bdd, then: &Self, otherwise: &Self) -> Self {
        let within = |cases: &Self, when: Bdd| {
            cases
                .0
                .iter()
                .map(|(own, value)| (logic.and(own, &when), value.clone()))
                .collect::<Vec<_>>()
        };
        Self::gather(
            logic,
            [within(then, when.clone()), within(otherwise, when.not())].concat(),
        )
    }

    /// Outputs are always strings.
    pub fn into_text(mut self) -> Self {
        for (_, value) in &mut self.0 {
            if let Value::Known(known) = value {
                *known = Evaluation::String(known.sema().to_string());
            }
        }
        self
    }

    pub fn when(&self, logic: &Logic, test: impl Fn(&Value) -> Bdd) -> Bdd {
        logic.any(
            self.0
                .iter()
                .map(|(when, value)| logic.and(when, &test(value))),
        )
    }

    pub fn truthy(&self, logic: &Logic) -> Bdd {
        self.when(logic, |value| match value {
            Value::Known(known) => logic.constant(known.as_boolean()),
            Value::Opaque(name) => logic.equals(name, "").not(),
            Value::Words { .. } => logic.constant(true),
        })
    }

    pub fn is_text(&self, logic: &Logic, text: &str) -> Bdd {
        self.when(logic, |value| {
            value.equals(logic, &Value::Known(Evaluation::String(text.into())))
        })
    }

    pub fn compare(&self, logic: &Logic, operator: &BinOp, other: &Self) -> Bdd {
        self.when(logic, |left| {
            other.when(logic, |right| left.compare(logic, operator, right))
        })
    }
}

impl Value {
    pub fn name(&self) -> String {
        match self {
            Self::Known(known) => format!("'{}'", known.sema()),
            Self::Opaque(name) => name.clone(),
            Self::Words { words, .. } => {
                format!(
                    "[{}]",
                    words
                        .iter()
                        .map(|(_, word)| word.as_str())
                        .collect::<Vec<_>>()
                        .join(", ")
                )
            }
        }
    }

    fn compare(&self, logic: &Logic, operator: &BinOp, other: &Self) -> Bdd {
        match (operator, self, other) {
            (BinOp::Eq, ..) => self.equals(logic, other),
            (BinOp::Neq, ..) => self.equals(logic, other).not(),
            (_, Self::Known(left), Self::Known(right)) => logic.constant(match operator {
                BinOp::Gt => left.sema() > right.sema(),
                BinOp::Ge => left.sema() >= right.sema(),
                BinOp::Lt => left.sema() < right.sema(),
                _ => left.sema() <= right.sema(),
            }),
            _ => logic.equals(
                &format!("{} {operator:?} {}", self.name(), other.name()),
                "true",
            ),
        }
    }

    fn equals(&self, logic: &Logic, other: &Self) -> Bdd {
        match (self, other) {
            (Self::Known(left), Self::Known(right)) => logic.constant(left.sema() == right.sema()),
            (Self::Known(_), _) => other.equals(logic, self),
            (Self::Opaque(name), Self::Known(Evaluation::String(text))) => {
                logic.equals(name, &text.to_lowercase())
            }
            // Other types compare as numbers, so false, null and 0 are all the empty string.
            (Self::Opaque(name), Self::Known(known)) if !known.as_boolean() => {
                logic.equals(name, "")
            }
            (Self::Opaque(name), Self::Known(known)) => {
                logic.equals(name, &known.as_number().to_string())
            }
            (
                Self::Words {
                    words,
                    as_text: true,
                },
                Self::Known(known),
            ) if known.sema().to_string() == "[]" => {
                logic.any(words.iter().map(|(when, _)| when.clone())).not()
            }
            (Self::Words { .. }, Self::Known(known)) if !known.as_boolean() => {
                logic.constant(false)
            }
            _ => logic.equals(&format!("{} == {}", self.name(), other.name()), "true"),
        }
    }
}
