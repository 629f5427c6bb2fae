//! Gates that are proved, refuted or left unverified, and jobs that are no gates.

use std::collections::BTreeSet;

use gw_testkit::{Run, Sandbox};
use serde_json::json;

/// `unit` runs for the group `app`. A test adds the job `gate`, or its steps.
const LANES: &str = "on: [pull_request, push]
jobs:
  changes:
    outputs: {app: '${{ steps.filter.outputs.app }}'}
    steps:
      - {id: filter, uses: dorny/paths-filter@v3, with: {filters: 'app: src/**'}}
  lint: {steps: [run: make lint]}
  unit:
    needs: changes
    if: needs.changes.outputs.app == 'true'
    steps: [run: make unit]
";

const GATE: &str = "  gate:
    needs: [changes, lint, unit]
    if: always()
    runs-on: ubuntu-latest
    env: {NEEDS: '${{ toJSON(needs) }}'}
    steps:
";

const IS_BAD: &str = "contains(needs.*.result, 'failure') || contains(needs.*.result, 'cancelled')";

fn with_steps(steps: &str) -> String {
    let lines = steps.lines().map(|line| format!("      {line}\n"));
    format!("{LANES}{GATE}{}", lines.collect::<String>()).replace("IS_BAD", IS_BAD)
}

fn check(project: &Sandbox, workflow: &str, flags: &[&str]) -> Run {
    project.write("ci.yml", workflow);
    project.run("ci-lanes", &[&["check", "ci.yml"], flags].concat())
}

/// Each gate's proof, and then the rule of each finding.
fn outcome_in(project: &Sandbox, workflow: &str) -> String {
    let answer = check(project, workflow, &["--json"]).json();
    let proofs = answer["gates"]
        .as_array()
        .unwrap()
        .iter()
        .map(|gate| &gate["proof"]);
    let rules = answer["findings"]
        .as_array()
        .unwrap()
        .iter()
        .map(|finding| &finding["rule"]);
    let words: Vec<&str> = proofs
        .chain(rules)
        .map(|word| word.as_str().unwrap())
        .collect();
    words.join(" ")
}

fn outcome(workflow: &str) -> String {
    outcome_in(&Sandbox::repository(), workflow)
}

#[test]
fn sound_gates_are_proved() {
    for steps in [
        "- {if: \"IS_BAD\", run: exit 1}",
        "- run: exit ${{ (IS_BAD) && 1 || 0 }}",
        "- run: ${{ !(IS_BAD) }}",
        "- run: ci-lanes gate --needs \"$NEEDS\" | tee log\n  shell: bash",
        "- run: jq -e 'all(.result == \"success\" or .result == \"skipped\")' <<< '${{ toJSON(needs) }}'",
        "- run: |\n    for result in ${{ join(needs.*.result, ' ') }}; do\n      case $result in success|skipped) ;; *) exit 1;; esac\n    done",
        "- run: |\n    if echo \"$NEEDS\" | grep -qE '\"(failure|cancelled)\"'; then ./notify; exit 1; fi",
        "- run: |\n    [ ${{ needs.changes.result }} = success ]\n    [ ${{ needs.lint.result }} = success ]\n    [ '${{ needs.changes.outputs.app }}' = false ] || [ ${{ needs.unit.result }} = success ]",
        "- {id: judge, run: \"echo bad=${{ IS_BAD }} >> $GITHUB_OUTPUT\"}\n- {if: steps.judge.outputs.bad == 'true', run: exit 1}",
        "- {if: \"IS_BAD\", run: echo BAD=1 >> $GITHUB_ENV}\n- {if: env.BAD, run: exit 1}",
        "- {id: judge, if: \"IS_BAD\", run: exit 1, continue-on-error: true}\n- {if: steps.judge.outcome == 'failure', run: exit 1}",
        "- {if: \"IS_BAD\", uses: actions/github-script@v7, with: {script: core.setFailed('no')}}",
        "- {uses: re-actors/alls-green@v1, with: {jobs: '${{ toJSON(needs) }}', allowed-skips: unit, allowed-failures: lint}}",
        "- {uses: re-actors/alls-green@v1, if: github.event_name != 'push', with: {jobs: '${{ toJSON(needs) }}'}}",
        "- {uses: matrix-org/done-action@v3, with: {needs: '${{ toJSON(needs) }}', skippable: unit}}",
        "- {id: all, uses: elastic/oblt-actions/check-dependent-jobs@v1, with: {jobs: '${{ toJSON(needs) }}'}}\n- run: ${{ steps.all.outputs.is-success }}",
    ] {
        assert_eq!(outcome(&with_steps(steps)), "proved", "{steps}");
    }
}

