//! Checks that each step binds to exactly one definition.

use std::collections::HashMap;

use gw_findings::{Finding, Severity};

use super::checked::{Call, CheckedFeature};
use super::context::Context;
use crate::definitions::{Definition, Index, Presence, TooSlow};
use crate::gherkin::{Scenario, ScenarioStep, StepKind};
use crate::rules;
use crate::runners::Test;
use crate::skips::Fate;

/// One way in which a scenario is run.
pub(super) struct Run<'a> {
    pub scenario: &'a Scenario<'a>,
    /// The test that runs it, where that decides which definitions it sees.
    pub test: Option<&'a Test>,
    pub stake: Stake,
}

/// How much it matters that a step binds. What matters most sorts first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Stake {
    pub fate: Fate,
    pub is_draft: bool,
}

#[derive(Clone, Copy)]
struct DistinctStep<'a> {
    step: &'a ScenarioStep<'a>,
    test: Option<&'a Test>,
    stake: Stake,
}

struct Binder<'a> {
    file: &'a str,
    context: &'a Context<'a>,
    definitions: &'a [Definition],
}

/// Adds to `checked` a finding for each step that does not bind, and the definitions that are used.
pub(super) fn check(
    file: &str,
    runs: &[Run<'_>],
    context: &Context<'_>,
    checked: &mut CheckedFeature,
) {
    let binder = Binder {
        file,
        context,
        definitions: &context.index.definitions,
    };
    for distinct in distinct_steps(runs) {
        let matching = match matching(&distinct.step.text, context.index) {
            Ok(matching) => matching,
            Err(too_slow) => {
                checked
                    .findings
                    .push(binder.too_slow(distinct.step, too_slow));
                continue;
            }
        };
        let reachable = binder.reachable(&matching, distinct);
        let finding = if reachable.is_empty() {
            Some(binder.unbound(distinct, &matching))
        } else {
            binder.ambiguous(distinct, &reachable)
        };
        let finding = finding.map(|finding| distinct.weighed(finding));
        if let Some(Finding {
            problem, fix: None, ..
        }) = &finding
        {
            checked
                .steps_to_suggest_for
                .insert(problem.clone(), distinct.step.text.to_string());
        }
        let findings = if distinct.stake.is_draft {
            &mut checked.draft_findings
        } else {
            &mut checked.findings
        };
        findings.extend(finding);
        if let [definition] = reachable[..]
            && distinct.stake.fate == Fate::Runs
            && !distinct.stake.is_draft
        {
            checked.calls.push(Call {
                definition,
                has_attachment: distinct.step.has_attachment,
            });
        }
        checked.used_definitions.extend(reachable);
    }
    checked.used_definitions.sort_unstable();
    checked.used_definitions.dedup();
    checked.calls.sort_unstable();
    checked.calls.dedup();
}

/// A background's step comes once for each scenario, and an outline's once for each row. This keeps
/// one of each, in the order of their lines.
fn distinct_steps<'a>(runs: &[Run<'a>]) -> Vec<DistinctStep<'a>> {
    let mut steps = Vec::new();
    for &Run {
        scenario,
        test,
        stake,
    } in runs
    {
        steps.extend(
            scenario
                .steps
                .iter()
                .map(|step| DistinctStep { step, test, stake }),
        );
    }
    // Among equal steps, the one that matters most sorts first and is kept.
    steps.sort_unstable_by_key(|distinct| (distinct.identity(), distinct.stake));
    steps.dedup_by_key(|distinct| distinct.identity());
    steps
}

impl<'a> DistinctStep<'a> {
    fn identity(self) -> impl Ord + 'a {
        (
            self.step.line,
            &self.step.text,
            self.step.kind,
            self.test.map(Test::module),
        )
    }

    fn sees(self, definition: &Definition) -> bool {
        definition.presence != Presence::Never && self.test.is_none_or(|test| test.sees(definition))
    }

    /// A scenario that the runner skips needs no definitions.
    fn weighed(self, mut finding: Finding) -> Finding {
        match self.stake.fate {
            Fate::Runs => finding,
            Fate::MayBeSkipped => {
                finding.problem += ", unless its scenario is skipped";
                finding.with_severity(Severity::Warning)
            }
            Fate::Skipped => finding.with_severity(Severity::Info),
        }
    }
}

/// Reads a no-break space as a space, unless the step matches only as it is written.
fn matching(text: &str, index: &Index) -> Result<Vec<usize>, TooSlow> {
    if !text.is_ascii() {
        let with_plain_spaces = index.matching(&text.replace('\u{a0}', " "))?;
        if !with_plain_spaces.is_empty() {
            return Ok(with_plain_spaces);
        }
    }
    index.matching(text)
}

