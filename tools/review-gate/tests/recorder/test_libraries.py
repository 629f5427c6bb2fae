"""What the tests leave in a library, be it loaded before them or by one of them."""

import importlib
import sys
import threading
import traceback

import pytest
from _gatewright.memory import leftovers, raw, values

# Looking at memory needs no tracer, so one kind of project will do.
pytestmark = pytest.mark.parametrize("project", ["profiling"], indirect=True)

SHOP = "import signals, weakref\nclass C: pass\nKEPT, FIRST, SECOND = [], C(), C()\ndef listen(): pass"
PROXIES = """import types
class Proxy:
    def __init__(self): vars(self).update(wrapped=types.SimpleNamespace(debug=True), debug=True)
    def __getattr__(self, name): return getattr(self.wrapped, name)
    def __setattr__(self, name, value): setattr(self.wrapped, name, value)
"""


def library_marks_after(project, change, before="", may_collect_garbage=False):
    project.install("signals", "LISTENERS, BY_ID, POLICY = [], {}, None")
    project.write("shop.py", f"{SHOP}\n{before}")
    for name in ("signals", "shop"):
        sys.modules.pop(name, None)
    importlib.invalidate_caches()
    shop = project.load("shop")
    start = leftovers.Start(leftovers.Moment([], {}), set())
    exec(change, vars(shop))
    found = start.leftovers_elsewhere(leftovers.Moment([], {}), may_collect_garbage)
    return {mark for each in found if each["place"][1] == "signals" for mark in each["marks"]}


@pytest.mark.parametrize(
    "add",
    ["signals.LISTENERS.append((id(it), weakref.ref(it)))", "signals.BY_ID[id(it)] = weakref.ref(it)"],
)
def test_listeners_differ_by_their_kind_and_only_old_ones_are_counted(project, add):
    def marks_after(*listeners):
        return library_marks_after(project, "".join(f"it = {it}; KEPT.append(it); {add}\n" for it in listeners))

    one = marks_after("C()")
    assert marks_after("C()", "C()") == one
    assert [mark[1:3] for mark in marks_after("FIRST", "SECOND") - marks_after("FIRST")] == [("counted", 2)]
    assert "entry" in [mark[1] for mark in marks_after("listen") - one]


@pytest.mark.parametrize("other", ["Box(a=None)", "Box(a=1, b=Box(c=False))", "Box(d=1)"])
def test_a_few_tests_set_a_part_of_what_a_library_makes_on_first_use(project, other):
    change = "from argparse import Namespace as Box; signals.POLICY = "
    many = library_marks_after(project, change + "Box(a=1, b=Box(c=True))")
    assert set() < library_marks_after(project, change + "Box(b=Box())") < many
    assert not library_marks_after(project, change + other) <= many


def test_a_listener_that_is_put_back_leaves_no_mark_and_one_that_is_not_does(project):
    before = "signals.LISTENERS += [(id(it), weakref.ref(it)) for it in (listen, FIRST)]"
    take_off = "del signals.LISTENERS[0]\n"
    put_back = "signals.LISTENERS.append((id(listen), weakref.ref(listen)))"
    assert not library_marks_after(project, take_off + put_back, before)
    assert library_marks_after(project, take_off, before)


def test_a_change_shows_on_the_way_that_led_to_it_even_if_that_is_gone(project):
    before = "table = {'name': 'a'}; signals.BY_ID.update(kept=table, real=table)"
    rename = "table['name'] = 'b'\n"
    with_both_ways = library_marks_after(project, rename, before)
    assert set() < with_both_ways < library_marks_after(project, rename + "del signals.BY_ID['kept']", before)


def test_a_tuple_of_classes_counts_without_its_order(project):
    one, reverse, other = (
        library_marks_after(project, f"signals.BY_ID['kinds'] = {it}") for it in ("int, str", "str, int", "int, bytes")
    )
    assert one == reverse != other


def test_members_of_a_set_that_hold_the_same_count_once(project):
    def marks_after(members):
        return library_marks_after(project, f"signals.POLICY.update({members})", before="signals.POLICY = set()")

    assert marks_after("[C()]") == marks_after("[C(), C()]") != marks_after("[C(), 1]")


def test_a_connection_counts_by_its_class_however_it_was_used(project):
    def marks_after(cursors):
        connect = "import sqlite3; signals.POLICY = it = sqlite3.connect(':memory:')"
        marks = library_marks_after(project, f"{connect}; KEPT += [it.execute(f'select {{n}}') for n in {cursors}]")
        sys.modules["signals"].POLICY.close()
        return marks

    assert marks_after("[]") == marks_after("[1, 2]") != set()


