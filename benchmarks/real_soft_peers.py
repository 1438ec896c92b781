"""Against other programs for the same two methods, on real data.

    real_soft_peers.py FOLDER [c_means|evclus|elliptic]

FOLDER is as for real_c_means.py. It needs scikit-fuzzy, and R with e1071 and evclust.
"""

import subprocess
import sys
import tempfile
import warnings
from functools import partial
from pathlib import Path

import numpy as np
from scipy.spatial.distance import pdist, squareform
from sklearn.metrics import adjusted_rand_score
from sklearn.mixture import GaussianMixture

from contenders import Array, Labels, best_time
from real_c_means import LEAST_ROWS
from real_evclus import Figures, Part, run_parts
from soft_cluster import EVCLUS, FuzzyCMeans


def in_r(package: str, x: Array, k: int, d0: float = 0) -> tuple[float, Array]:
    """The seconds of a fit, and its memberships or masses."""
    with tempfile.TemporaryDirectory() as folder:
        x.T.tofile(f"{folder}/x")
        script, size = Path(__file__).with_name("peers.R"), map(str, (*x.shape, k, d0))
        seconds = float(subprocess.check_output(["Rscript", script, package, folder, *size]))
        return seconds, np.fromfile(f"{folder}/result").reshape(-1, len(x)).T


def c_means(x: Array, truth: Labels, k: int) -> Figures:
    """Default fits. scikit-fuzzy has no default stop rule, so it gets a loose one."""
    import skfuzzy

    if len(x) < LEAST_ROWS:
        return None
    fits = [
        best_time(lambda: FuzzyCMeans(k, random_state=0).fit(x).memberships_),
        best_time(lambda: skfuzzy.cmeans(x.T, k, 2, 0.005, 1000, seed=0)[1].T),
        in_r("e1071", x, k),
    ]
    aris = [adjusted_rand_score(truth, u.argmax(axis=1)) for _, u in fits]
    return *aris, *(seconds / fits[0][0] for seconds, _ in fits[1:])


def evclus(x: Array, truth: Labels, k: int) -> Figures:
    """The same stress, with R's default focal sets and d0. Large sets are left out."""
    if len(x) > 250:
        return None
    d0 = float(np.quantile(pdist(x), 0.9))
    model = EVCLUS(k, scaling="gaussian", d0=d0, empty_set=True, random_state=0)
    own, (peer, masses) = best_time(partial(model.fit, x))[0], in_r("evclust", x, k, d0)
    disjoint = 1 - np.eye(k + 2)  # R's columns are the empty set, the clusters and Ω
    disjoint[-1, :] = disjoint[:, -1] = 0
    disjoint[0, :] = disjoint[:, 0] = 1
    delta = 1 - 0.05 ** ((pdist(x) / d0) ** 2)
    conflict = squareform(masses @ disjoint @ masses.T, checks=False)
    return model.stress_ * np.sum(delta**2) / np.sum((conflict - delta) ** 2), peer / own


def elliptic(x: Array, truth: Labels, k: int) -> Figures:
    """Against a Gaussian mixture with full covariances, where there are rows enough for those."""
    if len(x) < max(LEAST_ROWS, 2 * k * x.shape[1]):
        return None
    models = FuzzyCMeans(k, metric="elliptic", random_state=0), GaussianMixture(k, random_state=0)
    fits = [best_time(partial(model.fit_predict, x)) for model in models]
    return *(adjusted_rand_score(truth, labels) for _, labels in fits), fits[1][0] / fits[0][0]


PARTS = {
    "c_means": Part(c_means, ["our ARI", "scikit-fuzzy", "e1071"], ["scikit-fuzzy", "e1071"]),
    "evclus": Part(evclus, [], ["stress, ours/R", "time, R/ours"]),
    "elliptic": Part(elliptic, ["our ARI", "mixture"], ["mixture"]),
}

if __name__ == "__main__":
    warnings.simplefilter("ignore")
    run_parts(PARTS, *sys.argv[1:])
