"""The parts of the recorder that only Windows needs, tried on whichever system runs the tests."""

import os
import posixpath
from types import SimpleNamespace

from _gatewright.recorder.files import tests_written_in_c as written_in_c


def test_a_check_of_a_path_is_watched_by_itself_only_where_it_bypasses_stat():
    as_on_windows = SimpleNamespace(exists=os.access, isdir=os.access, isfile=posixpath.isfile)
    assert written_in_c(as_on_windows) == ["exists", "isdir"]
    assert written_in_c(posixpath) == []
