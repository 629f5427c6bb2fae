Feature: Each pass keeps its own results, and evidence sums them up

  Background:
    Given the file "features/a.feature":
      """
      Feature: Shop
        Scenario Outline: Stock
          Given the file "a" holds "<n>"
          Examples:
            | n |
            | 1 |
            | 2 |
        @wip @retry(2) @allow.skipped
        Scenario: Draft
          Given nobody wrote this step
        @manual
        Scenario: By hand
          Then the file "absent" contains "x"
      """

  @promise:CONTRACT-4
  Scenario: A failing draft leaves the gating pass and its evidence alone
    When the runner runs with `GITHUB_SHA=abc XML_OUTPUT_FILE=bazel.xml`
    Then it exits with 0
    And Allure has, for the gating pass, "Stock passed, Stock passed"
    And the file "bazel.xml" contains "Stock"
    And the file "results/gating/cucumber.json" contains "Stock"
    And running with `SCENARIO_PASS=wip` leaves "results/gating" byte for byte as it was
    And it exits with 1
    And Allure has, for the wip pass, "Draft broken"
    When I run `scenario-contract evidence --root results --os linux --json`
    Then it exits with 0
    And the JSON at /commit_sha is "abc"
    And the JSON at /passes/gating/tests is 2
    And the JSON at /passes/wip/tests is 1
    And the JSON at /passes/wip/outcome is "failed"

  @promise:CONTRACT-4
  Scenario: A filter given by hand has its own folder, and names the GitHub run
    When the runner runs with `SCENARIO_TAGS=@manual GITHUB_RUN_ID=9 GITHUB_RUN_NUMBER=4`
    Then it exits with 1
    And Allure has, for the adhoc pass, "By hand failed"
    And the file "results/adhoc/allure-results/executor.json" contains "acceptance-adhoc #4"

  @promise:CONTRACT-5
  Scenario Outline: Only the wip pass may run nothing, and no filter widens a pass
    When the runner runs with `<variables>`
    Then it exits with <code>
    And it says "<text>"

    Examples:
      | variables                                    | code | text               |
      | TESTBRIDGE_TEST_ONLY=Stock                   | 0    | 2 scenarios        |
      | TESTBRIDGE_TEST_ONLY=Draft                   | 1    | no scenario ran    |
      | CUCUMBER_FILTER_TAGS=@wip                    | 0    | 2 scenarios        |
      | SCENARIO_PASS=wip TESTBRIDGE_TEST_ONLY=Stock | 0    | 0 scenarios        |
      | SCENARIO_TAGS=@absent                        | 1    | no scenario ran    |
      | SCENARIO_PASS=gating SCENARIO_TAGS=@wip      | 2    | has its own filter |
      | SCENARIO_PASS=nightly                        | 2    | no such pass       |

  @promise:CONTRACT-5
  Scenario: Evidence is written for a pass that never ran, and fails
    When I run `scenario-contract evidence --root results --os linux`
    Then it exits with 1
    And the file "results/evidence.json" contains "missing"
