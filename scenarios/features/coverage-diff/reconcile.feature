Feature: Every selected module needs this run's reports

  Background:
    Given the file "registry.yml":
      """
      schema_version: 1.0
      modules:
        - {module: core, tier: fast, shard_count: 1}
        - {module: web, tier: fast, shard_count: 1}
      """
    And the file "now/a/coverage-fast-core-shard1-of-1.xml" holds "<coverage/>"
    And the file "before/coverage-fast-web-shard1-of-1.xml" holds "<coverage/>"

  @promise:COVERAGE-5
  Scenario: An unselected module is backfilled, apart from the evidence
    When I run `coverage-diff reconcile --registry registry.yml --selected '["core"]' --current now --previous before --json`
    Then it exits with 0
    And the JSON at /reports is ["now/a/coverage-fast-core-shard1-of-1.xml"]
    And the JSON at /backfilled is ["before/coverage-fast-web-shard1-of-1.xml"]

  @promise:COVERAGE-5
  Scenario: An old report cannot stand in for a selected module
    When I run `coverage-diff reconcile --registry registry.yml --selected '["web"]' --current now --previous before --json`
    Then it exits with 1
    And the JSON at /missing is ["coverage-fast-web-shard1-of-1.xml"]

  @promise:COVERAGE-6
  Scenario Outline: A selection that cannot be trusted is an error
    When I run `coverage-diff reconcile --registry registry.yml --selected '<selection>' --current now`
    Then it exits with 2

    Examples:
      | selection |
      |           |
      | {}        |
      | ["nope"]  |

  @promise:COVERAGE-6
  Scenario: Two reports of one shard are an error
    Given the file "now/b/coverage-fast-core-shard1-of-1.xml" holds "<coverage/>"
    When I run `coverage-diff reconcile --registry registry.yml --selected [] --current now`
    Then it exits with 2
    And it says "the same shard"
