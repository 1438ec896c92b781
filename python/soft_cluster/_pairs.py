"""From a matrix of pairs, dense, condensed or sparse, to the dissimilarities that it stands for."""

from typing import Any

import numpy as np
from scipy import sparse
from sklearn.utils import check_array

from . import _core, _inputs
from ._inputs import Floats, Metric, PairList, Pairwise, Partitions

METRICS = ("precomputed", "dissimilarity", "similarity")
_TELLING_OBJECTS = 10  # fewer say too little about what their values are


def objects(
    X: Any, metric: Metric, absent: str = "far"
) -> tuple[_core.Input, list[Any] | None, float | None]:
    """The dissimilarities of n objects to one another.

    With them come the objects of a callable metric, and the largest of any similarities.
    """
    if absent not in ("far", "unknown"):
        raise ValueError(f"absent is {absent!r}, but must be 'far' or 'unknown'")
    is_listed = isinstance(X, Pairwise | PairList | Partitions)
    if is_listed and metric == "similarity":
        raise ValueError(f"metric='similarity' needs a matrix, and not a {type(X).__name__}")
    if is_listed or metric not in METRICS:
        return *_inputs.objects(X, metric), None
    values, top = _values(X, refuses_repeats=metric != "similarity" and absent == "far"), None
    if metric == "similarity":
        cells = values.data if sparse.issparse(values) else values
        top = float(np.max(cells, initial=0, where=np.isfinite(cells)))
        values = from_similarities(values, top, keeps_zeros=absent == "unknown")
        if sparse.issparse(values):
            values.data[values.tocoo().row == values.indices] = 0
        elif values.ndim == 2:
            np.fill_diagonal(values, 0)
    given = _inputs.condensed(values) if values.ndim == 1 else _inputs.table(values)
    is_square = values.shape[0] == values.shape[-1]
    if metric != "dissimilarity" and is_square and given.cols >= _TELLING_OBJECTS:
        _refuse_if_inverted(given, metric)
    if sparse.issparse(values) and absent == "unknown":
        given = _inputs.objects(_stored_pairs(values), metric)[0]
    return given, None, top


def from_similarities(values: Any, top: float, keeps_zeros: bool = False) -> Any:
    """A copy with dissimilarities. In a graph, a similarity of 0 is no edge."""

    def converted(cells: Floats) -> Floats:
        return _core.Columns([], top).prepare(_core.Input.dense(cells))

    if values.ndim == 1:
        return converted(values[:, None])[:, 0]
    if not sparse.issparse(values):
        return converted(values)
    graph = values.tocsr(copy=True)
    graph.sum_duplicates()
    if not keeps_zeros:
        graph.eliminate_zeros()
    graph.data = converted(graph.data[:, None])[:, 0]
    return graph


def _values(X: Any, refuses_repeats: bool) -> Any:
    if not sparse.issparse(X):
        if np.asarray(X).ndim != 1:
            return _inputs.array(X)
        return check_array(X, ensure_2d=False, dtype=_inputs.FLOAT_TYPES, ensure_all_finite=False)
    values = _inputs.without_repeats(_inputs.array(X).tocsr())
    if refuses_repeats and X.format in ("coo", "csr", "csc") and values.nnz < X.nnz:
        raise ValueError(
            "the sparse matrix stores some pairs twice, and SciPy would add their dissimilarities."
            " Keep one of each, or call sum_duplicates() if that is meant"
        )
    return values


def _refuse_if_inverted(given: _core.Input, metric: Metric) -> None:
    if not _core.looks_like_similarities(given):
        return
    if metric == "similarity":
        raise ValueError(
            "objects that are alike have small values here. If these are dissimilarities, set"
            " metric='precomputed'"
        )
    raise ValueError(
        "objects that are alike have large values here. If these are similarities, set"
        " metric='similarity'; if not, metric='dissimilarity'"
    )


def _stored_pairs(D: Any) -> PairList:
    if D.shape[0] != D.shape[1]:
        raise ValueError(f"a precomputed matrix must be square, but this has shape {D.shape}")
    stored = D.tocoo()
    apart = stored.row != stored.col
    return PairList(D.shape[0], stored.row[apart], stored.col[apart], stored.data[apart])
