"""A default EVCLUS fit on sparse rows, and on graphs of near neighbours.

    sparse_evclus.py FOLDER [speed|memory|copies|graphs|million]

FOLDER has real/, as for real_c_means.py, and sparse/ with NAME.npz and NAME.labels.csv. Leiden is
run if igraph is installed.
"""

import multiprocessing
import pickle
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse
from scipy.spatial import KDTree
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.metrics import adjusted_rand_score
from sklearn.metrics.pairwise import cosine_distances
from sklearn.neighbors import kneighbors_graph

from contenders import Labels, leiden
from real_c_means import load
from real_evclus import show
from soft_cluster import EVCLUS

Rows = Iterator[tuple[str, list[float]]]
NEIGHBOURS = 15


def counts(n: int, d: int, k: int = 10) -> tuple[Any, Labels]:
    """50 words in each row. A quarter follow Zipf's law over all words, the rest over a topic's."""
    generator = np.random.default_rng(0)
    truth = generator.integers(k, size=n)
    rows = np.arange(n).repeat(50)
    ranks = (10 * (1 + d / 10) ** generator.random(len(rows)) - 10).astype(int)
    words = (ranks + (generator.random(len(rows)) < 0.75) * (1 + truth[rows]) * (d // (k + 1))) % d
    return sparse.csr_array((np.ones(len(rows)), (rows, words)), (n, d)), truth


def texts(folder: Path) -> Iterator[tuple[str, Any, Labels]]:
    """As tf-idf."""
    for path in sorted((folder / "sparse").glob("*.npz")):
        truth = np.loadtxt(path.with_suffix(".labels.csv"), dtype=int)
        yield path.stem, TfidfTransformer().fit_transform(sparse.load_npz(path)), truth


def fitted(x: Any, truth: Labels, metric: str) -> EVCLUS:
    return EVCLUS(int(truth.max()) + 1, metric=metric, random_state=0).fit(x)


def timed(x: Any, truth: Labels, metric: str, first: Callable[[Any], Any] | None = None) -> Any:
    """The seconds and the ARI."""
    start = time.perf_counter()
    labels = fitted(first(x) if first else x, truth, metric).labels_
    return time.perf_counter() - start, adjusted_rand_score(truth, labels)


def speed(folder: Path) -> Rows:
    for name, x, truth in [*texts(folder), ("20,000 x 50,000", *counts(20_000, 50_000))]:
        own, ari = timed(x, truth, "cosine")
        peer, peer_ari = timed(x, truth, "precomputed", cosine_distances)
        yield name, [own, peer, own / peer, ari, peer_ari]


def peak_gigabytes() -> float:
    """Linux only. getrusage would count the parent's peak too."""
    return int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]) * 1024e-9


def in_own_process(measure: Callable[[Any], list[float]], argument: Any) -> list[float]:
    """So that the peak of memory is that of one fit, with Python and the input."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(measure, argument).result()


def memory_of_rows(metric: str) -> list[float]:
    size = len(pickle.dumps(fitted(*counts(20_000, 50_000), metric)))
    return [peak_gigabytes(), 1e-6 * size]


def memory(folder: Path) -> Rows:
    for metric in ("cosine", "euclidean"):
        yield f"20,000 x 50,000, {metric}", in_own_process(memory_of_rows, metric)


def copies(folder: Path) -> Rows:
    for name, x, truth in [*texts(folder), ("3,000 x 5,000", *counts(3000, 5000))]:
        for metric in ("cosine", "euclidean"):
            own, dense = (fitted(rows, truth, metric) for rows in (x, x.toarray()))
            gap = np.abs(own.masses_ - dense.masses_).max()
            yield f"{name}, {metric}", [np.mean(own.labels_ == dense.labels_), gap]


def graphs(folder: Path) -> Rows:
    rows = []
    for path in sorted((folder / "real").glob("*.npz")):
        if path.name.startswith(("cells", "images")):
            x, truth, k = load(path)
            both = [kneighbors_graph(x, NEIGHBOURS, mode=m) for m in ("distance", "connectivity")]
            rows.append([timed(g, truth, "precomputed")[1] for g in both])
            rows[-1].append(
                adjusted_rand_score(truth, leiden(x, k)) if find_spec("igraph") else np.nan
            )
            yield path.stem, rows[-1]
    yield f"mean of {len(rows)}", list(np.mean(rows, axis=0))


def cost_of_graph(n: int) -> list[float]:
    """Of eight touching blobs at the corners of a cube."""
    generator = np.random.default_rng(0)
    truth = generator.integers(8, size=n)
    x = 5 * (truth[:, None] >> np.arange(3) & 1) + generator.normal(size=(n, 3))
    d, near = KDTree(x).query(x, NEIGHBOURS + 1, workers=-1)
    graph = sparse.csr_array((d.ravel(), near.ravel(), np.arange(n + 1) * (NEIGHBOURS + 1)))
    seconds, ari = timed(graph, truth, "precomputed")
    return [seconds, 1e6 * seconds / graph.nnz, peak_gigabytes(), ari]


def million(folder: Path) -> Rows:
    for n in (100_000, 300_000, 1_000_000):
        yield f"{n:,} objects", in_own_process(cost_of_graph, n)


PARTS: dict[str, tuple[Callable[[Path], Rows], list[str]]] = {
    "speed": (speed, ["ours, s", "matrix, s", "ours/matrix", "ARI", "matrix's ARI"]),
    "memory": (memory, ["peak, GB", "pickle, MB"]),
    "copies": (copies, ["same label", "gap in mass"]),
    "graphs": (graphs, ["distances", "unweighted", "Leiden"]),
    "million": (million, ["s", "µs an edge", "peak, GB", "ARI"]),
}


def main(folder: str, *parts: str) -> None:
    for part in parts or PARTS:
        measure, titles = PARTS[part]
        print(f"\n{part:30}" + "".join(f"{title:>14}" for title in titles))
        for name, figures in measure(Path(folder)):
            show(name, figures)


if __name__ == "__main__":
    main(*sys.argv[1:])