#[test]
fn gates_that_let_a_fault_through_are_refuted_with_a_counterexample() {
    for (steps, message) in [
        (
            "- {if: \"contains(needs.*.result, 'failure')\", run: exit 1}",
            "if `changes` is cancelled, `gate` is green",
        ),
        (
            "- run: test ${{ needs.changes.result }} = success -a ${{ needs.lint.result }} = success",
            "if `unit` fails when only `app` matches, `gate` is green",
        ),
        (
            "- run: |\n    [ '${{ needs.changes.outputs.app }}' = true ] || exit 0\n    ci-lanes gate --needs \"$NEEDS\"",
            "if `changes` fails, `gate` is green",
        ),
        (
            "- run: jq -e '.[] | .result != \"failure\"' <<< \"$NEEDS\"",
            "if `changes` fails, `gate` is green, and likewise for `lint`",
        ),
        (
            "- run: |\n    echo start\n    ci-lanes gate --needs \"$NEEDS\" | tee log",
            "ci.yml:20: error GATE_CANNOT_FAIL: `gate` is green whatever fails, because a pipe hides",
        ),
        (
            "- {if: failure(), run: exit 1}",
            "because this step does not run when a job fails",
        ),
        (
            "- {uses: suzuki-shunsuke/required-status-check-action@v0.1.3, with: {needs: '${{ toJSON(needs) }}'}}",
            "is cancelled",
        ),
    ] {
        let project = Sandbox::repository();
        check(&project, &with_steps(steps), &[])
            .exits(1)
            .says(message)
            .says("`gate` is refuted");
    }
}

#[test]
fn a_gate_that_cannot_be_read_is_unverified() {
    for steps in [
        "- run: ./verdict",
        "- run: jq -e '[paths] == []' <<< \"$NEEDS\"",
        "- {shell: python, run: 'import sys; sys.exit(judge())'}",
        "- {run: eval \"$CHECK\" || exit 1}",
    ] {
        let (project, workflow) = (Sandbox::repository(), with_steps(steps));
        check(&project, &workflow, &[])
            .exits(0)
            .says("ci.yml:18: warning GATE_UNVERIFIED")
            .says("ci-lanes gate")
            .says("`gate` is unverified");
        let strict = check(&project, &workflow, &["--require-proof", "--json"])
            .exits(1)
            .json();
        assert_eq!(
            strict["gates"],
            json!([{"file": "ci.yml", "job": "gate", "proof": "unverified"}])
        );
    }
}

#[test]
fn an_unread_step_that_sees_the_results_holds_back_a_refutation() {
    let steps =
        "- {if: \"contains(needs.*.result, 'failure')\", run: exit 1}\n- run: ./more-checks";
    assert_eq!(outcome(&with_steps(steps)), "unverified GATE_UNVERIFIED");
    let blind = with_steps(steps).replace("    env: {NEEDS: '${{ toJSON(needs) }}'}\n", "");
    assert_eq!(outcome(&blind), "refuted GATE_PASSES_FAILURE");
}

#[test]
fn the_shell_is_the_one_that_the_runner_would_choose() {
    let workflow = with_steps("- run: ci-lanes gate --needs \"$NEEDS\" | cat");
    for (runner, expected) in [
        ("runs-on: ubuntu-latest", "refuted GATE_CANNOT_FAIL"),
        ("defaults: {run: {shell: bash}}", "proved"),
        (
            "defaults: {run: {shell: 'bash -eo pipefail {0}'}}",
            "proved",
        ),
        ("defaults: {run: {shell: sh}}", "refuted GATE_CANNOT_FAIL"),
        ("runs-on: windows-latest", "unverified GATE_UNVERIFIED"),
    ] {
        assert_eq!(
            outcome(&workflow.replace("runs-on: ubuntu-latest", runner)),
            expected,
            "{runner}"
        );
    }
}

#[test]
fn jobs_that_notify_or_deploy_are_no_gates() {
    for job in [
        "{needs: lint, if: failure(), steps: [run: ./notify, run: exit 1]}",
        "{needs: lint, if: always(), steps: [run: 'echo ${{ needs.lint.result }}']}",
        "{needs: lint, if: always(), steps: [run: './post ${{ needs.lint.result }}']}",
        "{needs: lint, steps: [run: 'test ${{ needs.lint.result }} = success', run: ./deploy]}",
        "{needs: lint, if: '!failure()', steps: [run: 'test ${{ needs.lint.result }} = success', run: ./deploy]}",
    ] {
        assert_eq!(outcome(&format!("{LANES}  last: {job}\n")), "", "{job}");
    }
}

