Feature: A request is routed to one profile, and a dry run writes nothing

  Background:
    Given a project with profiles

  @promise:DISPATCH-1
  Scenario: A dry run opens no Op, logs no term and propagates nothing
    When I run `dispatch "plan the unheard-of season" --dry-run --json --propagate-to "touch propagated"`
    Then the JSON at /status is "dry_run"
    And the JSON at /profile_id is "quill"
    And the JSON at /alternatives is []
    And nothing has been written, in the project or in HOME

  @promise:DISPATCH-2
  Scenario: A verb beats a keyword of higher priority, which is listed
    When I run `dispatch "investigate the postgres migration" --json --explain`
    Then the JSON at /profile_id is "scout"
    And the JSON at /alternatives/0/confidence is "domain_keyword"
    And it says "a verb beats a keyword whatever the priority"

  @promise:DISPATCH-2
  Scenario: Priority settles a match of verbs
    When I run `dispatch "fix the form" --dry-run --explain`
    Then it says "won   mason"
    And it says "lost  tinker"

  @promise:DISPATCH-3
  Scenario Outline: An ambiguous request is an answer on a dry run, and an error for real
    When I run `dispatch "<request>" --dry-run --json`
    Then it exits with 0
    And the JSON at /router_confidence is "ambiguous"
    And the JSON at /alternatives/0/profile_id is "<first>"
    When I run `dispatch "<request>"`
    Then it fails with the code ROUTER_AMBIGUOUS
    And nothing has been written, in the project or in HOME

    Examples:
      | request                  | first  |
      | review it                | hawk   |
      | postgres is down         | vault  |
      | invoice rows in postgres | ledger |

  @promise:DISPATCH-3
  Scenario: Keywords alone route when a profile is named, or when the project asks for that
    When I run `dispatch "postgres is down" --profile vault --dry-run --json`
    Then the JSON at /router_confidence is "exact"
    And the JSON at /alternatives is []
    When the file ".gatewright.yml" becomes "dispatch: {keyword_only: select}"
    And I run `dispatch "invoice rows in postgres" --dry-run --json`
    Then the JSON at /profile_id is "vault"

  @promise:DISPATCH-4
  Scenario: No match and an unknown profile fail on a dry run too
    When I run `dispatch "hello there" --dry-run`
    Then it fails with the code ROUTER_NO_MATCH
    When I run `dispatch "fix it" --profile nobody --dry-run`
    Then it fails with the code PROFILE_NOT_FOUND

  @promise:DISPATCH-5
  Scenario: A command runs as an Op, which closes by its exit status
    When I run `dispatch ops run "fix it" -- sh -c 'test "$DISPATCH_PROFILE" = mason && exit 7'`
    Then it exits with 7
    When I run `dispatch ops list --json`
    Then the JSON at /0/outcome is "failed"
