"""Choosing the number of clusters."""

from dataclasses import dataclass
from typing import Any, Generic, NamedTuple, TypeVar

from sklearn.base import clone

from ._base import SoftClusterer

Estimator = TypeVar("Estimator", bound=SoftClusterer)


class ScanRow(NamedTuple):
    """How good the fit with one K is. ``pandas.DataFrame(scan.rows)`` makes a table of them."""

    n_clusters: int
    objective: float
    partition_coefficient: float
    partition_entropy: float
    xie_beni: float | None
    silhouette: float
    fuzzy_silhouette: float
    collapsed: bool


@dataclass(frozen=True)
class ClusterScan(Generic[Estimator]):
    """What `scan_clusters` found."""

    rows: list[ScanRow]
    """In order of K."""
    recommended: int
    """The best K."""
    best: Estimator
    """Fitted with that K."""


def scan_clusters(prototype: Estimator, X: Any, k_min: int, k_max: int) -> ClusterScan[Estimator]:
    """Fit X with the parameters of `prototype` for each K from `k_min` to `k_max`."""
    best: Estimator = clone(prototype)
    best.observer = prototype.observer  # not the copy that clone makes of an object
    found = best._scan(X, k_min, k_max)
    best.n_clusters = found["recommended"]
    return ClusterScan([ScanRow(*row) for row in found.pop("rows")], best=best, **found)
