"""The indices, the scan, the plot and the manual."""

import re
from pathlib import Path
from typing import Any

import matplotlib
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist, pdist
from sklearn import metrics
from sklearn.preprocessing import scale

import soft_cluster as sc

matplotlib.use("agg")


def test_the_indices(X: Any, truth: Any) -> None:
    fcm = sc.FuzzyCMeans(4, random_state=0).fit(X)
    u, z, labels = fcm.memberships_, fcm.cluster_centers_, fcm.labels_
    names = np.array(["a", "b", "c"])[truth]
    assert_allclose(
        sc.adjusted_rand_index(names, labels), metrics.adjusted_rand_score(truth, labels)
    )
    assert_allclose(sc.partition_coefficient(u), (u**2).sum() / len(X))
    assert_allclose(sc.partition_entropy(u), -(u * np.log(u)).sum() / len(X))
    spread = (u**2 * cdist(X, z, "sqeuclidean")).sum() / len(X)
    assert_allclose(sc.xie_beni(X, u, z), spread / pdist(z, "sqeuclidean").min())

    widths = metrics.silhouette_samples(X, labels, metric="manhattan")
    assert_allclose(sc.silhouette(X, labels, metric="manhattan"), widths.mean())
    margins = np.diff(np.sort(u)[:, -2:]).ravel()
    fuzzy = sc.fuzzy_silhouette(pdist(X, "cityblock"), u, metric="precomputed")
    assert_allclose(fuzzy, np.average(widths, weights=margins))


def test_the_scan(model: Any, X: Any, truth: Any) -> None:
    scan = sc.scan_clusters(model.set_params(n_clusters=9), X, 2, 5)
    assert [row.n_clusters for row in scan.rows] == [2, 3, 4, 5]
    assert scan.recommended == scan.best.n_clusters == 3
    assert_array_equal(scan.best.labels_, truth)
    assert_allclose(scan.rows[1].silhouette, metrics.silhouette_score(X, truth))
    assert scan.has_structure and not scan.at_edge
    assert max(scan.rows, key=lambda row: row.score).n_clusters == 3
    assert all(row.is_fitted and row.separation is not None for row in scan.rows)
    assert scan.rows[1].agreement == 1
    assert not hasattr(model, "labels_")


def test_the_scan_s_range_grows(model: Any) -> None:
    noise = np.random.default_rng(0).normal(size=(330, 11))
    X = noise + 20 * np.eye(11).repeat(30, axis=0)
    scan = sc.scan_clusters(model, X)
    assert scan.recommended == 11 and scan.runners_up == []
    assert [row.n_clusters for row in scan.rows if row.is_fitted] == [11]
    assert sc.scan_clusters(model, X, 2, 4, k_limit=6).rows[-1].n_clusters == 6
    assert not sc.scan_clusters(model, noise).has_structure


def test_the_credal_rand_index(truth: Any) -> None:
    other = np.arange(len(truth)) // 50
    a, b = (sc.CredalPartition(np.eye(4)[labels], 3) for labels in (truth, other))
    indices = [sc.credal_rand_index(a, b), sc.credal_rand_index(a, other)]
    assert_allclose(indices, metrics.rand_score(truth, other))


@pytest.mark.parametrize("columns", [1, 2, 4])
def test_the_plot(model: Any, X: Any, columns: int) -> None:
    (points,) = sc.plot(model.fit(X), X[:, :columns]).collections
    assert points.get_offsets().shape == (len(X), 2)
    colours = points.get_facecolors()
    assert_array_equal(cdist(colours, colours[::40]).argmin(axis=1), model.labels_)


def test_the_profile_curves(model: Any, X: Any, truth: Any) -> None:
    model.set_params(standardize_rows=True).fit(pd.DataFrame(X, columns=list("abcd")))
    profiles = scale(X, axis=1)
    for k, panel in enumerate(sc.plot(model, kind="profiles")):
        assert [tick.get_text() for tick in panel.get_xticklabels()] == list("abcd")
        curves = np.array(panel.collections[0].get_segments())[:, :, 1]
        assert_allclose(np.sort(curves, axis=0), np.sort(profiles[truth == k], axis=0))
        assert_allclose(panel.lines[-1].get_ydata(), profiles[truth == k].mean(axis=0))


@pytest.mark.filterwarnings("ignore:These columns are not clustered")
def test_the_axes_name_the_columns(model: Any, mixed: Any) -> None:
    assert "mass" in sc.plot(model.fit(mixed[["name", "height", "mass"]])).get_ylabel()
    assert re.search("height|mass|colour: |ripe: |wild: ", sc.plot(model.fit(mixed)).get_xlabel())


def test_the_manual(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    """The Python blocks of each page run as one program."""
    top = Path(__file__).resolve().parents[2]
    monkeypatch.chdir(tmp_path)
    programs = {
        page: "\n".join(re.findall(r"```python\n(.*?)```", page.read_text("utf-8"), re.DOTALL))
        for page in [top / "README.md", *top.glob("docs/*.md")]
    }
    assert any(programs.values())
    for page, program in programs.items():
        exec(compile(program, page, "exec"), {})
