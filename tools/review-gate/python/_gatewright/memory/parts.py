"""Takes an object apart. Only the built-in types' own methods are called, so no code of the project runs."""

from __future__ import annotations

import gc
import re
from contextlib import suppress
from hashlib import blake2b
from types import GetSetDescriptorType, MemberDescriptorType

from _gatewright.memory import passed_over, process, raw
from _gatewright.memory.implicit import is_of_installed_library

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator
    from typing import Any

    # It takes the built-in base of an object's class and the object, and adds what that base holds.
    Content = Callable[[Any, Any, "Parts"], None]

# What a test is marked or compared with is a value like any other. The rest of pytest's objects are its machinery.
_VALUES_OF_PYTEST = ("_pytest.mark.structures:", "_pytest.python_api:", "_pytest.raises:", "_pytest.fixtures:FixtureFu")
# The inside of these differs from one process to the next, so they are opaque.
_OF_THE_SYSTEM = ("_io:_IOBase", "_socket:socket", "threading:Thread")
# `process` has what matters of these.
_OF_THE_PROCESS = ("logging:Logger", "os:_Environ")
# The garbage collector shows all that an object of these modules' types holds.
_TRANSPARENT_MODULES = ("_functools", "_operator", "ast", "builtins", "functools", "operator", "types", "typing")
_PROTOCOL_WITH_FOLD = 4
_DECIMAL_FLAGS = re.compile(r"flags=\[.*?\]")


class Parts:
    __slots__ = ("has_order", "is_of_library", "is_opaque", "is_sorted", "items", "keys", "values")

    def __init__(self) -> None:
        # These two lists are of the same length.
        self.keys: list[Any] = []
        self.values: list[Any] = []
        # Whether a value's position is the same in every process.
        self.has_order = True
        # What says which thing it is, and is compared only as a whole.
        self.items: list[Any] = []
        # Whether the items have no order of their own, as in a set.
        self.is_sorted = False
        # Whether the object holds more than can be seen.
        self.is_opaque = False
        # Whether its class is an installed library's.
        self.is_of_library = False

    def add(self, key: Any, value: Any) -> None:
        self.keys.append(key)
        self.values.append(value)

    def add_in_order(self, values: Iterable[Any]) -> None:
        """With a position for its key, a difference inside one of them is told from one of the whole."""
        self.values += values
        self.keys += range(len(self.keys), len(self.values))


class Layout:
    """Where the objects of one class keep their state."""

    def __init__(self, cls: type, is_for_project: bool) -> None:
        self._cls = cls
        self._is_of_library = is_of_installed_library(cls)
        ancestors = raw.ancestors_of(cls)
        names = [raw.full_name_of(each) for each in ancestors]
        is_runners = any(name.partition(":")[0].partition(".")[0] in passed_over.PACKAGES for name in names)
        self.is_random = any(
            name in passed_over.RANDOM_CLASSES or passed_over.is_random(name.partition(":")[0]) for name in names
        )
        self._is_of_system = not set(names).isdisjoint(_OF_THE_SYSTEM)
        self._is_logger = "logging:Logger" in names
        self._has_state = set(names).isdisjoint(_OF_THE_SYSTEM + _OF_THE_PROCESS) and (
            not is_runners or names[0].startswith(_VALUES_OF_PYTEST)
        )
        self._native = next(each for each in ancestors if raw.is_native(each))
        known = (
            _CONTENT[name] for each, name in zip(ancestors[:-1], names) if name in _CONTENT and raw.is_native(each)
        )
        self._content = next(known, _nothing if self._native is object else _unknown)
        if is_for_project and raw.full_name_of(self._native) == "_thread:lock":
            # A library's own threads take and release its locks all the time.
            self._content = _lock
        # A path works its parts out when it is first asked for them, and keeps them. Its text says all.
        self._is_path = names[0].startswith("pathlib") and any(name.endswith(":PurePath") for name in names)
        self._dictionary: Any = None
        self._slots: list[tuple[str, Any]] = []
        for each in reversed(ancestors):
            members = raw.members_of(each)
            if type(members.get("__dict__")) in (GetSetDescriptorType, MemberDescriptorType):
                self._dictionary = members["__dict__"]
            if "__slots__" in members:
                self._slots += [item for item in members.items() if type(item[1]) is MemberDescriptorType]

    def parts_of(self, thing: Any) -> Parts:
        parts = Parts()
        parts.is_of_library = self._is_of_library
        if self._is_path:
            parts.items.append(str(thing))
        elif self._is_logger:
            parts.items.append(self._dictionary.__get__(thing).get("name"))
        elif self._is_of_system:
            parts.is_opaque = True
        elif self._has_state:
            # Asking for the attributes can make their table, which the garbage collector shows from then on.
            attributes = None if self._dictionary is None else self._dictionary.__get__(thing)
            self._content(self._native, thing, parts)
            if attributes is not None:
                _add_attributes(attributes, parts)
            for name, slot in self._slots:
                with suppress(AttributeError):
                    parts.add(name, slot.__get__(thing))
        parts.add("__class__", self._cls)
        return parts


