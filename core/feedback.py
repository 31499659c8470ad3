"""How the core talks back: errors, notices, and one callback for progress and cancelling."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Callable

Progress = Callable[[float], None]
"""Called with the share done, from 0 to 1. It raises `Cancelled` to stop the job."""


class EvaluatorError(Exception):
    """A problem that the user can mend. Its text is one sentence that names the cause."""


class Cancelled(Exception):
    """Raised by a progress callback to stop a job, which then leaves no file behind."""


@dataclass(frozen=True)
class Notice:
    """Something to know about a result. Programs test `code`; people read `text`."""

    code: str
    text: str


def no_progress(share: float) -> None:
    """The default callback: report nothing, never cancel."""


def stage(progress: Progress, start: float, end: float) -> Progress:
    """A callback for a step that fills the stretch from `start` to `end` of a longer job."""
    return lambda share: progress(start + share * (end - start))
