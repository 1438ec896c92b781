"""Warnings that point at the caller's line."""

import inspect
import warnings


def warn(message: str, category: type[Warning] = UserWarning) -> None:
    level, frame = 1, inspect.currentframe()
    while frame is not None and frame.f_globals.get("__package__") == __package__:
        level, frame = level + 1, frame.f_back
    warnings.warn(message, category, stacklevel=level)
