//! What the well-known gate actions do with the jobs' results. Each was read from its own source.

use std::collections::HashMap;

use gw_symbolic::{Case, Condition, Kind, Text, Value};

use super::setting::is_true;
use super::verdict::Effect;
use crate::model::{coerce, functions};

/// Gives the text of one of the action's inputs.
type Input<'i> = &'i dyn Fn(&str) -> Text;

/// Gives `None` if the inputs cannot be read.
type Judge = fn(Input<'_>) -> Option<Effect>;

/// Finds the action by the text of `uses` in lower case.
pub fn find(uses: &str) -> Option<Judge> {
    let (name, version) = uses.split_once('@')?;
    Some(match name {
        "re-actors/alls-green" => alls_green,
        "g-research/common-actions/check-required-lite"
        | "smaug123/all-required-checks-complete-action" => {
            |input| all_succeed(&input("needs-context"))
        }
        "stacks-network/actions/check-jobs-status" => |input| all_succeed(&input("jobs")),
        // By its source, version 1 stops at an error of its own, so we claim nothing for it.
        "matrix-org/done-action" if version == "v1" => |_| None,
        "matrix-org/done-action" => done_action,
        "devantler-tech/actions/aggregate-job-checks" => aggregate_job_checks,
        "elastic/oblt-actions/check-dependent-jobs" => |input| {
            report(
                &input("jobs"),
                is_true(&input("skipped-as-success")),
                "is-success",
            )
        },
        "elastic/apm-pipeline-library/.github/actions/check-dependent-jobs" => {
            |input| report(&input("needs"), Condition::FALSE, "issuccess")
        }
        "rapidsai/shared-workflows/.github/workflows/pr-builder.yaml" => |input| {
            Some(Effect::rejecting_when(any_is_bad(&needs_in(&input(
                "needs",
            ))?)))
        },
        // These versions look only for `failure`. Later ones were not read.
        "suzuki-shunsuke/required-status-check-action"
            if matches!(version, "v0.1.0" | "v0.1.1" | "v0.1.2" | "v0.1.3") =>
        {
            |input| {
                let needs = needs_in(&input("needs"))?;
                Some(Effect::rejecting_when(any_need(&needs, |need| {
                    need.result.is("failure")
                })))
            }
        }
        "suzuki-shunsuke/required-status-check-action" => |_| None,
        _ => return None,
    })
}

/// When `ci-lanes gate --needs JSON` fails without `--workflow`.
pub fn our_gate(json: &Text) -> Option<Condition> {
    let needs = needs_in(json)?;
    Some(any_is_bad(&needs) | !any_need(&needs, |_| Condition::TRUE))
}

struct Need {
    id: String,
    result: Text,
}

/// Reads the value of `toJSON(needs)`.
fn needs_in(json: &Text) -> Option<Vec<Case<Need>>> {
    let [
        Case {
            when: Condition::TRUE,
            value,
        },
    ] = &json.json_values()?[..]
    else {
        return None;
    };
    let [
        Case {
            value: Kind::Object(fields),
            ..
        },
    ] = value.kinds()
    else {
        return None;
    };
    let needs = fields.iter().map(|field| {
        let result = coerce::to_text(&functions::property(&field.value.value, &["result"]));
        let id = field.value.name.to_string();
        Case::new(field.when, Need { id, result })
    });
    Some(needs.collect())
}

fn any_need(needs: &[Case<Need>], test: impl Fn(&Need) -> Condition) -> Condition {
    Condition::any(needs.iter().map(|need| need.when & test(&need.value)))
}

/// When a job neither succeeded nor was skipped.
fn any_is_bad(needs: &[Case<Need>]) -> Condition {
    any_need(needs, |need| !is_accepted(&need.result, Condition::TRUE))
}

fn is_accepted(result: &Text, may_skip: Condition) -> Condition {
    result.is("success") | (may_skip & result.is("skipped"))
}

fn all_succeed(json: &Text) -> Option<Effect> {
    let fails = any_need(&needs_in(json)?, |need| !need.result.is("success"));
    Some(Effect::rejecting_when(fails))
}

fn alls_green(input: Input<'_>) -> Option<Effect> {
    let needs = needs_in(&input("jobs"))?;
    let may_fail = JobList::read(&input("allowed-failures"))?;
    // A list that cannot be read could excuse any skip, and yet no failure.
    let skips = input("allowed-skips");
    let may_skip = JobList::read(&skips);
    let fails = any_need(&needs, |need| {
        let may_skip = match &may_skip {
            Some(list) => list.has(&need.id),
            None => skips.undecided().holds(),
        };
        // A job in both lists must still succeed or be skipped.
        !is_accepted(&need.result, may_skip) & (may_skip | !may_fail.has(&need.id))
    });
    let fails = fails | !any_need(&needs, |_| Condition::TRUE);

    let mut effect = Effect::rejecting_when(fails);
    effect.outputs = HashMap::from([
        (
            "result".into(),
            Text::choose(fails, &"failure".into(), &"success".into()),
        ),
        ("success".into(), Text::boolean(!fails)),
        ("failure".into(), Text::boolean(fails)),
    ]);
    effect.verdict.excused = may_fail.0;
    Some(effect)
}

fn done_action(input: Input<'_>) -> Option<Effect> {
    let may_skip = JobList::of_names(input("skippable").lines().all())?;
    let fails = any_need(&needs_in(&input("needs"))?, |need| {
        !is_accepted(&need.result, may_skip.has(&need.id))
    });
    Some(Effect::rejecting_when(fails))
}

fn aggregate_job_checks(input: Input<'_>) -> Option<Effect> {
    let results = input("job-results").words(char::is_whitespace);
    let is_bad = results
        .iter()
        .map(|result| result.when & !is_accepted(&result.value, Condition::TRUE));
    Some(Effect::rejecting_when(Condition::any(is_bad)))
}

/// These actions never fail. They put their verdict into outputs, for a later step to act on.
fn report(json: &Text, may_skip: Condition, output: &str) -> Option<Effect> {
    let fails = any_need(&needs_in(json)?, |need| {
        !is_accepted(&need.result, may_skip)
    });
    let mut effect = Effect::passing();
    effect.outputs = HashMap::from([
        (output.into(), Text::boolean(!fails)),
        (
            "status".into(),
            Text::choose(fails, &"failure".into(), &"success".into()),
        ),
    ]);
    Some(effect)
}

/// When an input names each job.
struct JobList(HashMap<String, Condition>);

impl JobList {
    /// Reads a JSON array, the keys of a JSON object, or names with commas between them.
    fn read(text: &Text) -> Option<Self> {
        let Some(values) = text.json_values() else {
            return Self::of_names(text.words(|character| ",[]\"".contains(character)));
        };
        let mut names = Vec::new();
        for kind in Value::one_of(values).kinds() {
            match &kind.value {
                Kind::Array(items) => {
                    names.extend(items.iter().map(|item| {
                        Case::new(kind.when & item.when, coerce::to_text(&item.value))
                    }));
                }
                Kind::Object(fields) => {
                    names.extend(fields.iter().map(|field| {
                        Case::new(kind.when & field.when, Text::from(&*field.value.name))
                    }));
                }
                Kind::Null => {}
                _ => return None,
            }
        }
        Self::of_names(names)
    }

    fn of_names(names: Vec<Case<Text>>) -> Option<Self> {
        let mut list = HashMap::new();
        for name in names {
            for form in name.value.known_alternatives()? {
                *list
                    .entry(form.value.trim().to_owned())
                    .or_insert(Condition::FALSE) |= name.when & form.when;
            }
        }
        Some(Self(list))
    }

    fn has(&self, id: &str) -> Condition {
        self.0.get(id).copied().unwrap_or(Condition::FALSE)
    }
}
