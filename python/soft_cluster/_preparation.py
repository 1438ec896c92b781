"""From a table as the caller has it to the rows that a model is fitted on, and the same later."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import numpy.typing as npt

from . import _core, _frames, _inputs, _pairs
from ._frames import Column
from ._inputs import Floats
from ._warnings import warn


@dataclass(frozen=True)
class Preparation:
    """The columns of a fit's input, and how the library prepares those that are used."""

    columns: _core.Columns
    width: int
    labels: npt.NDArray[np.object_] | None = None
    """Those of a data frame's columns, of any type."""
    used: list[int] | None = None
    """The places of the used columns, if the frame's were read one by one."""

    @classmethod
    def as_given(cls, X: Any, width: int, similarity_top: float | None = None) -> "Preparation":
        labels = labels_of(X)
        return cls(_core.Columns(_names_to_save(labels), similarity_top), width, labels)

    @property
    def used_labels(self) -> list[Any]:
        labels = np.arange(self.width) if self.labels is None else self.labels
        return list((labels if self.used is None else labels[self.used]).tolist())

    def has_same_labels(self, frame: Any) -> bool:
        return self.labels is not None and np.array_equal(_labels(frame), self.labels)

    def find_columns(self, frame: Any) -> list[int] | None:
        """The place of each used column in another frame, or None if they go by position."""
        if self.labels is None:
            return None
        given, wanted = _labels(frame), self.used_labels
        places = _core.find_names(list(map(str, wanted)), list(map(str, given)))
        if _are_positions(self.labels) and len(given) != self.width:
            return None
        if places.min() >= 0 and len(set(places)) == len(places):
            return list(places.tolist())
        if _are_positions(self.labels) or _are_positions(given):
            return None
        lacking = [label for label, place in zip(wanted, places, strict=True) if place < 0]
        raise ValueError(f"X needs one column for each of the fitted {(lacking or wanted)[:10]}")

    def by_position(self, X: Any) -> Any:
        """The used columns of X, which has either those or all of the fitted ones."""
        if self.used is None or len(self.used) == self.width or np.shape(X)[1:] != (self.width,):
            return X
        return take_columns(X if hasattr(X, "shape") else np.array(X, object), self.used)

    def numbers(self, X: Any) -> Any:
        """The used columns X, with each category as its number."""
        if not self.columns.has_categories:
            X = _inputs.quickly_converted(X)
            if not _frames.is_frame(X) or _frames.has_only_numbers(X):
                return X
        is_frame = _frames.is_frame(X)
        cells: Any = X if is_frame else np.array(X, dtype=object)
        if cells.ndim != 2:
            raise ValueError(f"X must be 2-D, but has shape {cells.shape}")
        categories = dict(enumerate(self.columns.categories))
        values = np.empty(cells.shape, order="F")
        for j, column in enumerate((c for _, c in cells.items()) if is_frame else cells.T):
            if categories.get(j):
                values[:, j] = _codes(column, categories[j], self.used_labels[j])
            else:
                values[:, j] = _frames.numbers_in(column) if is_frame else column
        return values

    def prepared(self, numbers: Any) -> Any:
        if not self.columns.changes_values:
            return numbers
        if (top := self.columns.similarity_top) is not None:
            return _pairs.from_similarities(numbers, top)
        return self.columns.prepare(_inputs.table(numbers))


def plan(
    X: Any, standardize: object, standardize_rows: bool, keeps_units: bool
) -> tuple[Preparation, Any]:
    """How to prepare the table X, and its prepared rows.

    With `keeps_units`, some parameter has the input's units, so that "auto" changes none.
    """
    if standardize not in (None, "auto", True, False):
        raise ValueError(f"standardize is {standardize!r}, but must be True, False, 'auto' or None")
    labels, used, categories = labels_of(X), None, []
    if _frames.is_frame(X) and len(X) > 0 and not _frames.has_only_numbers(X):
        columns = _frames.read_columns(X)
        if standardize is None and any(column.kind != "numbers" for column in columns):
            standardize = "auto"
        used = _choose_features(columns, only_numbers=standardize_rows)
        categories = [columns[j].categories for j in used]
        numbers = np.array([columns[j].values for j in used]).T
    else:
        numbers = _inputs.array(X)
    width = numbers.shape[1] if labels is None else len(labels)
    names = _names_to_save(labels if labels is None or used is None else labels[used])
    if not standardize and not standardize_rows and not any(categories):
        return Preparation(_core.Columns(names), width, labels, used), numbers
    choice = None if standardize == "auto" and not keeps_units else standardize in (True,)
    native = _core.Columns.plan(_inputs.table(numbers), choice, standardize_rows, names, categories)
    preparation = Preparation(native, width, labels, used)
    return preparation, preparation.prepared(numbers).astype(numbers.dtype, copy=False)


def plan_for_numbers(
    X: Any, standardize: object, standardize_rows: bool
) -> tuple[Preparation, Any]:
    """The same for a metric that takes every column as a number, and yes and no as 1 and 0."""
    if not _frames.is_frame(X):
        return plan(X, standardize, standardize_rows, keeps_units=False)
    return plan(_frames.as_numbers(X), standardize, standardize_rows, keeps_units=False)


def take_columns(X: Any, places: list[int]) -> Any:
    return X.iloc[:, places] if _frames.is_frame(X) else X[:, places]


def labels_of(X: Any) -> npt.NDArray[np.object_] | None:
    return _labels(X) if hasattr(X, "columns") else None


def _labels(frame: Any) -> npt.NDArray[np.object_]:
    return np.array(frame.columns, dtype=object)


def _are_positions(labels: npt.NDArray[np.object_]) -> bool:
    """Whether they are 0, 1, 2, ..., which pandas gives to columns without a name."""
    return labels.tolist() == list(range(len(labels)))  # type: ignore[no-any-return]


def _names_to_save(labels: npt.NDArray[np.object_] | None) -> list[str]:
    return [] if labels is None or _are_positions(labels) else list(map(str, labels))


def _choose_features(columns: list[Column], only_numbers: bool) -> list[int]:
    """As the tool does, where a column of the dtype category is one given to --categorical."""
    kinds = {"numbers"}
    if not only_numbers:
        kinds |= {"yes or no", "categories"}
        if not any(column.kind in ("numbers", "categories") for column in columns):
            kinds.add("text")
    used = [j for j, column in enumerate(columns) if column.kind in kinds]
    others = ", ".join(f"{c.name} ({c.kind})" for c in columns if c.kind not in kinds)
    if not used:
        raise ValueError(f"no column of features is left. Not used: {others}")
    for name, _, _, categories, fault in (columns[j] for j in used):
        if fault:
            raise ValueError(fault)
        if len(categories) > _core.most_categories:
            raise ValueError(
                f"the column {name!r} has {len(categories)} categories, more than the limit of"
                f" {_core.most_categories}. Drop it"
            )
    if others:
        warn(
            f"These columns are not clustered: {others}. To cluster text, give it the dtype"
            " 'category'. Numbers are all used in a frame that has nothing else."
        )
    return used


def _codes(cells: Any, categories: list[str], label: Any) -> Floats:
    texts, places = _frames.distinct_texts(cells)
    codes = _core.codes_among(categories, texts)
    unknown = [text for text, code in zip(texts, codes, strict=True) if np.isnan(code)]
    if unseen := _core.merge_categories(unknown)[0]:
        warn(f"Categories of {label!r} that the model has not seen count as missing: {unseen[:5]}")
    return _frames.looked_up(codes, places)