#[test]
fn a_workflow_may_have_several_gates_and_one_may_need_another() {
    let gate = |id, needs| {
        format!(
            "  {id}: {{needs: {needs}, if: always(), steps: [{{if: \"{IS_BAD}\", run: exit 1}}]}}\n"
        )
    };
    let workflow = format!(
        "{LANES}{}{}",
        gate("tested", "[changes, unit]"),
        gate("all", "[tested, lint]")
    );
    assert_eq!(outcome(&workflow), "proved proved");
    assert_eq!(
        outcome(&workflow.replace("[changes, unit]", "[unit]")),
        "refuted refuted GATE_MISSES_JOB GATE_MISSES_JOB"
    );
}

#[test]
fn local_actions_and_workflows_are_followed() {
    let project = Sandbox::repository();
    let judge = "jq -e 'all(.result != \"failure\" and .result != \"cancelled\")' <<< \"$JOBS\"";
    let step = json!({"shell": "bash", "env": {"JOBS": "${{ inputs.jobs }}"}, "run": judge});
    project.write(
        "judge/action.yml",
        format!("inputs: {{jobs: {{}}}}\nruns: {{using: composite, steps: [{step}]}}"),
    );
    project.write("judge.yml", format!("on: {{workflow_call: {{inputs: {{jobs: {{type: string}}}}}}}}\njobs: {{judge: {{steps: [{step}]}}}}"));
    let call = "with: {jobs: '${{ toJSON(needs) }}'}";
    assert_eq!(
        outcome_in(
            &project,
            &with_steps(&format!("- {{uses: ./judge, {call}}}"))
        ),
        "proved"
    );
    let gate = format!(
        "  gate: {{needs: [changes, lint, unit], if: always(), uses: ./judge.yml, {call}}}"
    );
    assert_eq!(outcome_in(&project, &format!("{LANES}{gate}")), "proved");
}

#[test]
fn a_filter_step_that_may_fail_skips_its_lanes_unnoticed() {
    let lenient = with_steps("- run: ci-lanes gate --needs \"$NEEDS\"")
        .replace("id: filter,", "id: filter, continue-on-error: true,");
    assert_eq!(outcome(&lenient), "refuted GATE_PASSES_FAILURE");
    assert_eq!(
        outcome(&lenient.replace("gate --needs", "gate --workflow ci.yml --needs")),
        "proved"
    );
}

#[test]
fn paths_that_can_keep_a_gate_from_a_pull_request_are_reported() {
    let workflow = with_steps("- run: ci-lanes gate --needs \"$NEEDS\"");
    for (on, expected) in [
        (
            "{pull_request: {paths-ignore: [docs/**]}}",
            "proved GATE_BEHIND_PATHS",
        ),
        ("{pull_request: {}, push: {paths: [src/**]}}", "proved"),
    ] {
        assert_eq!(
            outcome(&workflow.replace("[pull_request, push]", on)),
            expected
        );
    }
}

/// With every result read before any output, the survey's formula would need 2^40 nodes.
#[test]
fn a_gate_that_is_too_entangled_for_one_look_is_proved_fault_by_fault() {
    let (mut lanes, mut env, mut script) = (String::new(), String::new(), String::new());
    let (mut outputs, mut needs) = (Vec::new(), Vec::new());
    for n in 0..40 {
        outputs.push(format!("g{n}: '${{{{ steps.s.outputs.g{n} }}}}'"));
        needs.push(format!("j{n}"));
        lanes += &format!(
            "  j{n}: {{needs: plan, if: needs.plan.outputs.g{n} == 'true', steps: [run: make]}}\n"
        );
        env += &format!(
            "      R{n}: ${{{{ needs.j{n}.result }}}}\n      G{n}: ${{{{ needs.plan.outputs.g{n} }}}}\n"
        );
        script += &format!(" if [ \"$G{n}\" = true ]; then [ $R{n} = success ]; fi;");
    }
    let workflow = format!(
        "on: push\njobs:\n  plan: {{outputs: {{{}}}, steps: [{{id: s, run: plan}}]}}\n{lanes}  gate:
    needs: [plan, {}]\n    if: always()\n    env:\n{env}    steps:
      - run: test ${{{{ needs.plan.result }}}} = success;{script}\n",
        outputs.join(", "),
        needs.join(", ")
    );
    assert_eq!(outcome(&workflow), "proved");
}

