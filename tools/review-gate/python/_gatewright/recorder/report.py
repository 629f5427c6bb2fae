"""Writes the facts down for review-gate, with paths from the repository's root."""

from __future__ import annotations

import os
import sys

from _gatewright import own_code, places
from _gatewright.recorder import native_code
from _gatewright.recorder.facts import Trace

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from _gatewright.events import Events
    from _gatewright.recorder.experiments import Findings
    from _gatewright.recorder.facts import Line, PathKind, PathOfChildKind, SourceKind
    from _gatewright.recorder.recorder import Recorder
    from _gatewright.recorder.steps import Step

_ABOUT_PATHS: tuple[PathKind | PathOfChildKind, ...] = (
    "read",
    "read_by_library",
    "read_by_child",
    "imported_by_child",
    "checked",
    "checked_by_library",
    "listed",
    "listed_by_library",
)
_ABOUT_SOURCES: tuple[SourceKind, ...] = ("loaded", "ran", "ran_as_main", "rewrote")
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
            if kind == "wrote":
                continue
            values = noted.setdefault(kind, [])
            if kind in _ABOUT_PATHS:
                values += self._in_checkout(value)
            elif kind not in _ABOUT_SOURCES:
                values.append(value)
            elif value in self._paths:
                values.append(self._paths[value])
            else:
                # Only a repeat has loaded this module, so nothing is known of it but its bytes.
                noted.setdefault("read", []).extend(self._in_checkout(value))
        entered, inspected = self._by_file(trace.entered), self._by_file(trace.inspected)
        if entered or inspected or any(noted.values()) or actor.keys().isdisjoint(("stretch", "discovery")):
            self._events.write("trace", actor=actor, entered=entered, inspected=inspected, **noted)

    def target(self, step: Step) -> dict[str, str]:
        return {"file": places.from_root(step.file) or "", "name": step.name}

    def _by_file(self, functions: set[Line]) -> dict[str, list[int]]:
        lines_by_file: dict[str, list[int]] = {}
        for file, line in functions.copy():
            for path in [self._paths[file]] if file in self._paths else self._in_checkout(file):
                lines_by_file.setdefault(path, []).append(line)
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

    def _write_findings(self, steps: list[Step], findings: Findings) -> None:
        for position in findings.unrepeatable:
            trace = findings.more_by_position.setdefault(position, Trace())
            trace.add(("unobserved", "does not pass when it is run again"))
        for position, trace in findings.more_by_position.items():
            self.trace({"test": self.target(steps[position])}, trace)
        for (first, last), trace in findings.stretches:
            self.trace({"stretch": {"process": self._events.name, "first": first, "last": last}}, trace)

    def finish(self, of_session: dict[str, Any], steps: list[Step], findings: Findings) -> None:
        self._write_findings(steps, findings)
        recorder = self._recorder
        ledger, modules, imports = recorder.ledger, recorder.modules, recorder.imports
        for (file, line), trace in list(ledger.by_module_line.items()):
            self.trace({"load": {"file": self._paths[file], "line": line}}, trace)
        self.trace({"any_child": None}, ledger.of_any_child)
        loaded: list[dict[str, Any]] = [
            {"file": self._paths[file], "name": name, "package": package} for file, name, package in modules.loaded
        ]
        seen = {module["file"] for module in loaded}
        unseen = []
        libraries = set()
        standard_names = set(sys.builtin_module_names)
        for name, file in own_code.loaded_modules().items():
            if places.is_standard_file(file):
                standard_names.add(name.partition(".")[0])
                continue
            path = places.from_root(places.target(file))
            if path is None:
                libraries.add(name.partition(".")[0])
            elif path in seen:
                # A module can be put in `sys.modules` under a second name.
                loaded.append({"file": path, "name": name, "package": None})
            elif os.path.isfile(file):
                unseen.append({"file": path, "name": name, "package": None})
        self._events.write(
            "recorded",
            name=self._events.name,
            order=[self.target(step) for step in steps],
            needs=[{"test": position, "from": start} for position, start in findings.needs_by_position.items()],
            **of_session,
            started_at=recorder.started_at,
            unwatched_because=recorder.kernel.incomplete_because,
            modules=loaded,
            unseen_modules=unseen,
            kept_by_libraries=[name for name in imports.kept_by_libraries if name in sys.modules],
            unwatched_modules=sorted(recorder.lookups.unwatched_modules),
            asked_by_others=sorted(imports.asked_by_others),
            imported_by_libraries=sorted(imports.imported_by_libraries),
            libraries=sorted(libraries),
            native_code=native_code.loaded(),
            standard_names=sorted(standard_names.union(getattr(sys, "stdlib_module_names", ()))),
            import_folders=[path for entry in sys.path for path in self._in_checkout(os.path.abspath(entry))],
            written=[path for file in list(recorder.files.written) for path in self._in_checkout(file)],
        )
