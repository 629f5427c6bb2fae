"""Writes the facts down for review-gate, with paths from the repository's root."""

from __future__ import annotations

import os
import sys

from _gatewright import own_code, places
from _gatewright.recorder import files, imports, ledger, modules, sources

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from _gatewright.events import Events
    from _gatewright.recorder.ledger import Fact

_ABOUT_PATHS = ("read", "read_by_library", "checked", "listed")
_ABOUT_SOURCES = ("loaded", "ran", "ran_as_main")
# Linux follows no more than this.
_MAX_LINKS = 40


class Report:
    def __init__(self, events: Events) -> None:
        self._events = events
        self._resolved: dict[str, list[str]] = {}

    def trace(self, actor: dict[str, Any], facts: set[Fact]) -> None:
        entered: dict[str, list[int]] = {}
        inspected: dict[str, list[int]] = {}
        others: dict[str, list[Any]] = {}
        # Another thread may still be adding to the set.
        for kind, value in facts.copy():
            if type(value) is int:
                entered.setdefault(sources.paths[kind], []).append(value)
            elif kind == "inspected":
                inspected.setdefault(sources.paths[value[0]], []).append(value[1])
            elif kind in _ABOUT_PATHS:
                others.setdefault(kind, []).extend(self._in_checkout(value))
            elif kind in _ABOUT_SOURCES:
                others.setdefault(kind, []).append(sources.paths[value])
            else:
                others.setdefault(kind, []).append(value)
        self._events.write("trace", actor=actor, entered=entered, inspected=inspected, **others)

    def _in_checkout(self, path: str) -> list[str]:
        """A path through a symbolic link depends on each link and on the last target."""
        if path not in self._resolved:
            spellings = {os.path.normpath(path), places.target(path)}
            link = path
            while places.is_link(link) and len(spellings) < _MAX_LINKS:
                link = os.path.normpath(os.path.join(os.path.dirname(link), os.readlink(link)))
                if link in spellings:
                    break
                spellings.add(link)
            inside = {places.from_root(spelling) for spelling in spellings}
            self._resolved[path] = [each for each in inside if each is not None]
        return self._resolved[path]

    def finish(self, suite: dict[str, Any]) -> None:
        for (file, line), facts in list(ledger.by_module_line.items()):
            self.trace({"load": {"file": sources.paths[file], "line": line}}, facts)
        for (file, line), facts in list(ledger.by_memoizer.items()):
            self.trace({"memoizer": {"file": sources.paths[file], "line": line}}, facts)
        loaded: list[dict[str, Any]] = [
            {"file": sources.paths[file], "name": name, "package": package} for file, name, package in modules.loaded
        ]
        seen = {module["file"] for module in loaded}
        unseen = []
        standard_names = set(sys.builtin_module_names)
        for name, file in own_code.loaded_modules().items():
            if places.is_standard_file(file):
                standard_names.add(name.partition(".")[0])
                continue
            path = places.from_root(places.target(file))
            if path in seen:
                # A module can be put in `sys.modules` under a second name.
                loaded.append({"file": path, "name": name, "package": None})
            elif path is not None and os.path.isfile(file):
                unseen.append({"file": path, "name": name, "package": None})
        self._events.write(
            "recorded",
            suite=suite,
            modules=loaded,
            unseen_modules=unseen,
            registered_classes=[(sources.paths[file], name) for file, name in modules.registered_classes],
            kept_by_libraries=[name for name in imports.first_imported_by_library if name in sys.modules],
            asked_by_others=sorted(imports.asked_by_others),
            standard_names=sorted(standard_names.union(getattr(sys, "stdlib_module_names", ()))),
            import_folders=[path for entry in sys.path for path in self._in_checkout(os.path.abspath(entry))],
            written=[path for file in list(files.written) for path in self._in_checkout(file)],
        )
