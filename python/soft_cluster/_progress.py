"""Watching a fit."""

import sys
import time
from collections.abc import Callable
from typing import NamedTuple, TypeAlias


class Progress(NamedTuple):
    """What an observer is told after each iteration."""

    run: int
    """Counts every descent of a fit from 0, those on a sample included."""
    iteration: int
    """Within the run, from 1."""
    objective: float
    """Or the stress. It never rises within a run."""


Observer: TypeAlias = Callable[[Progress], bool | None]

_SECONDS_BETWEEN_LINES = 0.5


def watcher(observer: Observer | None, verbose: bool) -> Callable[[int, int, float], bool]:
    """What the library calls after each iteration. It returns whether to go on."""
    next_line = 0.0

    def watch(run: int, iteration: int, objective: float) -> bool:
        nonlocal next_line
        if verbose and time.monotonic() >= next_line:
            print(f"run {run}, iteration {iteration}: {objective:.8g}", file=sys.stderr, flush=True)
            next_line = time.monotonic() + _SECONDS_BETWEEN_LINES
        answer = observer(Progress(run, iteration, objective)) if observer else None
        return answer is None or bool(answer)

    return watch