fn serves(definition: &Definition, kind: StepKind) -> bool {
    definition.kind.is_none_or(|own| own == kind)
}

impl Binder<'_> {
    /// Returns those of the `matching` definitions that the step can bind to.
    fn reachable(&self, matching: &[usize], distinct: DistinctStep<'_>) -> Vec<usize> {
        let mut reachable = matching.to_vec();
        reachable.retain(|&id| {
            serves(&self.definitions[id], distinct.step.kind)
                && distinct.sees(&self.definitions[id])
        });
        let has_own_keyword = |id: &usize| self.definitions[*id].kind.is_some();
        if self.context.runner.rules().prefers_own_keyword && reachable.iter().any(has_own_keyword)
        {
            reachable.retain(has_own_keyword);
        }
        reachable
    }

    fn too_slow(&self, step: &ScenarioStep<'_>, too_slow: TooSlow) -> Finding {
        let definition = &self.definitions[too_slow.definition];
        let problem = format!("it backtracks too much on {}:{}", self.file, step.line);
        Finding::new(
            rules::UNSUPPORTED_EXPRESSION,
            &definition.file,
            definition.line,
            problem,
        )
        .with_fix("simplify it")
    }

    /// `matching` is the definitions that match the step's text, although it cannot reach them.
    fn unbound(&self, distinct: DistinctStep<'_>, matching: &[usize]) -> Finding {
        let step = distinct.step;
        let problem = format!("no definition matches `{:?} {:.200}`", step.kind, step.text);
        let finding = Finding::new(rules::UNBOUND_STEP, self.file, step.line, problem);
        if let Some(source) = self.unread_source(distinct) {
            return finding
                .with_fix(format!("check that {source} defines it"))
                .with_severity(Severity::Warning);
        }

        let mut others = matching.iter().map(|&id| &self.definitions[id]);
        let fix = match (
            others.clone().find(|other| serves(other, step.kind)),
            distinct.test,
        ) {
            (Some(unseen), Some(test)) => format!(
                "{} matches, but {} does not see it; import its module with `*`, or make it a plugin",
                unseen.place(),
                test.module()
            ),
            (Some(unloaded), None) => format!(
                "{} matches, but nothing loads its file; import it from a file of steps, or have the runner's settings load it",
                unloaded.place()
            ),
            (None, _) => match others.next() {
                Some(other) => format!(
                    "{} matches under another keyword, so change one of them",
                    other.place()
                ),
                // `suggestions` has the fix.
                None => return finding,
            },
        };
        finding.with_fix(fix)
    }

    /// Names something that could not be read, and that might define the step.
    fn unread_source(&self, distinct: DistinctStep<'_>) -> Option<String> {
        let mut computed = self
            .context
            .index
            .might_match(&distinct.step.text, distinct.step.kind);
        if let Some(definition) = computed.find(|definition| distinct.sees(definition)) {
            return Some(format!("the computed pattern at {}", definition.place()));
        }
        let of_test = distinct.test.and_then(|test| test.unseen_steps.as_ref());
        let library = of_test.or(self.context.setup.unseen_steps.as_ref())?;
        Some(format!("{library},"))
    }

    /// Finds two or more of the `reachable` definitions that one run would have to choose between.
    fn ambiguous(&self, distinct: DistinctStep<'_>, reachable: &[usize]) -> Option<Finding> {
        if reachable.len() < 2 {
            return None;
        }
        // A definition with an unknown type may not really match.
        let sure = reachable
            .iter()
            .filter(|&&id| self.context.index.unknown_type(id).is_none());
        let sure: Vec<&Definition> = sure.map(|&id| &self.definitions[id]).collect();
        let mut places = HashMap::<_, Vec<String>>::new();
        for definition in &sure {
            places
                .entry((definition.runner, &definition.scope))
                .or_default()
                .push(definition.place());
        }
        sure.iter().find_map(|first| {
            let severity = first.runner.rules().several_matches?;
            let places =
                Some(&places[&(first.runner, &first.scope)]).filter(|places| places.len() > 1)?;
            let problem = format!(
                "`{:.200}` matches {}",
                distinct.step.text,
                places.join(" and ")
            );
            let finding = Finding::new(
                rules::AMBIGUOUS_STEP,
                self.file,
                distinct.step.line,
                problem,
            );
            Some(
                finding
                    .with_fix("narrow all but one")
                    .with_severity(severity),
            )
        })
    }
}
