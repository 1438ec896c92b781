"""Each parameter reaches the library, and each result comes back."""

import gc
import pickle
from typing import Any

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.spatial.distance import cdist

from soft_cluster import FuzzyCMeans, NotFittedError, load


class Cube:
    def value(self, u: float) -> float:
        return u**3

    def derivative(self, u: float) -> float:
        return 3 * u**2


def fit(X: Any, **parameters: Any) -> FuzzyCMeans:
    return FuzzyCMeans(**{"random_state": 0, **parameters}).fit(X)


@pytest.mark.parametrize("metric", ["sqeuclidean", "cosine", "correlation"])
def test_against_the_textbook(X: Any, metric: str) -> None:
    fcm = fit(X, m=3, metric=metric.removeprefix("sq"))
    d = cdist(X, fcm.cluster_centers_, metric)
    u = d**-0.5 / (d**-0.5).sum(axis=1, keepdims=True)
    assert_allclose(fcm.distances(X), d, atol=1e-9)
    assert_allclose(fcm.memberships_, u, atol=1e-7)
    assert_allclose([fcm.objective_, fcm.objective(X)], (u**3 * d).sum())
    assert (fcm.m_, fcm.beta_, fcm.covariances_, fcm.noise_) == (3, None, None, None)


@pytest.mark.parametrize("weight", [f"g{number}" for number in range(1, 8)])
def test_every_weight(X: Any, truth: Any, weight: str) -> None:
    fcm = fit(X, weight=weight)
    assert_array_equal(fcm.labels_, truth)
    assert_array_equal(fcm.predict_proba(X), fcm.memberships_)
    assert (fcm.objective_ == fit(X).objective_) == (weight == "g1")


def test_a_weight_s_parameter(X: Any) -> None:
    assert fit(X, weight="g6", beta=0.25).beta_ == 0.25
    with pytest.raises(ValueError, match="beta to g6 and g7"):
        fit(X, beta=0.25)


def test_one_s_own_weight(X: Any, tmp_path: Any) -> None:
    fcm = fit(X, weight=Cube())
    assert_allclose(fcm.memberships_, fit(X, m=3).memberships_, atol=1e-6)
    assert_array_equal(pickle.loads(pickle.dumps(fcm)).predict_proba(X), fcm.memberships_)
    with pytest.raises(ValueError, match="weight"):
        fcm.save(tmp_path / "model.json")
    assert not (tmp_path / "model.json").exists()
    with pytest.raises(ValueError, match="value and derivative"):
        fit(X, weight=3)


def test_elliptic(X: Any, truth: Any) -> None:
    covariances = fit(X, metric="elliptic").covariances_
    assert covariances is not None
    assert_allclose(covariances, [np.cov(X[truth == k].T, ddof=0) for k in range(3)], atol=0.1)
    wider = fit(X, metric="elliptic", ridge=1).covariances_
    assert wider is not None
    within = np.mean(covariances, axis=0).diagonal()  # of which the ridge adds d = 4 times as much
    assert_allclose(np.mean(wider, axis=0).diagonal(), 5 * within, rtol=0.15)


def test_correlation_with_gaps(truth: Any) -> None:
    random = np.random.default_rng(0)
    shapes = np.sin(np.arange(12) / 2 + 2 * truth[:, None]) + random.normal(0, 0.1, (120, 12))
    levels, heights = random.uniform(1, 9, (2, 120, 1))
    table = pd.DataFrame(levels + heights * shapes).mask(random.random(shapes.shape) < 0.1)
    fcm = fit(table, metric="correlation")
    assert_array_equal(fcm.labels_, truth)
    assert_allclose(fcm.predict_proba(3 * table - 7), fcm.memberships_, atol=1e-9)


def test_outliers_and_noise(X: Any) -> None:
    X[5, 0] = 9999
    assert fit(X).outliers_.tolist() == [5]
    assert fit(X, set_aside_outliers=False).outliers_.size == 0
    fcm = fit(X, noise_distance=6)
    assert fcm.noise_ is not None and np.flatnonzero(fcm.noise_ > 0.9).tolist() == [5]
    assert_array_equal(fcm.predict_noise(X), fcm.noise_)


def test_typicality(X: Any, tmp_path: Any) -> None:
    X[5, 0] = 9999
    fcm = fit(X)
    assert np.flatnonzero(fcm.typicality_ < 0.5).tolist() == fcm.set_aside_.tolist() == [5]
    assert_allclose(fcm.score_samples(X[:2] + [[0], [500]]), [1, 0], atol=0.01)
    fcm.save(tmp_path / "model.json")
    for same in fcm, load(tmp_path / "model.json"), pickle.loads(pickle.dumps(fcm)):
        assert_array_equal(same.score_samples(X), fcm.typicality_)
    with pytest.raises(ValueError, match="made from centres"):
        FuzzyCMeans.from_centers(fcm.cluster_centers_).score_samples(X)


