"""Reading the columns of a pandas data frame, by the rules that the tool has for a file's."""

from typing import Any, NamedTuple

import numpy as np

from . import _core
from ._inputs import Floats, Integers

_FIRST_CELLS = 100  # tell whether a column's texts repeat


class Column(NamedTuple):
    """One column. Its `values` are numbers or places among the `categories`, and NaN in a gap."""

    name: str
    kind: str
    """Such as "numbers", "yes or no", "categories", "text", "names", "identifiers" or "dates"."""
    values: Floats
    categories: list[str] = []
    fault: str = ""
    """The complaint about a text among numbers, for whoever needs those."""


def is_frame(X: Any) -> bool:
    return hasattr(X, "iloc") and X.ndim == 2


def has_only_numbers(frame: Any) -> bool:
    return all(dtype.kind in "iufc" for dtype in set(frame.dtypes))


def read_columns(frame: Any) -> list[Column]:
    """Only beside other columns are those of numbers taken for identifiers, dates and the like."""
    columns = [_read(str(name), cells) for name, cells in frame.items()]
    if all(column.kind == "numbers" for column in columns):
        return columns
    return [_judged(column, is_first=j == 0) for j, column in enumerate(columns)]


def as_numbers(frame: Any) -> Any:
    if has_only_numbers(frame):
        return frame
    values = np.array([numbers_in(cells) for _, cells in frame.items()]).T
    return type(frame)(values, columns=frame.columns)


def numbers_in(cells: Any) -> Floats:
    """A column that has to hold numbers."""
    if cells.dtype.kind == "b":
        return np.asarray(cells.to_numpy(np.float64, na_value=np.nan))
    values, _, fault = _numbers(cells)
    if fault:
        raise ValueError(fault)
    return values


def distinct_texts(cells: Any) -> tuple[list[str], Integers]:
    """The distinct cells as text, and each cell's place among them, or -1 in a gap."""
    if hasattr(cells, "factorize"):
        places, distinct = cells.factorize()
        return [_spelled(cell) for cell in distinct], places
    seen: dict[str, int] = {}
    places = [-1 if cell is None else seen.setdefault(_spelled(cell), len(seen)) for cell in cells]
    return list(seen), np.array(places, dtype=np.intp)


def looked_up(values: Any, places: Any) -> Floats:
    """``values[places]``, with NaN for a place of -1."""
    found: Floats = np.append(values, np.nan)[np.asarray(places, dtype=np.intp)]
    return found


def _spelled(cell: Any) -> str:
    # A data frame holds whole numbers as floats once one of them is missing.
    return str(cell).removesuffix(".0") if isinstance(cell, float | np.floating) else str(cell)


def _numbers(cells: Any) -> tuple[Floats, int, str]:
    """The numbers, the count of cells that are neither that nor missing, and the first of those."""
    import pandas as pd

    if cells.dtype.kind in "iuf":
        return np.ascontiguousarray(cells.to_numpy(np.float64, na_value=np.nan)), 0, ""
    texts, places = distinct_texts(cells)
    is_number = pd.notna(pd.to_numeric(texts, errors="coerce"))
    # Python's float rounds correctly, and that of pandas does not.
    numbers = [float(text) if ok else np.nan for text, ok in zip(texts, is_number, strict=True)]
    is_text = ~is_number & ~_core.mark_missing_numbers(texts)
    rows = np.flatnonzero(looked_up(is_text, places) == 1)
    fault = ""
    if rows.size:
        fault = (
            f"the column {cells.name!r} must hold numbers, but has {texts[places[rows[0]]]!r} in"
            f" row {cells.index[rows[0]]}. Correct that, or name it in na_values of read_csv"
        )
    return looked_up(numbers, places), rows.size, fault


def _read(name: str, cells: Any) -> Column:
    if cells.dtype.kind in "Mm":
        return Column(name, "dates", np.empty(0))
    if cells.dtype.kind == "b":
        return Column(name, "yes or no", numbers_in(cells), _core.yes_and_no)
    kind = "categories"
    if cells.dtype != "category":
        numbers, n_texts, fault = _numbers(cells)
        if n_texts <= np.count_nonzero(~np.isnan(numbers)):
            return Column(name, "numbers", numbers, fault=fault)
        first = cells.iloc[:_FIRST_CELLS]
        kind = "text" if _core.texts_repeat(first.nunique(dropna=False), len(first)) else "names"
    texts, places = distinct_texts(cells)
    if kind == "names" and len(texts) > _core.most_categories:
        return Column(name, kind, np.empty(0))
    categories, codes, is_yes_or_no = _core.merge_categories(texts)
    if is_yes_or_no:
        values = looked_up(_core.codes_among(_core.yes_and_no, texts), places)
        return Column(name, "yes or no" if kind != "categories" else kind, values, _core.yes_and_no)
    values = looked_up(looked_up(np.arange(len(categories)), codes), places)
    return Column(name, kind, values, categories)


def _judged(column: Column, is_first: bool) -> Column:
    kind = column.kind
    if column.values.size and np.isnan(column.values).all():
        kind = "empty"
    elif kind == "numbers":
        kind = _core.kind_of_numbers(column.name, column.values, is_first)
    elif kind == "yes or no" and _core.names_classes(column.name):
        kind = "class labels"
    return column._replace(kind=kind)
