"""What the repeats find, for suites that are written as plain functions of a shared state."""

import os
import random
import sys
import time
from collections import Counter

import pytest
from _gatewright.recorder.experiments import Step, experiment
from _gatewright.recorder.twin import Twin

WORK = ("read", "work")


def findings_of(tests, files=None, slow=()):
    """Each test takes the state of its process and a tally, and may return False to fail."""

    def repeat(positions):
        state, results = set(), []
        for position in positions:
            tally = Counter()
            try:
                results.append(([tests[position](state, tally) is not False], dict(tally)))
            except SystemExit:
                break
        return results

    steps = [Step(file, "test") for file in files or "a" * len(tests)]
    for step, (passed, tally) in zip(steps, repeat(range(len(tests)))):
        step.passed, step.tally = passed, tally
    for position in slow:
        steps[position].seconds = 60
    return experiment(steps, repeat)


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


def test_a_slow_test_is_tried_alone_and_so_left_out_of_a_stretch():
    findings = findings_of([uses(1), *[uses()] * 30, uses(1)], slow=[5])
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


def test_every_user_of_a_cache_with_many_keys_is_found():
    chance = random.Random(1)
    for _ in range(500):
        keys = [chance.sample(range(40), chance.randrange(3)) for _ in range(chance.randrange(2, 40))]
        found = users_in(findings_of([uses(*each) for each in keys], slow=chance.sample(range(len(keys)), 2)))
        seen = set()
        for position, own in enumerate(keys):
            if own and seen.issuperset(own):
                assert position in found, keys
            seen.update(own)


def test_a_result_that_outlives_the_process_reaches_every_later_test():
    on_disk = set()
    findings = findings_of([uses(), lambda _, tally: uses(1)(on_disk, tally), uses(), uses()])
    assert users_in(findings) == {1, 2, 3}


@pytest.mark.parametrize(("files", "start"), [("abbb", 1), ("abcd", 1), ("aaab", 0)])
def test_a_test_that_needs_an_earlier_one_is_tried_after_ever_more_files(files, start):
    findings = findings_of([uses(), uses(1), uses(), lambda state, _: 1 in state], files)
    assert (findings.needs_by_position, findings.unrepeatable) == ({3: start}, [])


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
        assert list(twin.run(["a", "hang", "b"], [60, 0.05])) == [["collected", "a"]]
        assert list(twin.run(["crash"], [60])) == []
        assert list(twin.run(["b"], [60])) == [["collected", "b"]]
    finally:
        twin.close()


def test_the_twin_keeps_no_pipe_open_and_can_still_use_one(tmp_path):
    (closed, closing), (reading, writing) = os.pipe(), os.pipe()
    twin = Twin(lambda job: iter([os.write(writing, job)]), str(tmp_path))
    try:
        os.close(closing)
        assert os.read(closed, 1) == b""
        assert list(twin.run(b"lent", [60])) == [4]
        assert os.read(reading, 4) == b"lent"
    finally:
        twin.close()
