"""Evidential clustering and fuzzy c-means, as scikit-learn estimators."""

from ._base import NotFittedError, SoftClusterer
from ._c_means import FuzzyCMeans, Weight
from ._core import version as __version__
from ._credal import CredalPartition
from ._evclus import EVCLUS, ShepardDiagram
from ._files import load
from ._indices import (
    adjusted_rand_index,
    credal_rand_index,
    fuzzy_silhouette,
    partition_coefficient,
    partition_entropy,
    silhouette,
    xie_beni,
)
from ._inputs import PairList, Pairwise, Partitions, random_partners
from ._plot import plot
from ._progress import Progress
from ._scan import ClusterScan, ScanRow, scan_clusters

__all__ = [
    "EVCLUS",
    "ClusterScan",
    "CredalPartition",
    "FuzzyCMeans",
    "NotFittedError",
    "PairList",
    "Pairwise",
    "Partitions",
    "Progress",
    "ScanRow",
    "ShepardDiagram",
    "SoftClusterer",
    "Weight",
    "__version__",
    "adjusted_rand_index",
    "credal_rand_index",
    "fuzzy_silhouette",
    "load",
    "partition_coefficient",
    "partition_entropy",
    "plot",
    "random_partners",
    "scan_clusters",
    "silhouette",
    "xie_beni",
]
