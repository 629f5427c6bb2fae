"""What a copy of the process leaves alone while it works."""

import os
import select

from _gatewright import spare_core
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


def test_a_copy_makes_way_until_the_spare_core_is_released(tmp_path):
    log = tmp_path / "log"
    os.mkfifo(log)

    def work():
        with log.open("wb", buffering=0) as file:
            file.write(b"a")
            spare_core.make_way()
            file.write(b"b")

    spare_core.take()
    # pytest's own process would wait for itself.
    spare_core.make_way()
    background = Background(work)
    with log.open("rb", buffering=0) as file:
        assert file.read(1) == b"a"
        has_gone_on = select.select([file], [], [], 0.2)[0]
        spare_core.release()
        background.wait()
        assert (has_gone_on, file.read()) == ([], b"b")
