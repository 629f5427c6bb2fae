"""Reports the environment without running a test, so that review-gate can tell whether a test map fits it."""

from __future__ import annotations

import os
import sys

from _gatewright import distributions
from _gatewright.events import Events


def report_and_exit() -> None:
    Events().write(
        "environment",
        interpreter=distributions.interpreter(),
        prefix=sys.prefix,
        packages=distributions.installed(),
        variables=dict(os.environ),
    )
    # pytest must not go on to load the project.
    os._exit(0)
