"""The estimators keep scikit-learn's rules."""

import warnings
from typing import Any

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist
from sklearn import clone, config_context
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import (
    check_dataframe_column_names_consistency,
    check_set_output_transform_pandas,
    check_transformer_get_feature_names_out_pandas,
    parametrize_with_checks,
)

from soft_cluster import EVCLUS, FuzzyCMeans, scan_clusters


def expected_failures(estimator: Any) -> dict[str, str]:
    reason = "it takes whatever has predict_proba for a classifier"
    failures = {f"check_estimator_sparse_{kind}": reason for kind in ("array", "matrix")}
    if estimator.metric == "precomputed":
        return failures | {
            "check_clustering": "it passes features",
            "check_estimators_nan_inf": "it passes features",
            "check_positive_only_tag_during_fit": "it wants its own words for a negative entry",
        }
    if isinstance(estimator, EVCLUS):
        return failures
    reason = "it shuffles the rows, and clusters are numbered as they first appear"
    kinds = ("dense", "sparse")
    return failures | {f"check_sample_weight_equivalence_on_{kind}_data": reason for kind in kinds}


@parametrize_with_checks(  # type: ignore[untyped-decorator]
    [EVCLUS(metric=metric, random_state=0) for metric in ("euclidean", "precomputed", "chebyshev")]
    + [FuzzyCMeans(random_state=0)],
    expected_failed_checks=expected_failures,
)
def test_check_estimator(estimator: Any, check: Any) -> None:
    check(estimator)


def test_column_names(model: Any) -> None:
    check_dataframe_column_names_consistency(type(model).__name__, model)


def test_in_a_pipeline(model: Any, X: Any, truth: Any) -> None:
    pipeline = make_pipeline(StandardScaler(), model)
    assert (pipeline.fit_predict(X) == truth).all()
    assert (pipeline.predict(X[::10]) == truth[::10]).all()


def test_in_a_search(model: Any, X: Any, truth: Any) -> None:
    folds = KFold(3, shuffle=True, random_state=0)
    search = GridSearchCV(model, {"n_clusters": [2, 3]}, scoring="adjusted_rand_score", cv=folds)
    assert search.fit(X, truth).best_params_ == {"n_clusters": 3}


def test_the_score_finds_k_without_labels(model: Any, X: Any) -> None:
    folds = KFold(3, shuffle=True, random_state=0)
    search = GridSearchCV(model, {"n_clusters": [1, 2, 3, 4, 6]}, cv=folds)
    assert search.fit(X).best_params_ == {"n_clusters": 3}


def test_the_score_does_not_reward_a_collapse(X: Any) -> None:
    X = np.hstack([X, np.random.default_rng(0).normal(0, 2, (len(X), 100))])
    with pytest.warns(ConvergenceWarning, match="Leave m and beta unset"):
        collapsed = FuzzyCMeans(m=10, random_state=0).fit(X)
    assert abs(collapsed.score(X)) < 1e-3 < FuzzyCMeans(random_state=0).fit(X).score(X)


def test_the_score_s_formula(model: Any, X: Any) -> None:
    new, weights = X[::3] + 1, np.arange(40) % 3
    u, labels = model.fit(X).predict_proba(new), model.predict(new)
    if isinstance(model, EVCLUS):
        d = np.column_stack([cdist(new, X[model.labels_ == k]).mean(axis=1) for k in range(3)])
    else:
        d = cdist(new, model.cluster_centers_)
    own = d[np.arange(len(new)), labels]
    other = np.where(labels[:, None] == np.arange(3), np.inf, d).min(axis=1)
    terms = np.diff(np.sort(u))[:, -1] * (other - own) / np.maximum(other, own)
    assert_allclose(model.score(new), terms.mean())
    assert_allclose(model.score(new, sample_weight=weights), model.score(new.repeat(weights, 0)))
    with pytest.raises(ValueError, match="weight is -1"):
        model.score(new, sample_weight=weights - 1)
    with config_context(enable_metadata_routing=True):
        pipeline = make_pipeline(model.set_score_request(sample_weight=True)).fit(X)
        assert_allclose(pipeline.score(new), terms.mean())


def test_a_failed_fit_warns_and_no_other(model: Any, X: Any) -> None:
    with warnings.catch_warnings(action="error"):
        model.fit(X)
        clone(model).set_params(observer=lambda now: False).fit(X)
    with pytest.warns(ConvergenceWarning, match="empty.*fewer clusters") as caught:
        model.fit(np.ones((9, 2)))
    assert caught[0].filename == __file__
    with pytest.warns(ConvergenceWarning, match="in 2 iterations. Raise max_iter"):
        slow = {"scaling": "max"} if isinstance(model, EVCLUS) else {"init_centers": X[::40] / 2}
        model.set_params(max_iter=2, tol=0, **slow).fit(X)


@pytest.mark.filterwarnings("ignore:X has feature names", "ignore:X does not have valid")
def test_as_a_middle_step(model: Any, X: Any, truth: Any) -> None:
    table = pd.DataFrame(X, 5 * np.arange(len(X)), list("abcd"))
    pipeline = make_pipeline(model, LogisticRegression()).set_output(transform="pandas")
    assert pipeline.fit(table, truth).score(table, truth) == 1
    for out in (model.transform(table), model.fit_transform(table)):
        assert list(out) == ["membership_0", "membership_1", "membership_2"]
        assert out.index.equals(table.index)
        assert_array_equal(out, model.predict_proba(table))
    for check in (
        check_transformer_get_feature_names_out_pandas,
        check_set_output_transform_pandas,
    ):
        check(type(model).__name__, model.set_output(transform="default"))


def test_a_scan_of_a_pipeline(model: Any, X: Any, truth: Any) -> None:
    X = X[:, :3] * [1, 1, 1000]
    prototype = make_pipeline(StandardScaler(), model.set_params(n_clusters=7))
    scan = scan_clusters(prototype, X, 2, 5)
    assert scan.recommended == scan.best[-1].n_clusters == 3
    assert_array_equal(scan.best.predict(X), truth)
    assert not hasattr(prototype[0], "mean_")
    with pytest.raises(TypeError, match="not StandardScaler"):
        scan_clusters(prototype[:1], X)


def test_the_global_seed_and_all_cores(model: Any, X: Any) -> None:
    seeds = []
    for seed, n_threads in [(1, -1), (1, None), (2, -99)]:
        np.random.seed(seed)
        model.set_params(random_state=None, n_threads=n_threads).fit(X).predict(X)
        seeds.append(model.seed_)
    assert seeds[0] == seeds[1] != seeds[2]
