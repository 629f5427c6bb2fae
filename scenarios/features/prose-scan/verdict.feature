Feature: Skip the code tests only for a proven prose-only change

  Background:
    Given a repository
    And the file "shop/prices.py":
      """
      import os  # noqa: F401


      def total(items):
          '''Add up the prices.'''
          return sum(items)  # tax comes later
      """
    And work continues on a branch

  @promise:PROSE-1
  Scenario: A docstring edit with a document is prose-only
    Given the step can write GitHub outputs
    When "Add up" is replaced by "Sum" in "shop/prices.py"
    And the file "README.md" becomes "Prices are summed."
    And I run `prose-scan --github`
    Then it exits with 0
    And the step output "prose_only" is "true"
    And the job summary holds "| shop/prices.py | prose |"

  @promise:PROSE-2
  Scenario Outline: A no names the file, the line and the reason
    When "<old>" is replaced by "<new>" in "shop/prices.py"
    And I run `prose-scan verdict`
    Then it exits with 0
    And it says "not prose-only"
    And it says "shop/prices.py:<line>:"
    And it says "[<reason>]"

    Examples:
      | old             | new              | line | reason      |
      | sum(items)      | max(items)       | 6    | code_diff   |
      | F401            | E501             | 1    | noqa_pragma |
      | tax comes later | pragma: no cover | 6    | noqa_pragma |
      | Add up          | >>> total([])    | 5    | doctest     |

  @promise:PROSE-3
  Scenario: A base that cannot be resolved never skips anything
    Given the step can write GitHub outputs
    When "Add up" is replaced by "Sum" in "shop/prices.py"
    And I run `prose-scan verdict --github --base 0000000000000000000000000000000000000000`
    Then it exits with 0
    And the step output "prose_only" is "false"
    And it says "::warning "

  @promise:PROSE-4
  Scenario: Reducing drops the proven files and keeps the rest
    When "Add up" is replaced by "Sum" in "shop/prices.py"
    And the file "shop/tax.py" becomes "RATE = 20"
    And the file "README.md" becomes "Tax is new."
    And I run `prose-scan reduce`
    Then it prints exactly:
      """
      README.md
      shop/tax.py
      """

  @promise:PROSE-5
  Scenario: History shows what would have been skipped
    When "Add up" is replaced by "Sum" in "shop/prices.py"
    And everything is committed
    And everything is committed
    And "sum(items)" is replaced by "max(items)" in "shop/prices.py"
    And everything is committed
    And I run `prose-scan history`
    Then it says "1  code_diff"
    And it says "1 of 4 commits (25.0%) would have skipped the code tests."
