"""Indices that compare or judge partitions."""

from typing import Any

import numpy as np
import numpy.typing as npt

from . import _core, _inputs, _metrics, _pairs
from ._credal import CredalPartition
from ._inputs import Integers, Metric, matrix


def adjusted_rand_index(a: npt.ArrayLike, b: npt.ArrayLike) -> float:
    """How well two labellings agree: 1 if they are the same partition, and about 0 by chance."""
    return _core.adjusted_rand_index(_numbered(a), _numbered(b))


def credal_rand_index(a: CredalPartition, b: CredalPartition | npt.ArrayLike) -> float:
    """One minus the mean conflict between what two partitions say of a pair. `b` may be labels.

    Ignorance conflicts with nothing, so read it together with the nonspecificity.
    """
    other = b._native if isinstance(b, CredalPartition) else _numbered(b)
    return _core.credal_rand_index(a._native, other)


def partition_coefficient(memberships: npt.ArrayLike) -> float:
    """The mean sum of a row's squares: 1 if crisp, and 1/K if uniform."""
    return _core.partition_coefficient(matrix(memberships, "memberships"))


def partition_entropy(memberships: npt.ArrayLike) -> float:
    """The mean entropy of a row: 0 if crisp, and ln K if uniform."""
    return _core.partition_entropy(matrix(memberships, "memberships"))


def xie_beni(
    X: Any,
    memberships: npt.ArrayLike,
    centers: npt.ArrayLike,
    *,
    allow_missing: bool = False,
    n_threads: int = 0,
) -> float:
    """The clusters' Euclidean spread over the least gap between two centres. Lower is better."""
    u, z = matrix(memberships, "memberships"), matrix(centers, "centers")
    return _core.xie_beni(_inputs.table(X), u, z, allow_missing, _inputs.threads(n_threads))


def _judged(
    X: Any,
    verdicts: Any,
    metric: Metric,
    allow_missing: bool,
    max_objects: int,
    seed: int,
    n_threads: int,
) -> tuple[_core.Input, Any, _core.Validity]:
    """The arguments of the library's silhouettes. `verdicts` are labels or memberships."""
    if isinstance(metric, str) and _metrics.is_borrowed(metric):
        rows = _inputs.array(X)
        if len(verdicts) == rows.shape[0] > max_objects:  # it measures all pairs of what it gets
            sample = np.random.default_rng(seed).choice(len(verdicts), max_objects, replace=False)
            rows, verdicts = rows[sample], verdicts[sample]
        objects = _metrics.BorrowedMetric(metric, rows).among_own(allow_missing)
    else:
        objects = _pairs.objects(X, metric)[0]
    name, n_threads = _metrics.library_name(metric), _inputs.threads(n_threads, objects)
    return objects, verdicts, _core.Validity(name, allow_missing, max_objects, seed, n_threads)


def silhouette(
    X: Any,
    labels: npt.ArrayLike,
    *,
    metric: Metric = "euclidean",
    allow_missing: bool = False,
    max_objects: int = 5000,
    random_state: int = 0,
    n_threads: int = 0,
) -> float:
    """The mean silhouette width, from -1 to 1. Higher is better.

    X and `metric` are as for `EVCLUS`. Above `max_objects`, it is that of a sample. In a
    graph of neighbours, objects are as far apart as the shortest path between them is long.
    """
    how = (metric, allow_missing, max_objects, random_state, n_threads)
    return _core.silhouette(*_judged(X, _numbered(labels), *how))


def fuzzy_silhouette(
    X: Any,
    memberships: npt.ArrayLike,
    *,
    metric: Metric = "euclidean",
    allow_missing: bool = False,
    max_objects: int = 5000,
    random_state: int = 0,
    n_threads: int = 0,
) -> float:
    """`silhouette`, with each object weighted by the gap between its two largest memberships."""
    how = (metric, allow_missing, max_objects, random_state, n_threads)
    return _core.fuzzy_silhouette(*_judged(X, matrix(memberships, "memberships"), *how))


def _numbered(labels: npt.ArrayLike) -> Integers:
    array = np.asarray(labels)
    if array.ndim != 1:
        raise ValueError(f"labels must be 1-D, but have shape {array.shape}")
    if array.dtype == np.intc:
        return array
    return np.unique(array, return_inverse=True)[1].astype(np.intc)
