"""Writes the facts down for review-gate, with paths from the repository's root."""

from __future__ import annotations

import os
import sys

from _gatewright import own_code, places

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from _gatewright.events import Events
    from _gatewright.recorder.facts import Line, PathKind, SourceKind, Trace
    from _gatewright.recorder.recorder import Recorder

_ABOUT_PATHS: tuple[PathKind, ...] = (
    "read",
    "read_by_library",
    "checked",
    "checked_by_library",
    "listed",
    "listed_by_library",
)
_ABOUT_SOURCES: tuple[SourceKind, ...] = ("loaded", "ran", "ran_as_main")
# Linux follows no more than this.
_MAX_LINKS = 40


class Report:
    def __init__(self, recorder: Recorder, events: Events) -> None:
        self._recorder = recorder
        self._paths = recorder.sources.paths
        self._events = events
        self._resolved: dict[str, list[str]] = {}

    def trace(self, actor: dict[str, Any], trace: Trace) -> None:
        noted: dict[str, list[str]] = {}
        # Another thread may still be adding to the sets, so they are copied.
        for kind, value in trace.noted.copy():
            values = noted.setdefault(kind, [])
            if kind in _ABOUT_PATHS:
                values += self._in_checkout(value)
            else:
                values.append(self._paths[value] if kind in _ABOUT_SOURCES else value)
        entered, inspected = self._by_file(trace.entered), self._by_file(trace.inspected)
        self._events.write("trace", actor=actor, entered=entered, inspected=inspected, **noted)

    def _by_file(self, functions: set[Line]) -> dict[str, list[int]]:
        lines_by_file: dict[str, list[int]] = {}
        for file, line in functions.copy():
            lines_by_file.setdefault(self._paths[file], []).append(line)
        return lines_by_file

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
        recorder = self._recorder
        ledger, modules, imports = recorder.ledger, recorder.modules, recorder.imports
        for (file, line), trace in list(ledger.by_module_line.items()):
            self.trace({"load": {"file": self._paths[file], "line": line}}, trace)
        for (file, line), trace in list(ledger.by_memoizer.items()):
            self.trace({"memoizer": {"file": self._paths[file], "line": line}}, trace)
        loaded: list[dict[str, Any]] = [
            {"file": self._paths[file], "name": name, "package": package} for file, name, package in modules.loaded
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
            started_at=recorder.started_at,
            unwatched_because=recorder.kernel.incomplete_because,
            modules=loaded,
            unseen_modules=unseen,
            registered_classes=[(self._paths[file], name) for file, name in modules.registered_classes],
            kept_by_libraries=[name for name in imports.first_imported_by_library if name in sys.modules],
            asked_by_others=sorted(imports.asked_by_others),
            standard_names=sorted(standard_names.union(getattr(sys, "stdlib_module_names", ()))),
            import_folders=[path for entry in sys.path for path in self._in_checkout(os.path.abspath(entry))],
            written=[path for file in list(recorder.files.written) for path in self._in_checkout(file)],
        )