def _add_attributes(attributes: dict[Any, Any], parts: Parts) -> None:
    keys, values = parts.keys, parts.values
    for name, value in list(dict.items(attributes)):
        if type(name) is not str or name not in passed_over.ATTRIBUTES:
            keys.append(name)
            values.append(value)


def _nothing(_native: Any, _thing: Any, _parts: Parts) -> None:
    pass


def _opaque(_native: Any, _thing: Any, parts: Parts) -> None:
    parts.is_opaque = True


def _lock(native: Any, thing: Any, parts: Parts) -> None:
    parts.add("locked", native.locked(thing))


def _mapping(native: Any, thing: Any, parts: Parts) -> None:
    # An `OrderedDict` asks each key for its hash as it is listed, and a key of the project has code for that.
    is_ordered = native.__name__ == "OrderedDict" and all(type(key) is str for key in dict.keys(thing))
    entries = list((native if is_ordered else dict).items(thing))
    if dict.__contains__(thing, "PATH") and dict.__contains__(thing, "PYTHONPATH"):
        # This is a copy of the environment, which differs between any two jobs. The map knows who has made it.
        entries = [(key, value) for key, value in entries if not process.is_given(key)]
        parts.is_opaque = True
    if entries:
        keys, values = zip(*entries)
        parts.keys += keys
        parts.values += values
    if native.__name__ == "defaultdict":
        parts.items.append(native.default_factory.__get__(thing))


def _sequence(native: Any, thing: Any, parts: Parts) -> None:
    parts.add_in_order(native.__iter__(thing))


def _deque(native: Any, thing: Any, parts: Parts) -> None:
    _sequence(native, thing, parts)
    parts.items.append(native.maxlen.__get__(thing))


def _set(native: Any, thing: Any, parts: Parts) -> None:
    parts.items += native.__iter__(thing)
    parts.is_sorted = True


def _printed(native: Any, thing: Any, parts: Parts) -> None:
    parts.items.append(native.__repr__(thing))


def _count(native: Any, thing: Any, parts: Parts) -> None:
    """Its text is all that shows the next number."""
    text = native.__repr__(thing)
    number = text.partition("(")[2][:-1]
    parts.add("next", int(number) if number.isdigit() else text)


def _reduced(native: Any, thing: Any, parts: Parts) -> None:
    parts.items.append(native.__reduce_ex__(thing, _PROTOCOL_WITH_FOLD)[1])


def _decimal_context(native: Any, thing: Any, parts: Parts) -> None:
    """Any sum may raise a flag, which changes no later one."""
    parts.items.append(_DECIMAL_FLAGS.sub("", native.__repr__(thing)))


def _pattern(_native: Any, thing: Any, parts: Parts) -> None:
    parts.items += [thing.pattern, thing.flags]


def _weak_reference(native: Any, thing: Any, parts: Parts) -> None:
    parts.add("target", native.__call__(thing))


def _thread_local(native: Any, thing: Any, parts: Parts) -> None:
    """Asking for this thread's attributes would run a subclass's `__init__`, so those of all threads are taken."""
    for held in gc.get_referents(thing):
        if type(held) is dict:
            for attributes in list(held.values()):
                if type(attributes) is dict:
                    _add_attributes(attributes, parts)


def _context_variable(_native: Any, thing: Any, parts: Parts) -> None:
    parts.items.append(thing.name)
    with suppress(LookupError):
        parts.add("value", thing.get())


def _cell(_native: Any, thing: Any, parts: Parts) -> None:
    with suppress(ValueError):
        parts.add("content", thing.cell_contents)


def _descriptor(_native: Any, thing: Any, parts: Parts) -> None:
    parts.items += [thing.__name__, thing.__objclass__]


def _built_in_function(_native: Any, thing: Any, parts: Parts) -> None:
    parts.add(thing.__name__, thing.__self__)
    if thing.__name__ == "__subclasses__":
        # The recorder sees only those calls that take this method from its class during a test.
        parts.items += thing()