@pytest.mark.parametrize("metric", ["euclidean", "cosine"])
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_sparse_rows(truth: Any, metric: str, dtype: Any, tmp_path: Any) -> None:
    random = np.random.default_rng(0)
    rows = np.arange(len(truth)).repeat(20)
    columns = 1000 * truth[rows] + random.integers(30, size=len(rows))
    words = sparse.csr_array((np.ones(len(rows), dtype), (rows, columns)), (len(truth), 3000))
    fcm = fit(words, metric=metric)
    assert_array_equal(fcm.labels_, truth)
    assert_array_equal(fit(words.toarray(), metric=metric).memberships_, fcm.memberships_)
    fcm.save(tmp_path / "model.json")
    assert_allclose(load(tmp_path / "model.json").predict_proba(words), fcm.memberships_, atol=1e-4)
    assert_array_equal(pickle.loads(pickle.dumps(fcm)).score_samples(words), fcm.typicality_)
    expected = cdist(words.toarray(), fcm.cluster_centers_, metric.replace("eu", "sqeu"))
    assert_allclose(fcm.distances(words.tocsc()), expected, rtol=1e-5)


def test_the_order_of_clusters(X: Any, truth: Any) -> None:
    assert_array_equal(fit(X, init_centers=X[[80, 40, 0]].tolist()).labels_, 2 - truth)
    assert (np.diff(fit(X, order="centers").cluster_centers_[:, 0]) > 0).all()


def test_sample_weights_count_as_rows(X: Any) -> None:
    counts = np.arange(len(X)) % 3
    weighted = FuzzyCMeans(init_centers=X[::40], tol=1e-14).fit(X, sample_weight=counts)
    repeated = fit(X.repeat(counts, axis=0), init_centers=X[::40], tol=1e-14)
    assert_allclose(weighted.cluster_centers_, repeated.cluster_centers_, atol=1e-6)


def test_in_blocks(X: Any) -> None:
    fcm = fit(X)
    centers = fcm.cluster_centers_
    assert_allclose(fcm.fit_in_blocks(X).cluster_centers_, centers)
    with pytest.raises(NotFittedError, match="in blocks"):
        fcm.predict()


def test_results_outlive_their_estimator(X: Any) -> None:
    memberships = fit(X).memberships_
    expected = memberships.copy()
    gc.collect()
    fit(X[::-1])
    assert_array_equal(memberships, expected)


def test_seeds(X: Any) -> None:
    for make in (np.random.default_rng, np.random.RandomState):
        seeds = [fit(X, random_state=make(seed)).seed_ for seed in (1, 1, 2)]
        assert seeds[0] == seeds[1] != seeds[2]
    assert fit(X, random_state=np.int64(7)).seed_ == 7


def test_a_model_from_given_centres(X: Any, tmp_path: Any) -> None:
    fcm = FuzzyCMeans.from_centers([[0], [10]], weight="g6", beta=0.5)
    assert_allclose(fcm.predict_proba([[2], [4.5]]), [[1.0, 0.0], [0.797030, 0.202970]], atol=1e-6)
    assert_array_equal(FuzzyCMeans.from_centers([[0], [8]]).predict_proba([[0]]), [[1, 0]])

    table = pd.DataFrame(X, columns=list("abcd"))
    given = FuzzyCMeans.from_centers(table[::40], m=3, metric="cosine")
    given.save(tmp_path / "model.json")
    inverse = cdist(X + 0.1, X[::40], "cosine") ** -0.5
    for copy in (given, load(tmp_path / "model.json"), pickle.loads(pickle.dumps(given))):
        assert_allclose(copy.predict_proba(table + 0.1), inverse / inverse.sum(axis=1)[:, None])
        assert copy.feature_names_in_.tolist() == list("abcd")
    with pytest.raises(ValueError, match="not finite"):
        FuzzyCMeans.from_centers([[0], [np.nan]])
    with pytest.raises(ValueError, match="needs a fit"):
        FuzzyCMeans.from_centers(X[:2], metric="elliptic")


def test_the_centres_cannot_be_changed_in_vain(X: Any) -> None:
    for fcm in (fit(X), pickle.loads(pickle.dumps(fit(X)))):
        with pytest.raises(AttributeError, match="from_centers"):
            fcm.cluster_centers_ = X[:3]
        with pytest.raises(ValueError, match="read-only"):
            fcm.cluster_centers_[0] = 0
