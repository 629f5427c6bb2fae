"""Loads the plugin ahead of its turn, if pytest is about to import the project before it.

pytest does that for a class of warnings in `filterwarnings`, and for an earlier `-p`. The recorder would not see such
a module load, and then any change to it would run the whole suite.
"""

from __future__ import annotations

import importlib
import os
import sys

from _gatewright import own_code

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import FrameType
    from typing import Any

_PLUGIN = "_gatewright.plugin"
# These functions of pytest import what its settings name.
_IMPORTERS = ("consider_preparse", "parse_warning_filter")
_bootstrap: Any = importlib.import_module("importlib._bootstrap")


def arm() -> None:
    """A finder would not do, since pytest's own comes first for a plugin."""
    if _PLUGIN not in os.environ.get("PYTEST_ADDOPTS", ""):
        return
    find_and_load = _bootstrap._find_and_load

    def load_plugin_first(name: str, *arguments: Any, **keywords: Any) -> Any:
        if name == _PLUGIN:
            _bootstrap._find_and_load = find_and_load
        elif own_code.may_be_the_projects(name) and _is_for_settings_of_pytest():
            _bootstrap._find_and_load = find_and_load
            importlib.import_module(_PLUGIN)
            # The recorder sees this call, as it has not seen the one that is under way.
            return importlib.import_module(name)
        return find_and_load(name, *arguments, **keywords)

    _bootstrap._find_and_load = load_plugin_first


def _is_for_settings_of_pytest() -> bool:
    frame: FrameType | None = sys._getframe(1)
    while frame is not None:
        if frame.f_code.co_name in _IMPORTERS and frame.f_globals.get("__name__") == "_pytest.config":
            return True
        frame = frame.f_back
    return False
