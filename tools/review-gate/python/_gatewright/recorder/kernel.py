"""Asks Linux which of the checkout's files were opened, which shows what C code opens behind Python's back.

inotify needs no privilege. It names no process, and says nothing of a file that is looked for in vain.
"""

from __future__ import annotations

import os
import struct
import sys

from _gatewright import request

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# These are from `<sys/inotify.h>`.
_IN_OPEN = 0x20
_IN_Q_OVERFLOW = 0x4000
_IN_ONLYDIR = 0x1000000
_IN_ISDIR = 0x40000000
# An event is its watch, its mask, a cookie and the length of the name that follows.
_EVENT = struct.Struct("iIII")
_BUFFER_BYTES = 1 << 16


class KernelWatch:
    def __init__(self, folders: list[str]) -> None:
        """`folders` are paths from the root."""
        self._folders = folders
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
        for folder in self._folders:
            path = os.path.normpath(os.path.join(request.CHECKOUT, folder))
            watch = self._libc.inotify_add_watch(self._descriptor, os.fsencode(path), _IN_OPEN | _IN_ONLYDIR)
            if watch >= 0:
                self._folder_by_watch[watch] = path
            elif os.path.isdir(path):
                self.incomplete_because = "not every folder can be watched; raise `fs.inotify.max_user_watches`"
                return

    def stop(self) -> None:
        if self._descriptor >= 0:
            self._libc.close(self._descriptor)
            self._descriptor = -1

    def take_opened(self) -> set[str]:
        """The real paths of the files that any process has opened since the last call."""
        opened: set[str] = set()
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
                elif mask & _IN_OPEN and not mask & _IN_ISDIR:
                    name = events[offset - name_length : offset].rstrip(b"\0")
                    opened.add(self._folder_by_watch[watch] + os.sep + os.fsdecode(name))
        return opened
