"""Choosing the number of clusters."""

from dataclasses import dataclass
from typing import Any, Generic, NamedTuple, TypeVar

from sklearn.base import clone
from sklearn.pipeline import Pipeline

from ._base import SoftClusterer

Estimator = TypeVar("Estimator", bound=SoftClusterer | Pipeline)


class ScanRow(NamedTuple):
    """How good one K is. ``pandas.DataFrame(scan.rows)`` makes a table of them.

    All but `score`, `separation` and `agreement` describe a fit, and are NaN, None or False
    without one.
    """

    n_clusters: int
    objective: float
    """For EVCLUS this is the stress, which does not compare across K."""
    partition_coefficient: float
    partition_entropy: float
    xie_beni: float | None
    silhouette: float
    fuzzy_silhouette: float
    collapsed: bool
    score: float
    """What ranks the rows. Higher is better."""
    separation: float | None
    """How many times worse the objects part into one more cluster. Near 1, K means nothing."""
    has_stray_cluster: bool
    """Whether some cluster is only a few far outliers."""
    agreement: float
    """The adjusted Rand index of k-means and a clustering of the graph of neighbours."""
    is_fitted: bool
    """Whether the estimator was fitted with this K."""


@dataclass(frozen=True)
class ClusterScan(Generic[Estimator]):
    """What `scan_clusters` found."""

    rows: list[ScanRow]
    """In order of K."""
    recommended: int
    """The best K."""
    best: Estimator
    """Fitted with that K."""
    has_structure: bool
    """False if the objects are no more clumped than evenly spread ones. Then no K means much."""
    at_edge: bool
    """Whether a wider range may have a better K."""
    runners_up: list[int]
    """Up to three other K that score nearly as high, the best first."""


def scan_clusters(
    prototype: Estimator,
    X: Any,
    k_min: int = 2,
    k_max: int | None = None,
    *,
    k_limit: int | None = None,
) -> ClusterScan[Estimator]:
    """Score each K from `k_min` on, and fit X with the best and the parameters of `prototype`.

    With `k_max` alone, the range ends there and every K is fitted. Otherwise it goes on to
    `k_limit`, or to 50, if X has structure and enough objects. In a pipeline, the earlier steps
    are fitted once, and the last one is scanned.
    """
    best: Estimator = clone(prototype)
    given, last = prototype, best
    while isinstance(given, Pipeline) and isinstance(last, Pipeline):
        if len(last) > 1:
            earlier = last[:-1]
            X = earlier.fit_transform(X)
            last.steps[:-1] = earlier.steps  # which are copies if the pipeline has a memory
        given, last = given[-1], last[-1]
    if not isinstance(last, SoftClusterer):
        raise TypeError(f"a scan needs EVCLUS or FuzzyCMeans, and not {type(last).__name__}")
    last.observer = given.observer  # not the copy that clone makes of an object
    found = last._scan(X, {"k_min": k_min, "k_max": k_max, "k_limit": k_limit})
    last.n_clusters = found["recommended"]
    del found["best"]
    return ClusterScan([ScanRow(*row) for row in found.pop("rows")], best=best, **found)
