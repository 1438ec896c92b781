"""A default c-means fit on real data: its ARI, and its speed against one run of k-means.

    real_c_means.py FOLDER [quality|speed]

FOLDER holds the sets as NAME.npz, with a table X and its labels y. FAISS_PYTHON may name a Python
that has FAISS.
"""

import os
import subprocess
import sys
import time
import timeit
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score
from threadpoolctl import threadpool_limits

from contenders import Array, Labels
from soft_cluster import FuzzyCMeans

SEEDS = range(5)
LEAST_ROWS = 1000  # below this, the time is mostly Python's


def load(path: Path) -> tuple[Array, Labels, int]:
    with np.load(path) as file:
        return file["X"].astype(np.float64), file["y"], int(file["y"].max()) + 1


def quality(paths: list[Path]) -> None:
    print(f"\nMean ARI of {len(SEEDS)} seeds\n{'':30}    ours k-means best of 10       m")
    rows = []
    for path in paths:
        x, labels, k = load(path)
        ours = [FuzzyCMeans(k, random_state=seed).fit(x) for seed in SEEDS]
        peers = ([KMeans(k, n_init=n, random_state=s).fit(x) for s in SEEDS] for n in (1, 10))
        scores = [
            np.mean([adjusted_rand_score(labels, fit.labels_) for fit in fits])
            for fits in (ours, *peers)
        ]
        rows.append(scores)
        m = np.median([fit.m_ or np.nan for fit in ours])
        note = "  collapsed" if any(fit.collapsed_ for fit in ours) else ""
        print(f"  {path.stem:28}{scores[0]:8.3f}{scores[1]:8.3f}{scores[2]:11.3f}{m:8.3f}{note}")
    print("  {:28}{:8.3f}{:8.3f}{:11.3f}".format("mean", *np.mean(rows, axis=0)))


def fit_time(model: Any, x: Array) -> float:
    return min(timeit.repeat(partial(model.fit, x), number=1, repeat=3))


def faiss_timer() -> Callable[[Path, int, int], float]:
    """It gives NaN without FAISS."""
    python = os.environ.get("FAISS_PYTHON")
    if python is None:
        return lambda *_: np.nan
    command = [python, str(Path(__file__).with_name("faiss_k_means.py"))]
    worker = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)

    def ask(path: Path, k: int, seed: int) -> float:
        assert worker.stdin is not None and worker.stdout is not None
        print(path, k, seed, file=worker.stdin, flush=True)
        seconds = float(worker.stdout.readline())
        time.sleep(0.2)  # its idle threads spin for a while, which would slow the next turn
        return seconds

    return ask


def speed(paths: list[Path]) -> None:
    print(f"\nThe peer's time over ours, each the median of {len(SEEDS)} seeds")
    print(f"{'':48}{'float64':>20}{'float32':>30}")
    print(f"{'':48}{'ours, ms':>10}{'k-means':>10}{'ours, ms':>10}{'k-means':>10}{'FAISS':>10}")
    faiss_time = faiss_timer()
    rows = []
    for path in paths:
        x, _, k = load(path)
        if len(x) < LEAST_ROWS:
            continue
        turns = []  # so that a slow spell of the machine hits all alike
        for seed in SEEDS:
            models = FuzzyCMeans(k, random_state=seed), KMeans(k, n_init=1, random_state=seed)
            times = [fit_time(model, each) for each in (x, x.astype("f4")) for model in models]
            turns.append([*times, faiss_time(path, k, seed)])
        own, peer, own_32, peer_32, faiss = np.median(turns, axis=0)
        rows.append([peer / own, peer_32 / own_32, faiss / own_32])
        name = f"{path.stem} {x.shape[0]} x {x.shape[1]}, K = {k}"
        print(
            f"  {name:46}{1e3 * own:10.2f}{peer / own:9.2f}x{1e3 * own_32:10.2f}"
            f"{peer_32 / own_32:9.2f}x{faiss / own_32:9.2f}x"
        )
    summaries = {"geometric mean": np.exp(np.log(rows).mean(axis=0)), "least": np.min(rows, axis=0)}
    for name, ratios in summaries.items():
        print("  {:46}{:19.2f}x{:19.2f}x{:9.2f}x".format(name, *ratios))


def main(folder: str, *parts: str) -> None:
    warnings.simplefilter("ignore")  # the table shows a collapse
    paths = sorted(Path(folder).glob("*.npz"))
    with threadpool_limits(1, user_api="blas"):  # k-means has its own threads, and is quicker so
        for part in parts or ("quality", "speed"):
            {"quality": quality, "speed": speed}[part](paths)


if __name__ == "__main__":
    main(*sys.argv[1:])
