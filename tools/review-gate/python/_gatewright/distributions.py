"""What is installed in the environment, read from the folders that installers leave beside each package.

`importlib.metadata` reads the same, but takes longer to import than all of this plugin.
"""

from __future__ import annotations

import os
import sys

from _gatewright import places

# tox builds the project into an archive for every run, installs that, and names it in this variable.
_BUILT_BY_TOX = {os.path.realpath(path) for path in os.environ.get("TOX_PACKAGE", "").split(os.pathsep) if path}


def _metadata_folders() -> list[str]:
    found = []
    for entry in dict.fromkeys(sys.path):
        if os.path.isdir(entry) and places.checkout_of(os.path.realpath(entry)) is None:
            names = [name for name in os.listdir(entry) if name.endswith((".dist-info", ".egg-info"))]
            found += [os.path.join(entry, name) for name in names]
    return found


def _read(folder: str, name: str) -> str:
    try:
        with open(os.path.join(folder, name), encoding="utf-8", errors="replace") as file:
            return file.read()
    except OSError:
        return ""


def _local_source(folder: str) -> str | None:
    """The folder or file on this machine from which a distribution was installed, as PEP 610 records it."""
    record = _read(folder, "direct_url.json")
    if "file:" not in record:
        return None
    import json
    from urllib.parse import unquote, urlparse

    try:
        return os.path.realpath(unquote(urlparse(json.loads(record)["url"]).path))
    except (ValueError, KeyError):
        return None


def _is_from_repository(folder: str) -> bool:
    source = _local_source(folder)
    if source is None:
        return False
    return source in _BUILT_BY_TOX or (os.path.isdir(source) and places.checkout_of(source) is not None)


def _top_level_names(folder: str) -> set[str]:
    paths = (line.split(",")[0] for line in _read(folder, "RECORD").splitlines())
    # An editable install adds a module of its own, which only points at the source.
    modules = (path for path in paths if path.endswith(".py") and not path.startswith(("_", ".")))
    return {path.split("/")[0].partition(".")[0] for path in modules}


def names_built_locally() -> set[str]:
    """The top-level names of all that was installed from a folder or file, and not from an index."""
    folders = [folder for folder in _metadata_folders() if _local_source(folder)]
    return {name for folder in folders for name in _top_level_names(folder)}


def names_copied_from_repository() -> set[str]:
    """The top-level names that an install copied out of one of the repository's checkouts."""
    folders = [folder for folder in _metadata_folders() if _is_from_repository(folder)]
    return {name for folder in folders for name in _top_level_names(folder)}


def is_installed_as_copy() -> bool:
    """Whether an install has copied the project's code, and does not just point at it."""
    folders = [folder for folder in _metadata_folders() if _is_from_repository(folder)]
    return any(_top_level_names(folder) for folder in folders if not _is_editable(folder))


def files_copied_by_editable_install() -> list[str]:
    """Such an install may still copy data. These are the originals, which nobody is seen to read in their place."""
    originals = []
    for folder in _metadata_folders():
        if _is_from_repository(folder) and _is_editable(folder):
            paths = (line.split(",")[0] for line in _read(folder, "RECORD").splitlines())
            originals += [os.path.join(_local_source(folder) or "", path) for path in paths if path[:1] != "."]
    return [path for path in originals if os.path.isfile(path)]


def _is_editable(folder: str) -> bool:
    return '"editable":true' in _read(folder, "direct_url.json").replace(" ", "")


def interpreter() -> str:
    return "{}-{}.{}.{}-{}".format(sys.implementation.name, *sys.version_info[:3], sys.platform)


def installed() -> list[str]:
    """The folder that describes each package. The project's own are left out, as they change with every commit."""
    return [folder for folder in _metadata_folders() if not _is_from_repository(folder)]


def environment() -> list[str]:
    """The interpreter and each installed package, with their versions."""
    packages = {os.path.splitext(os.path.basename(folder))[0].lower() for folder in installed()}
    return [interpreter(), *sorted(packages)]
