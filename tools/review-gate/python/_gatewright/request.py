"""What review-gate asks of this run. It leaves the request in a file beside this package.

Every Python process of a run imports this module, so it imports nothing that Python has not loaded already.
"""

from __future__ import annotations

import os
import time

FOLDER = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))


def _read() -> dict[str, list[str]]:
    """The file holds `key=value` entries, each ended by a NUL byte. A key may repeat."""
    entries: dict[str, list[str]] = {}
    with open(os.path.join(FOLDER, "request"), "rb") as file:
        for entry in os.fsdecode(file.read()).split("\0"):
            key, _, value = entry.partition("=")
            entries.setdefault(key, []).append(value)
    return entries


_ENTRIES = _read()

# The checkout under test. This and the other checkouts are real paths, without symbolic links.
CHECKOUT = _ENTRIES["checkout"][0]
OTHER_CHECKOUTS = _ENTRIES.get("other_checkout", [])
# The folders of the checkout that may hold top-level packages and modules, as paths from its root.
IMPORT_ROOTS = _ENTRIES.get("import_root", [])
# The top-level names that are known to be the project's own.
OWN_NAMES = frozenset(_ENTRIES.get("own_name", []))
# What review-gate appended to PYTEST_ADDOPTS.
ADDED_OPTIONS = _ENTRIES["added_options"][0]
WATCH_FILES = "watch_files" in _ENTRIES
# Only the first run of the head may write the user's own reports, or a second try would replace them.
WRITES_REPORTS = "writes_reports" in _ENTRIES
# Where review-gate expects the JUnit XML of a command that writes one.
JUNIT_FILE = _ENTRIES["junit_file"][0]
# On a second try, this is where coverage.py left the data of the first.
FIRST_COVERAGE_FILE = _ENTRIES.get("first_coverage_file", [""])[0]
# This is empty unless review-gate measures coverage. Each entry is one `--cov` option that it has added.
COVERAGE_SOURCES = _ENTRIES.get("coverage_source", [])
# If this is not empty, review-gate's report need only have these files. Each is a full path.
COVERAGE_FILES = _ENTRIES.get("coverage_file", [])
# Whether the user sees this run's output, and can type into it.
HAS_TERMINAL = "has_terminal" in _ENTRIES
MAY_STOP_AT_FAILURE = "may_stop_at_failure" in _ENTRIES
# These test functions run ahead of the others. Each is a node id from the checkout's root.
FIRST = frozenset(_ENTRIES.get("first", []))
# Whether the file `selection` lists the tests to run.
SELECT = "select" in _ENTRIES
# Whether to fingerprint what is in memory. A recording does that in any case.
TAKES_SNAPSHOTS = "snapshots" in _ENTRIES
# Whether the map has the memory that this run starts from, so that only what the tests leave behind is wanted.
KNOWS_START = "knows_start" in _ENTRIES
SETS_HASH_SEED = "sets_hash_seed" in _ENTRIES
# This is one of `test`, `record`, `collect` and `probe`.
PURPOSE = _ENTRIES["purpose"][0]


def leave_mark(stage: str) -> None:
    """Tells review-gate how far this process has come. See `runner/opened.rs` and `runner/handover.rs`."""
    if PURPOSE != "record" and not TAKES_SNAPSHOTS:
        return
    try:  # noqa: SIM105
        os.close(os.open(os.path.join(FOLDER, "marks", f"{stage}-{os.getpid()}"), os.O_CREAT, 0o600))
    except OSError:
        # A child of a test may have no right to do this. Without a mark, more counts for the whole session.
        pass


def is_time_short() -> bool:
    """Whether a recording must wind up now, so as to end within the user's time limit."""
    return "wind_up_at" in _ENTRIES and time.time() > float(_ENTRIES["wind_up_at"][0])
