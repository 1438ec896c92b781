"""A default scan on real data: the K that it chooses, the ARI there, and its cost in default fits.

    real_scan.py FOLDER

FOLDER holds the sets as NAME.npz, with a table X and its labels y. The fits that a scan is compared
with have the true K.
"""

import sys
import timeit
import warnings
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.metrics import adjusted_rand_score

from real_c_means import fit_time, load
from soft_cluster import EVCLUS, FuzzyCMeans, scan_clusters


def measure(method: Any, paths: list[Path]) -> None:
    print(f"\n{method.__name__:30} true K  chosen     ARI seconds    fits  runners-up")
    rows = []
    for path in paths:
        x, labels, k = load(path)
        model = method(k, random_state=0)
        scan = scan_clusters(model, x)
        ari = adjusted_rand_score(labels, scan.best.labels_)
        seconds = timeit.timeit(partial(scan_clusters, model, x), number=1)
        fits = seconds / fit_time(model, x)
        rows.append((ari, not k / 2 <= scan.recommended <= 2 * k, seconds, fits))
        figures = f"{k:7}{scan.recommended:8}{ari:8.3f}{seconds:8.2f}{fits:8.1f}"
        print(f"  {path.stem:28}{figures}  {scan.runners_up}")
    aris, misses, times, costs = np.transpose(rows)
    print(f"  mean ARI {aris.mean():.3f}; K is off by over a factor of 2 on {misses.mean():.0%}")
    print(f"  {np.exp(np.log(costs).mean()):.1f} fits in the geometric mean")
    print(f"  the longest took {times.max():.2f} s")


def main(folder: str) -> None:
    warnings.simplefilter("ignore")
    for method in (EVCLUS, FuzzyCMeans):
        measure(method, sorted(Path(folder).glob("*.npz")))


if __name__ == "__main__":
    main(*sys.argv[1:])
