"""Sends Python's own changes to the host's folders through the policy, the gate and the undo list."""

import builtins
import errno
import functools
import io
import os
import pathlib
import re
import time
import weakref
from collections.abc import Callable
from typing import IO, Any

import vis_host

mounts: list[str] = []

_open = io.open
_unsaved: weakref.WeakSet[IO] = weakref.WeakSet()


def on_host(path: object) -> bool:
    if not isinstance(path, (str, os.PathLike)):
        return False
    return any(f"{os.path.abspath(path)}/".startswith(f"{mount}/") for mount in mounts)


def _ask(operation: str, path: str, operand: str = "") -> Any:
    answer = vis_host.ask(type="file", operation=operation, path=os.path.abspath(path), operand=operand)
    if "code" in answer:
        raise OSError(getattr(errno, answer["code"], errno.EIO), answer["error"])
    return answer.get("value")


class HostFile(io.BytesIO):
    """Is written whole when it is flushed or closed, so that a file is never left half written."""

    def __init__(self, path: str, mode: str) -> None:
        exists = os.path.exists(path)
        if "x" in mode and exists:
            raise FileExistsError(errno.EEXIST, os.strerror(errno.EEXIST), path)
        keep = "r" in mode or ("a" in mode and exists)
        self._saved = _ask("read", path).encode("latin-1") if keep else None
        self._appends = "a" in mode
        self.name = os.path.abspath(path)
        super().__init__(self._saved or b"")
        self.seek(0, io.SEEK_END if "a" in mode else io.SEEK_SET)

    def flush(self) -> None:
        if hasattr(self, "name") and not self.closed and self.getvalue() != self._saved:
            old, self._saved = self._saved or b"", self.getvalue()
            if self._appends and self._saved.startswith(old):
                _ask("append", self.name, self._saved[len(old) :].decode("latin-1"))
            else:
                _ask("write", self.name, self._saved.decode("latin-1"))

    def close(self) -> None:
        try:
            self.flush()
        finally:
            super().close()


class CrlfText(io.TextIOWrapper):
    """Reading turns CRLF into LF, so writing has to turn it back. A CRLF that it is given stays one."""

    def write(self, text: str) -> int:
        super().write(re.sub(r"\r?\n", "\r\n", text))
        return len(text)


def _has_crlf(path: str, encoding: str | None) -> bool:
    if not os.path.isfile(path):
        return False
    with _open(path, "rb") as old:
        text = old.read().decode(encoding if encoding not in (None, "locale") else "utf-8", "replace")
    return 2 * text.count("\r\n") > text.count("\n")


def open_anywhere(file, mode="r", buffering=-1, encoding=None, errors=None, newline=None, *more, **named) -> IO:
    if not on_host(file) or not set(mode) & set("wax+"):
        return _open(file, mode, buffering, encoding, errors, newline, *more, **named)
    # Decided first: a HostFile that is dropped, as for an unknown encoding, empties its file.
    is_crlf = "b" not in mode and newline is None and _has_crlf(file, encoding)
    wrapper = CrlfText if is_crlf else io.TextIOWrapper
    opened: IO = HostFile(os.fspath(file), mode)
    if "b" not in mode:
        opened = wrapper(opened, encoding, errors, newline)
    opened.mode = mode
    _unsaved.add(opened)
    return opened


def save_open_files() -> None:
    for opened in list(_unsaved):
        if not opened.closed:
            opened.flush()


def _reroute(name: str, operation: str, operand: Callable[..., str] = lambda *_, **__: "") -> None:
    local = getattr(os, name)

    @functools.wraps(local)
    def rerouted(path: str, *args: object, **named: object) -> None:
        if not on_host(path) or named.get("dir_fd") is not None:
            return local(path, *args, **named)
        return _ask(operation, path, operand(*args, **named))

    setattr(os, name, rerouted)


def _new_name(path: str, **_: object) -> str:
    if not on_host(path):
        raise OSError(errno.EXDEV, os.strerror(errno.EXDEV), path)
    return os.path.abspath(path)


def _modified(times: tuple | None = None, ns: tuple | None = None, **_: object) -> str:
    return str(ns[1] / 1e9 if ns else times[1] if times else time.time())


def _touch(path: pathlib.Path, mode: int = 0o666, exist_ok: bool = True) -> None:
    open_anywhere(path, "ab" if exist_ok else "xb").close()
    os.utime(path)


def install() -> None:
    builtins.open = io.open = open_anywhere
    for name in ("remove", "unlink"):
        _reroute(name, "remove")
    for name in ("rename", "replace"):
        _reroute(name, "rename", _new_name)
    _reroute("chmod", "chmod", lambda mode, **_: str(mode))
    _reroute("utime", "utime", _modified)
    pathlib.Path.touch = _touch
    _reroute("mkdir", "mkdir")
    _reroute("rmdir", "rmdir")
