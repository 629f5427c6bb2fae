"""Makes Python import the project from the checkout under test, and tells whether it did.

An editable install points at one checkout, whichever one the tests run in, and any other install is a copy that may be
old. Either way, the module that Python would load has a *twin* in the checkout under test, which is loaded instead.
"""

from __future__ import annotations

import os
import sys
from importlib.machinery import EXTENSION_SUFFIXES, ModuleSpec, PathFinder

from _gatewright import distributions, places, request

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence
    from types import ModuleType

# Build backends write these, so an installed copy has them where a checkout may not.
VERSION_FILES = ("_version.py", "version.py", "__version__.py", "_version_meson.py")


class WatchedSpec(ModuleSpec):
    """Python clears `_initializing` when it has run a module, which by then is in `sys.modules` unless it has failed.

    A test may take a module out of there later, so as to import it afresh.
    """

    def __setattr__(self, name: str, value: object) -> None:
        super().__setattr__(name, value)
        if name == "_initializing" and not value:
            self.__class__ = ModuleSpec  # type: ignore[assignment]
            if self.name in sys.modules:
                _redirect.not_seen_to_load.discard(self.name)


class Redirect:
    """A finder that asks all the others, and swaps what they find for its twin."""

    def __init__(self) -> None:
        # The folder of each installed copy that was passed over, by the name of its package.
        self.copies: dict[str, str] = {}
        self._roots_by_name = _import_roots_by_name()
        self._built_locally: set[str] | None = None
        # The project's modules that something has tried to import, and that have not loaded since.
        self.not_seen_to_load: set[str] = set()

    def has_name(self, name: str) -> bool:
        return name.partition(".")[0] in self._roots_by_name

    def find_spec(
        self, name: str, path: Sequence[str] | None = None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if not self.has_name(name):
            # In a checkout of its own, Python finds the right files unaided, apart from the project's names.
            return self._redirected(name, path, target) if request.OTHER_CHECKOUTS else None
        self.not_seen_to_load.add(name)
        spec = self._redirected(name, path, target)
        if type(spec) is ModuleSpec and target is None:
            spec.__class__ = WatchedSpec
        return spec

    def _redirected(self, name: str, path: Sequence[str] | None, target: ModuleType | None) -> ModuleSpec | None:
        spec = self._ask_other_finders(name, path, target)
        if spec is None:
            return self._built_module(name)
        if not spec.has_location or not spec.origin:
            return spec
        twin = self.twin(name, spec.origin)
        if twin is None:
            return spec
        if spec.submodule_search_locations is not None and places.checkout_of(places.real(spec.origin)) is None:
            self.copies[name] = os.path.dirname(spec.origin)
        from importlib.util import spec_from_file_location

        return spec_from_file_location(name, twin)

    def _ask_other_finders(self, name: str, path: Sequence[str] | None, target: ModuleType | None) -> ModuleSpec | None:
        # Those in front of this one, such as pytest's, have had their turn.
        finders: list[object] = list(sys.meta_path)
        for finder in finders[finders.index(self) + 1 :] if self in finders else []:
            find_spec = getattr(finder, "find_spec", None)
            spec: ModuleSpec | None = find_spec(name, path, target) if find_spec else None
            if spec is not None:
                return spec
        return None

    def _built_module(self, name: str) -> ModuleSpec | None:
        """A compiled extension or a version file, which only the installed copy of its package has."""
        copy = self.copies.get(name.rpartition(".")[0])
        spec = PathFinder.find_spec(name, [copy]) if copy else None
        if spec is None or spec.origin is None:
            return None
        is_built = spec.origin.endswith(tuple(EXTENSION_SUFFIXES)) or os.path.basename(spec.origin) in VERSION_FILES
        return spec if is_built else None

    def twin(self, name: str, origin: str) -> str | None:
        """The file of the checkout under test that stands for a module which was found at `origin`."""
        origin = places.real(origin)
        checkout = places.checkout_of(origin)
        if checkout == request.CHECKOUT:
            return None
        if checkout is not None and os.path.isfile(_moved(origin, checkout)):
            return _moved(origin, checkout)
        for candidate in self.namesakes(name):
            if os.path.isfile(candidate) and self._is_the_projects(name, origin):
                return candidate
        return None

    def namesakes(self, name: str) -> Iterator[str]:
        parts = name.split(".")
        for root in self._roots_by_name.get(parts[0], []):
            yield os.path.join(root, *parts, "__init__.py")
            yield os.path.join(root, *parts) + ".py"

    def _is_the_projects(self, name: str, origin: str) -> bool:
        """A folder of the project can share its name with an unrelated package, as `alembic` often does."""
        if places.is_standard(origin):
            return False
        top_level = name.partition(".")[0]
        if top_level in request.OWN_NAMES or not places.is_installed(origin):
            return True
        if self._built_locally is None:
            # Reading the records imports modules, which must not come back here for the same answer.
            self._built_locally = set()
            self._built_locally = distributions.names_built_locally()
        return top_level in self._built_locally


def _moved(path: str, checkout: str) -> str:
    return request.CHECKOUT + path[len(checkout) :]


def _import_roots_by_name() -> dict[str, list[str]]:
    roots: dict[str, list[str]] = {}
    for relative in request.IMPORT_ROOTS:
        root = os.path.normpath(os.path.join(request.CHECKOUT, relative))
        for entry in os.listdir(root) if os.path.isdir(root) else []:
            roots.setdefault(entry.partition(".py")[0], []).append(root)
    return roots


def _path_entry_in_own_checkout(entry: str) -> str:
    real = os.path.realpath(entry)
    checkout = places.checkout_of(real)
    if checkout is None or checkout == request.CHECKOUT:
        return entry
    return _moved(real, checkout) if os.path.exists(_moved(real, checkout)) else entry


_redirect = Redirect()


def install() -> None:
    if _redirect in sys.meta_path:
        return
    if request.OTHER_CHECKOUTS:
        sys.path[:] = [_path_entry_in_own_checkout(entry) for entry in sys.path]
    sys.meta_path.insert(0, _redirect)


def may_be_the_projects(module: str) -> bool:
    return _redirect.has_name(module)


def loaded_modules() -> dict[str, str]:
    """The file of each module that has one, by the module's name."""
    files = {}
    for name, module in list(sys.modules.items()):
        try:
            # Plain attribute access would wake a lazy module up.
            file = object.__getattribute__(module, "__dict__").get("__file__")
        except AttributeError:
            continue
        if isinstance(file, str):
            files[name] = file
    return files


def failed_imports() -> set[str]:
    """The files of the project's modules that were asked for and did not load. Python keeps no such module."""
    names = [name for name in _redirect.not_seen_to_load.copy() if name not in sys.modules]
    return {file for name in names for file in _redirect.namesakes(name) if os.path.isfile(file)}


def foreign_modules(modules: dict[str, str]) -> list[str]:
    """The files of those modules that are the project's and were loaded from somewhere else."""
    copied = distributions.names_copied_from_repository()
    foreign = []
    for name, file in modules.items():
        if places.is_standard_file(file):
            continue
        real = places.real(file)
        checkout = places.checkout_of(real)
        if checkout == request.CHECKOUT or os.path.basename(file) in VERSION_FILES:
            continue
        is_copy = name.partition(".")[0] in copied and file.endswith(".py") and places.is_installed(real)
        if checkout is not None or is_copy or (file.endswith(".py") and _redirect.twin(name, file)):
            foreign.append(file)
    return sorted(foreign)


def passed_over_copies() -> list[str]:
    """The folders of the installed top-level packages in whose place the checkout's code was run."""
    copies = _redirect.copies
    return [folder for name, folder in copies.items() if name.rpartition(".")[0] not in copies]


def files_only_in_copies(modules: dict[str, str]) -> list[str]:
    """Files that an installed copy has and its twin lacks, such as built data. Tests may fail for want of them."""
    missing = []
    for name, copy in _redirect.copies.items():
        if name in modules:
            extra = set(os.listdir(copy)) - set(os.listdir(os.path.dirname(modules[name])))
            missing += [os.path.join(copy, file) for file in extra - {"__pycache__", *VERSION_FILES}]
    return sorted(missing)
