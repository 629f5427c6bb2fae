"""Asks Linux which of the checkout's files and folders were opened, which shows what C code and children open.

inotify needs no privilege. It names no process, and says nothing of a file that is looked for in vain.
"""

from __future__ import annotations

import errno
import os
import struct
import sys
from os import fsdecode, fsencode

from _gatewright import request

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# These are from `<sys/inotify.h>`.
_IN_ACCESS = 0x1
_IN_OPEN = 0x20
_IN_MOVED_TO = 0x80
_IN_CREATE = 0x100
_IN_Q_OVERFLOW = 0x4000
_IN_ONLYDIR = 0x1000000
_IN_DONT_FOLLOW = 0x2000000
_IN_ISDIR = 0x40000000
_WANTED = _IN_ACCESS | _IN_OPEN | _IN_CREATE | _IN_MOVED_TO | _IN_ONLYDIR | _IN_DONT_FOLLOW
# An event is its watch, its mask, a cookie and the length of the name that follows.
_EVENT = struct.Struct("iIII")
_BUFFER_BYTES = 1 << 16


class Opened:
    """These are real paths."""

    def __init__(self) -> None:
        self.files: set[str] = set()
        self.folders: set[str] = set()
        # How often each file and folder was opened.
        self.times: dict[str, int] = {}


class KernelWatch:
    def __init__(self, folders: list[str]) -> None:
        """`folders` are paths from the root."""
        # The folders that are made later join these, since a child may use the bytecode in one.
        self.folders = {os.path.normpath(os.path.join(request.CHECKOUT, folder)) for folder in folders}
        self._folder_by_watch: dict[int, str] = {}
        self._descriptor = -1
        # If this is set, some files may have been opened unseen. It completes the sentence "... because".
        self.incomplete_because: str | None = None

    def start(self) -> None:
        if sys.platform != "linux":
            self.incomplete_because = "only Linux can be asked"
            return
        try:
            import ctypes
        except ImportError:
            self.incomplete_because = "this Python has no `ctypes`"
            return
        # Tests replace the functions of `os`, so the queue is read through the C library too.
        self._libc: Any = ctypes.CDLL(None, use_errno=True)
        self._buffer = ctypes.create_string_buffer(_BUFFER_BYTES)
        self._descriptor = self._libc.inotify_init1(os.O_NONBLOCK | os.O_CLOEXEC)
        if self._descriptor < 0:
            self.incomplete_because = f"inotify is refused ({os.strerror(ctypes.get_errno())})"
            return
        self._last_error = ctypes.get_errno
        self._folder_by_watch.clear()
        for folder in self.folders:
            self._watch(folder)

    def _watch(self, folder: str) -> None:
        watch = self._libc.inotify_add_watch(self._descriptor, fsencode(folder), _WANTED)
        if watch >= 0:
            self._folder_by_watch[watch] = folder
        elif self._last_error() in (errno.ENOSPC, errno.ENOMEM):
            self.incomplete_because = "not every folder can be watched; raise `fs.inotify.max_user_watches`"

    def stop(self) -> None:
        if self._descriptor >= 0:
            self._libc.close(self._descriptor)
            self._descriptor = -1

    def take_opened(self) -> Opened:
        """What any process has opened since the last call."""
        opened = Opened()
        while self._descriptor >= 0:
            length = self._libc.read(self._descriptor, self._buffer, _BUFFER_BYTES)
            if length <= 0:
                break
            events = self._buffer[:length]
            assert isinstance(events, bytes)
            offset = 0
            while offset < length:
                watch, mask, _cookie, name_length = _EVENT.unpack_from(events, offset)
                offset += _EVENT.size + name_length
                if mask & _IN_Q_OVERFLOW:
                    self.incomplete_because = "the kernel's queue overflowed; raise `fs.inotify.max_queued_events`"
                elif mask & (_IN_OPEN | _IN_ISDIR):
                    name = fsdecode(events[offset - name_length : offset].rstrip(b"\0"))
                    self._handle(mask, self._folder_by_watch[watch], name, opened)
        return opened

    def _handle(self, mask: int, folder: str, name: str, opened: Opened) -> None:
        path = f"{folder}/{name}" if name else folder
        if not mask & _IN_ISDIR:
            opened.files.add(path)
            opened.times[path] = opened.times.get(path, 0) + 1
        # Opening a folder is not listing it. SQLite opens one to flush it.
        elif mask & _IN_ACCESS:
            opened.folders.add(path)
        elif mask & (_IN_CREATE | _IN_MOVED_TO):
            self.folders.add(path)
            self._watch(path)
        # The watch of the folder around it tells of this too.
        elif not name:
            opened.times[path] = opened.times.get(path, 0) + 1
