"""What a copy of the process leaves alone while it works."""

import os
import select

from _gatewright.forks import Background


def test_a_copy_keeps_no_pipe_of_the_tests_open(tmp_path):
    reading, writing = os.pipe()
    gate = tmp_path / "gate"
    os.mkfifo(gate)
    background = Background(gate.read_bytes)
    with gate.open("wb"):
        # The copy is at work now, and goes on until the gate is closed.
        os.close(writing)
        assert select.select([reading], [], [], 0)[0] == [reading]
    background.wait()
    os.close(reading)