def _code(_native: Any, code: Any, parts: Parts) -> None:
    """The file and the lines are left out, so that code which has only moved is the same."""
    parts.items += [code.co_code, code.co_names, code.co_varnames, code.co_consts]


def _unknown(native: Any, thing: Any, parts: Parts) -> None:
    held = [each for each in gc.get_referents(thing) if each is not type(thing)]
    parts.add_in_order(held)
    if raw.module_name_of(native) in _TRANSPARENT_MODULES:
        parts.items += _plain_fields_of(native, thing)
        # Nothing shows how far an iterator has come.
        parts.is_opaque = "__next__" in raw.members_of(native)
        return
    parts.is_opaque = True
    # Compiled code may keep these in a hash table with a seed of its own, as pydantic's validators do.
    parts.has_order = False
    # Arrays show their bytes. A class of the project could have its own way of doing that.
    if type(thing) is native and not held:
        with suppress(Exception):
            view = memoryview(thing)
            if "O" not in view.format:
                parts.items += [view.format, view.shape, blake2b(view.tobytes()).hexdigest()]


def _plain_fields_of(native: type, thing: Any) -> Iterator[object]:
    """The garbage collector shows no flag or number of a C structure, and does not tell which fields are empty."""
    for name, field in raw.members_of(native).items():
        if type(field) is MemberDescriptorType and not name.endswith(("doc__", "offset__")):
            with suppress(AttributeError):
                value = field.__get__(thing)
                yield value if value is None or type(value) is bool or type(value) is int else name


def _for_each(content: Content, module: str, names: str) -> dict[str, Content]:
    return {f"{module}:{name}": content for name in names.split()}


_CONTENT: dict[str, Content] = {
    **_for_each(_mapping, "builtins", "dict"),
    **_for_each(_sequence, "builtins", "list tuple"),
    **_for_each(_deque, "collections", "deque"),
    **_for_each(_set, "builtins", "frozenset set"),
    **_for_each(_printed, "builtins", "bytearray bytes complex float int range str"),
    **_for_each(_printed, "datetime", "date timedelta timezone"),
    **_for_each(_printed, "decimal", "Decimal"),
    **_for_each(_count, "itertools", "count"),
    **_for_each(_printed, "zoneinfo", "ZoneInfo"),
    **_for_each(_reduced, "datetime", "datetime time"),
    **_for_each(_decimal_context, "decimal", "Context"),
    **_for_each(_pattern, "re", "Pattern"),
    **_for_each(_weak_reference, "builtins", "weakref"),
    **_for_each(_weak_reference, "weakref", "ReferenceType"),
    **_for_each(_thread_local, "_thread", "_local"),
    **_for_each(_context_variable, "_contextvars", "ContextVar"),
    **_for_each(_context_variable, "builtins", "ContextVar"),
    **_for_each(_cell, "builtins", "cell"),
    **_for_each(_code, "builtins", "code"),
    **_for_each(_built_in_function, "builtins", "builtin_function_or_method method-wrapper"),
    **_for_each(_descriptor, "builtins", "classmethod_descriptor getset_descriptor member_descriptor"),
    **_for_each(_descriptor, "builtins", "method_descriptor wrapper_descriptor"),
    **_for_each(_nothing, "_abc", "_abc_data"),
    **_for_each(_nothing, "_thread", "RLock lock"),
    **_for_each(_nothing, "builtins", "frame traceback"),
    **_for_each(_nothing, "datetime", "tzinfo"),
    **_for_each(_opaque, "builtins", "PyCapsule async_generator coroutine generator memoryview"),
}


def of_cached_function(thing: Any, with_results: bool) -> Parts:
    """Takes apart what `functools.lru_cache` makes. The garbage collector alone shows its results."""
    parts = Parts()
    attributes = vars(thing)
    _add_attributes(attributes, parts)
    if not with_results:
        return parts
    held = [each for each in gc.get_referents(thing) if each is not attributes]
    is_bounded = thing.cache_info().maxsize is not None
    if is_bounded:
        # Each entry comes as its key, its result and the type of its link. The table of links follows.
        size = thing.cache_info().currsize
        entries = [
            each for each in held if type(each) is not type or not raw.is_native(each) or each.__name__[0] != "_"
        ]
        for key, result in zip(entries[0 : 2 * size : 2], entries[1 : 2 * size : 2]):
            parts.add(key, result)
    else:
        for table in held:
            if type(table) is dict:
                _mapping(dict, table, parts)
    return parts
