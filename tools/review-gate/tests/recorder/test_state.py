"""What counts as state that a test has set, and what does not."""

import importlib
import os
import sys

import pytest
from _gatewright.memory import leftovers
from _gatewright.memory.pointers import Groups

# Looking at memory needs no tracer, so one kind of project will do.
with_project = pytest.mark.parametrize("project", ["profiling"], indirect=True)


def watch(project, text):
    """Returns a function that runs a statement as a test, and gives the state that it has set."""
    project.write("shop.py", "import collections, contextvars, functools, os, threading\n" + text)
    sys.modules.pop("shop", None)
    importlib.invalidate_caches()
    names = vars(project.load("shop"))
    watcher = leftovers.Start(leftovers.Moment([], {}), set()).state

    def state_of(statement):
        exec(statement, names)
        return watcher.look("")

    return state_of


@with_project
@pytest.mark.parametrize(
    ("text", "statement"),
    [
        ("X = {}", "X['a'] = 1"),
        ("X = []", "X.append('a')"),
        ("X = set()", "X.add('a')"),
        ("X = collections.deque()", "X.append('a')"),
        ("X = None", "X = object()"),
        ("X = 'off'", "X = 'on'"),
        ("X = 0", "X = 5"),
        ("X = 0", "globals().pop('X', None)"),
        ("class X: on = False", "X.on = True"),
        ("class C: pass\nX = C()", "X.a = True"),
        ("class C: __slots__ = ('a',)\nX = C()", "X.a = True"),
        ("X = ({'a': []},)", "X[0]['a'].append('b')"),
        ("def X(): pass", "X.on = True"),
        ("X = threading.local()", "X.on = True"),
        ("X = contextvars.ContextVar('x')", "X.set('on')"),
        ("X = (lambda table: lambda: table)({})", "X()['a'] = 1"),
        ("@functools.lru_cache(None)\ndef X(): return {}", "X()['a'] = 1"),
    ],
)
def test_the_first_test_to_set_something_has_it_as_state_in_every_process(project, text, statement):
    state_of = watch(project, text)
    assert state_of("pass") == set()
    state = state_of(statement)
    assert {each.partition(" ")[0] for each in state} <= {"X", "on"}
    assert state
    assert state_of(statement) == set()
    assert watch(project, text)(statement) == state


@with_project
@pytest.mark.parametrize(
    ("text", "earlier", "statement"),
    [
        ("X = []", "X.append('z')", "X.append('a')"),
        ("X = None", "X = {}", "X = X or {}; X['a'] = 1"),
        ("X = None", "X = {'z': []}", "X = X or {'z': []}; X['z'].append('a')"),
        ("X = None", "X = 'z'", "X = 'a'"),
        ("X = 0", "X += 1", "X += 1; Y = 1"),
        ("def X(): pass", "X.z = True", "X.a = True"),
        ("X = contextvars.ContextVar('x')", "X.set('z')", "X.set('a')"),
        ("X = contextvars.ContextVar('x')", "X.set({})", "X.set(X.get({})); X.get()['a'] = 1"),
    ],
)
def test_a_test_sets_at_least_as_much_without_the_earlier_ones(project, text, earlier, statement):
    state_of = watch(project, text)
    state_of(earlier)
    in_company = state_of(statement)
    assert in_company
    assert in_company <= watch(project, text)(statement)


@with_project
@pytest.mark.parametrize(
    ("text", "statement"),
    [
        ("X = {}", "X['a'] = 1; del X['a']"),
        ("X = {'a': ['b']}", "X['a'] = ['b']"),
        ("X = {}", "X.update(dict.fromkeys(range(500)))"),
        ("@functools.lru_cache(None)\ndef X(a): return a", "X(1)"),
        ("class C:\n    @functools.cached_property\n    def a(self): return 1\nX = C()", "X.a"),
    ],
)
def test_what_is_put_back_or_only_saves_work_is_no_state(project, text, statement):
    assert watch(project, text)(statement) == set()


@with_project
def test_a_variable_is_state_and_its_value_is_not_shown(project):
    try:
        state = watch(project, "")("os.environ['SHOP_KEY'] = 'secret'")
    finally:
        del os.environ["SHOP_KEY"]
    assert {each.partition(" ")[0] for each in state} == {"os.environ"}
    assert "secret" not in repr(state)


@with_project
def test_a_look_covers_its_own_test_file_and_what_others_import_from_theirs(project):
    project.write("test_one.py", "OWN, LENT = [], []")
    project.write("test_two.py", "from test_one import LENT")
    one, _ = project.load("test_one"), project.load("test_two")
    watcher = leftovers.Start(leftovers.Moment([], {}), {"test_one.py", "test_two.py"}).state
    one.OWN.append("a")
    one.LENT.append("a")
    assert {each.partition(" ")[0] for each in watcher.look("test_two.py")} == {"LENT"}
    assert {each.partition(" ")[0] for each in watcher.look("test_one.py")} == {"OWN"}


def test_groups_name_the_changed_ones_and_compare_no_object():
    class Touchy:
        def __eq__(self, other):
            raise AssertionError

    holders = [kind([(0, Touchy())]) for kind in (list, dict) for _ in range(500)]
    groups = Groups([[each] for each in holders])
    assert groups.changed() == set()
    holders[0].clear()
    holders[1][0] = holders[500][0] = Touchy()
    holders[999][1] = None
    assert groups.changed() == {0, 1, 500, 999}
    more = {}
    groups.set_more_members({7: [more]})
    more["a"] = 1
    assert groups.changed() == {7}
    groups.set_more_members({7: []})
    more.clear()
    assert groups.changed() == set()
