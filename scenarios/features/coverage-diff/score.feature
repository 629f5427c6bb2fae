Feature: Scoring the lines that a change touches

  Background:
    Given a repository
    And the file "src/m.py":
      """
      def unused(x):
          '''Add one.'''
          y = x + 1
          return y
      """
    And the file "../base.info":
      """
      SF:src/m.py
      DA:1,1
      DA:3,0
      DA:4,0
      end_of_record
      """
    And work continues on a branch

  @promise:COVERAGE-1
  Scenario: A longer docstring is no false red against the base's report
    When the file "src/m.py" becomes:
      """
      def unused(x):
          '''Add one.

          Works on any number.
          '''
          y = x + 1
          return y
      """
    Then scoring added lines by number against "../base.info", as diff-cover does, finds 2 missing
    When I run `coverage-diff ../base.info`
    Then it exits with 0
    And it says "src/m.py: only comments, docstrings or layout changed"

  @promise:COVERAGE-2
  Scenario: An untested edit fails, and is shown in context
    When "x + 1" is replaced by "x + 2" in "src/m.py"
    And I run `coverage-diff ../base.info`
    Then it exits with 1
    And it says ">    3 |     y = x + 2"
    And it says "fail: 0 of 1 changed line covered (0%); the threshold is 90%"

  @promise:COVERAGE-3
  Scenario: A module that no test imports cannot pass by being absent
    Given the step can write GitHub outputs
    When the file "src/new.py" becomes "print(1)"
    And I run `coverage-diff ../base.info --fail-under 0 --github`
    Then it exits with 1
    And it says "::error file=src/new.py"
    And the step output "passes" is "false"
    And the job summary holds "no report lists it"

  @promise:COVERAGE-4
  Scenario: A report of other code is refused
    When the file "src/m.py" becomes "print(1)"
    And I run `coverage-diff ../base.info --json`
    Then it exits with 1
    And the JSON at /evidence_errors/0/reason is "stale_report"
