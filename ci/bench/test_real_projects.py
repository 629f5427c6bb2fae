"""The parts of the bug planter and the replay that need no real project. Run with `pytest ci/bench`."""

import ast
import itertools
from dataclasses import replace
from pathlib import Path

import pytest
from bugs import BugFile, Kind, possible_bugs
from plant import draw
from replay import Replayed, summary
from survey import Commit, Survey
from targets import Targets

SOURCE = """\
NAME = "é", 1
class Cart:
    is_open = True
    def total(self, rate=2):
        if rate > 1:
            return rate
""".encode()
BUGS = list(possible_bugs("shop.py", SOURCE))


@pytest.mark.parametrize("target", [".", "t", "t/", "t/a.py", "t/a.py::C", "t/a.py::C::test", "t/a.py::C::test[1]"])
def test_a_target_runs_what_is_inside_it(target: str) -> None:
    assert Targets([target]).runs("t/a.py::C::test[1]")


@pytest.mark.parametrize("target", ["t/a", "t/b.py", "t/a.py::C::tes", "t/a.py::C::test[2]"])
def test_a_target_does_not_run_a_similar_name(target: str) -> None:
    assert not Targets([target]).runs("t/a.py::C::test[1]")


def test_a_share_is_of_time_and_counts_a_test_once() -> None:
    assert Targets(["a.py", "a.py::slow"]).share({"a.py::slow": 3, "b.py::quick": 1}) == 0.75


def test_every_broken_test_must_run_but_one_unloadable_file_is_enough() -> None:
    broken = ["a.py", "b.py", "c.py::one", "c.py::two"]
    assert Targets(["a.py::any", "c.py::one"]).left_out(broken) == ["c.py::two"]
    assert Targets(["c.py"]).left_out(broken) == ["a.py", "b.py"]


def test_each_kind_of_bug_edits_its_own_line() -> None:
    edited = {(bug.kind, bug.applied_to(SOURCE).decode().splitlines()[bug.line - 1].strip()) for bug in BUGS}
    assert edited == {
        (Kind.CONSTANT, "NAME = 'éx', 1"),
        (Kind.CONSTANT, 'NAME = "é", 2'),
        (Kind.ATTRIBUTE, "is_open = False"),
        (Kind.METHOD_REMOVED, "pass"),
        (Kind.DEFAULT, "def total(self, rate=3):"),
        (Kind.CONDITION, "if not (rate > 1):"),
        (Kind.RETURN, "return None"),
    }
    for bug in BUGS:
        ast.parse(bug.applied_to(SOURCE))


def test_a_seed_repeats_its_draw_and_the_kinds_take_turns() -> None:
    first, second = (list(itertools.islice(draw(BUGS, seed=1), 10 * len(Kind))) for _ in range(2))
    assert first == second
    assert [bug.kind for bug in first] == 10 * sorted(Kind)


def test_each_file_reads_back_and_is_not_taken_for_the_other(tmp_path: Path) -> None:
    bugs = BugFile({"a.py::one": 1.0}, [replace(BUGS[0], breaks=["a.py::one"])])
    survey = Survey(["src"], {"a.py::one": 1.0}, [Commit("abc", True, ["a.py::one"])])
    (tmp_path / "bugs").write_text(bugs.text())
    (tmp_path / "survey").write_text(survey.text())
    assert BugFile.read(tmp_path / "bugs") == bugs
    assert Survey.read(tmp_path / "survey") == survey
    with pytest.raises(SystemExit, match=r"plant\.py"):
        BugFile.read(tmp_path / "survey")
    with pytest.raises(SystemExit, match=r"survey\.py"):
        Survey.read(tmp_path / "bugs")


def test_the_summary_keeps_commits_that_change_source_apart() -> None:
    results = [
        Replayed(Commit("a", True, ["a.py::one"]), 0.5, ["a.py::one"]),
        Replayed(Commit("b", True, []), 1.0, []),
        Replayed(Commit("c", False, []), 0.0, []),
    ]
    assert list(summary(results)) == [
        "- Commits that change source: 75% of the test time runs, on average; 1 of 2 run everything",
        "- Other commits: 0% of the test time runs, on average; 0 of 1 run everything",
        "- All commits: 50% of the test time runs, on average; 1 of 3 run everything",
        "- Commits that break a test when undone: 1 of 1 with a broken test left out",
    ]
