"""Notes what a test asks of the project's modules, classes and functions in ways that its source does not show.

That is a name which is given to `getattr`, a namespace which is listed or handed out, and a text which is evaluated.
"""

from __future__ import annotations

import builtins
import inspect
import sys
import weakref
from sys import _getframe
from types import CodeType, FrameType, FunctionType, ModuleType

from _gatewright.memory import passed_over, raw
from _gatewright.memory.raw import id_of
from _gatewright.recorder import class_docstrings
from _gatewright.recorder.callers import is_for_pytest
from _gatewright.recorder.sources import with_inner_code
from _gatewright.recorder.spy import Patches, disguised

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from _gatewright.recorder.audit import AuditEvents
    from _gatewright.recorder.callers import Callers
    from _gatewright.recorder.ledger import Ledger
    from _gatewright.recorder.modules import Modules

# This stands for the name of a module where that may be any. `lib/impact/src/build/lookups.rs` is the other end.
ANY_MODULE = "*"
_NO_DEFAULT = object()


class LookupWatcher:
    def __init__(self, ledger: Ledger, modules: Modules, callers: Callers, audit: AuditEvents) -> None:
        self._ledger = ledger
        self._callers = callers
        self._module_names = modules.names
        self._patches = Patches()
        # The ids of the classes that have nothing of the project in them, and of those that have.
        self._foreign: dict[int, object] = {}
        self._own: dict[int, object] = {}
        # The foreign classes that are quickest to look up. No metaclass hashes them, and they live for ever anyway.
        self._plain_foreign: set[type] = set()
        audit.listen("exec", self._about_to_run)
        self._watched_module = self._class_for_watched_modules()
        self.unwatched_modules: set[str] = set()

    def start(self) -> None:
        self._watch_getattr()
        self._patches.spy_on(inspect, "getattr_static", lambda owner, name, *_: self._looked_up(owner, name))

    def watch_descriptions_and_listings(self) -> None:
        """These count only during a test, and nobody can keep the original, so collection is spared the cost."""
        class_docstrings.watch(self._ledger, self._module_names)
        self._patches.spy_on_descriptor(FrameType, "f_globals", self._read_globals_of_frame)
        self._patches.spy_on_descriptor(FunctionType, "__globals__", self._read_globals_of_function)
        self._patches.spy_on_built_in_method(type, "__subclasses__", self._listed_subclasses)
        self._patches.spy_on_built_in_class_method(object, "__init_subclass__", self._made_class)
        # `dir`, `vars` and a star import all come here.
        of_module = self._patches.spy_on_descriptor(ModuleType, "__dict__", self._listed_module)
        of_class = self._patches.spy_on_descriptor(type, "__dict__", self._listed_class)
        for_module = raw.globals_of.__self__  # type: ignore[attr-defined]
        self._hide_from_inspect({id_of(of_module): for_module, id_of(of_class): vars(inspect)["_sentinel"]})

    def stop(self) -> None:
        self._patches.undo()

    def watch_module(self, name: str) -> None:
        """This is for a module that was imported in a way that no source shows. Anybody may read any of its names."""
        module = sys.modules.get(name)
        if type(module) is ModuleType:
            module.__class__ = self._watched_module
        elif module is not None and type(module) is not self._watched_module:
            self.unwatched_modules.add(name)

    def _class_for_watched_modules(self) -> type[ModuleType]:
        ledger, looked_up, original = self._ledger, self._looked_up, ModuleType.__getattribute__

        def get_attribute(module: ModuleType, name: str) -> object:
            __tracebackhide__ = True
            if ledger.is_testing and (id_of(module), name) not in ledger.seen_by_actor:
                looked_up(module, name)
            return ModuleType if name == "__class__" else original(module, name)

        members = {"__getattribute__": disguised(get_attribute, original), "__slots__": (), "__module__": "builtins"}
        return type("module", (ModuleType,), members)

    def _hide_from_inspect(self, usual_answers: dict[int, object]) -> None:
        """`inspect.getattr_static` does not look into an object whose class has a `__dict__` of its own making."""
        original = vars(inspect)["_shadowed_dict"]

        def shadowed_dict(cls: type) -> object:
            found = original(cls)
            return usual_answers.get(id_of(found), found)

        self._patches.replace(inspect, "_shadowed_dict", shadowed_dict)

    def _watch_getattr(self) -> None:
        # These run very often, so they take what they need from the closure.
        ledger, plain, looked_up = self._ledger, self._plain_foreign, self._looked_up
        original_getattr, original_hasattr = getattr, hasattr

        def watch_getattr(owner: object, name: str, default: object = _NO_DEFAULT) -> object:
            __tracebackhide__ = True
            if ledger.is_testing:
                kind = type(owner)
                if not (type(kind) is type and kind in plain):
                    looked_up(owner, name)
            if default is _NO_DEFAULT:
                return original_getattr(owner, name)
            return original_getattr(owner, name, default)

        def watch_hasattr(owner: object, name: str) -> bool:
            __tracebackhide__ = True
            if ledger.is_testing:
                kind = type(owner)
                if not (type(kind) is type and kind in plain):
                    looked_up(owner, name)
            return original_hasattr(owner, name)

        self._patches.replace(builtins, "getattr", disguised(watch_getattr, original_getattr))
        self._patches.replace(builtins, "hasattr", disguised(watch_hasattr, original_hasattr))
        self._spare_rewriting({"getattr": original_getattr, "hasattr": original_hasattr})

    def _spare_rewriting(self, originals: dict[str, object]) -> None:
        """pytest calls these for every node of a test file as it rewrites its assertions, and runs none of its code."""
        rewriter = sys.modules.get("_pytest.assertion.rewrite")
        if rewriter is None:
            return
        rewrite, names = rewriter.rewrite_asserts, vars(builtins)

        def rewrite_unwatched(*arguments: object, **keywords: object) -> None:
            watching = {name: names[name] for name in originals}
            # During a test, another thread may be looking something up.
            names.update({} if self._ledger.is_testing else originals)
            try:
                rewrite(*arguments, **keywords)
            finally:
                names.update(watching)

        self._patches.replace(rewriter, "rewrite_asserts", rewrite_unwatched)

    def _looked_up(self, owner: Any, name: str) -> None:
        if not self._ledger.is_testing or type(name) is not str:
            return
        kind = type(owner)
        if issubclass(kind, ModuleType):
            self._looked_up_in_module(owner, name)
        elif name not in self._ledger.seen_by_actor and id_of(kind) not in self._foreign:
            is_own = kind is super or self._is_own(owner if issubclass(kind, type) else kind)
            if is_own:
                self._ledger.seen_by_actor.add(name)
            # A special name counts for all the users of a class, and any other for all the classes that have it.
            if is_own and not (name[:2] == "__" == name[-2:]) and name not in passed_over.NAMES:
                self._ledger.note_once("looked_up", name)

    def _looked_up_in_module(self, module: ModuleType, name: str) -> None:
        key = (id_of(module), name)
        if key in self._ledger.seen_by_actor:
            return
        self._ledger.seen_by_actor.add(key)
        module_name = raw.globals_of(module).get("__name__")
        if type(module_name) is str and module_name in self._module_names and name not in passed_over.NAMES:
            self._ledger.note_once("looked_up_in_module", f"{module_name}:{name}")

    def _is_own(self, cls: type) -> bool:
        key = id_of(cls)
        if key not in self._own and key not in self._foreign:
            # A class that is asked for a name asks its metaclass too.
            ancestors = (*raw.ancestors_of(cls), *raw.ancestors_of(type(cls)))
            is_own = any(raw.module_name_of(each) in self._module_names for each in ancestors)
            # The objects of these classes are namespaces themselves, so each has to be looked at.
            if not is_own and issubclass(cls, (type, ModuleType, super)):
                return False
            known = self._own if is_own else self._foreign
            if not is_own and type(cls) is type and _lives_for_ever(cls):
                self._plain_foreign.add(cls)
            known[key] = weakref.ref(cls, lambda _: known.pop(key, None))
        return key in self._own

    def _listed_module(self, module: ModuleType) -> None:
        name = raw.globals_of(module).get("__name__") if self._ledger.is_testing else None
        if type(name) is str and name in self._module_names and not is_for_pytest():
            self._ledger.note_once("listed_modules", name)

    def _listed_class(self, cls: type) -> None:
        if self._ledger.is_testing and raw.module_name_of(cls) in self._module_names and not is_for_pytest():
            self._ledger.note_once("listed_classes", raw.full_name_of(cls))

    def _made_class(self, cls: type) -> None:
        """No snapshot has a class that a test makes, in which any member of one base may override one of another."""
        if self._ledger.is_testing and len(raw.bases_of(cls)) > 1:
            for ancestor in raw.ancestors_of(cls)[1:]:
                if raw.module_name_of(ancestor) in self._module_names:
                    self._ledger.note_lookup("listed_classes", raw.full_name_of(ancestor))

    def _read_globals_of_frame(self, frame: FrameType) -> None:
        self._read_globals(raw.globals_of_frame(frame))

    def _read_globals_of_function(self, function: FunctionType) -> None:
        self._read_globals(raw.globals_of_function(function))

    def _read_globals(self, namespace: dict[str, Any]) -> None:
        """Whoever has the table can read any name in it, as pandas does for a query."""
        name = namespace.get("__name__") if self._ledger.is_testing else None
        if type(name) is str and name in self._module_names and self._is_read_outside_python(_getframe(3)):
            self._ledger.note_once("listed_modules", name)

    def _listed_subclasses(self, cls: Any = None, *_others: object) -> None:
        if self._ledger.is_testing and issubclass(type(cls), type) and self._is_read_outside_python(_getframe(2)):
            self._ledger.note_once("listed_subclasses", raw.full_name_of(cls))

    def _is_read_outside_python(self, reader: FrameType) -> bool:
        """Python and pytest read such things all the time, for messages, for `isinstance` or to evaluate a text."""
        if reader.f_code.co_name == "watch_getattr" and reader.f_back is not None:
            reader = reader.f_back
        return self._callers.is_reading_for_itself(reader)

    def _about_to_run(self, code: object) -> None:
        """No source shows the names in code that is made from a text, such as a doctest or a template."""
        if type(code) is not CodeType or code.co_filename.endswith(".py") or code.co_filename.startswith("<frozen"):
            return
        is_for_loading = bool(self._ledger.loading) and not self._callers.is_library_asking_for_itself()
        if not self._ledger.is_testing and not is_for_loading:
            return
        for each in with_inner_code(code):
            for name in each.co_names:
                self._ledger.note_lookup("looked_up", name)
                self._ledger.note_lookup("looked_up_in_module", f"{ANY_MODULE}:{name}")


def _lives_for_ever(cls: type) -> bool:
    """A test may count on any other class being collected as garbage."""
    module = sys.modules.get(raw.module_name_of(cls))
    is_named = type(module) is ModuleType and raw.globals_of(module).get(raw.qualified_name_of(cls)) is cls
    return is_named or raw.is_native(cls)
