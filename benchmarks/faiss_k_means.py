"""One run of FAISS's k-means for each request, in an environment of its own.

It reads lines of `FILE K SEED`, where FILE holds a table X, and answers each with the best of
three times in seconds. Beside FAISS, scikit-learn's k-means runs several times slower.
"""

import sys
import timeit
from functools import partial

import faiss
import numpy as np
import numpy.typing as npt


def cluster(x: npt.NDArray[np.float32], k: int, seed: int) -> None:
    """FAISS's defaults, and then the labels, which every other tool's fit gives too."""
    model = faiss.Kmeans(x.shape[1], k, seed=seed, min_points_per_centroid=1)
    model.train(x)
    model.assign(x)


for line in sys.stdin:
    path, k, seed = line.rsplit(maxsplit=2)
    table = np.ascontiguousarray(np.load(path)["X"], np.float32)
    run = partial(cluster, table, int(k), int(seed))
    print(min(timeit.repeat(run, number=1, repeat=3)), flush=True)
