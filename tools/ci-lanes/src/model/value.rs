//! The value of an expression that depends on unknowns, and the runner's operators over it.
//!
//! `Evaluation::sema()` is the parser crate's view of a value under the runner's own rules, such
//! as comparing strings without case and turning other types into numbers.

use biodivine_lib_bdd::Bdd;
use github_actions_expressions::Evaluation;
use github_actions_expressions::op::BinOp;

use crate::model::logic::Logic;

#[derive(Debug, Clone, PartialEq)]
pub enum Value {
    Known(Evaluation),
    /// Any value at all. It is named after the expression that gives it, so that two mentions of
    /// one expression agree.
    Opaque(String),
    /// A list whose members depend on unknowns, such as `needs.*.result`.
    Words {
        words: Vec<Word>,
        form: ListForm,
    },
}

/// A possible member of a list.
#[derive(Debug, Clone, PartialEq)]
pub struct Word {
    /// The condition under which it is in the list.
    pub when: Bdd,
    pub text: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ListForm {
    Array,
    /// The list has been joined, or written as JSON.
    Text,
}

/// One possible value of an expression.
#[derive(Debug, Clone)]
pub struct Case {
    pub when: Bdd,
    pub value: Value,
}

/// All the possible values of an expression. Exactly one case holds at a time.
#[derive(Debug, Clone)]
pub struct Cases(pub Vec<Case>);

impl Cases {
    /// The same value in every case.
    pub fn always(logic: &Logic, value: Value) -> Self {
        let when = logic.constant(true);
        Self(vec![Case { when, value }])
    }

    pub fn known(logic: &Logic, value: Evaluation) -> Self {
        Self::always(logic, Value::Known(value))
    }

    pub fn text(logic: &Logic, text: impl Into<String>) -> Self {
        Self::known(logic, Evaluation::String(text.into()))
    }

    pub fn null(logic: &Logic) -> Self {
        Self::known(logic, Evaluation::Null)
    }

    pub fn opaque(logic: &Logic, name: impl Into<String>) -> Self {
        Self::always(logic, Value::Opaque(name.into()))
    }

    pub fn words(logic: &Logic, words: Vec<Word>, form: ListForm) -> Self {
        Self::always(logic, Value::Words { words, form })
    }

    /// `true` when the condition holds, and otherwise `false`.
    pub fn boolean(logic: &Logic, condition: &Bdd) -> Self {
        let is_true = Case {
            when: condition.clone(),
            value: Value::Known(Evaluation::Boolean(true)),
        };
        let is_false = Case {
            when: condition.not(),
            value: Value::Known(Evaluation::Boolean(false)),
        };
        Self::merge(logic, [is_true, is_false])
    }

    /// Drops impossible cases and joins equal values, which keeps a long `||` chain to two cases.
    pub fn merge(logic: &Logic, cases: impl IntoIterator<Item = Case>) -> Self {
        let mut merged: Vec<Case> = Vec::new();
        for case in cases {
            if case.when.is_false() {
                continue;
            }
            match merged.iter_mut().find(|other| other.value == case.value) {
                Some(same) => same.when = logic.or(&same.when, &case.when),
                None => merged.push(case),
            }
        }
        Self(merged)
    }

    /// `then` when the condition holds, and otherwise `otherwise`.
    pub fn choose(logic: &Logic, condition: &Bdd, then: &Self, otherwise: &Self) -> Self {
        let negation = condition.not();
        let cases = then
            .within(logic, condition)
            .chain(otherwise.within(logic, &negation));
        Self::merge(logic, cases)
    }

    /// These cases, each narrowed to where the condition holds too.
    pub fn within(&self, logic: &Logic, condition: &Bdd) -> impl Iterator<Item = Case> {
        self.0.iter().map(|case| Case {
            when: logic.and(&case.when, condition),
            value: case.value.clone(),
        })
    }

    /// Turns each known value into a string, as the runner does with an output.
    pub fn into_text(mut self) -> Self {
        for case in &mut self.0 {
            if let Value::Known(known) = &mut case.value {
                *known = Evaluation::String(known.sema().to_string());
            }
        }
        self
    }

    /// The condition under which the value passes `test`.
    pub fn when(&self, logic: &Logic, test: impl Fn(&Value) -> Bdd) -> Bdd {
        let cases = self.0.iter();
        logic.any(cases.map(|case| logic.and(&case.when, &test(&case.value))))
    }

    pub fn is_truthy(&self, logic: &Logic) -> Bdd {
        self.when(logic, |value| match value {
            Value::Known(known) => logic.constant(known.as_boolean()),
            Value::Opaque(name) => logic.equals(name, "").not(),
            Value::Words { .. } => logic.constant(true),
        })
    }

    pub fn is_text(&self, logic: &Logic, text: &str) -> Bdd {
        let text = Value::Known(Evaluation::String(text.into()));
        self.when(logic, |value| value.equals(logic, &text))
    }

    pub fn compare(&self, logic: &Logic, operator: &BinOp, other: &Self) -> Bdd {
        self.when(logic, |left| {
            other.when(logic, |right| left.compare(logic, operator, right))
        })
    }
}

impl Value {
    /// How the value is written in the name of an unknown, and so in a counterexample.
    pub fn name(&self) -> String {
        match self {
            Self::Known(known) => format!("'{}'", known.sema()),
            Self::Opaque(name) => name.clone(),
            Self::Words { words, .. } => {
                let texts: Vec<&str> = words.iter().map(|word| word.text.as_str()).collect();
                format!("[{}]", texts.join(", "))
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
            // The comparison itself becomes an unknown.
            _ => {
                let comparison = format!("{} {operator:?} {}", self.name(), other.name());
                logic.equals(&comparison, "true")
            }
        }
    }

    fn equals(&self, logic: &Logic, other: &Self) -> Bdd {
        match (self, other) {
            (Self::Known(left), Self::Known(right)) => logic.constant(left.sema() == right.sema()),
            // The arms below expect a known value on the right.
            (Self::Known(_), _) => other.equals(logic, self),
            (Self::Opaque(name), Self::Known(known)) => logic.equals(name, &comparable(known)),
            (Self::Words { words, form }, Self::Known(known))
                if *form == ListForm::Text && known.sema().to_string() == "[]" =>
            {
                logic.any(words.iter().map(|word| word.when.clone())).not()
            }
            (Self::Words { .. }, Self::Known(known)) if !known.as_boolean() => {
                logic.constant(false)
            }
            // The comparison itself becomes an unknown.
            _ => logic.equals(&format!("{} == {}", self.name(), other.name()), "true"),
        }
    }
}

/// The text that an opaque value must have in order to equal `known`.
fn comparable(known: &Evaluation) -> String {
    match known {
        Evaluation::String(text) => text.to_lowercase(),
        // Other types compare as numbers, so `false`, `null` and 0 all equal the empty string.
        _ if !known.as_boolean() => String::new(),
        _ => known.as_number().to_string(),
    }
}
