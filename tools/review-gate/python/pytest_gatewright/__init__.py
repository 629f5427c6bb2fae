"""`pytest --gatewright`: the one module that the wheel installs. pytest finds it by an entry point.

The recorder has to start before anything of the project loads, and with a fixed hash seed. So this hands the command
line to `review-gate pytest`, which starts pytest anew on the same terminal.

PYTEST_DONT_REWRITE keeps pytest from spending time on assertions that this module does not have.
"""

from __future__ import annotations

import sys
from types import ModuleType

import pytest

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Generator

# With any of these options pytest runs no test, or the user has chosen the very tests to run.
_OPTIONS_OF_PLAIN_PYTEST = (
    "cacheshow",
    "collectonly",
    "help",
    "lf",
    "markers",
    "setuponly",
    "setupplan",
    "show_fixtures_per_test",
    "showfixtures",
    "stepwise",
    "stepwise_skip",
    "version",
)


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.getgroup("gatewright").addoption(
        "--gatewright", action="store_true", help="Run only the tests that the edits since the last run can reach"
    )


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "gatewright_always_run: Gatewright never leaves this test out")
    config.addinivalue_line("markers", "gatewright_quarantine: Gatewright shows a failure, and does not block on it")


# This wrapper comes before the one in which pytest starts to capture the output.
@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_load_initial_conftests(early_config: pytest.Config) -> Generator[None, None, None]:
    options = early_config.known_args_namespace
    is_started_by_gate = "_gatewright.plugin" in sys.modules
    wants_plain_pytest = any(getattr(options, name, False) for name in _OPTIONS_OF_PLAIN_PYTEST)
    if options.gatewright and not is_started_by_gate and not wants_plain_pytest:
        arguments = [*_plugin_options(early_config), *map(str, early_config.invocation_params.args)]
        raise SystemExit(_run([_review_gate(), "pytest", "--python", sys.executable, "--", *arguments]))
    yield


def _plugin_options(config: pytest.Config) -> list[str]:
    """An IDE may hand its own plugin to `pytest.main`."""
    options = []
    for plugin in config.invocation_params.plugins or ():
        if not isinstance(plugin, (str, ModuleType)):
            raise pytest.UsageError(f"--gatewright cannot pass the plugin {plugin!r} on; load it with -p instead")
        options += ["-p", plugin if isinstance(plugin, str) else plugin.__name__]
    return options


def _review_gate() -> str:
    """An IDE runs the environment's Python without putting its programs on PATH."""
    import shutil
    import sysconfig

    program = shutil.which("review-gate", path=sysconfig.get_path("scripts")) or shutil.which("review-gate")
    if program is None:
        raise pytest.UsageError("--gatewright cannot find the program review-gate; put its folder on PATH")
    return program


def _run(command: list[str]) -> int:
    import signal
    import subprocess

    sys.stdout.flush()
    with subprocess.Popen(command) as child:
        # The terminal sends Ctrl-C to the tests themselves, which then tear down, or to their debugger.
        signal.signal(signal.SIGINT, lambda *_: None)
        signal.signal(signal.SIGTERM, lambda *_: child.terminate())
        return child.wait()
