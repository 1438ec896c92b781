"""A default EVCLUS fit on real data, against what a user might pick instead.

    real_evclus.py FOLDER [quality|known|novelty|speed]

FOLDER is as for real_c_means.py. UMAP is timed if it is installed.
"""

import sys
import timeit
import warnings
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
import numpy.typing as npt
from scipy.optimize import linear_sum_assignment
from sklearn.cluster import KMeans, SpectralClustering
from sklearn.metrics import adjusted_rand_score, roc_auc_score
from sklearn.metrics.cluster import contingency_matrix
from sklearn.neighbors import LocalOutlierFactor
from sklearn.pipeline import make_pipeline
from sklearn.semi_supervised import LabelSpreading

from contenders import Array, Labels
from real_c_means import LEAST_ROWS, fit_time, load
from soft_cluster import EVCLUS

Figures = Sequence[Any] | None  # None for a set that does not take part
SURE = 0.9


def is_right(truth: Labels, found: Labels) -> npt.NDArray[np.bool_]:
    """Under the best matching of clusters to classes."""
    classes, clusters = linear_sum_assignment(contingency_matrix(truth, found), maximize=True)
    class_of = np.full(found.max() + 1, -1)
    class_of[np.unique(found)[clusters]] = np.unique(truth)[classes]
    return np.asarray(class_of[found] == truth)


def skill(memberships: Array, truth: Labels) -> float:
    """The Brier skill of the chances that two objects are together: 0 for a constant, 1 at best."""
    ours, true = memberships, np.eye(truth.max() + 1)[truth]
    own, both, share = (
        np.sum((a.T @ b) ** 2) / len(truth) ** 2
        for a, b in [(ours, ours), (ours, true), (true, true)]
    )
    return float(1 - (own - 2 * both + share) / (share * (1 - share)))


def quality(x: Array, truth: Labels, k: int) -> Figures:
    ev = EVCLUS(k, random_state=0).fit(x)
    right, sure = is_right(truth, ev.labels_), ev.memberships_.max(axis=1) >= SURE
    return (
        adjusted_rand_score(truth, ev.labels_),
        skill(ev.memberships_, truth),
        np.mean(sure & ~right),
        np.mean(sure & right),
        roc_auc_score(~right, ev.ignorance()) if np.sum(~right) > 2 else np.nan,
        len(ev.outliers_) / len(x),
    )


def known(x: Array, truth: Labels, k: int) -> Figures:
    """The accuracy on the other rows, with five known rows in each class."""
    if len(x) < 200:
        return None
    random, given = np.random.default_rng(0), np.full(len(x), -1)
    for c in range(k):
        given[random.permutation(np.flatnonzero(truth == c))[:5]] = c
    ev, rest = EVCLUS(k, random_state=0), given < 0
    return (
        np.mean((ev.fit(x, known_labels=given).labels_ == truth)[rest]),
        np.mean(is_right(truth[rest], ev.fit(x).labels_[rest])),
        np.mean((LabelSpreading("knn", n_neighbors=10).fit(x, given).transduction_ == truth)[rest]),
    )


def novelty(x: Array, truth: Labels, k: int) -> Figures:
    """The AUC for a class that the fit never saw, among every third row, for each class in turn."""
    if k < 5:
        return None
    is_new, scores = np.arange(len(x)) % 3 == 0, []
    for c in np.unique(truth[is_new]):
        seen = x[~is_new & (truth != c)]
        models = EVCLUS(k - 1, random_state=0), LocalOutlierFactor(novelty=True)
        is_familiar = truth[is_new] != c
        scores.append(
            [roc_auc_score(is_familiar, m.fit(seen).score_samples(x[is_new])) for m in models]
        )
    return list(np.mean(scores, axis=0))


def umap_time(x: Array, k: int) -> float:
    if find_spec("umap") is None:
        return np.nan
    from umap import UMAP

    UMAP().fit(x[:100])  # it compiles itself in its first call
    both = make_pipeline(UMAP(n_components=10, min_dist=0), KMeans(k, n_init=1))
    return timeit.timeit(partial(both.fit, x), number=1)


def speed(x: Array, truth: Labels, k: int) -> Figures:
    if len(x) < LEAST_ROWS:
        return None
    own = fit_time(EVCLUS(k, random_state=0), x)
    spectral = SpectralClustering(k, affinity="nearest_neighbors", random_state=0)
    return 1e3 * own, fit_time(spectral, x) / own, umap_time(x, k) / own


PARTS: dict[str, tuple[Callable[[Array, Labels, int], Figures], list[str]]] = {
    "quality": (quality, ["ARI", "skill", "sure, wrong", "sure, right", "AUC", "outliers"]),
    "known": (known, ["with labels", "without", "spreading"]),
    "novelty": (novelty, ["ours", "LOF"]),
    "speed": (speed, ["ours, ms", "spectral/ours", "UMAP/ours"]),
}


def show(name: str, figures: Iterable[float]) -> None:
    print(f"  {name:28}" + "".join(f"{figure:14.3f}" for figure in figures))


def main(folder: str, *parts: str) -> None:
    warnings.simplefilter("ignore")  # the peers warn of graphs that fall apart
    for part in parts or PARTS:
        measure, titles = PARTS[part]
        print(f"\n{part:30}" + "".join(f"{title:>14}" for title in titles))
        rows = {}
        for path in sorted(Path(folder).glob("*.npz")):
            if (figures := measure(*load(path))) is not None:
                rows[path.stem] = figures
                show(path.stem, figures)
        if part == "speed":
            show("geometric mean", np.exp(np.log(list(rows.values())).mean(axis=0)))
            show("least", np.min(list(rows.values()), axis=0))
            continue
        for family in [*sorted({name.split("-")[0] for name in rows}), ""]:
            own = [figures for name, figures in rows.items() if name.startswith(family)]
            show(f"mean of {len(own)} {family}", np.nanmean(own, axis=0))


if __name__ == "__main__":
    main(*sys.argv[1:])
