"""Us against scikit-learn's clusterers, on many clusters, many features and curved shapes."""

from collections.abc import Callable
from typing import Any

import numpy as np
from sklearn.cluster import KMeans, SpectralClustering
from sklearn.datasets import make_circles, make_moons
from sklearn.metrics import adjusted_rand_score
from sklearn.mixture import GaussianMixture

from contenders import Array, IterationTimer, Labels, Task, best_time, hard_k_means, per_iteration
from soft_cluster import EVCLUS, FuzzyCMeans

SPECTRAL_SHAPES = [(1000, 3), (3000, 25), (3000, 100), (10**4, 10), (10**4, 200), (20000, 50)]
ELLIPTIC_SHAPES = [(10**4, 4, 3), (10**5, 8, 8), (10**5, 32, 16), (10**4, 100, 10)]
WIDE_SHAPES = [
    (10**4, 96, 50),
    (10**4, 384, 150),
    (10**4, 64, 1000),
    (10**4, 320, 1000),
    (20000, 768, 256),
    (30000, 80, 600),
    (40000, 128, 1000),
    (10**5, 200, 100),
    (10**6, 64, 64),
]
ITERATION_SHAPES = [(10**5, 64, 32), (20000, 768, 256)]


def embeddings(n: int, d: int, k: int) -> tuple[Array, Labels]:
    """K Gaussians in 24 dimensions, mapped at random into d, plus noise."""
    random = np.random.default_rng(100)
    labels = random.integers(k, size=n)
    hidden = random.normal(size=(k, 24))[labels] + 0.8 * random.normal(size=(n, 24))
    mapped = hidden @ random.normal(size=(24, d)) / 24**0.5
    return mapped + 0.3 * random.normal(size=(n, d)), labels


def compare_fits(name: str, x: Array, labels: Labels, ours: Any, peer: Any) -> float:
    """Prints a row of the table, and returns the peer's time over ours."""
    own, theirs = best_time(lambda: ours.fit(x))[0], best_time(lambda: peer.fit(x))[0]
    found = (each.labels_ if hasattr(each, "labels_") else each.predict(x) for each in (ours, peer))
    own_ari, their_ari = (adjusted_rand_score(labels, each) for each in found)
    print(
        f"  {name:32}{1e3 * own:10.1f}{1e3 * theirs:10.1f}{theirs / own:7.2f}x"
        f"{own_ari:10.3f}{their_ari:7.3f}"
    )
    return theirs / own


def table(title: str, ratios: Callable[[], list[float]]) -> None:
    print(f"\n{title}\n{'':34}  ours, ms  peer, ms   ratio ARI: ours, peer")
    print(f"  {'geometric mean':52}{np.exp(np.log(ratios()).mean()):7.1f}x")


def spectral() -> None:
    def compare(name: str, x: Array, labels: Labels) -> float:
        k = int(labels.max()) + 1
        peer = SpectralClustering(k, affinity="nearest_neighbors", random_state=0, n_jobs=-1)
        title = f"{name} {len(x)} x {x.shape[1]}, K = {k}"
        return compare_fits(title, x, labels, EVCLUS(k, random_state=0), peer)

    cases = [("Gaussians", *embeddings(n, 64, k)) for n, k in SPECTRAL_SHAPES]
    for n in (1000, 20000):
        cases.append(("moons", *make_moons(n, noise=0.07, random_state=0)))
        cases.append(("rings", *make_circles(n, noise=0.05, factor=0.5, random_state=0)))
    table(
        "A default EVCLUS fit against spectral clustering on nearest neighbours",
        lambda: [compare(*case) for case in cases],
    )


def wide() -> None:
    def compare(n: int, d: int, k: int) -> float:
        ours, peer = FuzzyCMeans(k, random_state=0), KMeans(k, n_init=1, random_state=0)
        return compare_fits(f"{n} x {d}, K = {k}", *embeddings(n, d, k), ours, peer)

    table(
        "A default c-means fit against one run of k-means",
        lambda: [compare(*shape) for shape in WIDE_SHAPES],
    )


def wide_iterations() -> None:
    def compare(x: Array, k: int, m: float) -> None:
        start = x[:k] + 0.01
        timer = IterationTimer()
        FuzzyCMeans(k, m=m, init_centers=start, max_iter=12, tol=0, observer=timer).fit(x)
        own, peer = timer.seconds(), hard_k_means(Task("iteration", x, k, start=start))[0]
        name = f"{len(x)} x {x.shape[1]}, K = {k}, m = {m:.2f}, {x.dtype}"
        print(f"  {name:44}{1e3 * own:10.2f}{1e3 * peer:10.2f}{peer / own:7.2f}x")

    print("\nAn iteration under the weight that the default chooses, against one of k-means")
    print(f"{'':46}  ours, ms  peer, ms   ratio")
    for n, d, k in ITERATION_SHAPES:
        x = embeddings(n, d, k)[0]
        m = FuzzyCMeans(k, random_state=0).fit(x).m_
        assert m is not None
        compare(x, k, m)
        compare(x.astype(np.float32), k, m)


def elliptic() -> None:
    def compare(n: int, d: int, k: int) -> None:
        x = embeddings(n, d, k)[0]
        default = FuzzyCMeans(k, metric="elliptic", random_state=0).fit(x)
        timer = IterationTimer()
        start = default.cluster_centers_
        default.set_params(m=default.m_, init_centers=start, max_iter=20, tol=0, observer=timer)
        default.fit(x)
        mixture = GaussianMixture(k, tol=0, init_params="random", means_init=start, random_state=0)
        own = timer.seconds()
        peer = per_iteration(lambda count: mixture.set_params(max_iter=count).fit(x))[0]
        print(f"  {f'{n} x {d}, K = {k}':32}{1e3 * own:10.2f}{1e3 * peer:10.2f}{peer / own:7.1f}x")

    def compare_whole(n: int, d: int, k: int) -> float:
        ours = FuzzyCMeans(k, metric="elliptic", random_state=0)
        peer = GaussianMixture(k, random_state=0)
        return compare_fits(f"{n} x {d}, K = {k}", *embeddings(n, d, k), ours, peer)

    table(
        "A default elliptic fit against a Gaussian mixture with full covariances",
        lambda: [compare_whole(*shape) for shape in ELLIPTIC_SHAPES],
    )
    print("\nAn elliptic iteration against one of a Gaussian mixture with full covariances")
    print(f"{'':34}  ours, ms  peer, ms   ratio")
    for shape in ELLIPTIC_SHAPES:
        compare(*shape)
