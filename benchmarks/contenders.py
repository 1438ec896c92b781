"""What a user might pick instead. Each takes a table and K, and gives labels."""

import time
from collections.abc import Callable
from importlib.util import find_spec
from typing import Any, TypeVar

import numpy as np
import numpy.typing as npt
from sklearn.cluster import KMeans, SpectralClustering
from sklearn.decomposition import PCA
from sklearn.mixture import GaussianMixture
from sklearn.neighbors import kneighbors_graph

Array = npt.NDArray[np.floating[Any]]
Labels = npt.NDArray[np.integer[Any]]
Result = TypeVar("Result")


def best_time(work: Callable[[], Result]) -> tuple[float, Result]:
    """The best seconds of the runs that start within 0.3 s, and the last result."""
    best, begin = np.inf, time.perf_counter()
    while True:
        start = time.perf_counter()
        result = work()
        best = min(best, time.perf_counter() - start)
        if time.perf_counter() - begin > 0.3:
            return best, result


def k_means(x: Array, k: int) -> Labels:
    return np.asarray(KMeans(k, n_init=10, random_state=0).fit_predict(x))


def mixture_chances(x: Array, k: int) -> Array:
    """With a shared covariance, on 20 principal components."""
    scores = PCA(min(20, *x.shape), random_state=0).fit_transform(x)
    mixture = GaussianMixture(k, covariance_type="tied", random_state=0)
    return np.asarray(mixture.fit(scores).predict_proba(scores))


def mixture(x: Array, k: int) -> Labels:
    return np.asarray(mixture_chances(x, k).argmax(axis=1))


def spectral(x: Array, k: int) -> Labels:
    model = SpectralClustering(k, affinity="nearest_neighbors", random_state=0)
    return np.asarray(model.fit_predict(x))


def leiden(x: Array, k: int) -> Labels:
    """On 15 neighbours. Bisection finds the resolution that comes nearest to K communities."""
    import random

    import igraph

    random.seed(0)  # igraph draws from it
    graph = igraph.Graph(len(x), np.transpose(kneighbors_graph(x, 15).nonzero()))
    low, high, tried = 1e-4, 100.0, []
    for _ in range(12):
        resolution = (low * high) ** 0.5
        tried.append(graph.community_leiden("modularity", resolution=resolution))
        if len(tried[-1]) == k:
            break
        low, high = (resolution, high) if len(tried[-1]) < k else (low, resolution)
    return np.array(min(tried, key=lambda found: abs(len(found) - k)).membership)


def umap_k_means(x: Array, k: int) -> Labels:
    """In ten dimensions. A seed would hold UMAP to one thread."""
    from umap import UMAP

    return k_means(UMAP(n_components=10, min_dist=0).fit_transform(x), k)


def installed_peers() -> dict[str, Callable[[Array, int], Labels]]:
    peers = {"k-means": k_means, "mixture": mixture, "spectral": spectral}
    if find_spec("igraph"):
        peers["Leiden"] = leiden
    if find_spec("umap"):
        peers["UMAP"] = umap_k_means
        for n in (100, 5000):  # it compiles itself in its first calls
            umap_k_means(np.random.default_rng(0).random((n, 20)), 2)
    return dict(peers)
