"""Lays the plugin out as review-gate does, beside a request that names an empty checkout."""

import atexit
import importlib
import shutil
import sys
import tempfile
import textwrap
from pathlib import Path

import pytest

SCRATCH = Path(tempfile.mkdtemp()).resolve()
CHECKOUT = SCRATCH / "checkout"
atexit.register(shutil.rmtree, SCRATCH)

shutil.copytree(Path(__file__).parents[2] / "python/_gatewright", SCRATCH / "plugin/_gatewright")
(SCRATCH / "plugin/request").write_text(f"checkout={CHECKOUT}\0added_options=\0junit_file=\0purpose=record\0")
(SCRATCH / "plugin/copies").mkdir()
sys.path.insert(0, str(SCRATCH / "plugin"))
sys.dont_write_bytecode = True

from _gatewright.recorder.facts import Trace  # noqa: E402
from _gatewright.recorder.monitoring import free_tool_id  # noqa: E402
from _gatewright.recorder.recorder import Recorder  # noqa: E402


class Project:
    """A checkout, a folder of libraries beside it, and a recorder for the two."""

    def __init__(self, tool_id, libraries):
        self.root = CHECKOUT
        self._tool_id = tool_id
        self._libraries = libraries
        self.recorder = None

    def write(self, path, text):
        file = self.root / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(textwrap.dedent(text).lstrip())

    def install(self, name, text):
        (self._libraries / f"{name}.py").write_text(textwrap.dedent(text))

    def start(self):
        importlib.invalidate_caches()
        folders = [str(path.relative_to(self.root)) for path in self.root.rglob("*") if path.is_dir()]
        self.recorder = Recorder(["", *folders], self._tool_id)
        self.recorder.start()

    def load(self, name):
        return importlib.import_module(name)

    def trace_of(self, function, *arguments):
        """Calls the function on behalf of a new actor."""
        trace = Trace()
        with self.recorder.acting(trace):
            function(*arguments)
        return trace

    def tally_of(self, function, *arguments):
        """Calls the function as a test, and says how often the function on each line was entered."""
        ledger = self.recorder.ledger
        ledger.set_testing(True)
        with self.recorder.acting(Trace(is_tallied=True)):
            function(*arguments)
        return {value[1]: count for (kind, value), count in ledger.take_tally().items() if kind == "entered"}

    def entered(self, trace):
        return {(self.recorder.sources.paths[file], line) for file, line in trace.entered}

    def paths(self, trace, kind):
        paths = [Path(value) for value in trace.values(kind)]
        return {str(path.relative_to(self.root)) for path in paths if self.root in path.parents}


@pytest.fixture(params=["monitoring", "profiling"])
def project(request, monkeypatch, tmp_path):
    tool_id = free_tool_id() if request.param == "monitoring" else None
    if request.param == "monitoring" and tool_id is None:
        pytest.skip("sys.monitoring needs Python 3.12")
    CHECKOUT.mkdir()
    monkeypatch.chdir(CHECKOUT)
    monkeypatch.syspath_prepend(CHECKOUT)
    monkeypatch.syspath_prepend(tmp_path)
    project = Project(tool_id, tmp_path)
    yield project
    if project.recorder:
        project.recorder.stop()
    for name, module in list(sys.modules.items()):
        if str(vars(module).get("__file__")).startswith((str(CHECKOUT), str(tmp_path))):
            del sys.modules[name]
    shutil.rmtree(CHECKOUT)
