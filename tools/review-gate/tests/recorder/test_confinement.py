"""What counts as acting outside the process, and that a confined one ends before it does."""

import ctypes
import os
import socket
import sqlite3
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest
from _gatewright.recorder import isolation, landlock, lanes
from _gatewright.recorder.announcements import Announcements
from _gatewright.recorder.kernel import KernelWatch

pytestmark = [
    pytest.mark.parametrize("project", ["profiling"], indirect=True),
    pytest.mark.skipif(sys.platform != "linux", reason="only Linux has lanes"),
]


def survives_confined(project, action, confine=lambda acts: acts.confine()):
    project.start()
    reading, writing = os.pipe()
    child = os.fork()
    if child == 0:
        try:
            assert confine(project.recorder.outside_acts)
            project.recorder.ledger.set_testing(True)
            os.write(writing, b"began ")
            action()
        finally:
            os.write(writing, b"ended")
            os._exit(0)
    os.waitpid(child, 0)
    os.close(writing)
    with open(reading, "rb") as pipe:
        return {b"began ended": True, b"began ": False}[pipe.read()]


def connect_from_c():
    end = socket.socket()
    ctypes.CDLL(None).connect(end.fileno(), None, 0)


@pytest.mark.parametrize(
    "action",
    [
        lambda: Path("made").write_text(""),
        lambda: os.mkdir("made"),
        lambda: sqlite3.connect("made"),
        lambda: subprocess.run(["touch", "made"], check=True),
        lambda: socket.socket().bind(("127.0.0.1", 0)),
        connect_from_c,
    ],
)
def test_a_confined_process_ends_before_it_acts_outside(project, action):
    assert not survives_confined(project, action)
    assert not (project.root / "made").exists()


def test_temporary_files_and_databases_in_memory_are_its_own(project):
    def action():
        with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile():
            Path(folder, "made").write_text("")
        sqlite3.connect(":memory:").close()
        Path(os.devnull).write_text("")

    assert survives_confined(project, action)


def test_a_file_that_is_open_for_writing_rules_lanes_out(project):
    with open(project.root / "log", "w"):
        assert not lanes.are_possible()


def test_a_quota_of_time_limits_the_cores(project):
    project.write("limited", "50000 100000")
    project.write("free", "max 100000")
    assert (lanes.usable_cores("limited"), lanes.usable_cores("free")) == (0.5, len(os.sched_getaffinity(0)))


needs_landlock = pytest.mark.skipif(sys.platform != "linux" or not landlock.is_available(), reason="no Landlock")


@needs_landlock
def test_an_isolated_process_changes_no_file_that_another_can_name(project, tmp_path):
    shared = tmp_path / "cache"

    def action():
        ctypes.CDLL(None).creat(bytes(shared), 0o600)
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "made").write_text("")

    assert survives_confined(project, action, isolation.isolate)
    project.recorder.stop()
    assert not survives_confined(project, lambda: shared.write_text(""), isolation.isolate)
    assert not shared.exists()


@needs_landlock
def test_an_isolated_process_has_its_own_place_in_each_open_file(project):
    project.write("rates.txt", "1")
    with open(project.root / "rates.txt", "rb", buffering=0) as rates, tempfile.TemporaryFile(buffering=0) as captured:
        assert survives_confined(project, lambda: captured.write(rates.read()), isolation.isolate)
        assert (rates.tell(), os.fstat(captured.fileno()).st_size) == (0, 0)


@pytest.mark.parametrize(("announced", "is_seen"), [(1, True), (2, False)])
def test_an_announcement_excuses_one_opening(project, announced, is_seen):
    project.write("data/rates.txt", "1")
    file, folder = str(project.root / "data/rates.txt"), str(project.root / "data")
    reader, writer, kernel = Announcements(), Announcements(), KernelWatch(["", "data"])
    reader.open_for_reading()
    writer.open_for_writing()
    kernel.start()
    for path in [file, folder] * announced:
        writer.announce(path)
    for _ in range(2):
        Path(file).read_text()
        os.listdir(folder)
    opened = kernel.take_opened()
    reader.take_away_from(opened)
    for close in (kernel.stop, reader.close, writer.close):
        close()
    assert (file in opened.files, folder in opened.folders) == (is_seen, is_seen)
