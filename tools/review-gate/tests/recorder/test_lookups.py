"""What a test asks of the project in ways that its source does not show."""

import functools
import importlib
import inspect
import operator
import types

import pytest

SHOP = """
    RATE = 2
    class Cart:
        size = 0
    def gross(net: "Money"):
        "Add tax."
"""


def noted_for(project, action):
    project.write("shop.py", SHOP)
    project.start()
    shop = __import__("shop", globals(), None, None, 0)
    project.recorder.lookups.watch_descriptions_and_listings()
    project.recorder.ledger.set_testing(True)
    return project.trace_of(action, shop).noted


@pytest.mark.parametrize(
    ("action", "fact"),
    [
        (lambda shop: hasattr(shop, "OTHER"), ("looked_up_in_module", "shop:OTHER")),
        (lambda _: importlib.import_module("shop").RATE, ("looked_up_in_module", "shop:RATE")),
        (lambda shop: getattr(shop.Cart(), "colour", None), ("looked_up", "colour")),
        (lambda shop: inspect.getattr_static(shop.Cart, "size"), ("looked_up", "size")),
        (lambda shop: eval("shop.Cart.size", {"shop": shop}), ("looked_up", "size")),
        (dir, ("listed_modules", "shop")),
        (lambda shop: shop.gross.__globals__, ("listed_modules", "shop")),
        (lambda shop: shop.Cart.__subclasses__(), ("listed_subclasses", "shop:Cart")),
        (lambda shop: vars(shop.Cart), ("listed_classes", "shop:Cart")),
        (lambda shop: operator.attrgetter("__doc__")(shop.gross), ("described", "shop:gross.__doc__")),
        (lambda shop: shop.gross.__annotations__, ("described", "shop:gross.__annotations__")),
    ],
)
def test_each_way_of_looking_is_noted(project, action, fact):
    assert fact in noted_for(project, action)


def test_a_docstring_that_is_only_handed_on_is_not_read(project):
    noted = noted_for(project, lambda shop: functools.wraps(shop.gross)(lambda: None))
    assert "described" not in dict(noted)


def test_the_watch_changes_no_answer(project):
    def look(shop):
        assert inspect.getattr_static(shop, "RATE") == 2
        assert inspect.getattr_static(shop.Cart(), "size") == 0
        assert importlib.import_module("shop").__class__ is types.ModuleType
        shop.gross.__doc__ = "Other."
        assert inspect.getdoc(shop.gross) == "Other."

    noted_for(project, look)
    project.recorder.stop()
    assert not isinstance(vars(types.FunctionType)["__doc__"], property)
