"""From what a caller passes as X to what the library reads."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import joblib
import numpy as np
import numpy.typing as npt
from scipy import sparse
from sklearn.utils import check_array

from . import _core

Floats: TypeAlias = npt.NDArray[np.floating[Any]]
Integers: TypeAlias = npt.NDArray[np.integer[Any]]
Metric: TypeAlias = str | Callable[[Any, Any], float]

FLOAT_TYPES = (np.dtype(np.float64), np.dtype(np.float32))
_FEW_ROWS = 100  # converting these in vain costs less than scikit-learn's checks


@dataclass(frozen=True)
class Pairwise:
    """The dissimilarities ``d(i, j)`` of `n_objects` objects, computed when they are needed.

    `d` is called only with ``i < j``.
    """

    n_objects: int
    d: Callable[[int, int], float]


@dataclass(frozen=True)
class PairList:
    """The known dissimilarities: ``d[p]`` is that of the objects ``i[p]`` and ``j[p]``.

    All other pairs are unknown.
    """

    n_objects: int
    i: npt.ArrayLike
    j: npt.ArrayLike
    d: npt.ArrayLike


@dataclass(frozen=True)
class Partitions:
    """Several clusterings of the same objects, whose consensus EVCLUS fits.

    Each is n integer labels, with -1 for an object that it leaves out, or (n, K) memberships.
    """

    clusterings: Sequence[npt.ArrayLike]


def random_partners(
    n_objects: int, k: int, d: Callable[[int, int], float], seed: int = 0
) -> PairList:
    """The dissimilarities ``d(i, j)`` of each object to `k` random others, as k-EVCLUS uses."""
    return PairList(n_objects, *_core.random_partners(n_objects, k, d, seed))


def integers(values: npt.ArrayLike, name: str) -> Integers:
    array = np.asarray(values)
    if array.ndim != 1 or array.dtype.kind not in "iu":
        raise ValueError(f"{name} must be 1-D integers, but is {array.ndim}-D {array.dtype}")
    return np.ascontiguousarray(array, dtype=np.intp)


def labels(values: npt.ArrayLike, name: str) -> Integers:
    """Whole numbers of any type, as the library takes labels. NaN becomes -1."""
    array = np.asarray(values)
    if array.ndim != 1 or array.dtype.kind not in "iuf":
        raise ValueError(
            f"{name} must be 1-D integers, with -1 for none, but is {array.ndim}-D {array.dtype}."
            " pandas.factorize turns names into such numbers"
        )
    array = np.nan_to_num(array, nan=-1)
    if (bad := (array % 1 != 0) | (np.abs(array) >= 2**31)).any():
        raise ValueError(f"{name} has {array[bad][0]} in row {bad.argmax()}, which is no label")
    return np.ascontiguousarray(array, dtype=np.intc)


def vector(values: npt.ArrayLike, name: str) -> Floats:
    array = np.asarray(values, dtype=np.float64, order="C")
    if array.ndim != 1 or array.size == 0:
        raise ValueError(f"{name} must be 1-D and not empty, but has shape {array.shape}")
    return array


def matrix(values: npt.ArrayLike, name: str) -> Floats:
    array = np.asarray(values, dtype=np.float64)
    if array.ndim != 2:
        raise ValueError(f"{name} must be 2-D, but has shape {array.shape}")
    return array


def is_ready(X: Any) -> bool:
    """Whether X is an array that needs no conversion. scikit-learn takes 50 µs to say so."""
    return type(X) is np.ndarray and X.ndim == 2 and X.dtype in FLOAT_TYPES and X.size > 0


def quickly_converted(X: Any) -> Any:
    """A few rows of floats in a data frame or a list as an array, and anything else as it is."""
    if hasattr(X, "to_numpy") and len(X) <= _FEW_ROWS:
        values = X.to_numpy()
        return values if is_ready(values) else X
    if type(X) is list and len(X) <= _FEW_ROWS:
        values = np.asarray(X)
        return values if is_ready(values) and values.dtype == np.float64 else X
    return X


def array(X: Any) -> Any:
    """Rows of numbers as a dense or sparse array of floats, which is X itself if it is one."""
    X = quickly_converted(X)
    if is_ready(X):
        return X
    if isinstance(X, Pairwise | PairList | Partitions):
        raise ValueError(f"this needs a table of features, and not a {type(X).__name__}")
    if isinstance(X, np.matrix):  # which a sparse matrix's todense() gives
        X = np.asarray(X)
    if np.ma.isMaskedArray(X):
        X = np.ma.filled(X.astype(np.result_type(X, np.float32)), np.nan)
    # The library finds bad values as it reads them, and names their row and column.
    return check_array(X, accept_sparse=["csr", "csc"], dtype=FLOAT_TYPES, ensure_all_finite=False)


def table(X: Any) -> _core.Input:
    """Rows of numbers, which are read in place if they are floats."""
    X = array(X)
    if isinstance(X, np.ndarray):
        return _core.Input.dense(X if X.flags.aligned else X.copy())
    X = without_repeats(X)
    values, positions, starts = map(np.ascontiguousarray, (X.data, X.indices, X.indptr))
    return _core.Input.sparse(values, positions, starts, X.shape, X.format == "csr")


def condensed(values: Floats) -> _core.Input:
    return _core.Input.condensed(np.require(values, requirements=["C", "A"]))


def has_gaps(X: Any, rows: Any) -> bool:
    """Whether X is a data frame, in which NaN always marks a gap, and its `rows` have one."""
    return hasattr(X, "iloc") and bool(np.isnan(rows.min()))


def threads(n_threads: Any, objects: _core.Input | None = None) -> Any:
    """As the library counts them. A Python function is called only from the caller's thread."""
    if objects is not None and objects.calls_python:
        return 1
    if isinstance(n_threads, int | np.integer) and n_threads < 0:
        return max(joblib.cpu_count() + 1 + n_threads, 1)
    return 0 if n_threads is None else n_threads


