"""Which functions an actor entered, under each tracer."""

import builtins
import os
import pickle
import sys
import threading

SHOP = """
    def rate():
        return 2

    def gross(net):
        return net * rate()

    def prices():
        yield rate()
        yield gross(1)

    START = rate()
"""


def started_shop(project):
    project.write("shop.py", SHOP)
    project.start()
    return project.load("shop")


def test_each_actor_gets_the_functions_that_it_entered(project):
    shop = started_shop(project)
    assert project.entered(project.trace_of(shop.gross, 1)) == {("shop.py", 1), ("shop.py", 4)}
    assert project.entered(project.trace_of(shop.rate)) == {("shop.py", 1)}
    assert project.entered(project.trace_of(sorted, [1])) == set()


def test_what_runs_at_import_goes_to_its_line_and_not_to_the_importer(project):
    project.write("shop.py", SHOP)
    project.start()
    trace = project.trace_of(project.load, "shop")
    assert (project.entered(trace), project.paths(trace, "loaded")) == (set(), {"shop.py"})
    line = project.recorder.ledger.by_module_line[str(project.root / "shop.py"), 11]
    assert project.entered(line) == {("shop.py", 1)}


def test_a_generator_counts_for_whoever_resumes_it(project):
    prices = started_shop(project).prices()
    next(prices)
    assert ("shop.py", 7) in project.entered(project.trace_of(next, prices))


def test_another_thread_works_for_the_current_actor(project):
    thread = threading.Thread(target=started_shop(project).rate)
    assert project.entered(project.trace_of(lambda: (thread.start(), thread.join()))) == {("shop.py", 1)}


def test_during_a_test_every_call_is_counted(project):
    shop = started_shop(project)
    assert project.tally_of(lambda: [shop.gross(net) for net in range(3)] + [shop.rate()]) == {1: 4, 4: 3}
    assert project.tally_of(shop.gross, 1) == {1: 1, 4: 1}


def test_stopping_leaves_the_process_as_it_was(project):
    def state():
        return builtins.__import__, os.stat, list(sys.meta_path), sys.getprofile(), set(os.supports_fd)

    before = state()
    shop = started_shop(project)
    assert state() != before
    assert pickle.loads(pickle.dumps(builtins.__import__)) is builtins.__import__
    project.recorder.stop()
    assert state() == before
    trace = project.trace_of(lambda: (shop.rate(), os.listdir(project.root)))
    assert (trace.entered, trace.noted) == (set(), set())


def test_code_that_no_import_has_made_is_followed_and_noted_as_rewritten(project):
    shop = started_shop(project)

    def replace():
        shop.rate.__code__ = shop.rate.__code__.replace(co_name="other")

    def build():
        shop.gross = type(shop.gross)(shop.gross.__code__.replace(co_name="other"), vars(shop))

    assert project.paths(project.trace_of(replace), "rewrote") == {"shop.py"}
    assert project.paths(project.trace_of(build), "rewrote") == {"shop.py"}
    assert project.entered(project.trace_of(shop.gross, 1)) == {("shop.py", 1), ("shop.py", 4)}


def test_neither_an_import_nor_a_copy_of_a_function_rewrites_anything(project):
    project.write("shop.py", SHOP)
    project.start()

    def import_and_copy():
        shop = project.load("shop")
        shop.rate = type(shop.rate)(shop.rate.__code__.replace(), vars(shop))

    assert project.paths(project.trace_of(import_and_copy), "rewrote") == set()
    assert project.entered(project.trace_of(project.load("shop").rate)) == {("shop.py", 1)}
