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
from _gatewright.recorder import lanes

pytestmark = [
    pytest.mark.parametrize("project", ["profiling"], indirect=True),
    pytest.mark.skipif(sys.platform != "linux", reason="only Linux has lanes"),
]


def survives_confined(project, action):
    project.start()
    reading, writing = os.pipe()
    child = os.fork()
    if child == 0:
        try:
            assert project.recorder.outside_acts.confine()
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
