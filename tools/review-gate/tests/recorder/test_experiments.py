"""What the repeats find, for suites that are written as plain functions of a shared state."""

import os
import random
import sys
import time
from collections import Counter
from itertools import chain, takewhile

import pytest
from _gatewright.recorder import second_pass
from _gatewright.recorder.experiments import experiment
from _gatewright.recorder.steps import Step, pack
from _gatewright.recorder.twin import Twin

WORK = ("read", "work")


@pytest.fixture(autouse=True)
def over_twenty_tests_make_a_long_run(monkeypatch):
    monkeypatch.setattr(second_pass, "_TESTS_IN_A_SMALL_RUN", 20)
    monkeypatch.setattr(second_pass, "_SHARE_FOR_ALL_ALONE", 0)


class HeadStart:
    """It runs the positions `alone` each by itself, and each list of `reversed_runs` in one process."""

    def __init__(self, run, alone=(), reversed_runs=()):
        self.has_begun = bool(reversed_runs)
        self.take_runs_alone = lambda: {position: run([position])[0] for position in alone}
        self.take_runs_in_reverse = lambda: [dict(zip(each, run(each))) for each in reversed_runs]
        self.abandon = lambda: None


class Repeats:
    """Each test takes the state of its process and a tally, and may return False to fail."""

    def __init__(self, tests, has_lanes, early):
        self._tests = tests
        self.has_second_lane = lambda: has_lanes
        self.head_start = HeadStart(self.run, *early)

    def run(self, positions, is_confined=False, samples_memory=False):
        state, results = {"confined"} if is_confined else set(), []
        for position in positions:
            tally = Counter()
            try:
                results.append(([self._tests[position](state, tally) is not False], pack(dict(tally))))
            except SystemExit:
                break
        return results

    def begin_in_second_lane(self, positions, is_each_alone):
        batches = [[position] for position in positions] if is_each_alone else [positions]
        results = takewhile(bool, (self.run(batch, is_confined=True) for batch in batches))
        return chain.from_iterable(results)


def findings_of(tests, files=None, slow=(), users=None, outside=None, early=()):
    """With `outside`, which has the positions of the tests that are not self-contained, there are lanes."""
    repeats = Repeats(tests, has_lanes=outside is not None, early=early)
    steps = [Step(file, "test") for file in files or "a" * len(tests)]
    for position, (step, (passed, tally)) in enumerate(zip(steps, repeats.run(range(len(tests))))):
        step.passed, step.tally = passed, tally
        step.is_self_contained = position not in (outside or ())
        step.seconds = 60 if position in slow else 0.04 if outside is not None else 0
    return experiment(steps, repeats, lambda: (users or {}, set()))


def uses(*keys):
    def test(state, tally):
        for key in set(keys) - state:
            tally[WORK] += 1
            state.add(key)

    return test


def users_in(findings):
    """The tests that are credited with the work, apart from those that were seen to do it in the first run."""
    users = {position for position, trace in findings.more_by_position.items() if WORK in trace.noted}
    return users.union(*(range(first, last + 1) for (first, last), _ in findings.stretches))


def test_a_stretch_runs_from_the_first_user_of_a_cache_to_the_last():
    findings = findings_of([uses(), uses(1), *[uses()] * 30, uses(1), uses(1), uses()])
    assert [(ends, trace.noted) for ends, trace in findings.stretches] == [((1, 33), {WORK})]


def test_the_tests_of_a_short_run_are_tried_alone():
    assert users_in(findings_of([uses(), uses(1), uses(), uses(1), uses(1), uses()])) == {3, 4}


@pytest.mark.parametrize("early", [(), ([], [range(31, -1, -1)]), ([5], [range(31, -1, -1)])])
def test_a_slow_test_is_tried_alone_and_so_left_out_of_a_stretch(early):
    findings = findings_of([uses(1), *[uses()] * 30, uses(1)], slow=[5], early=early)
    assert [ends for ends, _ in findings.stretches] == [(0, 4), (6, 31)]


def test_work_that_nobody_shares_makes_no_stretch():
    assert not findings_of([uses(key) for key in range(30)]).stretches


def refills(state, tally):
    state.clear()
    uses(1)(state, tally)


@pytest.mark.parametrize("ends", [(refills, uses(1)), (uses(1), refills)])
def test_a_user_that_empties_the_cache_first_hides_no_other(ends):
    assert 1 in users_in(findings_of([ends[0], uses(1), *[uses()] * 30, ends[1]]))


def test_a_test_that_reads_what_an_earlier_one_wrote_needs_it():
    def does(kind):
        return lambda _, tally: tally.update([(kind, "report.json")])

    assert findings_of([uses(), does("wrote"), does("read")]).needs_by_position == {2: 1}


def test_tests_that_create_and_delete_a_lasting_row_leave_none_behind():
    rows = set()

    def create(*_):
        return 1 not in rows and rows.add(1)

    findings = findings_of([create, lambda *_: 1 in rows, lambda *_: 1 in rows and rows.remove(1)])
    assert (rows, findings.unrepeatable) == (set(), [])