def test_what_a_proxy_has_copied_has_a_mark_only_in_the_original(project, tmp_path, monkeypatch):
    (tmp_path / "site-packages").mkdir()
    (tmp_path / "site-packages/proxies.py").write_text(PROXIES)
    monkeypatch.syspath_prepend(tmp_path / "site-packages")
    before = "import proxies; it = signals.POLICY = proxies.Proxy()"
    original = library_marks_after(project, "it.wrapped.debug = False", before)
    assert library_marks_after(project, "it.wrapped.debug = vars(it)['debug'] = False", before) == original != set()
    assert library_marks_after(project, "vars(it)['debug'] = False", before)


def test_a_few_tests_fill_a_part_of_a_new_table(project):
    many = library_marks_after(project, "signals.BY_ID['cache'] = {'a': 1, 'b': 2}")
    assert set() < library_marks_after(project, "signals.BY_ID['cache'] = {'b': 2}") < many
    assert not library_marks_after(project, "signals.BY_ID['cache'] = {'b': 3}") <= many


@pytest.mark.parametrize(("keep", "kinds"), [("", {"table"}), ("KEPT.append(it)", {"entry", "table"})])
def test_an_entry_that_goes_with_the_garbage_leaves_only_the_mark_of_its_table(project, keep, kinds):
    register = "it = C(); it.circle = it; signals.BY_ID['model'] = weakref.ref(it, lambda _: signals.BY_ID.clear())"
    with raw.without_collector():
        marks = library_marks_after(project, f"{register}\n{keep}\ndel it", may_collect_garbage=True)
    assert {mark[1] for mark in marks} == kinds


@pytest.fixture
def start(project, tmp_path, monkeypatch):
    """Memory before the tests, when the package `late` is installed and has not loaded."""
    package = tmp_path / "site-packages/late"
    package.mkdir(parents=True)
    (package / "__init__.py").write_text("from late import tables\ntables.PLUGINS['own'] = 1\nLIMIT = 1")
    (package / "tables.py").write_text("PLUGINS = {}\nclass Reader:\n    strict = False")
    (package / "broken.py").write_text("raise ValueError")
    project.write("shop.py", "import late\nlate.LIMIT = 2")
    monkeypatch.syspath_prepend(package.parent)
    start = leftovers.Start(leftovers.Moment([], {}), set())
    start.late_libraries.watcher.start()
    yield start
    start.late_libraries.watcher.stop()


def changed_names(start):
    found = start.leftovers_elsewhere(leftovers.Moment([], {}))
    return {each["name"] for each in found if each["place"][1].partition(".")[0] == "late"}


@pytest.mark.parametrize(
    ("statement", "names"),
    [
        ("import late", set()),
        ("import late.tables", set()),
        ("import late; late.LIMIT = 2", {"LIMIT"}),
        ("import late; del late.LIMIT", {"LIMIT"}),
        ("import late; late.tables.PLUGINS['other'] = 1", {"PLUGINS"}),
        ("from late.tables import Reader; Reader.strict = True", {"strict"}),
        ("import importlib; importlib.import_module('late').tables.PLUGINS.clear()", {"PLUGINS"}),
        ("import shop", {"LIMIT"}),
    ],
)
def test_a_late_library_is_compared_with_what_it_was_when_it_had_loaded(start, statement, names):
    exec(statement, {})
    assert changed_names(start) == names


def test_another_thread_may_load_it(start):
    thread = threading.Thread(target=exec, args=("import late; late.LIMIT = 2", {}))
    thread.start()
    thread.join()
    assert changed_names(start) == {"LIMIT"}


def test_an_import_that_fails_has_its_usual_traceback(start):
    with pytest.raises(ValueError) as raised:
        exec("import late.broken", {})
    assert [frame.name for frame in traceback.extract_tb(raised.tb)[1:]] == ["<module>", "<module>"]
    sys.modules["late"].LIMIT = 2
    assert changed_names(start) == {"LIMIT"}


def test_a_library_that_is_too_large_fails_the_last_look_and_not_the_import(start, monkeypatch):
    with monkeypatch.context() as patches:
        patches.setattr(values, "MAX_OBJECTS", 0)
        assert importlib.import_module("late").LIMIT == 1
    with pytest.raises(values.TooLargeError):
        changed_names(start)
