"""Turns the host's Stop into one KeyboardInterrupt, raised where Python can go on afterwards."""

import sys
from types import FrameType

EVENT_LOOP = ("asyncio.base_events", "asyncio.events")

due = False
raised = False


def reset() -> None:
    global due, raised
    due = raised = False


def raise_once() -> None:
    global raised
    if not raised:
        raised = True
        raise KeyboardInterrupt


def on_signal(_: int, frame: FrameType | None) -> None:
    """The signal repeats until the block has ended, so an unsafe moment can be passed over."""
    global due
    due = True
    if _is_safe(frame):
        raise_once()


def on_unraisable(report: "sys.UnraisableHookArgs") -> None:
    """A finalizer swallows what is raised in it, so the interrupt is raised again."""
    global raised
    if raised and report.exc_type is KeyboardInterrupt:
        raised = False
    else:
        sys.__unraisablehook__(report)


def _is_safe(frame: FrameType | None) -> bool:
    """Only under the model's code. In the event loop it would strand a task, or leave the loop running."""
    while frame:
        module = str(frame.f_globals.get("__name__", ""))
        if module in (*EVENT_LOOP, __name__):
            return False
        package = module.partition(".")[0]
        if package and package not in sys.stdlib_module_names and not package.startswith("vis_"):
            return True
        frame = frame.f_back
    return False
