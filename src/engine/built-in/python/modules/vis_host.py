"""The line to the host, and an event loop that waits on it."""

import asyncio
import itertools
import json
import os
import time
from collections.abc import Callable, Iterable
from typing import Any

import vis_stop

send_line: Callable[[str], None]
receive_line: Callable[[], str]
ask_line: Callable[[str], str]

_ids = itertools.count()
_calls: dict[int, asyncio.Future] = {}


class VisError(Exception):
    """A function of the host refused, or failed."""


def _plain(value: object) -> object:
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, Iterable) and not isinstance(value, (bytes, bytearray)):
        return list(value)
    raise TypeError(f"a {type(value).__name__} cannot be an argument: pass text, numbers, lists or dicts")


def send(**message: object) -> None:
    send_line(json.dumps(message, default=_plain, allow_nan=False))


def ask(**question: object) -> Any:
    return json.loads(ask_line(json.dumps(question)))


async def call(name: str, args: dict[str, object]) -> Any:
    number = next(_ids)
    send(type="call", id=number, name=name, args=args)
    future = _calls[number] = asyncio.get_running_loop().create_future()
    try:
        result = await future
    finally:
        if _calls.pop(number, None):
            send(type="abandon", id=number)
    if "error" in result:
        raise VisError(result["error"])
    return result.get("value")


def wait(seconds: float | None) -> None:
    """Returns after one message from the host, or after `seconds` at the latest."""
    if seconds is not None:
        send(type="wait", ms=seconds * 1000)
    message = json.loads(receive_line())
    # The message may be left over from an earlier block.
    if message["type"] == "interrupt" and ask(type="pulse"):
        vis_stop.raise_once()
    future = _calls.pop(message.get("id"), None)
    if future and not future.done():
        future.set_result(message)


def sleep(seconds: float) -> None:
    end = time.monotonic() + seconds
    while (left := end - time.monotonic()) > 0:
        wait(left)


class Loop(asyncio.BaseEventLoop):
    """asyncio's own loop, with the host in place of the operating system's selector."""

    def __init__(self) -> None:
        super().__init__()
        self._selector = self

    def select(self, timeout: float | None) -> None:
        if vis_stop.due:
            vis_stop.raise_once()
        if timeout != 0:
            wait(timeout)

    def _process_events(self, events: None) -> None:
        pass

    def _write_to_self(self) -> None:
        pass
