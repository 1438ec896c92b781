"""A default c-means fit against one run of k-means, on larger tables than the real sets.

A table is K Gaussians in 24 dimensions, mapped at random into d, plus noise.
"""

from functools import partial

import numpy as np
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score
from threadpoolctl import threadpool_limits

from contenders import best_time
from real_evclus import show
from soft_cluster import FuzzyCMeans

SHAPES = [
    (10**4, 384, 150),
    (10**4, 64, 1000),
    (20000, 768, 256),
    (40000, 128, 1000),
    (10**6, 64, 64),
]

print(f"{'n x d, K':30}{'ours, s':>14}{'k-means/ours':>14}{'our ARI':>14}{'its ARI':>14}")
for n, d, k in SHAPES:
    random = np.random.default_rng(100)
    truth = random.integers(k, size=n)
    hidden = random.normal(size=(k, 24))[truth] + 0.8 * random.normal(size=(n, 24))
    x = hidden @ random.normal(size=(24, d)) / 24**0.5 + 0.3 * random.normal(size=(n, d))
    models = FuzzyCMeans(k, random_state=0), KMeans(k, n_init=1, random_state=0)
    with threadpool_limits(1, user_api="blas"):
        own, peer = (best_time(partial(model.fit, x))[0] for model in models)
    aris = [adjusted_rand_score(truth, model.labels_) for model in models]
    show(f"{n} x {d}, {k}", [own, peer / own, *aris])