#[test]
fn a_gate_that_no_result_can_fail_is_still_recognised() {
    for steps in [
        "- run: if [ ${{ needs.lint.result }} = failed ]; then exit 1; fi",
        "- run: if [ '${{ needs.lint.status }}' = failure ]; then exit 1; fi",
        "- run: jq 'all(.result == \"success\")' <<< \"$NEEDS\"",
    ] {
        assert_eq!(
            outcome(&with_steps(steps)),
            "refuted GATE_CANNOT_FAIL",
            "{steps}"
        );
    }
}

#[test]
fn a_failure_that_is_only_mentioned_in_a_foreign_script_proves_nothing() {
    for script in [
        "# print('bad'); sys.exit(1)",
        "print('bad; exit(1)')",
        "sys.exit(1) if x else None",
    ] {
        let steps = format!("- {{if: \"IS_BAD\", shell: python, run: \"{script}\"}}");
        assert_eq!(
            outcome(&with_steps(&steps)),
            "unverified GATE_UNVERIFIED",
            "{script}"
        );
    }
}

#[test]
fn another_gate_covers_a_job_only_where_it_runs() {
    let lenient = with_steps("- {if: \"IS_BAD\", run: exit 1}")
        .replace("[changes, lint, unit]", "[lint, unit]");
    let other = |condition| {
        format!(
            "{lenient}  planned: {{needs: changes, if: \"{condition}\", steps: [run: 'test ${{{{ needs.changes.result }}}} = success']}}"
        )
    };
    assert_eq!(outcome(&other("always()")), "proved proved");
    assert_eq!(
        outcome(&other("always() && github.event_name == 'push'")),
        "refuted proved GATE_MISSES_JOB"
    );
}

const JUDGE: &str = "- run: ci-lanes gate --needs \"$NEEDS\"";

#[test]
fn a_last_job_that_does_nothing_is_a_gate() {
    let prints = "steps: [run: echo ready]";
    for (job, expected) in [
        (
            "merge: {needs: [changes, lint, unit], PRINTS}",
            "refuted GATE_CAN_SKIP",
        ),
        (
            "merge: {needs: [changes, lint, unit], if: always(), PRINTS}",
            "refuted GATE_CANNOT_FAIL",
        ),
        (
            "merge: {needs: [changes, lint, unit], steps: [run: 'true']}",
            "refuted GATE_CAN_SKIP",
        ),
        (
            "all-done: {needs: [changes, unit], PRINTS}",
            "refuted GATE_MISSES_JOB GATE_CAN_SKIP",
        ),
        ("later: {needs: [changes, unit], PRINTS}", ""),
        ("deploy: {needs: [lint, unit], PRINTS}", ""),
        ("merge: {needs: [lint, unit], if: failure(), PRINTS}", ""),
        (
            "merge: {needs: [lint, unit], environment: live, PRINTS}",
            "",
        ),
        ("merge: {needs: [lint, unit], steps: [run: make]}", ""),
    ] {
        let workflow = format!("{LANES}  {}", job.replace("PRINTS", prints));
        let sorted = |text: &str| text.split(' ').map(String::from).collect::<BTreeSet<_>>();
        assert_eq!(sorted(&outcome(&workflow)), sorted(expected), "{job}");
    }
}

#[test]
fn a_required_proof_takes_a_gate() {
    let project = Sandbox::repository();
    check(&project, LANES, &[]).exits(0);
    check(&project, LANES, &["--require-proof"])
        .exits(1)
        .says("NOTHING_TO_PROVE");
}

#[test]
fn a_gate_that_is_off_for_pull_requests_is_not_proved() {
    for (condition, expected) in [
        ("github.event_name == 'push'", "refuted GATE_CAN_SKIP"),
        ("github.ref == 'refs/heads/main'", "refuted GATE_CAN_SKIP"),
        (
            "startsWith(github.ref, 'refs/tags/')",
            "refuted GATE_CAN_SKIP",
        ),
        (
            "github.actor != 'dependabot[bot]'",
            "unverified GATE_UNVERIFIED",
        ),
        ("vars.CI_ON == 'true'", "unverified GATE_UNVERIFIED"),
        ("github.event_name != 'push'", "proved"),
        ("github.ref != 'refs/heads/main'", "proved"),
        ("!github.event.pull_request.draft", "proved"),
        ("github.event.pull_request.draft == false", "proved"),
        ("github.repository_owner == 'ours'", "proved"),
        ("github.event.action != 'closed'", "proved"),
    ] {
        let workflow = with_steps(JUDGE).replace("always()", &format!("always() && {condition}"));
        assert_eq!(outcome(&workflow), expected, "{condition}");
    }
}

