"""Runs the model's blocks, one after another, in one namespace."""

import ast
import asyncio
import builtins
import collections
import errno
import importlib
import inspect
import io
import itertools
import json
import linecache
import os
import pathlib
import random
import re
import shutil
import signal
import sys
import time
import traceback
import types
import warnings
from collections.abc import Callable

import vis_files
import vis_host
import vis_stop
from vis_output import Output

MAX_TRACEBACK = 8000
NO_PROCESSES = "This Python has no processes, threads or network. Use `await shell(command)`."

loop = vis_host.Loop()
output = Output()
numbers = itertools.count(1)
declared: dict[str, str] = {}
# The host's functions are built-ins, so a variable that hides one does not destroy it.
own_builtins: dict[str, object] = dict(vars(builtins))
main = sys.modules["__main__"] = types.ModuleType("__main__")
vars(main).update({each.__name__: each for each in (asyncio, collections, json, os, re, sys)})
vars(main).update(__builtins__=own_builtins, Path=pathlib.Path, VisError=vis_host.VisError)


def connect(send: Callable, receive: Callable, ask: Callable) -> None:
    vis_host.send_line, vis_host.receive_line, vis_host.ask_line = send, receive, ask
    # Every process starts from the same image of memory.
    random.seed()
    asyncio._set_running_loop(None)
    asyncio.set_event_loop(loop)
    asyncio.new_event_loop = asyncio.events.new_event_loop = vis_host.Loop
    asyncio.run = lambda coroutine, **_: loop.run_until_complete(coroutine)
    asyncio.sleep = asyncio.tasks.sleep
    time.sleep = vis_host.sleep
    signal.signal(signal.SIGINT, vis_stop.on_signal)
    sys.unraisablehook = vis_stop.on_unraisable
    os.system = _no_processes
    shutil._rmtree_impl = shutil._rmtree_unsafe
    sys.dont_write_bytecode = True
    warnings.filterwarnings("always", "coroutine .* was never awaited")
    warnings.formatwarning = _format_warning
    vis_files.install()
    own_builtins.update(vars(builtins))


def run(line: str) -> str | None:
    """Returns what went wrong, for the model to read."""
    vis_stop.reset()
    request = json.loads(line)
    output.start(request["maxOutput"])
    sys.stdin, sys.stdout, sys.stderr = io.StringIO(), output, output
    try:
        try:
            vis_files.mounts = request["mounts"]
            os.chdir(request["cwd"])
            importlib.invalidate_caches()
            _declare(request["functions"])
            _execute(request["code"])
            vis_files.save_open_files()
        finally:
            _cancel_tasks()
    except BaseException as error:
        return None if isinstance(error, SystemExit) and not error.code else _describe(error)
    finally:
        output.finish()


def _format_warning(message: Warning, category: type, filename: str, line: int, *_: object) -> str:
    text = re.sub(r"(?s)(was never awaited).*", r"\1, so it did not run", str(message))
    return f"{filename}:{line}: {category.__name__}: {text}\n"


def _no_processes(*_: object) -> None:
    raise OSError(errno.ENOTSUP, "no processes")


def _declare(functions: dict[str, str]) -> None:
    if functions == declared:
        return
    own_builtins.clear()
    own_builtins.update(vars(builtins))
    for name, params in functions.items():
        source = f"async def {name}({params}): return await _call({name!r}, _locals())"
        try:
            exec(compile(source, "<vis>", "exec"), {"_call": vis_host.call, "_locals": locals}, own_builtins)
        except Exception as error:
            print(f"The function {name}({params}) is not available: {error}")
    declared.clear()
    declared.update(functions)


def _execute(code: str) -> None:
    name = f"<block {next(numbers)}>"
    linecache.cache[name] = (len(code), None, code.splitlines(keepends=True), name)
    compiled = compile(code, name, "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT)
    result = eval(compiled, vars(main))
    if compiled.co_flags & inspect.CO_COROUTINE:
        loop.run_until_complete(result)


def _cancel_tasks() -> None:
    tasks = asyncio.all_tasks(loop)
    for task in tasks:
        task.cancel()
    if vis_stop.raised:
        # The run that was cut short may have left its callback, which would stop the next.
        loop.stop()
        loop.run_forever()
    if tasks:
        loop.run_until_complete(asyncio.gather(*tasks, return_exceptions=True))


def _describe(error: BaseException) -> str:
    report = traceback.TracebackException.from_exception(error)
    plumbing = re.compile(r"<vis>|/lib/vis_|/asyncio/")
    report.stack[:] = [frame for frame in report.stack if not plumbing.search(frame.filename)]
    text = "".join(report.format())
    if len(text) > MAX_TRACEBACK:
        text = f"{text[: MAX_TRACEBACK // 2]}\n[…]\n{text[-MAX_TRACEBACK // 2 :]}"
    return (text + _advice(error)).rstrip()


def _advice(error: BaseException) -> str:
    if isinstance(error, MemoryError):
        return "The sandbox's memory is full. Work on smaller pieces, and `del` large variables."
    if isinstance(error, ModuleNotFoundError):
        return "Only the standard library is here. Run the project's own Python with `await shell(command)`."
    if "'coroutine' object" in str(error):
        return "An `await` is missing."
    if "can't start new thread" in str(error):
        return NO_PROCESSES
    if not isinstance(error, OSError):
        return ""
    code = getattr(error, "reason", error)
    if getattr(code, "errno", None) in (errno.ENOTSUP, errno.EHOSTUNREACH):
        return NO_PROCESSES
    if error.errno == errno.EROFS:
        return "Change files with `write`, `patch`, `open` or `shell`."
    if error.filename and (error.errno == errno.EACCES or not vis_files.on_host(error.filename)):
        return f"Python, `cat` and `write` reach only the allowed folders: {', '.join(vis_files.mounts)}"
    return ""
