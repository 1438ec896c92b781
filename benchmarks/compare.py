"""Times us and the peers on the same data, and judges every result by the same formulas."""

import re
import subprocess
import sys
import timeit
import warnings
from collections.abc import Callable
from pathlib import Path

import numpy as np
from scipy.spatial.distance import cdist
from sklearn.metrics import adjusted_rand_score

import hard_peers
import soft_cluster
from contenders import (
    HAS_PYTHON_PACKAGE,
    Array,
    Contender,
    Labels,
    Task,
    fuzzy_peers,
    hard_k_means,
    has_r_package,
    in_turns,
    memberships,
    ours,
    python_package,
    r_package,
)

LARGE_SHAPES = [(10**6, 3, 4), (10**6, 8, 16), (10**5, 64, 32)]
SMALL_SHAPES = [(100, 2, 3), (150, 4, 3), (1000, 5, 5), (10**4, 11, 7)]


def blobs(n: int, d: int, k: int, gap: float = 6) -> tuple[Array, Labels]:
    """Unit blobs whose nearest two centres are `gap` apart, or 3 sqrt(d) if that is more."""
    random = np.random.default_rng(100)
    centers = random.normal(size=(k, d))
    centers *= max(gap, 3 * d**0.5) / np.sort(cdist(centers, centers), axis=None)[k]
    labels = random.integers(k, size=n)
    return centers[labels] + random.normal(size=(n, d)), labels


def public_sets(program: str) -> dict[str, tuple[Array, Labels]]:
    cache = (Path(program).parent.parent / "CMakeCache.txt").read_text()
    folder = Path(re.findall("SOFT_CLUSTERING_DATA_DIR:PATH=(.*)", cache)[0])
    sets = {}
    for path in sorted(folder.glob("features/*.csv")):
        table = np.genfromtxt(path, delimiter=",", skip_header=1)
        table = table[~np.isnan(table).any(axis=1)]
        if path.stem != "butterfly":  # it has no labels
            sets[path.stem] = table[:, :-1], table[:, -1].astype(np.int64)
    for path in sorted(folder.glob("dissimilarities/*.labels.csv")):
        name = path.name.removesuffix(".labels.csv")
        square = np.loadtxt(path.with_name(f"{name}.csv"), delimiter=",")
        sets[name] = square, np.loadtxt(path, dtype=np.int64)
    return sets


def iterations() -> None:
    for n, d, k in LARGE_SHAPES:
        x, labels = blobs(n, d, k)
        # Centres that all start in one blob keep every tool busy for many iterations.
        task = Task("iteration", x, k, start=x[labels == 0][:k])
        own, hard = in_turns(task, ours, hard_k_means)
        print(f"\nOne c-means iteration, {n} x {d}, K = {k}\n  {'ours':22}{1e3 * own:10.2f} ms")
        fuzzy = {name: peer(task)[0] for name, peer in fuzzy_peers().items()}
        for name, seconds in {"scikit-learn k-means": hard, **fuzzy}.items():
            print(f"  {name:22}{1e3 * seconds:10.2f} ms {seconds / own:7.1f}x")


def c_means_fits(shapes: list[tuple[int, int, int]]) -> None:
    for n, d, k in shapes:
        x, labels = blobs(n, d, k)
        print(f"\nA default c-means fit, {n} x {d}, K = {k}")
        own = 0.0
        for name, contender in {"ours": ours, **fuzzy_peers()}.items():
            seconds, result = contender(Task("fcm", x, k))
            own = own or seconds
            centers = result.reshape(d, k).T
            u = memberships(x, centers)
            objective = (u**2 * cdist(x, centers, "sqeuclidean")).sum()
            print(
                f"  {name:22}{1e3 * seconds:10.3f} ms {seconds / own:7.1f}x  objective"
                f" {objective:.8g}  ARI {adjusted_rand_score(labels, u.argmax(axis=1)):.3f}"
            )


def evaluations() -> None:
    for n in (2000, 5000):
        x, labels = blobs(n, 2, 4)
        own, peer = in_turns(Task("evaluation", x, 4), ours, python_package)
        fit, masses = ours(Task("evclus", x, 4))
        print(
            f"\nn = {n}, K = 4: our EVCLUS iteration {1e3 * own:.3f} ms, one evaluation of"
            f" soft-clustering {1e3 * peer:.1f} ms, {peer / own:.0f}x\n"
            f"  our whole default fit: {1e3 * fit:.1f} ms, {fit / peer:.2f} of its evaluations,"
            f" ARI {ari_of_masses(masses, labels):.3f}"
        )


def small_evclus_fits(peers: dict[str, Contender]) -> None:
    for n, d, k in SMALL_SHAPES[:3]:
        x, labels = blobs(n, d, k)
        print(f"\nA default EVCLUS fit, {n} x {d}, K = {k}")
        own = 0.0
        for name, contender in {"ours": ours, **peers}.items():
            seconds, masses = contender(Task("evclus", x, k))
            own = own or seconds
            print(
                f"  {name:22}{1e3 * seconds:10.3f} ms {seconds / own:7.1f}x"
                f"  ARI {ari_of_masses(masses, labels):.3f}"
            )


