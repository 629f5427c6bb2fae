"""What the timeline tells apart, and what it leaves to the marks."""

import importlib
import sys

import pytest
from _gatewright.memory import leftovers, parts, passed_over

# Looking at memory needs no tracer, so one kind of project will do.
pytestmark = pytest.mark.parametrize("project", ["profiling"], indirect=True)

START = """import datetime, decimal, enum, pathlib
F = enum.Enum('F', 'A B')
class C:
    def __init__(self, name): self.name, self.on = name, False
def make(n): return lambda: n
"""


def timeline_of(project, text, *statements):
    """Runs each statement as a test, and gives the `Start` and the module's names."""
    project.write("shop.py", START + text)
    sys.modules.pop("shop", None)
    importlib.invalidate_caches()
    names = vars(project.load("shop"))
    start = leftovers.Start(leftovers.Moment([], {}), set())
    for statement in statements:
        exec(statement, names)
        start.state.look("")
        start.state.timeline.turn += 1
    return start, names


def test_a_timeline_says_who_sets_and_clears_a_key_and_which_slots_lead_to_it(project):
    start, _ = timeline_of(project, "X = {}\nHOLDER = [X]\nOTHER = {}", "pass", "X['a'] = 'on'", "pass", "X.clear()")
    (group,) = start.timeline(names_slots=True)["groups"]
    assert {name for _, name in group["slots"]} == {"X", "HOLDER"}
    assert {(span["set_by"], span["cleared_by"]) for span in group["spans"]} == {(1, 3)}


@pytest.mark.parametrize(("numbers", "is_counter"), [((1, 2, 3, 4), True), ((4, 3, 2, 1), False), ((1, 2), False)])
def test_a_number_that_keeps_rising_is_a_counter(project, numbers, is_counter):
    start, _ = timeline_of(project, "X = 0", *(f"X = {number}" for number in numbers))
    assert bool(start.timeline(names_slots=False)["unfollowed"]) == is_counter


def test_what_no_look_has_seen_keeps_its_mark(project):
    start, names = timeline_of(project, "SEEN, UNSEEN = {}, {}", "SEEN['a'] = 'on'")
    names["UNSEEN"]["a"] = "on"
    found = start.leftovers_at(leftovers.Moment([], {}))
    kinds = {each["name"]: {mark[1] for mark in each["marks"]} for each in found if each["place"][1] == "shop.py"}
    assert kinds == {"SEEN": {"followed"}, "UNSEEN": {"entry", "table"}}


@pytest.mark.parametrize(
    ("text", "one", "other"),
    [
        ("X = {F.A: False, F.B: False}", "X[F.A] = True", "X[F.B] = True"),
        ("X = {F.A: 1, F.B: 1}", "del X[F.A]", "del X[F.B]"),
        ("X = {}", "X['a'] = F.A", "X['a'] = F.B"),
        ("X = set()", "X.add(pathlib.Path('a'))", "X.add(pathlib.Path('b'))"),
        ("X = [C('a'), C('a')]", "X[0].on = True", "X[1].on = True"),
        ("class A: X = {}\nclass B: X = {}", "A.X['a'] = 1", "B.X['a'] = 1"),
        ("X = None", "X = 'a'", "X = b'a'"),
        ("X = 0", "X = 10**5000", "X = 10**5001"),
        ("X = datetime.date(2000, 1, 1)", "X = X.replace(day=2)", "X = X.replace(day=3)"),
        ("X = decimal.Decimal(1)", "X += 1", "X += 2"),
        ("X = None", "X = ((1, 'a'),)", "X = ((1, 'b'),)"),
        ("X = []", "X.append(make(1))", "X.append(make(2))"),
        ("X = []", "X.append('a')", "X += ['a', 'a']"),
        ("X = ['a', 'b']", "pass", "X.reverse()"),
        ("X = {'a': 1, 'b': 1}", "pass", "X['a'] = X.pop('a')"),
    ],
)
def test_another_change_gives_another_piece_and_the_same_change_the_same(project, text, one, other):
    def pieces_after(statement):
        start, _ = timeline_of(project, text, statement)
        return {span["piece"] for group in start.timeline(names_slots=False)["groups"] for span in group["spans"]}

    pieces = pieces_after(other)
    assert pieces - pieces_after(one)
    assert pieces == pieces_after(other)


def test_a_counter_that_is_set_back_has_a_piece(project):
    start, _ = timeline_of(project, "X = 30", *(["X += 1"] * 5), "X = 0")
    report = start.timeline(names_slots=False)
    spans = [span for group in report["groups"] for span in group["spans"]]
    assert [span["set_by"] for span in spans if set(span["within"]).isdisjoint(report["unfollowed"])] == [5]


def test_a_module_that_gains_many_names_is_still_followed_in_its_old_ones(project):
    start, _ = timeline_of(project, "X = 'off'", "globals().update({f'made_{n}': 'a' for n in range(300)}); X = 'on'")
    report = start.timeline(names_slots=True)
    assert [name for group in report["groups"] for _, name in group["slots"]] == ["X"]
    assert len(report["unfollowed"]) == 1


@pytest.mark.parametrize(("listener", "cleared_by"), [("make(1)", None), ("make", 1)])
def test_a_librarys_weak_hold_on_a_new_object_is_never_cleared(project, monkeypatch, listener, cleared_by):
    monkeypatch.setattr(parts, "is_of_installed_library", lambda cls: cls.__name__ == "Signal")
    text = "import weakref\nclass Signal: pass\nX = Signal()\nX.listeners = {}\nKEPT = []"
    listen = f"KEPT.append({listener}); X.listeners[id(KEPT[0])] = weakref.ref(KEPT[0])"
    start, _ = timeline_of(project, text, listen, "X.listeners.clear()")
    assert {span.cleared_by for span in start.state.timeline.spans() if span.way[0] == "X"} == {cleared_by}


def test_another_object_of_a_random_package_is_a_piece(project, monkeypatch):
    monkeypatch.setattr(passed_over, "_RANDOM_PACKAGES", ("draws.",))
    text = "Strategy = type('Strategy', (), {'__module__': 'draws'})\nX = Strategy()"
    start, _ = timeline_of(project, text, "X = Strategy()")
    assert start.state.timeline.spans()
