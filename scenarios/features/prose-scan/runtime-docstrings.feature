Feature: Docstrings that a program reads

  Background:
    Given a repository
    And the file "cli.py":
      """
      @app.command()
      def greet():
          '''Say hello.'''
      """

  @promise:PROSE-6
  Scenario: Help text is code
    Given work continues on a branch
    When "hello" is replaced by "goodbye" in "cli.py"
    And I run `prose-scan --json`
    Then the JSON at /reason is "runtime_docstring"
    And it says "it is a command's help text"

  @promise:PROSE-6
  Scenario: No setting makes help text prose
    Given the file ".gatewright.yml" holds "prose-scan: {runtime_docstrings: note}"
    And work continues on a branch
    When "hello" is replaced by "goodbye" in "cli.py"
    And I run `prose-scan --json`
    Then it exits with 2
    And it says "runtime_docstrings"

  @promise:PROSE-7
  Scenario: Two files can be compared directly
    When I run `prose-scan classify cli.py cli.py`
    Then it exits with 0
    When I run `prose-scan classify absent.py cli.py --json`
    Then it exits with 1
    And the JSON at /reason is "no_base"