def ari_of_masses(masses: Array, labels: Labels) -> float:
    singletons = masses.reshape(-1, len(labels))[: labels.max() + 1]
    return float(adjusted_rand_score(labels, singletons.argmax(axis=0)))


def stress_with_empty_set(masses: Array, d: Array, d0: float) -> float:
    m = masses.reshape(-1, len(d)).T
    disjoint = 1 - np.eye(m.shape[1])
    disjoint[-2, :] = disjoint[:, -2] = 0
    disjoint[-1, :] = disjoint[:, -1] = 1
    delta = 1 - 0.05 ** ((d / d0) ** 2)
    return float((np.triu(m @ disjoint @ m.T - delta, 1) ** 2).sum() / (delta**2).sum() * 2)


def evclus_fits(sets: dict[str, tuple[Array, Labels]]) -> None:
    print("\nA whole EVCLUS fit with R's default focal sets and d0")
    print(f"{'':16} ours, ms    R, ms   ratio  our stress over R's   ARI: ours, R")
    ratios = []
    for name, (x, labels) in sets.items():
        if len(x) > 900:
            continue
        d = x if x.shape[0] == x.shape[1] else cdist(x, x)
        task = Task("evclus", x, int(labels.max()) + 1, float(np.quantile(d[d > 0], 0.9)))
        (own, masses), (peer, theirs) = ours(task), r_package(task)
        stress, their_stress = (stress_with_empty_set(m, d, task.d0) for m in (masses, theirs))
        ratios.append(peer / own)
        print(
            f"{name:16}{1e3 * own:9.2f}{1e3 * peer:9.0f}{peer / own:7.0f}x"
            f"{100 * (stress / their_stress - 1):+20.3f}%"
            f"{ari_of_masses(masses, labels):10.3f}{ari_of_masses(theirs, labels):7.3f}"
        )
    if ratios:
        print(f"{'geometric mean':34}{np.exp(np.log(ratios).mean()):7.0f}x")


def large_evclus_fit() -> None:
    x, labels = blobs(10**4, 2, 4)
    (own, masses), (peer, theirs) = (run(Task("kevclus", x, 4)) for run in (ours, r_package))
    print(
        f"\nA default EVCLUS fit, n = 10000: ours {1e3 * own:.1f} ms,"
        f" ARI {ari_of_masses(masses, labels):.4f}; R with k = 100 {1e3 * peer:.0f} ms,"
        f" ARI {ari_of_masses(theirs, labels):.4f}; {peer / own:.0f}x"
    )


def binding(program: str) -> None:
    def compare(method: str, n: int, d: int, k: int) -> None:
        i, j = np.ogrid[:n, :d]  # the table of one_fit.cpp
        x = 2.0 * (i % k >> j & 1) + ((7919 * i + 104729 * j) % 1000003) ** 2 % 1000003 / 1000003
        estimator = getattr(soft_cluster, method)
        timer = timeit.Timer(lambda: estimator(k, random_state=0).fit(x))
        native = python = np.inf
        for _ in range(5):
            command = [program, "one-fit", method, str(n), str(d), str(k)]
            native = min(native, float(subprocess.check_output(command)))
            python = min(python, *timer.repeat(max(2, int(0.3 / native)), 1))
        print(
            f"  {f'{method} {n} x {d}, K = {k}':36}{1e3 * native:10.3f}{1e3 * python:12.3f}"
            f"{1e6 * (python - native):+10.0f} µs{100 * (python / native - 1):+7.1f}%"
        )

    print(f"\n{'A default fit, from C++ and from Python':41}C++, ms  Python, ms")
    for method, large in (("FuzzyCMeans", 10**6), ("EVCLUS", 10**5)):
        compare(method, 30, 2, 3)
        compare(method, large, 8, 8)


def main(program: str, choice: str) -> None:
    """`choice` is empty for all parts, or a list such as `:iterations,small`."""
    warnings.filterwarnings("ignore", module="sklearn")  # of graphs in pieces, and of short runs
    has_evclust = has_r_package("evclust")
    parts: dict[str, tuple[bool, Callable[[], None]]] = {
        "iterations": (True, iterations),
        "small": (True, lambda: c_means_fits(SMALL_SHAPES)),
        "large": (True, lambda: c_means_fits(LARGE_SHAPES)),
        "wide": (True, hard_peers.wide),
        "wide-drawn": (True, hard_peers.wide_drawn),
        "wide-iterations": (True, hard_peers.wide_iterations),
        "elliptic": (True, hard_peers.elliptic),
        "spectral": (True, hard_peers.spectral),
        "binding": (True, lambda: binding(program)),
        "evaluations": (HAS_PYTHON_PACKAGE, evaluations),
        "small-evclus": (
            HAS_PYTHON_PACKAGE and has_evclust,
            lambda: small_evclus_fits({"soft-clustering": python_package, "R evclust": r_package}),
        ),
        "evclus": (has_evclust, lambda: evclus_fits(public_sets(program))),
        "kevclus": (has_evclust, large_evclus_fit),
    }
    for name in choice[1:].split(",") if choice else parts:
        installed, run = parts[name]
        if installed:
            run()
        else:
            print(f"\nSkipped {name}: its peer is not installed")


if __name__ == "__main__":
    main(*sys.argv[1:])
