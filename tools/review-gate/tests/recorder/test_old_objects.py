"""The garbage collector is spared the old objects, but no test that asks it can tell."""

import gc
import weakref

import pytest
from _gatewright.recorder.old_objects import OldObjects


class Node:
    def __init__(self):
        self.itself = self


@pytest.fixture
def old_objects():
    old_objects = OldObjects()
    old_objects.start()
    yield old_objects
    old_objects.stop()


def test_old_garbage_is_collected_on_request(old_objects):
    node = Node()
    reference = weakref.ref(node)
    old_objects.hide()
    del node
    assert gc.get_freeze_count() > 1000
    gc.collect()
    assert reference() is None


@pytest.mark.parametrize("search", [lambda _: gc.get_objects(), lambda it: gc.get_referrers(it)])
def test_a_search_finds_old_objects(old_objects, search):
    holder = [Node()]
    old_objects.hide()
    assert any(each is holder for each in search(holder[0]))
