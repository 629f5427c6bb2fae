from behave import given, then, when


@given("an empty cart")
def empty_cart(context):
    context.cart = []


@when("I add {count:d} apples")
def add_apples(context, count):
    context.cart += ["apple"] * count


@then("the cart holds {count:d} items")
def holds(context, count):
    assert len(context.cart) == count