def size_in_words(X: Any) -> str:
    """For a message on memory."""
    if isinstance(X, Pairwise | PairList):
        return f"{X.n_objects:,} objects"
    if isinstance(X, Partitions):
        return f"{len(X.clusterings)} clusterings"
    shape = X.shape if hasattr(X, "shape") else (len(X),)
    cells = " x ".join(f"{length:,}" for length in shape)
    return f"an input of {cells}, which takes {8e-9 * math.prod(shape):.3g} GB as dense float64"


def objects(X: Any, metric: Metric) -> tuple[_core.Input, list[Any] | None]:
    """Any X but a matrix of pairs, and for a callable metric, the objects."""
    if isinstance(X, Pairwise):
        return _core.Input.function(X.d, X.n_objects, None), None
    if isinstance(X, PairList):
        i, j, d = integers(X.i, "i"), integers(X.j, "j"), vector(X.d, "d")
        return _core.Input.listed(X.n_objects, i, j, d), None
    if isinstance(X, Partitions):
        each = [
            (labels if np.asarray(one).ndim == 1 else matrix)(one, f"clustering {c}")
            for c, one in enumerate(X.clusterings)
        ]
        return _core.Input.clusterings(each), None
    if callable(metric):
        items = items_of(X)
        return _core.Input.function(
            lambda i, j: metric(items[i], items[j]), len(items), None
        ), items
    return table(X), None


def items_of(X: Any) -> list[Any]:
    """What a callable metric is given: the rows of a table, or the members of any sequence."""
    if sparse.issparse(X):
        X = X.tocsr()
    return list(X.to_numpy() if hasattr(X, "to_numpy") else X)


def without_repeats(X: Any) -> Any:
    if not X.has_canonical_format:
        X = X.copy()
        X.sum_duplicates()
    return X
