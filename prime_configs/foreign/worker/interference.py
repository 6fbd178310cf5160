"""A log of what we do to their code while it runs: a placeholder that answers a call, an action that is stopped."""

import sys
from collections.abc import Iterator
from types import FrameType
from typing import Any, Literal

from prime_configs.foreign.answers import Event, SourceLine
from prime_configs.foreign.classes import causes_of, is_theirs, their_frames

_MOST_EVENTS = 1000
_CALLERS = ("pydantic.", "prime_configs.foreign.worker.main:call")

events: list[Event] = []
_disturbed: dict[FrameType, str] = {}
"""Each frame that was running at the time, and what happened to it."""


def clear() -> None:
    events.clear()
    _disturbed.clear()


def record(kind: Literal["placeholder", "blocked"], subject: str) -> None:
    """Log an event. One during an import is only remembered in case that fails, as it says nothing of a config."""
    frames = list(_running_rule(sys._getframe(1)))
    what = f"calls {subject}, which is only a placeholder here" if kind == "placeholder" else f"tries to {subject}"
    _disturbed.update(dict.fromkeys(frames, what))
    if frames and all(frame.f_code.co_name != "<module>" for frame in frames) and len(events) < _MOST_EVENTS:
        events.append(Event(kind, subject, SourceLine(frames[0].f_code.co_filename, frames[0].f_lineno)))


def took_unchecked(type_name: str) -> None:
    """Log that a value was accepted because its type is a placeholder."""
    if len(events) < _MOST_EVENTS:
        events.append(Event("untyped", type_name))


def stood_in(subject: str, detail: Any) -> None:
    """Log that something of theirs is missing, and was replaced."""
    events.append(Event("stand-in", subject, detail=detail))


def doubt_about(error: BaseException) -> str | None:
    """What was done to the function that raised `error`, if anything."""
    for cause in causes_of(error):
        frames = [frame for frame, _ in their_frames(cause.__traceback__)]
        if frames and frames[-1] in _disturbed:
            return _disturbed[frames[-1]]
    return None


def _running_rule(frame: FrameType | None) -> Iterator[FrameType]:
    """Their frames, innermost first, up to the function that pydantic or we called, or the module being imported."""
    is_inside = False
    while frame is not None:
        if is_theirs(frame):
            is_inside = True
            yield frame
            if frame.f_code.co_name == "<module>":
                return
        elif is_inside and f"{frame.f_globals.get('__name__')}:{frame.f_code.co_name}".startswith(_CALLERS):
            return
        frame = frame.f_back
