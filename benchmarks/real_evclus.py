"""A default EVCLUS fit on real data, against what a user might pick instead.

    real_evclus.py FOLDER [quality|soft|known|novelty|peers]

FOLDER is as for real_c_means.py. Leiden and UMAP take part if they are installed.
"""

import sys
import warnings
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import numpy.typing as npt
from scipy.optimize import linear_sum_assignment
from sklearn.metrics import adjusted_rand_score, roc_auc_score
from sklearn.metrics.cluster import contingency_matrix
from sklearn.neighbors import LocalOutlierFactor
from sklearn.semi_supervised import LabelSpreading
from threadpoolctl import threadpool_limits

from contenders import Array, Labels, best_time, installed_peers, mixture_chances
from real_c_means import LEAST_ROWS, load
from soft_cluster import EVCLUS, FuzzyCMeans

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


def honesty(memberships: Array, truth: Labels) -> list[float]:
    """The skill, and the shares of rows that are sure and wrong, and sure and right."""
    right, sure = is_right(truth, memberships.argmax(axis=1)), memberships.max(axis=1) >= SURE
    return [skill(memberships, truth), float(np.mean(sure & ~right)), float(np.mean(sure & right))]


def quality(x: Array, truth: Labels, k: int) -> Figures:
    ev = EVCLUS(k, random_state=0).fit(x)
    wrong = ~is_right(truth, ev.labels_)
    return (
        adjusted_rand_score(truth, ev.labels_),
        *honesty(ev.memberships_, truth),
        roc_auc_score(wrong, ev.ignorance()) if np.sum(wrong) > 2 else np.nan,
        len(ev.outliers_) / len(x),
    )


def soft(x: Array, truth: Labels, k: int) -> Figures:
    c_means = FuzzyCMeans(k, random_state=0).fit(x).memberships_
    return *honesty(c_means, truth), *honesty(mixture_chances(x, k), truth)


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
        ours = EVCLUS(k - 1, random_state=0), FuzzyCMeans(k - 1, random_state=0)
        models = *ours, LocalOutlierFactor(novelty=True)
        is_familiar = truth[is_new] != c
        scores.append(
            [roc_auc_score(is_familiar, m.fit(seen).score_samples(x[is_new])) for m in models]
        )
    return list(np.mean(scores, axis=0))


def against(
    peers: Iterable[Callable[[Array, int], Labels]], x: Array, truth: Labels, k: int
) -> Figures:
    """Each peer's ARI, and then its time over ours."""
    own = (
        best_time(partial(EVCLUS(k, random_state=0).fit, x))[0] if len(x) >= LEAST_ROWS else np.nan
    )
    with threadpool_limits(
        1, user_api="blas"
    ):  # scikit-learn has its own threads, and is quicker so
        fits = [best_time(partial(peer, x, k)) for peer in peers]
    aris = [adjusted_rand_score(truth, labels) for _, labels in fits]
    return *aris, 1e3 * own, *(seconds / own for seconds, _ in fits)


class Part(NamedTuple):
    """One table. `measure` gives a set's scores and then its ratios, which these titles name."""

    measure: Callable[[Array, Labels, int], Figures]
    scores: Sequence[str]
    ratios: Sequence[str] = ()


def show(name: str, figures: Iterable[float]) -> None:
    print(f"  {name:28}" + "".join(f"{figure:14.3f}" for figure in figures).replace("nan", "   "))


def run_parts(parts: dict[str, Part], folder: str, *names: str) -> None:
    for name in names or parts:
        measure, scores, ratios = parts[name]
        print(f"\n{name:30}" + "".join(f"{title:>14}" for title in (*scores, *ratios)))
        rows = {}
        for path in sorted(Path(folder).glob("*.npz")):
            if (figures := measure(*load(path))) is not None:
                rows[path.stem] = figures
                show(path.stem, figures)
        for family in [*sorted({stem.split("-")[0] for stem in rows}), ""] if scores else []:
            own = [row[: len(scores)] for stem, row in rows.items() if stem.startswith(family)]
            show(f"mean of {len(own)} {family}", np.nanmean(own, axis=0))
        if ratios:
            logs = np.log([row[len(scores) :] for row in rows.values()])
            blanks = [np.nan] * len(scores)
            show("geometric mean", [*blanks, *np.exp(np.nanmean(logs, axis=0))])
            show("least", [*blanks, *np.exp(np.nanmin(logs, axis=0))])


def main(folder: str, *names: str) -> None:
    warnings.simplefilter("ignore")  # the peers warn of graphs that fall apart
    peers = installed_peers() if "peers" in names or not names else {}
    shares = ["sure, wrong", "sure, right"]
    parts = {
        "quality": Part(quality, ["ARI", "skill", *shares, "AUC", "outliers"]),
        "soft": Part(soft, ["c-means skill", *shares, "mixture skill", *shares]),
        "known": Part(known, ["with labels", "without", "spreading"]),
        "novelty": Part(novelty, ["EVCLUS", "c-means", "LOF"]),
        "peers": Part(partial(against, peers.values()), [*peers], ["ours, ms", *peers]),
    }
    run_parts(parts, folder, *names)


if __name__ == "__main__":
    main(*sys.argv[1:])
