"""The metrics that scikit-learn and SciPy know by name."""

import pickle
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist
from sklearn.metrics import pairwise_distances, silhouette_score

from soft_cluster import EVCLUS, _metrics, load, silhouette


def check_against(D: Any, X: Any, **parameters: Any) -> EVCLUS:
    """D has the dissimilarities among all rows of X, of which every second is fitted."""
    ev = EVCLUS(random_state=0, **parameters).fit(X[::2])
    given = EVCLUS(metric="precomputed", random_state=0).fit(D[::2, ::2])
    assert_allclose(ev.memberships_, given.memberships_, atol=1e-4)
    for copy in (ev, pickle.loads(pickle.dumps(ev))):
        assert_allclose(copy.predict_proba(X[1::2]), given.predict_proba(D[1::2, ::2]), atol=1e-4)
    assert_allclose(ev.score(X[1::2]), given.score(D[1::2, ::2]), atol=1e-4)
    return ev


@pytest.mark.parametrize("name", ["braycurtis", "canberra", "correlation", "jensenshannon"])
def test_those_of_scipy(X: Any, name: str) -> None:
    check_against(cdist(abs(X), abs(X), name), abs(X), metric=name)


def test_those_of_scikit_learn(X: Any) -> None:
    places = X[:, :2] / 20
    check_against(pairwise_distances(places, metric="haversine"), places, metric="haversine")
    expected = EVCLUS(metric="manhattan", random_state=0).fit(X).masses_
    assert_array_equal(EVCLUS(metric="l1", random_state=0).fit(X).masses_, expected)


def test_yes_and_no(truth: Any) -> None:
    chances = 0.05 + 0.8 * np.eye(3).repeat(12, axis=1)[truth]
    present = np.random.default_rng(0).random(chances.shape) < chances
    for form in (present, pd.DataFrame(present), 3.0 * present):
        check_against(cdist(present, present, "jaccard"), form, metric="jaccard")


def test_parameters_are_those_of_the_fit(X: Any) -> None:
    D = cdist(X, X, "minkowski", p=3)
    check_against(D, X, metric="minkowski", metric_params={"p": 3})
    D = cdist(X, X, "seuclidean", V=X[::2].var(axis=0, ddof=1))
    check_against(D, X, metric="seuclidean")
    D = cdist(X, X, "mahalanobis", VI=np.linalg.inv(np.cov(X[::2].T)))
    check_against(D, X, metric="mahalanobis")


def test_new_rows_in_blocks_and_a_file(X: Any, tmp_path: Path, monkeypatch: Any) -> None:
    monkeypatch.setattr(_metrics, "_PAIRS_IN_BLOCK", 1000)
    D = cdist(X, X, "chebyshev")
    ev = check_against(D, pd.DataFrame(X, columns=list("abcd")), metric="chebyshev")
    ev.save(tmp_path / "model.json")
    assert_array_equal(load(tmp_path / "model.json").predict(D[:, ::2]), ev.predict(X))


def test_bad_rows_are_named(X: Any) -> None:
    X[3] = 1
    with pytest.raises(ValueError, match="'correlation' is NaN for some pairs"):
        EVCLUS(metric="correlation").fit(X)
    X[7, 2] = np.nan
    with pytest.raises(ValueError, match="row 7, column 2 is nan"):
        EVCLUS(metric="chebyshev").fit(X)


def test_in_a_silhouette(X: Any, truth: Any) -> None:
    expected = silhouette_score(X, truth, metric="chebyshev")
    assert_allclose(silhouette(X, truth, metric="chebyshev"), expected)
    assert_allclose(silhouette(X, truth, metric="chebyshev", max_objects=60), expected, atol=0.05)
