@manual @interop
Feature: The programs work beside the real Spec Kitty

  Background:
    Given a repository

  @promise:INTEROP-1
  Scenario Outline: review-gate guards the move to review
    Given a test runner whose tests are shell commands
    And the file "src/total.py" holds "total = 2"
    And the file "tests/test_total.py" holds "test_total grep -q 'total = 2' src/total.py"
    And Spec Kitty is set up
    And a mission "totals" planned on a topic branch with the work package WP01
    And the work package WP01 has been moved to lane "in_progress"
    When the file "src/total.py" becomes "<source>"
    And everything is committed
    And I run in a shell:
      """
      review-gate run --block --wp "$WP_FILE" &&
        spec-kitty agent tasks move-task WP01 --to for_review --mission "$MISSION" --agent claude --skip-pre-review-gate
      """
    Then it exits with <code>
    And it says "<outcome>"
    And the work package WP01 is in lane "<lane>"

    Examples:
      | source          | code | outcome    | lane        |
      | total = 3       | 1    | test_total | in_progress |
      | total = 2 * one | 0    | Moved WP01 | for_review  |

  @promise:INTEROP-2
  Scenario: Each closes an Op that the other opened
    Given Spec Kitty is set up
    When I run in a shell:
      """
      id() { sed -n 's/.*"invocation_id": *"\([0-9A-Z]*\)".*/\1/p' | head -n 1; }
      ours=$(dispatch "implement the form" --json | id)
      theirs=$(spec-kitty dispatch "implement the list" --json | id)
      spec-kitty profile-invocation complete --invocation-id "$ours" --outcome done >&2
      dispatch ops complete --invocation-id "$theirs" --outcome failed >&2
      spec-kitty invocations list --json
      """
    Then it exits with 0
    And the JSON at /0/outcome is "failed"
    And the JSON at /1/outcome is "done"
    When I run `dispatch ops list --json`
    Then the JSON at /0/outcome is "failed"
    And the JSON at /1/outcome is "done"
