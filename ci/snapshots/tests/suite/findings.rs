//! What the three commands that report findings share: `--explain`, `--sarif`, severities in the
//! config, and suppressions.

use gw_testkit::read;

use crate::transcript::{assert_transcript, repository};

#[test]
fn ci_lanes() {
    let project = repository();
    let router = read("testdata/ci-lanes/router.yml");
    project.write("ci/no gate.yml", router.replace("    if: always()\n", ""));
    project.write("filters.yml", "docs:\n  - '{docs/**'\n");
    project.write(
        "ci/filtered.yml",
        "on: push
jobs:
  changes:
    steps:
      - {uses: dorny/paths-filter@v3, id: filter, with: {filters: filters.yml}}
",
    );
    let commands = [
        "ci-lanes -C .. check --explain gate_can_skip",
        "ci-lanes check --explain DEAD_PATTERN --json",
        "ci-lanes check --explain GATE_CAN_SKP",
        "cd ci; ci-lanes check 'no gate.yml' filtered.yml --sarif ../out.sarif",
        "grep -E '\"(uri|ruleId|startLine)\"' out.sarif",
        "ci-lanes check ci/filtered.yml --sarif absent/out.sarif --json",
        "echo '# gatewright: ignore[DEAD_PATERN]' >>filters.yml; ci-lanes check ci/filtered.yml",
        "printf 'docs:\\n  - \"{docs/**\" # gatewright: ignore[DEAD_PATTERN]\\n' >filters.yml",
        "ci-lanes check ci/filtered.yml",
        "echo 'jobs: {a: {needs: a}} # gatewright: ignore[NEEDS_CYCLE]' >cycle.yml",
        "ci-lanes check cycle.yml",
        "echo 'ci-lanes: {rules: {GATE_CAN_SKIP: info}}' >.gatewright.yml",
        "ci-lanes check ci/*.yml --json",
        "echo 'ci-lanes: {rules: {gate_can_skip: off}}' >.gatewright.yml; ci-lanes check ci/*.yml",
    ];
    assert_transcript("ci-lanes.findings", &project, &commands);
}

#[test]
fn scenario_contract() {
    let project = repository();
    project.write(
        "features/basket.feature",
        "Feature: Basket
  # gatewright: ignore[NO_STEPS, WIP_MISSING_SINCE] until the till arrives
  @wip @wip-owner:ana
  Scenario: Pay by card
",
    );
    project.write(
        "steps/basket.py",
        "from behave import when

@when('I pay')  # gatewright: ignore[UNUSED_DEFINITION]
def pay(context): ...
",
    );
    project.write("steps/other.js", "// gatewright: ignore\n");
    let commands = [
        "scenario-contract -C .. check --explain no_steps",
        "scenario-contract check --explain UNBOUND",
        "scenario-contract check --features features --steps steps --sarif out.sarif",
        "grep -E '\"(uri|ruleId|startLine)\"' out.sarif",
    ];
    assert_transcript("scenario-contract.findings", &project, &commands);
}

#[test]
fn dispatch() {
    let project = repository();
    project.write(
        ".kittify/profiles/café.agent.yaml",
        "# gatewright: ignore[UNROUTABLE]
profile-id: cafe
name: Café
roles: [barista]
purpose: Coffee
specialization: {primary-focus: Coffee}
specialization-context:
  domain-keywords: [flat white]
",
    );
    let commands = [
        "echo 'dispatch: {rules: {DEAD_KEYWORD: error}}' >.gatewright.yml",
        "cd .kittify; dispatch profiles lint --sarif ../out.sarif",
        "grep -v '^          \"version\"' out.sarif",
        "echo 'dispatch: {rules: {DEAD_KEYWORD: off}}' >.gatewright.yml",
        "dispatch profiles lint --sarif out.sarif --json; grep results out.sarif",
        "echo 'dispatch: {rules: {DEAD_KEYWORDS: off}}' >.gatewright.yml; dispatch profiles lint",
    ];
    assert_transcript("dispatch.findings", &project, &commands);
}
