"""What an actor takes from outside: files, folders, modules and processes."""

import ctypes
import inspect
import os
import subprocess
import sys
from importlib import metadata

import pytest

SHOP = """
    import os, subprocess

    def read(path):
        with open(path) as file:
            return file.read()

    def exists(path):
        return os.path.exists(path)

    def sizes(folder):
        with os.scandir(folder) as entries:
            return [entry.stat().st_size for entry in entries]

    def walk(folder):
        return list(os.walk(folder))

    def show(path):
        subprocess.run(["cat", path], check=True)

    def settings():
        copies = [dict(os.environ), os.environ.copy(), {**os.environ}, list(os.environ.items())]
        assert all(len(copy) == len(os.environ) for copy in copies)
        return os.getenv("REGION"), "DEBUG" in os.environ, os.environ["PATH"]

    def optional():
        try:
            import absent
        except ImportError:
            pass
"""
LIBRARY = """
    import os

    def plugins(folder):
        return os.listdir(folder) if os.path.isdir(folder) else []
"""
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="only Linux has inotify")


@pytest.fixture
def shop(project):
    project.write("shop.py", SHOP)
    project.write("data/rates.txt", "2")
    project.install("loader", LIBRARY)
    project.start()
    return project.load("shop")


def open_from_c(path):
    libc = ctypes.CDLL(None)
    libc.close(libc.open(os.fsencode(path), os.O_RDONLY))


def test_a_file_is_read_or_looked_for(project, shop):
    trace = project.trace_of(shop.read, "data/rates.txt")
    assert (project.paths(trace, "read"), project.paths(trace, "read_by_library")) == ({"data/rates.txt"}, set())
    assert project.paths(project.trace_of(shop.exists, "data/absent"), "checked") == {"data/absent"}


def test_a_librarys_search_counts_with_no_frame_of_the_project(project, shop):
    loader = project.load("loader")
    assert project.paths(project.trace_of(loader.plugins, "data"), "listed_by_library") == {"data"}
    assert project.paths(project.trace_of(loader.plugins, "more"), "checked_by_library") == {"more"}


def test_a_scan_may_take_each_entrys_size_and_a_walk_takes_none(project, shop):
    assert project.paths(project.trace_of(shop.sizes, "data"), "checked") == {"data/rates.txt"}
    trace = project.trace_of(shop.walk, "data")
    assert project.paths(trace, "listed") == {"data"}
    assert "data/rates.txt" not in project.paths(trace, "checked")


def test_a_variable_counts_by_name_if_it_is_looked_up_and_not_if_it_is_copied(project, shop):
    assert project.trace_of(shop.settings).values("variables") == {"REGION", "DEBUG", "PATH", "*"}


def test_an_import_that_fails_is_noted(project, shop):
    assert project.trace_of(shop.optional).values("imported_in_function") == {"absent"}


@on_linux
def test_the_kernel_shows_what_c_code_opens(project, shop):
    assert project.paths(project.trace_of(open_from_c, "data/rates.txt"), "read_by_library") == {"data/rates.txt"}
    assert project.recorder.kernel.incomplete_because is None


@on_linux
def test_the_kernel_shows_what_a_child_opens(project, shop):
    trace = project.trace_of(shop.show, "data/rates.txt")
    assert trace.values("started_process") == {"cat"}
    assert project.paths(trace, "read_by_child") == {"data/rates.txt"}


@on_linux
def test_a_child_that_uses_bytecode_in_a_new_folder_depends_on_the_source(project, shop):
    command = [sys.executable, "-E", "-c", "import shop"]
    project.trace_of(subprocess.check_call, command)
    assert (project.root / "__pycache__").is_dir()
    assert "shop.py" in project.paths(project.trace_of(subprocess.check_call, command), "read_by_child")


@on_linux
def test_what_a_lasting_child_opens_later_counts_for_whoever_started_one(project, shop):
    children = []
    command = ["sh", "-c", "read name; cat $name"]
    project.trace_of(lambda: children.append(subprocess.Popen(command, stdin=subprocess.PIPE)))
    project.trace_of(children[0].communicate, b"data/rates.txt\n")
    assert project.paths(project.recorder.ledger.of_any_child, "read_by_child") == {"data/rates.txt"}


def test_a_question_about_packages_is_noted_by_its_kind(project, shop):
    assert project.trace_of(metadata.version, "pytest").values("packages") == {"pytest"}
    assert project.trace_of(metadata.entry_points).values("packages") == {"*entry-points"}
    assert project.trace_of(lambda: list(metadata.distributions())).values("packages") == {"*"}


@on_linux
def test_an_overflow_of_the_kernels_queue_is_reported(project, shop):
    with open("/proc/sys/fs/inotify/max_queued_events") as setting:
        limit = int(setting.read())
    libc = ctypes.CDLL(None)

    def open_too_many():
        # The kernel joins an event to the one before it if they are alike.
        for path in [b"shop.py", b"data/rates.txt"] * limit:
            libc.close(libc.open(path, os.O_RDONLY))

    project.trace_of(open_too_many)
    assert "overflowed" in project.recorder.kernel.incomplete_because


def test_the_spies_pass_for_built_in_functions(project, shop):
    assert inspect.isbuiltin(os.stat)
    assert os.stat in os.supports_follow_symlinks


@pytest.mark.skipif(sys.version_info < (3, 14), reason="`concurrent.interpreters` needs Python 3.14")
def test_work_for_an_interpreter_that_exists_already_is_unobserved(project, shop):
    from concurrent import interpreters

    other = interpreters.create()
    try:
        assert project.trace_of(other.exec, "pass").values("unobserved") == {"used another interpreter"}
    finally:
        other.close()
