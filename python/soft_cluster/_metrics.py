"""The metrics that scikit-learn and SciPy know by name, and the library does not."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy import sparse
from scipy.spatial.distance import cdist, pdist
from sklearn.metrics import pairwise

from . import _core, _inputs, _pairs
from ._inputs import Floats, Metric

_SYNONYMS = {"l2": "euclidean", "l1": "manhattan", "cityblock": "manhattan"}
_SYNONYMS |= dict.fromkeys(_pairs.METRICS, "precomputed")
_PAIRS_IN_BLOCK = 1 << 24  # 128 MB of dissimilarities between new and fitted rows


def is_borrowed(metric: Metric) -> bool:
    return isinstance(metric, str) and _SYNONYMS.get(metric, metric) not in _core.metric_names


def library_name(metric: Metric) -> Any:
    """The library gets the dissimilarities of any metric but its own."""
    if callable(metric) or is_borrowed(metric):
        return "precomputed"
    return _SYNONYMS.get(metric, metric)


def check_name(name: str) -> None:
    if is_borrowed(name) and name not in pairwise.distance_metrics():
        try:
            pdist([[0.0], [1.0], [2.0]], name)
        except ValueError:
            raise ValueError(
                f"the metric {name!r} is none of {', '.join(_core.metric_names)}, nor known to"
                " scikit-learn's pairwise_distances or SciPy's pdist"
            ) from None


class BorrowedMetric:
    """Such a metric, with the rows from which it measures."""

    def __init__(self, name: str, X: Any, parameters: dict[str, Any] | None = None) -> None:
        check_name(name)
        self._name = name
        self._rows = self._as_rows(X).copy()
        self._parameters = dict(parameters or {})
        # SciPy would otherwise estimate these anew from each batch of new rows.
        if name == "seuclidean" and "V" not in self._parameters:
            self._parameters["V"] = np.var(self._rows, axis=0, ddof=1)
        if name == "mahalanobis" and "VI" not in self._parameters:
            self._parameters["VI"] = np.linalg.pinv(np.atleast_2d(np.cov(self._rows.T)))

    def among_own(self, allow_missing: bool) -> _core.Input:
        if self._name in pairwise.distance_metrics() or len(self._rows) < 2:
            found = self._between(self._rows)
        else:
            found = pdist(self._rows, self._name, **self._parameters)
        if not allow_missing and np.isnan(found.sum()):
            raise ValueError(
                f"the metric {self._name!r} is NaN for some pairs, as for rows of equal values"
                " or of zeros; set allow_missing to take those pairs as unknown"
            )
        return _pairs.objects(found, "dissimilarity")[0]

    def from_new(self, X: Any) -> Iterator[_core.Input]:
        """From the rows of X to our own, a block of the former at a time."""
        new = self._as_rows(X)
        step = max(_PAIRS_IN_BLOCK // len(self._rows), 1)
        for first in range(0, len(new), step):
            yield _inputs.table(self._between(new[first : first + step]))

    def _as_rows(self, X: Any) -> Any:
        rows = _inputs.array(X)
        if sparse.issparse(rows):
            copies = 3  # this one, the one that is kept, and one in float64
            n, d = rows.shape
            _core.require_room_for_dense(n, d, copies, f"the metric {self._name!r}")
            rows = rows.toarray()
        if self._name != "nan_euclidean" and not np.isfinite(rows).all():
            row, column = np.argwhere(~np.isfinite(rows))[0]
            raise ValueError(
                f"the value at row {row}, column {column} is {rows[row, column]}, but the metric"
                f" {self._name!r} takes neither NaN nor inf; 'euclidean' takes missing cells"
            )
        is_boolean = self._name in pairwise.PAIRWISE_BOOLEAN_FUNCTIONS
        return rows != 0 if is_boolean else rows.astype(np.float64, copy=False)

    def _between(self, new: Any) -> Floats:
        measure = pairwise.distance_metrics().get(self._name)
        found: Floats = (
            measure(new, self._rows, **self._parameters)
            if measure
            else cdist(new, self._rows, self._name, **self._parameters)
        )
        return found
