"""A copy of this process as it was after collection, in which tests can be run again with every cache still empty.

The twin itself only sleeps. For each job it forks a child, which does the job and writes its results to a file.

A pipe or socket stays open while any process has it. So the twin lets go of those that it inherits, or a test that
closes one would wait for ever. With each job it is lent the ones that are still open.
"""

from __future__ import annotations

import marshal
import mmap
import os
import select
import signal
import socket
import time
from contextlib import suppress
from stat import S_ISFIFO, S_ISSOCK

from _gatewright import forks

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator
    from typing import Any, BinaryIO

    # It takes a job, and yields one result after another. Both are values that `marshal` can write.
    Work = Callable[[Any], Iterator[Any]]

# A child is looked at less and less often, since the wait for a long one matters less.
_SECONDS_BETWEEN_LOOKS = 0.002
_MAX_SECONDS_BETWEEN_LOOKS = 0.016
_GROWTH_OF_A_PAUSE = 1.02
# A child that is interrupted has this long to tear its fixtures down.
_SECONDS_TO_STOP = 10
# Linux lends no more than 253 at once.
_FILE_DESCRIPTORS = range(250)


class Twin:
    def __init__(self, work: Work, folder: str) -> None:
        """Raises OSError if the process cannot be copied."""
        self._work = work
        self._results_file = os.path.join(folder, f"results-{os.getpid()}-{id(self)}")
        self._channels = _open_channels()
        # This memory is shared with the twin.
        self._is_cancelled = memoryview(mmap.mmap(-1, 1))
        self._lender, borrower = socket.socketpair()
        jobs, self._jobs = _pipe()
        self._answers, answers = _pipe()

        def live() -> None:
            self.close()
            self._serve(jobs, answers, borrower)

        forks.detach(live)
        jobs.close()
        answers.close()
        borrower.close()

    def close(self) -> None:
        """The twin ends when nobody is left to give it a job."""
        with suppress(OSError):
            self._jobs.close()
        self._answers.close()
        self._lender.close()

    def run(self, jobs: list[Any], seconds_for_each: list[float]) -> Iterator[Any]:
        """Starts the jobs, one after another, and returns at once. Their results must all be taken before the next.

        They come once the last child has ended. One that dies, or takes too long over its next result, leaves those it
        had. No job follows one that has left none.
        """
        self._is_cancelled[0] = False
        try:
            lent = [number for number, _ in self._channels.items() & _open_channels().items()]
            socket.send_fds(self._lender, [b"."], lent)
            marshal.dump((jobs, seconds_for_each, lent), self._jobs)
            self._jobs.flush()
        except (OSError, ValueError):
            return iter(())
        return self._results()

    def wait(self, seconds: float) -> None:
        """Returns once the jobs are done, or after this time."""
        waiting = select.poll()
        waiting.register(self._answers, select.POLLIN)
        waiting.poll(1000 * seconds)

    def cancel(self) -> None:
        """Ends the jobs, and keeps their results so far. No fixture is torn down, so they must be confined ones."""
        self._is_cancelled[0] = True

    def _results(self) -> Iterator[Any]:
        with suppress(OSError, EOFError, ValueError):
            if self._answers.read(1):
                with open(self._results_file, "rb") as file:
                    while True:
                        length = int.from_bytes(file.read(4), "little")
                        yield marshal.loads(file.read(length))

    def _serve(self, orders: BinaryIO, answers: BinaryIO, borrower: socket.socket) -> None:
        streams = standard_streams()
        nowhere = os.open(os.devnull, os.O_RDWR)
        for number in streams.union(self._channels):
            os.dup2(nowhere, number, os.get_inheritable(number))
        # The project may have handlers for these. Ctrl-C is for pytest's own process, which then closes the pipe.
        ignored = {signal.SIGINT: signal.SIG_IGN, signal.SIGCHLD: signal.SIG_DFL, signal.SIGTERM: signal.SIG_DFL}
        handlers = {number: signal.signal(number, handler) for number, handler in ignored.items()}
        while True:
            jobs, seconds_for_each, lent = marshal.load(orders)
            borrowed = socket.recv_fds(borrower, 1, len(lent))[1]
            # This memory is shared with the children, which keep the number of results in it.
            progress = memoryview(mmap.mmap(-1, 8)).cast("q")
            with open(self._results_file, "wb") as results:
                for job in jobs:
                    before = progress[0]
                    child = forks.fork()
                    if child == 0:
                        for number, handler in handlers.items():
                            signal.signal(number, handler)
                        answers.close()
                        _put_in_place(borrowed, lent, streams)
                        self._do(job, results, progress)
                    _supervise(child, progress, seconds_for_each, self._is_cancelled)
                    if progress[0] == before or self._is_cancelled[0]:
                        break
            for descriptor in borrowed:
                os.close(descriptor)
            answers.write(b".")
            answers.flush()

    def _do(self, job: Any, results: BinaryIO, progress: memoryview) -> None:
        try:
            for result in self._work(job):
                data = marshal.dumps(result)
                results.write(len(data).to_bytes(4, "little") + data)
                results.flush()
                progress[0] += 1
        finally:
            os._exit(0)


def _put_in_place(borrowed: list[int], numbers: list[int], streams: set[int]) -> None:
    for descriptor, number in zip(borrowed, numbers):
        if number not in streams:
            os.dup2(descriptor, number, os.get_inheritable(number))
        os.close(descriptor)


def _supervise(child: int, progress: memoryview, seconds_for_each: list[float], is_cancelled: memoryview) -> None:
    """Waits for the child. A test can hang in it, for instance on a thread that the fork has left behind."""
    done, deadline, pause = -1, 0.0, _SECONDS_BETWEEN_LOOKS
    signals = [signal.SIGKILL, signal.SIGINT]
    while os.waitpid(child, os.WNOHANG)[0] == 0:
        if is_cancelled[0]:
            os.kill(child, signal.SIGKILL)
            pause = _SECONDS_BETWEEN_LOOKS
        elif progress[0] != done:
            done = progress[0]
            deadline = time.monotonic() + seconds_for_each[min(done, len(seconds_for_each) - 1)]
        elif time.monotonic() > deadline and signals:
            os.kill(child, signals.pop())
            deadline = time.monotonic() + _SECONDS_TO_STOP
        time.sleep(pause)
        pause = min(pause * _GROWTH_OF_A_PAUSE, _MAX_SECONDS_BETWEEN_LOOKS)


def _pipe() -> tuple[BinaryIO, BinaryIO]:
    reading, writing = os.pipe()
    return open(reading, "rb"), open(writing, "wb")


def open_files() -> dict[int, os.stat_result]:
    files = {}
    for number in _FILE_DESCRIPTORS:
        with suppress(OSError):
            files[number] = os.fstat(number)
    return files


def _open_channels() -> dict[int, int]:
    """The inode of each pipe and socket, by its descriptor."""
    return {number: it.st_ino for number, it in open_files().items() if S_ISFIFO(it.st_mode) or S_ISSOCK(it.st_mode)}


def standard_streams() -> set[int]:
    """pytest has its own copies of these, so this gives every descriptor that leads to one of the same places."""
    files = open_files()
    streams = [files[number] for number in (0, 1, 2) if number in files]
    return {number for number, file in files.items() if any(os.path.samestat(file, it) for it in streams)}
