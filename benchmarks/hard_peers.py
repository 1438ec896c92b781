"""Us against scikit-learn's clusterers, on many clusters, many features and curved shapes."""

from collections.abc import Callable
from typing import Any

import numpy as np
from sklearn.cluster import KMeans, SpectralClustering
from sklearn.datasets import make_circles, make_moons
from sklearn.metrics import adjusted_rand_score
from sklearn.mixture import GaussianMixture

from contenders import (
    Array,
    IterationTimer,
    Labels,
    Outcome,
    Task,
    best_time,
    hard_k_means,
    in_turns,
    per_iteration,
)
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
DRAWN_RANGES = [(10**4, 10**6), (64, 768), (50, 1000)]  # of n, d and K
MOST_PRODUCTS = 5e9  # n d K, so that k-means takes seconds
ITERATION_SHAPES = [(10**5, 64, 32), (20000, 768, 256)]


def embed(labels: Labels, d: int, rank: int, spread: float, random: np.random.Generator) -> Array:
    """Gaussians in `rank` dimensions, mapped at random into d, plus noise."""
    n, k = len(labels), labels.max() + 1
    hidden = random.normal(size=(k, rank))[labels] + spread * random.normal(size=(n, rank))
    mapped: Array = hidden @ random.normal(size=(rank, d)) / rank**0.5
    return mapped + 0.3 * random.normal(size=(n, d))


def embeddings(n: int, d: int, k: int) -> tuple[Array, Labels]:
    random = np.random.default_rng(100)
    labels = random.integers(k, size=n)
    return embed(labels, d, 24, 0.8, random), labels


def drawn_table(seed: int) -> tuple[str, Array, Labels]:
    """A random shape, filled with one of four kinds of clusters."""
    random = np.random.default_rng(seed)
    while True:
        n, d, k = (int(np.exp(random.uniform(*np.log(ends)))) for ends in DRAWN_RANGES)
        if n * d * k < MOST_PRODUCTS:
            break
    kind = ("embeddings", "round", "uneven", "unit rows")[seed % 4]
    odds = np.arange(3, k + 3) ** (-0.7 if kind == "uneven" else 0.0)
    labels = random.choice(k, n, p=odds / odds.sum())
    if kind == "round":
        centers = random.uniform(0.4, 2) * random.normal(size=(k, d))
        return kind, centers[labels] + random.normal(size=(n, d)), labels
    x = embed(labels, d, int(random.integers(12, 49)), random.uniform(0.4, 0.9), random)
    return kind, x / np.linalg.norm(x, axis=1)[:, None] if kind == "unit rows" else x, labels


def compare_fits(name: str, x: Array, labels: Labels, ours: Any, peer: Any) -> float:
    """Prints a row of the table, and returns the peer's time over ours."""
    own, theirs = best_time(lambda: ours.fit(x))[0], best_time(lambda: peer.fit(x))[0]
    found = (each.labels_ if hasattr(each, "labels_") else each.predict(x) for each in (ours, peer))
    own_ari, their_ari = (adjusted_rand_score(labels, each) for each in found)
    print(
        f"  {name:36}{1e3 * own:10.1f}{1e3 * theirs:10.1f}{theirs / own:7.2f}x"
        f"{own_ari:10.3f}{their_ari:7.3f}"
    )
    return theirs / own


def table(title: str, ratios: Callable[[], list[float]]) -> None:
    print(f"\n{title}\n{'':38}  ours, ms  peer, ms   ratio ARI: ours, peer")
    print(f"  {'geometric mean':56}{np.exp(np.log(ratios()).mean()):7.1f}x")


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


def against_k_means(kind: str, x: Array, labels: Labels) -> float:
    k = int(labels.max()) + 1
    ours, peer = FuzzyCMeans(k, random_state=0), KMeans(k, n_init=1, random_state=0)
    return compare_fits(f"{kind} {len(x)} x {x.shape[1]}, K = {k}", x, labels, ours, peer)


def wide() -> None:
    table(
        "A default c-means fit against one run of k-means",
        lambda: [against_k_means("embeddings", *embeddings(*shape)) for shape in WIDE_SHAPES],
    )


def wide_drawn() -> None:
    table(
        "The same on random shapes",
        lambda: [against_k_means(*drawn_table(seed)) for seed in range(1000, 1040)],
    )


def wide_iterations() -> None:
    def compare(x: Array, k: int, m: float) -> None:
        start = x[:k] + 0.01
        timer = IterationTimer()
        model = FuzzyCMeans(k, m=m, init_centers=start, max_iter=12, tol=0, observer=timer)

        def iterate(task: Task) -> Outcome:
            model.fit(task.x)
            return timer.seconds(), np.zeros(0)

        own, peer = in_turns(Task("iteration", x, k, start=start), iterate, hard_k_means)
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
