"""Credits what the kernel saw opened, by C code or by a child process. The kernel does not say which it was."""

from __future__ import annotations

import os
from os.path import normpath, realpath

from _gatewright import request
from _gatewright.recorder.child_reports import ChildReports
from _gatewright.recorder.statuses import StatusWatch

TYPE_CHECKING = False
if TYPE_CHECKING:
    from _gatewright.recorder.announcements import Announcements
    from _gatewright.recorder.confinement import OutsideActs
    from _gatewright.recorder.facts import Fact, Kind
    from _gatewright.recorder.files import FileWatcher
    from _gatewright.recorder.kernel import KernelWatch, Opened
    from _gatewright.recorder.ledger import Ledger
    from _gatewright.recorder.processes import ProcessWatcher

# The recorder follows this process's modules by their imports, which says more than that they were opened.
_MODULE_ENDINGS = (".py", ".pyc", ".so")
_GIT_FOLDER = os.path.join(request.CHECKOUT, ".git")
_ASKS_GIT: Fact = ("asked_git", "git")


class NativeReads:
    def __init__(
        self, ledger: Ledger, kernel: KernelWatch, files: FileWatcher, processes: ProcessWatcher, acts: OutsideActs
    ) -> None:
        self._outside_acts = acts
        self.has_c_code_read_for_a_test = False
        self._ledger = ledger
        self._kernel = kernel
        self._files = files
        self._processes = processes
        self._processes_before = 0
        self.child_reports = ChildReports()
        self.statuses = StatusWatch()
        # A child has asked for the status of these files, and nobody has opened them meanwhile.
        self.only_checked: set[str] = set()
        # The kernel shows each worker of pytest-xdist what all of them open. Until the tests begin they do the same.
        self._has_siblings = "PYTEST_XDIST_WORKER" in os.environ
        self._have_tests_begun = False
        # This is set while the head start runs beside the tests.
        self.announcements: Announcements | None = None
        self._opened_before_tests: set[str] = set()
        # An actor opens many files itself. Only what is opened while its child runs may be the child's.
        processes.before_program = self.settle
        processes.after_program = lambda: self.settle(is_waiting_for_child=True)

    def settle(self, is_waiting_for_child: bool = False) -> None:
        """This must be called just before another actor takes over."""
        ledger = self._ledger
        has_company = self.announcements is not None or (self._has_siblings and self._have_tests_begun)
        if has_company and ledger.current is ledger.session:
            # Between two tests it is the other processes that open files. That is left to the next test.
            return
        opened = self._kernel.take_opened()
        if self.announcements is not None:
            self.announcements.take_away_from(opened)
        by_python, self._files.recently_opened = self._files.recently_opened, set()
        if self._has_siblings and not self._have_tests_begun:
            self._opened_before_tests |= by_python
            by_python = self._opened_before_tests
        self._have_tests_begun |= ledger.is_testing
        has_started_one = self._processes.count != self._processes_before
        self._processes_before = self._processes.count
        self._take_statuses(opened)
        if not opened.files and not opened.folders:
            return

        if has_started_one and is_waiting_for_child:
            self._credit_finished_child(opened)
            return
        if has_started_one or self._processes.has_children():
            # A child may have opened the very file that Python did, so nothing is taken away.
            self._credit_children(opened, is_for_others=not has_started_one or not ledger.is_testing)
            return
        self._take_pythons_away(opened, by_python)
        if self._processes.count:
            # A child may have left a process of its own behind, as a database server does.
            self._credit_children(opened, is_for_others=True)
        self._credit_c_code(opened)

    def _take_statuses(self, opened: Opened) -> None:
        checked = self.statuses.take()
        # Git asks about every file, and its answer is never taken for granted.
        if checked and not any(map(_is_gits, opened.files)):
            inputs = {_source_of(path) for path in checked if not _is_gits(path) and not _is_coverage_data(path)}
            self.only_checked |= inputs - set(map(_source_of, opened.files))

    def _take_pythons_away(self, opened: Opened, by_python: set[str]) -> None:
        spelled = set(map(normpath, by_python))
        opened.files -= spelled
        opened.folders -= spelled
        if opened.files or opened.folders:
            # Python may have gone through a link that is gone by the time of the report.
            real = set(map(realpath, by_python))
            for path in opened.files & real:
                if not path.endswith(_MODULE_ENDINGS):
                    self._ledger.note_for_actor("read", path)
            opened.files -= real
            opened.folders -= real

    def _credit_finished_child(self, opened: Opened) -> None:
        """The code that has started it is still on the stack, and may be a line of a loading module."""
        facts = self._facts_of_children(opened)
        # Git's answer is never taken for granted, so the files that it went by say nothing more.
        if self._processes.last_program == "git" and _ASKS_GIT in facts:
            facts = [_ASKS_GIT]
        for fact in facts:
            self._ledger.credit(fact)

    def _credit_children(self, opened: Opened, is_for_others: bool) -> None:
        for fact in self._facts_of_children(opened):
            # An earlier actor's child may have done this, and a lane would not see it again.
            self._outside_acts.note()
            self._ledger.credit_actor(fact)
            if is_for_others:
                self._ledger.of_any_child.add(fact)

    def _credit_c_code(self, opened: Opened) -> None:
        for path in opened.files:
            # A plugin that asks git for the commit, to label its report, does nothing for the tests.
            if not path.endswith(_MODULE_ENDINGS) and (self._ledger.is_testing or not _is_gits(path)):
                self._credit_library("read_by_library", path)
        # The siblings list folders all the time, as they collect and import.
        if self._ledger.is_testing or not self._has_siblings:
            for folder in opened.folders:
                if not _is_gits(folder):
                    self._credit_library("listed_by_library", folder)

    def _credit_library(self, kind: Kind, path: str) -> None:
        self.has_c_code_read_for_a_test |= self._ledger.is_testing
        self._ledger.note_for_actor(kind, path)

    def _facts_of_children(self, opened: Opened) -> list[Fact]:
        reported = self.child_reports.take()
        facts: list[Fact] = [("listed", folder) for folder in opened.folders if not _is_gits(folder)]
        facts += [("entered", function) for function in reported.entered]
        for path in opened.files:
            source = _source_of(path)
            is_accounted_for = opened.times[path] <= reported.opened[path] or _is_unfinished_bytecode(path)
            # Git goes by its index and its history, and need not open a file to know of it.
            if _is_gits(path):
                facts.append(_ASKS_GIT)
            elif is_accounted_for and source in reported.loaded:
                facts.append(("imported_by_child", source))
            elif not _is_coverage_data(path):
                facts.append(("read_by_child", source))
        return facts


def _is_gits(path: str) -> bool:
    return path == _GIT_FOLDER or path.startswith(_GIT_FOLDER + "/")


def _is_coverage_data(path: str) -> bool:
    return f"{path.rpartition('/')[2]}.".startswith(".coverage.")


def _is_unfinished_bytecode(path: str) -> bool:
    """Python writes bytecode to a file whose name ends in a number, and then renames that."""
    return "/__pycache__/" in path and path.rpartition(".pyc.")[2].isdigit()


def _source_of(path: str) -> str:
    """Python does not open a module whose bytecode is up to date."""
    folder, separator, name = path.rpartition("/__pycache__/")
    return f"{folder}/{name.partition('.')[0]}.py" if separator and ".pyc" in name else path
