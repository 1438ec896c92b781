"""Each parameter reaches the library, and each result comes back."""

import pickle
from typing import Any

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist, pdist, squareform
from sklearn.base import clone

from soft_cluster import EVCLUS, CredalPartition, Partitions, compat


def fit(X: Any, **parameters: Any) -> EVCLUS:
    return EVCLUS(**{"random_state": 0, **parameters}).fit(X)


@pytest.mark.parametrize("metric", ["euclidean", "manhattan", "cosine"])
def test_the_stress_is_the_published_one(X: Any, metric: str) -> None:
    ev = fit(X, metric=metric, scaling="max")
    d = pdist(X, metric.replace("manhattan", "cityblock"))
    singletons = ev.masses_[:, :3]
    kappa = np.outer(1 - ev.ignorance(), 1 - ev.ignorance()) - singletons @ singletons.T
    errors = squareform(kappa, checks=False) - d / d.max()
    assert_allclose(ev.stress_, (errors**2).sum() / ((d / d.max()) ** 2).sum(), rtol=1e-4)
    assert_allclose(ev.betp(), singletons + ev.ignorance()[:, None] / 3)


def test_scalings(X: Any) -> None:
    chosen = fit(X)
    assert_array_equal(fit(X, scaling=chosen.scaling_, d0=chosen.d0_).labels_, chosen.labels_)
    gaussian = fit(X, scaling="gaussian", d0=7)
    assert (gaussian.scaling_, gaussian.d0_) == ("gaussian", 7)
    assert fit(X, scaling="gaussian").d0_ == pytest.approx(np.quantile(pdist(X), 0.9))
    with pytest.raises(ValueError, match="d0"):
        fit(X, d0=7)
    with pytest.raises(ValueError, match="automatic"):
        fit(X, scaling="min")


def test_focal_sets(X: Any) -> None:
    def extra(**parameters: Any) -> list[tuple[int, ...]]:
        return fit(X, **parameters).partition().focal_sets[4:]

    assert extra() == []
    assert extra(focal_sets="pairs") == [(0, 1), (0, 2), (1, 2)]
    assert extra(focal_sets=[(2, 1)], empty_set=True) == [(), (1, 2)]
    assert extra(focal_sets="full") == [(), (0, 1), (0, 2), (1, 2)]
    line = fit(np.arange(90.0)[:, None], focal_sets="neighbouring_pairs")
    assert sorted(line.partition().focal_sets[4:]) == [(0, 1), (1, 2)]


def test_a_start_and_landmarks(X: Any, truth: Any) -> None:
    start = 0.1 + 0.6 * np.eye(4)[2 - truth]
    assert_array_equal(fit(X, init_masses=start).labels_, 2 - truth)
    ev = fit(X.repeat(5, axis=0), coverage="landmarks", n_landmarks=150)
    assert ev.stress_is_estimate_ and not fit(X).stress_is_estimate_


def test_links(X: Any) -> None:
    for a, b in [(0, 1), (0, 2), (1, 2)]:
        together = np.column_stack([40 * a + np.arange(20), 40 * b + np.arange(20)])
        ev = fit(X, n_clusters=2, must_link=together, cannot_link=[(40 * a, 40 * (3 - a - b))])
        assert ev.labels_[40 * a + 39] == ev.labels_[40 * b + 39]
        assert ev.n_broken_links_ == 0 and not ev.collapsed_
    with pytest.raises(ValueError, match="objects 0 and 2"):
        fit(X, must_link=[(0, 1), (1, 2)], cannot_link=[(0, 2)])


def test_outliers(X: Any) -> None:
    X[5, 0] = 9999
    ev = fit(X)
    partition = pickle.loads(pickle.dumps(ev.partition()))
    assert ev.outliers_.tolist() == partition.outliers().tolist() == [5]
    assert_array_equal(partition.typicality(), ev.typicality_)
    assert_allclose(ev.score_samples(X[:2] + [[0], [500]]), [1, 0], atol=0.01)


def test_known_labels(X: Any, truth: Any) -> None:
    known = np.full(len(X), -1)
    known[[0, 80]] = 2, 0
    assert_array_equal(EVCLUS().fit_predict(X, known_labels=known), 2 - truth)
    with_gaps = np.where(known < 0, np.nan, known)
    assert_array_equal(EVCLUS().fit_transform(X, known_labels=with_gaps).argmax(axis=1), 2 - truth)
    for bad, cause in [
        (known[1:], "119 labels for 120"),
        (known + 1, "row 0 is 3"),
        (known / 4, "0.5 in row 0"),
        (known.astype(str), "factorize"),
    ]:
        with pytest.raises(ValueError, match=cause):
            EVCLUS().fit(X, known_labels=bad)