#[test]
fn with_no_pull_request_event_a_gate_must_judge_the_push_of_every_branch() {
    let unverified = "unverified GATE_UNVERIFIED";
    for (on, condition, expected) in [
        ("push", "true", "proved"),
        ("{push: {branches-ignore: [main]}}", "true", "proved"),
        ("push", "startsWith(github.ref, 'refs/heads/')", "proved"),
        ("push", "github.ref_type == 'branch'", "proved"),
        ("push", "github.ref != 'refs/heads/main'", "proved"),
        ("push", "github.ref == 'refs/heads/main'", unverified),
        ("{push: {branches: [main]}}", "true", unverified),
        ("{push: {tags: ['v*']}}", "true", unverified),
        ("workflow_dispatch", "true", unverified),
        ("merge_group", "true", unverified),
    ] {
        let workflow = with_steps(JUDGE)
            .replace("[pull_request, push]", on)
            .replace("always()", &format!("always() && {condition}"));
        assert_eq!(outcome(&workflow), expected, "{on} if {condition}");
    }
}

#[test]
fn a_gate_that_leaves_pull_requests_to_the_queue_says_so() {
    let leaves = "- run: |\n    [ $GITHUB_EVENT_NAME != pull_request ] || exit 0\n    ci-lanes gate --needs \"$NEEDS\"";
    let workflow = with_steps(leaves);
    assert_eq!(outcome(&workflow), "refuted GATE_PASSES_FAILURE");
    let queued = workflow.replace("push]", "merge_group]");
    check(&Sandbox::repository(), &queued, &[])
        .exits(0)
        .says("only the merge queue stops a failure")
        .says("`gate` is unverified");
}

#[test]
fn a_filter_job_that_may_fail_skips_its_lanes_unnoticed() {
    let lenient = |job: &str, setting: &str| {
        let start = format!("  {job}:\n");
        with_steps(JUDGE).replace(
            &start,
            &format!("{start}    continue-on-error: {setting}\n"),
        )
    };
    assert_eq!(
        outcome(&lenient("changes", "true")),
        "refuted GATE_PASSES_FAILURE"
    );
    assert_eq!(
        outcome(&lenient("changes", "${{ true }}")),
        "refuted GATE_PASSES_FAILURE"
    );
    assert_eq!(outcome(&lenient("changes", "false")), "proved");
    assert_eq!(outcome(&lenient("unit", "true")), "proved");

    let by_hand = with_steps(JUDGE).replace(
        "uses: dorny/paths-filter@v3, with: {filters: 'app: src/**'}",
        "run: ./changed, continue-on-error: true",
    );
    assert_eq!(outcome(&by_hand), "refuted GATE_PASSES_FAILURE");
}

#[test]
fn a_loop_that_polls_a_service_does_not_end_the_check() {
    let polls = "- run: |\n    while (( SECONDS < 600 )); do\n      case $(ask) in good) break;; bad) exit 1;; esac\n    done";
    assert_eq!(outcome(&with_steps(&format!("{JUDGE}\n{polls}"))), "proved");
    assert_eq!(outcome(&with_steps(polls)), "unverified GATE_UNVERIFIED");
}

#[test]
fn a_file_that_cannot_be_read_hides_no_other() {
    for (text, status, message) in [
        ("", 0, "off.yml:1: warning WORKFLOW_UNREAD"),
        ("# on: push\n# jobs: {}\n", 0, "this file has no jobs"),
        (
            "on: push\njobs:\n  a: {if: 'x ==', steps: []}\n",
            1,
            "off.yml:3: error WORKFLOW_UNREAD",
        ),
        ("jobs: [", 1, "error WORKFLOW_UNREAD"),
    ] {
        let project = Sandbox::repository();
        project.write("off.yml", text);
        check(&project, &with_steps(JUDGE), &["off.yml"])
            .exits(status)
            .says(message)
            .says("`gate` is proved");
        project.run("ci-lanes", &["check", "off.yml"]).exits(2);
    }
}

#[test]
fn an_output_that_a_called_job_lacks_is_reported_once() {
    let project = Sandbox::repository();
    let called = "on: {workflow_call: {outputs: {app: {value: '${{ jobs.plan.outputs.api }}'}}}}
jobs: {plan: {outputs: {app: x}, steps: [run: make]}}";
    project.write("plan.yml", called);
    let caller = "on: push\njobs: {plan: {uses: ./plan.yml}}";
    for others in [&[][..], &["./plan.yml"]] {
        check(&project, caller, others)
            .exits(1)
            .says("plan.yml:1: error UNKNOWN_OUTPUT")
            .says("1 error");
    }
}
