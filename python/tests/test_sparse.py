"""Sparse rows, graphs of near neighbours, and similarities."""

import pickle
from pathlib import Path
from typing import Any

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.spatial.distance import cdist, pdist
from sklearn.neighbors import KNeighborsTransformer, kneighbors_graph
from sklearn.pipeline import make_pipeline

import soft_cluster as sc
from soft_cluster import EVCLUS


def fit(X: Any, metric: str = "precomputed", **parameters: Any) -> EVCLUS:
    return EVCLUS(metric=metric, random_state=0, **parameters).fit(X)


@pytest.fixture
def words(truth: Any) -> Any:
    random = np.random.default_rng(0)
    rows = np.arange(len(truth)).repeat(20)
    columns = 1000 * truth[rows] + random.integers(60, size=len(rows))
    return sparse.csr_array((1 + random.random(len(rows)), (rows, columns)), (len(truth), 3000))


@pytest.mark.parametrize("metric", ["euclidean", "cosine"])
def test_sparse_rows_stay_sparse(words: Any, truth: Any, metric: str, tmp_path: Path) -> None:
    ev, dense = fit(words, metric), fit(words.toarray(), metric)
    assert_array_equal(ev.labels_, truth)
    assert_allclose(ev.masses_, dense.masses_, atol=1e-3)
    assert_array_equal(fit(words.tocsc(), metric).masses_, ev.masses_)
    assert ev.score(words) == pytest.approx(dense.score(words), abs=1e-3)
    assert_allclose(ev.describe().iloc[:, 2:], dense.describe().iloc[:, 2:], atol=1e-12)
    assert len(pickle.dumps(ev)) < len(pickle.dumps(dense)) / 5
    ev.save(tmp_path / "model.json")
    for copy in pickle.loads(pickle.dumps(ev)), sc.load(tmp_path / "model.json"):
        assert_array_equal(copy.predict_proba(words * 1.1), ev.predict_proba(words * 1.1))
    assert sc.scan_clusters(ev, words).recommended == 3


def test_what_cannot_stay_sparse_is_refused_by_name() -> None:
    X = sparse.eye_array(10_000, 100_000_000, format="csr")
    with pytest.raises(ValueError, match="standardising makes sparse rows dense"):
        fit(X, "euclidean", standardize=True)
    with pytest.raises(ValueError, match="the metric 'chebyshev' makes sparse rows dense"):
        fit(X, "chebyshev")
    X.data[0] = np.nan
    with pytest.raises(ValueError, match="a missing cell makes sparse rows dense"):
        fit(X, "euclidean", allow_missing=True)


@pytest.mark.parametrize("mode", ["distance", "connectivity"])
def test_a_graph_of_neighbours(X: Any, truth: Any, mode: str) -> None:
    pipeline = make_pipeline(
        KNeighborsTransformer(n_neighbors=15, mode=mode),
        EVCLUS(metric="precomputed", random_state=0),
    )
    assert_array_equal(pipeline.fit(X)[-1].labels_, truth)
    assert_array_equal(pickle.loads(pickle.dumps(pipeline)).predict(X + 0.3), truth)
    assert pipeline.score(X + 0.3) > 0.4
    graph = kneighbors_graph(X, 15, mode=mode)
    assert sc.scan_clusters(pipeline[-1], graph).recommended == 3
    right, wrong = (sc.silhouette(graph, y, metric="precomputed") for y in (truth, truth // 2))
    assert right > wrong > 0


def test_more_components_than_clusters(X: Any) -> None:
    with pytest.warns(UserWarning, match="33% of the objects have no path"):
        ev = fit(kneighbors_graph(X, 15, mode="distance"), n_clusters=2)
    assert np.sum(ev.ignorance() > 0.99) == len(ev.outliers_) == 40


def test_either_kind_of_absent_pair_is_refused_as_the_other(X: Any, truth: Any) -> None:
    graph = kneighbors_graph(X, 15, mode="distance")
    with pytest.raises(ValueError, match='absent="far"'):
        fit(graph, absent="unknown")
    listed = sc.random_partners(len(X), 15, lambda i, j: float(np.linalg.norm(X[i] - X[j])))
    sample = sparse.coo_array((listed.d, (listed.i, listed.j)), graph.shape)
    with pytest.raises(ValueError, match='absent="unknown"'):
        fit(sample)
    assert_array_equal(fit(sample, absent="unknown").masses_, fit(listed).masses_)
    with pytest.raises(ValueError, match="'far' or 'unknown'"):
        fit(graph, absent="zero")
    with pytest.raises(ValueError, match="some pairs twice"):
        fit(sparse.coo_array(([1.0, 1.0], ([0, 0], [1, 1])), (5, 5)))


@pytest.mark.parametrize("form", ["dense", "condensed", "sparse"])
def test_similarities(X: Any, truth: Any, form: str, tmp_path: Path) -> None:
    graph = kneighbors_graph(X, 15, mode="distance")
    D = {"dense": cdist(X, X), "condensed": pdist(X), "sparse": graph}[form]
    S = D.copy()
    cells = S.data if form == "sparse" else S
    cells[:] = np.exp(-cells / 5)
    ev = fit(S, "similarity")
    assert_array_equal(ev.labels_, truth)
    ev.save(tmp_path / "model.json")
    new = S if form == "sparse" else np.exp(-cdist(X + 0.3, X) / 5)
    assert_array_equal(ev.predict(new), truth)
    assert_array_equal(sc.load(tmp_path / "model.json").predict_proba(new), ev.predict_proba(new))
    assert sc.silhouette(S, truth, metric="similarity") > 0.4
    with pytest.raises(ValueError, match="metric='similarity'"):
        fit(S)
    with pytest.raises(ValueError, match="metric='precomputed'"):
        fit(D, "similarity")
    if form != "dense":
        assert fit(S, "dissimilarity").labels_.shape == truth.shape


def test_affinities_that_peak_at_each_nearest_neighbour(X: Any, truth: Any) -> None:
    """As those of UMAP and scanpy do. Such pairs become 0 apart, but are no copies."""
    graph = kneighbors_graph(X, 15, mode="distance")
    rows = graph.data.reshape(len(X), 15)
    rows[:] = np.exp(rows.min(axis=1, keepdims=True) - rows)
    ev = fit(graph + graph.T - graph.multiply(graph.T), "similarity")
    assert_array_equal(ev.labels_, truth)
    assert ev.ignorance().mean() < 0.1
