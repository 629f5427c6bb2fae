Feature: A change is blamed for the failures that it brings to its consumers

  Background:
    Given a repository
    And a test runner whose tests are shell commands
    And the file ".github/workflows/ci-quality.yml":
      """
      jobs:
        changes:
          steps:
            - uses: dorny/paths-filter@v3
              with:
                filters: |
                  status: ['src/specify_cli/status/**', 'tests/status/**']
                  platform: ['src/specify_cli/git/**', 'src/specify_cli/validators/**']
                  core_misc: ['src/specify_cli/**', 'tests/misc/**']
      """
    And the file "tests/architectural/ci_topology_census.json":
      """
      {"worklist": [{"dir": "git", "cone_roots": ["tests/git"]}, {"dir": "validators", "cone_roots": []}]}
      """
    And the file "src/specify_cli/status/emit.py" holds "good"
    And the file "tests/status/test_consumer.py" holds "test_reads grep -q good src/specify_cli/status/emit.py"
    And the file "tests/git/test_git.py" holds "test_ok true"
    And the file "tests/misc/test_slow.py" holds "test_slow false"
    And work continues on a branch

  @promise:REVIEW-1
  Scenario: A broken consumer is surfaced, and blocks only when that is asked for
    When the file "src/specify_cli/status/emit.py" becomes "bad"
    And I run `review-gate run`
    Then it exits with 0
    And it says "new        tests.status.test_consumer.test_reads: it broke"
    When the file ".kittify/config.yaml" becomes "review: {fail_on_pre_review_regression: true}"
    And I run `review-gate run`
    Then it exits with 1

  @promise:REVIEW-5
  Scenario: Forcing passes, and is recorded
    When the file "src/specify_cli/status/emit.py" becomes "bad"
    And I run `review-gate run --block --force --evidence ../evidence.jsonl`
    Then it exits with 0
    And the file "../evidence.jsonl" contains '"force_bypassed":true'

  @promise:REVIEW-4
  Scenario: A green change runs its own shard once, and neither the catch-all nor the base
    When the file "src/specify_cli/status/emit.py" becomes "still good"
    And I run `review-gate run --strict --json`
    Then the JSON at /outcome is "no_new_failures"
    And the JSON at /affected_shard_count is 1
    And the runner was given, in turn, "tests/status"

  @promise:REVIEW-2
  Scenario: A failure that the base has too does not block
    Given the file "tests/status/test_old.py" holds "test_old false"
    And everything is committed
    When the file "src/specify_cli/status/emit.py" becomes "still good"
    And I run `review-gate run --block --base HEAD --json`
    Then the JSON at /outcome is "no_new_failures"
    And the JSON at /pre_existing_failure_count is 1
    And the runner was given, in turn, "tests/status; tests/status; tests/status; tests/status"

  @promise:REVIEW-3
  Scenario: The scope follows the live workflow and census
    When the file "src/specify_cli/git/a.py" becomes "new"
    And the file "src/specify_cli/status/emit.py" becomes "still good"
    And I run `review-gate scope --json`
    Then the JSON at /targets is ["tests/git", "tests/status"]
    When "tests/git" is replaced by "tests/vcs" in "tests/architectural/ci_topology_census.json"
    And "tests/status" is replaced by "tests/state" in ".github/workflows/ci-quality.yml"
    And everything is committed
    And the file "src/specify_cli/git/a.py" becomes "newer"
    And the file "src/specify_cli/status/emit.py" becomes "as good"
    And I run `review-gate scope --base HEAD --json`
    Then the JSON at /targets is ["tests/state", "tests/vcs"]
    When I run `review-gate run --base HEAD --json`
    Then the JSON at /outcome is "incomplete"

  @promise:REVIEW-7
  Scenario Outline: A file that the routing gives no tests runs the whole suite
    When the file "<path>" becomes "new"
    And I run `review-gate run --strict --json`
    Then it exits with 0
    And the JSON at /scope_source is "whole"
    And the JSON at /uncovered/0/reason is "<reason>"
    And the JSON at /tests_run is 3

    Examples:
      | path                            | reason         |
      | src/specify_cli/validators/a.py | empty_cone     |
      | src/specify_cli/other.py        | catch_all_only |

  @promise:REVIEW-7
  Scenario: No tests is never a clean result
    When I run `review-gate run --block --json`
    Then it exits with 0
    And the JSON at /outcome is "no_coverage"
    And it says "COULD NOT BE ENFORCED"
    When I run `review-gate run --strict`
    Then it exits with 1

  @promise:REVIEW-5
  Scenario: The work package outranks the config, which outranks the derived scope
    Given the file ".kittify/config.yaml" holds "review: {pre_review_test_command: tests/git -k ok}"
    And the file "../WP01.md":
      """
      ---
      pre_review_test_scope: [tests/misc]
      ---
      """
    When I run `review-gate scope --json`
    Then the JSON at /targets is ["tests/git", "-k", "ok"]
    When I run `review-gate scope --wp ../WP01.md --json`
    Then the JSON at /targets is ["tests/misc"]

  @promise:REVIEW-8
  Scenario Outline: Green needs proof that the tests ran
    Given a test runner that writes pytest's "<report>" report and exits <code>, saying "<text>"
    When the file "src/specify_cli/status/emit.py" becomes "bad"
    And I run `review-gate run --json`
    Then the JSON at /outcome is "incomplete"

    Examples:
      | report           | code | text                                  |
      | missing-target   | 4    |                                       |
      | no-tests         | 5    |                                       |
      | all-skipped      | 0    |                                       |
      | collection-error | 2    |                                       |
      | exit-call        | 0    |                                       |
      | maxfail          | 1    | !!!!! stopping after 1 failures !!!!! |
      | green            | 3    |                                       |
