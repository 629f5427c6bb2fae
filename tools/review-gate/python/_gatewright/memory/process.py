"""The state of the process that no module's name holds."""

from __future__ import annotations

import _signal  # type: ignore[import-not-found]
import gc
import locale
import logging
import os
import socket
import sys
from contextlib import suppress
from types import FunctionType, MethodType, ModuleType

from _gatewright import places
from _gatewright.memory import passed_over, raw
from _gatewright.memory.addresses import Addresses

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Any

# Asking `os.environ` itself would count as the project reading every variable, and a test may have replaced it.
VARIABLES: dict[Any, Any] = vars(os.environ)["_data"]
_FOLDER_AT_START = os.getcwd()
_VARIABLES_AT_START = VARIABLES.copy()
_NAMES_AT_START = frozenset(map(os.fsdecode, _VARIABLES_AT_START))
_RUNNERS_VARIABLES = ("COVERAGE_", "COV_CORE_", "PYTEST_", "PYTHONHASHSEED")
_SIGNALS = ("SIGALRM", "SIGCHLD", "SIGHUP", "SIGINT", "SIGPIPE", "SIGTERM", "SIGUSR1", "SIGUSR2")
_USUAL_LIMIT_OF_CSV = 128 * 1024
_USUAL_HANDLING_OF_NUMPY = {"divide": "warn", "invalid": "warn", "over": "warn", "under": "ignore"}
_arguments_at_start: list[str] = []


def remember_arguments() -> None:
    _arguments_at_start[:] = sys.argv


def state(modules_of_pytest: Iterable[Any]) -> dict[str, Any]:
    """Each name is as a message shows it."""
    # pytest adds the folder of each test file. A new module there can shadow another, which the map's imports show.
    of_pytest = {_import_folder(each) for each in modules_of_pytest if issubclass(type(each), ModuleType)}
    # Whether the working folder is on the path depends on how pytest, or its worker, was started.
    of_pytest |= {"", _FOLDER_AT_START}
    mask = os.umask(0o077)
    os.umask(mask)
    slots: dict[str, Any] = {
        "the import path": [each for each in dict.fromkeys(map(str, sys.path)) if each not in of_pytest],
        "the list of module finders": [each for each in sys.meta_path if not _is_runners(each)],
        "the list of arguments": None if sys.argv == _arguments_at_start else list(sys.argv),
        "the recursion limit": sys.getrecursionlimit(),
        "the locale": locale.setlocale(locale.LC_ALL),
        "the mask for new files": mask,
        "the time limit of sockets": socket.getdefaulttimeout(),
        "the garbage collector": (gc.isenabled(), gc.get_threshold()),
        **{f"the handler of {name}": _handler_of(name) for name in _SIGNALS if hasattr(_signal, name)},
        **_changed_variables(),
        **_loggers(),
        **_modules_made_by_hand(),
    }
    with suppress(OSError):
        slots["the working folder"] = os.getcwd()
    if hasattr(sys, "get_int_max_str_digits"):
        slots["the limit on the digits of a number"] = sys.get_int_max_str_digits()
    csv = sys.modules.get("_csv")
    slots["the limit on a field of CSV"] = csv.field_size_limit() if csv else _USUAL_LIMIT_OF_CSV
    decimal = sys.modules.get("decimal")
    if decimal is not None and _differs_from_default(decimal):
        slots["the decimal context"] = decimal.getcontext()
    slots["NumPy's handling of errors"] = _numpys_handling_of_errors()
    # Only the object at that address knows of such a name, and it comes and goes with that object.
    addresses = Addresses()
    return {name: value for name, value in slots.items() if not addresses.is_in_name(name)}


def is_given(name: object) -> bool:
    """Whether this is the name of a variable that the process was started with, or that the runner has set."""
    return type(name) is str and (name in _NAMES_AT_START or is_runners_variable(name))


def is_runners_variable(name: str) -> bool:
    return name.startswith(_RUNNERS_VARIABLES)


def _handler_of(signal: str) -> object:
    handler = _signal.getsignal(getattr(_signal, signal))
    # After `continue`, the debugger keeps Ctrl-C for itself, and remembers whose it was.
    if type(handler) is MethodType and _is_runners(handler.__self__):
        return getattr(handler.__self__, "_previous_sigint_handler", handler)
    return handler


def _import_folder(module: ModuleType) -> str | None:
    members = raw.globals_of(module)
    name, folder = members.get("__name__"), members.get("__file__")
    if type(name) is not str or type(folder) is not str or places.from_root(folder) is None:
        return None
    for _ in name.split("."):
        folder = os.path.dirname(folder)
    return folder


def _is_runners(thing: object) -> bool:
    return raw.module_name_of(type(thing)).partition(".")[0] in passed_over.PACKAGES


def _differs_from_default(decimal: Any) -> bool:
    context, default = decimal.getcontext(), decimal.DefaultContext
    return any(
        getattr(context, name) != getattr(default, name) for name in ("prec", "rounding", "traps", "Emin", "Emax")
    )


def _numpys_handling_of_errors() -> dict[str, str]:
    numpy = sys.modules.get("numpy")
    # A lazy module is of another class until it has loaded, and a stub has no such function.
    ask = raw.globals_of(numpy).get("geterr") if type(numpy) is ModuleType else None
    return dict(sorted(ask().items())) if type(ask) is FunctionType else _USUAL_HANDLING_OF_NUMPY


def _changed_variables() -> dict[str, Any]:
    """The variables that the process was given are the map's business. These are those that it has set itself."""
    changed = {}
    for key in VARIABLES.keys() | _VARIABLES_AT_START.keys():
        name, value = os.fsdecode(key), VARIABLES.get(key)
        if value != _VARIABLES_AT_START.get(key) and not is_runners_variable(name):
            changed[f"the variable {name}"] = None if value is None else os.fsdecode(value)
    return changed


def _loggers() -> dict[str, Any]:
    """Asking for a logger makes one, which changes nothing until it is configured."""
    manager = logging.Logger.manager
    slots: dict[str, Any] = {"the level at which logging is disabled": manager.disable}
    for name, logger in [("root", logging.root), *manager.loggerDict.copy().items()]:
        if issubclass(type(logger), logging.Logger):
            attributes = vars(logger)
            handlers = [each for each in attributes["handlers"] if not _is_runners(each)]
            level, filters = attributes["level"], attributes["filters"]
            if level or filters or handlers or attributes.get("disabled") or not attributes["propagate"]:
                settings = (level, tuple(filters), tuple(handlers), attributes.get("disabled"), attributes["propagate"])
                slots[f"the logger `{name}`"] = settings
    return slots


def _modules_made_by_hand() -> dict[str, Any]:
    """A stub in `sys.modules` answers every later import of its name."""
    slots = {}
    for name, module in sys.modules.copy().items():
        is_module = issubclass(type(module), ModuleType)
        if not is_module or (raw.globals_of(module).get("__spec__") is None and name not in passed_over.PACKAGES):
            slots[f"the entry `{name}` of `sys.modules`"] = type(module)
    return slots
