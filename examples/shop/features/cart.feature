Feature: The cart

  Scenario: Two items are counted
    Given an empty cart
    When I add 2 apples
    Then the cart holds 2 items
