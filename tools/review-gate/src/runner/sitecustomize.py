"""Makes Python import the base's code where an editable install points at the head's.

review-gate puts this on PYTHONPATH for a run in a worktree. It must work on any Python that a project may use.
"""

from __future__ import annotations

import os
import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import module_from_spec, spec_from_file_location
from types import ModuleType

HEAD = os.path.realpath(os.environ.get("GATEWRIGHT_HEAD", os.devnull))
BASE = os.path.realpath(os.environ.get("GATEWRIGHT_BASE", os.devnull))


def at_base(path: str) -> str:
    """Only what the base has too is moved, which leaves a virtual environment inside the checkout alone."""
    real = os.path.realpath(path)
    moved = BASE + real[len(HEAD) :]
    return moved if (real + os.sep).startswith(HEAD + os.sep) and os.path.exists(moved) else path


class Redirect:
    """For installs that map packages with an import hook of their own, and not through sys.path."""

    @staticmethod
    def find_spec(name: str, path: Sequence[str] | None = None, target: ModuleType | None = None) -> ModuleSpec | None:
        others = (finder for finder in sys.meta_path if not isinstance(finder, Redirect))
        for finder in others if path is None else ():
            # pytest's hook stands in front of this one, and has had its turn.
            if type(finder).__name__ == "AssertionRewritingHook" or not hasattr(finder, "find_spec"):
                continue
            spec = finder.find_spec(name, path, target)
            if spec is not None:
                origin = spec.origin if spec.has_location else None
                return spec_from_file_location(name, at_base(origin)) if origin and at_base(origin) != origin else spec
        return None


def run_the_hidden_sitecustomize() -> None:
    here = os.path.dirname(os.path.abspath(__file__))
    spec = PathFinder.find_spec("sitecustomize", [entry for entry in sys.path if os.path.abspath(entry) != here])
    if spec and spec.loader:
        spec.loader.exec_module(module_from_spec(spec))


run_the_hidden_sitecustomize()
sys.path[:] = map(at_base, sys.path)
sys.meta_path.insert(0, Redirect())
