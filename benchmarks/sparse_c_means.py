"""A default c-means fit on sparse rows, against one run of k-means.

    sparse_c_means.py FOLDER [speed|memory|copies]

FOLDER is as for sparse_evclus.py.
"""

import sys
import warnings
from collections.abc import Callable
from pathlib import Path

import numpy as np
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score
from threadpoolctl import threadpool_limits

from real_c_means import SEEDS, fit_time
from real_evclus import show
from soft_cluster import FuzzyCMeans
from sparse_evclus import Rows, counts, in_own_process, peak_gigabytes, texts

METRICS = ("euclidean", "cosine")


def speed(folder: Path) -> Rows:
    """The median time and the mean ARI over the seeds."""
    for name, x, truth in [*texts(folder), ("20,000 x 50,000", *counts(20_000, 50_000))]:
        x.indices, x.indptr = x.indices.astype(np.int32), x.indptr.astype(np.int32)  # for k-means
        x.sum_duplicates()
        k, times, scores = int(truth.max()) + 1, [], []
        for seed in SEEDS:  # in turns, so that a slow spell of the machine hits all alike
            models = [FuzzyCMeans(k, metric=metric, random_state=seed) for metric in METRICS]
            models.append(KMeans(k, n_init=1, random_state=seed))
            times.append([fit_time(model, x) for model in models])
            scores.append([adjusted_rand_score(truth, model.labels_) for model in models])
        seconds, ari = np.median(times, axis=0), np.mean(scores, axis=0)
        for m, metric in enumerate(METRICS):
            figures = [seconds[m], seconds[-1], seconds[m] / seconds[-1], ari[m], ari[-1]]
            yield f"{name}, {metric}", figures


def memory_of_rows(metric: str) -> list[float]:
    FuzzyCMeans(10, metric=metric, random_state=0).fit(counts(20_000, 50_000)[0])
    return [peak_gigabytes()]


def memory(folder: Path) -> Rows:
    for metric in METRICS:
        yield f"20,000 x 50,000, {metric}", in_own_process(memory_of_rows, metric)


def copies(folder: Path) -> Rows:
    for name, x, truth in [*texts(folder), ("3,000 x 5,000", *counts(3000, 5000))]:
        for metric in METRICS:
            model = FuzzyCMeans(int(truth.max()) + 1, metric=metric, random_state=0)
            own, dense = (model.fit(rows).memberships_ for rows in (x, x.toarray()))
            yield f"{name}, {metric}", [np.abs(own - dense).max()]


PARTS: dict[str, tuple[Callable[[Path], Rows], list[str]]] = {
    "speed": (speed, ["ours, s", "k-means, s", "ours/k-means", "ARI", "k-means' ARI"]),
    "memory": (memory, ["peak, GB"]),
    "copies": (copies, ["largest gap"]),
}


def main(folder: str, *parts: str) -> None:
    warnings.simplefilter("ignore")
    for part in parts or PARTS:
        measure, titles = PARTS[part]
        print(f"\n{part:30}" + "".join(f"{title:>14}" for title in titles))
        with threadpool_limits(1, user_api="blas"):  # k-means has its own threads
            for name, figures in measure(Path(folder)):
                show(name, figures)


if __name__ == "__main__":
    main(*sys.argv[1:])
