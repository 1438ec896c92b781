"""Choosing the number of clusters."""

from dataclasses import dataclass
from typing import Any, Generic, NamedTuple, TypeVar

from sklearn.base import clone
from sklearn.pipeline import Pipeline

from ._base import SoftClusterer

Estimator = TypeVar("Estimator", bound=SoftClusterer | Pipeline)


class ScanRow(NamedTuple):
    """How good the fit with one K is. ``pandas.DataFrame(scan.rows)`` makes a table of them."""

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
    """For EVCLUS: how well the graph of neighbours falls into K groups. Near 1, it does not."""
    has_stray_cluster: bool
    """Whether some cluster is only a few far outliers."""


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


def scan_clusters(
    prototype: Estimator,
    X: Any,
    k_min: int = 2,
    k_max: int | None = None,
    *,
    k_limit: int | None = None,
) -> ClusterScan[Estimator]:
    """Fit X with the parameters of `prototype` for each K from `k_min` to `k_max`.

    With `k_limit`, or without `k_max`, the range grows until the best K is well inside it. It
    ends at the number of objects. In a pipeline, the earlier steps are fitted once, and the last
    one is scanned.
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