def random_head_start(chance, count, slow):
    """It stops anywhere, and begins anew after each test that it leaves out."""
    runs = [[]]
    for position in reversed(range(chance.choice([0, chance.randrange(count)]), count)):
        if chance.random() < 0.1:
            runs.append([])
        else:
            runs[-1].append(position)
    return slow[:1], runs


@pytest.mark.parametrize(("has_lanes", "has_head_start"), [(False, False), (True, False), (True, True)])
def test_every_user_of_a_cache_with_many_keys_is_found(has_lanes, has_head_start):
    chance = random.Random(1)
    for _ in range(500):
        keys = [chance.sample(range(40), chance.randrange(3)) for _ in range(chance.randrange(2, 40))]
        positions = range(len(keys))
        slow = chance.sample(positions, chance.choice([0, 2]))
        outside = chance.sample(positions, chance.randrange(len(keys) // 2)) if has_lanes else None
        early = random_head_start(chance, len(keys), slow) if has_head_start else ()
        found = users_in(findings_of([uses(*each) for each in keys], slow=slow, outside=outside, early=early))
        seen = set()
        for position, own in enumerate(keys):
            if own and seen.issuperset(own):
                assert position in found, keys
            seen.update(own)


def test_what_a_confined_lane_leaves_undone_is_made_up_for():
    def starts_server_once(state, tally):
        if "confined" in state:
            sys.exit()
        uses(1)(state, tally)

    findings = findings_of([starts_server_once, *[uses()] * 30, starts_server_once, uses()], outside=[0])
    assert (findings.unrepeatable, 31 in users_in(findings)) == ([], True)


def test_a_result_that_outlives_the_process_reaches_every_later_test():
    on_disk = set()
    findings = findings_of([uses(), lambda _, tally: uses(1)(on_disk, tally), uses(), uses()])
    assert users_in(findings) == {1, 2, 3}


@pytest.mark.parametrize(("files", "start"), [("abbb", 1), ("abcd", 1), ("aaab", 0)])
def test_a_test_that_needs_an_earlier_one_is_tried_after_ever_more_files(files, start):
    findings = findings_of([uses(), uses(1), uses(), lambda state, _: 1 in state], files)
    assert (findings.needs_by_position, findings.unrepeatable) == ({3: start}, [])


def test_a_need_is_found_in_a_long_run_although_a_later_test_stands_in():
    def registers(state, tally):
        tally["entered", ("registry.py", 3)] += 1
        state.add("registered")

    def reads(state, tally):
        tally["entered", ("registry.py", 7)] += 1
        return "registered" in state

    tests = [registers, reads, *[uses()] * 50, reads, registers]
    assert findings_of(tests).needs_by_position == {}
    users = {("registry.py", 3): {"REGISTRY"}, ("registry.py", 7): {"REGISTRY"}}
    assert findings_of(tests, users=users).needs_by_position == {1: 0, 52: 0}


@pytest.mark.parametrize("outside", [None, []])
@pytest.mark.parametrize(("count", "slow"), [(190, ()), (400, range(400))])
def test_nobody_stands_in_where_every_test_can_run_alone(monkeypatch, count, slow, outside):
    monkeypatch.undo()
    tests = [refills, lambda state, _: 1 in state, uses(1), *[uses()] * count, refills]
    findings = findings_of(tests, slow=slow, outside=outside)
    assert (findings.needs_by_position, users_in(findings) >= {2}) == ({1: 0}, True)


@pytest.mark.parametrize("second_time", [lambda: False, sys.exit])
def test_a_test_that_fails_or_dies_when_repeated_is_marked_and_hides_no_cache(second_time):
    runs = []

    def only_once(state, tally):
        runs.append(None)
        return uses(1)(state, tally) if len(runs) == 1 else second_time()

    findings = findings_of([uses(), only_once, uses(1), uses(1)], "abcd")
    assert (findings.unrepeatable, users_in(findings) - {1}) == ([1], {2, 3})


def test_the_twin_starts_each_job_from_the_same_memory_and_survives_a_hang_or_a_crash(tmp_path):
    memory = ["collected"]

    def work(job):
        for word in job:
            memory.append(word)
            {"hang": lambda: time.sleep(600), "crash": lambda: os._exit(1)}.get(word, str)()
            yield memory

    twin = Twin(work, str(tmp_path))
    memory.append("changed by the first run")
    try:
        assert list(twin.run([["a", "hang", "b"]], [60, 0.05])) == [["collected", "a"]]
        assert list(twin.run([["crash"], ["b"]], [60])) == []
        assert list(twin.run([["b"], ["c"]], [60])) == [["collected", "b"], ["collected", "c"]]
    finally:
        twin.close()


def test_the_twin_keeps_no_pipe_open_and_can_still_use_one(tmp_path):
    (closed, closing), (reading, writing) = os.pipe(), os.pipe()
    twin = Twin(lambda job: iter([os.write(writing, job)]), str(tmp_path))
    try:
        os.close(closing)
        assert os.read(closed, 1) == b""
        assert list(twin.run([b"le", b"nt"], [60])) == [2, 2]
        assert os.read(reading, 4) == b"lent"
    finally:
        twin.close()
