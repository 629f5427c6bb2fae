"""What is kept of each test function, until it has been compared with its second run."""

from __future__ import annotations

import marshal

TYPE_CHECKING = False
if TYPE_CHECKING:
    from _gatewright.recorder.facts import Line, Tally


def pack(tally: Tally) -> bytes:
    """A large suite has millions of facts, which take far less memory this way."""
    return marshal.dumps(tally)


def unpack(packed: bytes) -> Tally:
    tally: Tally = marshal.loads(packed)
    return tally


class Step:
    """The cases of one test function that ran in a row."""

    def __init__(self, file: str, name: str) -> None:
        self.file = file
        self.name = name
        self.cases: list[int] = []
        self.passed: list[bool] = []
        # Such a step always runs, so it matters little what it uses.
        self.has_failed = False
        # Whether it, and each of its shared fixtures, has left everything outside the process alone.
        self.is_self_contained = True
        self.seconds = 0.0
        # The part of that which went into setting shared fixtures up.
        self.seconds_for_fixtures = 0.0
        # The keys of those fixtures.
        self.fixtures: set[str] = set()
        self.tally = pack({})

    @property
    def own_seconds(self) -> float:
        return self.seconds - self.seconds_for_fixtures

    def entered(self) -> list[Line]:
        return [fact[1] for fact in unpack(self.tally) if fact[0] == "entered"]

    def has_ended_as_well(self, passed: list[bool]) -> bool:
        return all(now or not before for before, now in zip(self.passed, passed))