def test_the_consensus_of_clusterings(truth: Any) -> None:
    other = 7 * (2 - truth)
    other[0] = 0
    ev = fit(Partitions([truth, other, np.eye(3)[truth]]))
    assert_array_equal(ev.labels_, truth)
    assert ev.memberships_.max(axis=1).argmin() == 0
    with pytest.raises(ValueError, match="119 objects"):
        fit(Partitions([truth, truth[1:]]))


def test_representatives(X: Any, truth: Any) -> None:
    ev = pickle.loads(pickle.dumps(fit(X)))
    assert truth[ev.representatives(2)].tolist() == [[0, 0], [1, 1], [2, 2]]


def test_the_shepard_diagram(X: Any) -> None:
    ev = fit(X, scaling="max")
    pairs = ev.shepard(X, 200)
    assert_allclose(pairs.dissimilarity, cdist(X, X)[pairs.i, pairs.j])
    assert_allclose(pairs.scaled, pairs.dissimilarity / pdist(X).max())
    assert_allclose(pairs.conflict[0], ev.partition().conflict(pairs.i[0], pairs.j[0]))


def test_new_objects(X: Any, truth: Any) -> None:
    ev = fit(X[::2])
    assert_array_equal(ev.predict(X[1::2]), truth[1::2])
    placed = ev.extend_dissimilarities(cdist(X[1::2], X[::2]))
    assert_allclose(placed.masses, ev.extend(X[1::2]).masses, atol=1e-4)


def test_the_credal_partition() -> None:
    sets = [(0,), (1,), (2,), (0, 1, 2), (), (0, 1)]
    masses = [[0.5, 0, 0, 0.3, 0, 0.2], [0, 0, 0.2, 0, 0.8, 0], [0, 0, 0.4, 0, 0, 0.6]]
    credal = pickle.loads(pickle.dumps(CredalPartition(masses, 3, sets)))
    assert credal.focal_sets == sets
    assert_allclose(credal.ignorance(), [0.3, 0, 0])
    assert_allclose(credal.empty_mass(), [0, 0.8, 0])
    assert_allclose(credal.belief({1, 0}), [0.7, 0, 0.6])
    assert_allclose(credal.belief()[0], [0.5, 0, 0])
    assert_allclose(credal.plausibility([2]), [0.3, 0.2, 0.4])
    assert_allclose(credal.plausibility()[0], [1, 0.5, 0.3])
    assert_allclose(credal.pignistic()[0], [0.7, 0.2, 0.1])
    assert_allclose(credal.nonspecificity()[1], 0.8)
    assert_allclose(credal.conflict(0, 2), 0.28)
    assert credal.labels().tolist() == [0, 2, 2]
    assert credal.outliers().tolist() == [1]
    assert [each.tolist() for each in credal.lower_approximations()] == [[0], [], []]
    assert [each.tolist() for each in credal.upper_approximations()] == [[0, 2], [2], []]
    with pytest.raises(ValueError, match="sum to 1"):
        CredalPartition([[1, 1, 1]], 2)


@pytest.mark.parametrize("kind", [EVCLUS, compat.EVCLUS])
def test_as_the_package_soft_clustering(X: Any, kind: Any) -> None:
    ev = kind(3, 200, 3, 1e-6, "euclidean", 0)
    for result in (ev.betp, ev.ignorance, ev.predict, ev.predict_proba):
        with pytest.raises(RuntimeError, match="not fitted"):
            result()
    ev.fit(X)
    assert ev.predict() is ev.labels_ and ev.predict_proba() is ev.memberships_
    assert ev.centers_ is None
    for bad in ({"n_clusters": 0}, {"max_iter": 0}, {"n_init": 0}, {"metric": "other"}):
        with pytest.raises(ValueError, match=next(iter(bad))):
            kind(**bad) if kind is compat.EVCLUS else kind(**bad).fit(X)


def test_where_that_package_and_scikit_learn_differ(X: Any) -> None:
    ev = clone(compat.EVCLUS(k=2, random_state=0))
    assert ev.masses_ is None
    assert_array_equal(ev.fit_predict(X), fit(X, n_clusters=2).memberships_)
