"""The estimators keep scikit-learn's rules."""

from typing import Any

from sklearn.model_selection import GridSearchCV, KFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import (
    check_dataframe_column_names_consistency,
    parametrize_with_checks,
)

from soft_cluster import EVCLUS, FuzzyCMeans


def expected_failures(estimator: Any) -> dict[str, str]:
    reason = "it takes whatever has predict_proba for a classifier"
    failures = {f"check_estimator_sparse_{kind}": reason for kind in ("array", "matrix")}
    if isinstance(estimator, EVCLUS):
        reason = "the constructor refuses a count below 1, as that of soft-clustering does"
        return failures | {"check_do_not_raise_errors_in_init_or_set_params": reason}
    reason = "it shuffles the rows, and clusters are numbered as they first appear"
    kinds = ("dense", "sparse")
    return failures | {f"check_sample_weight_equivalence_on_{kind}_data": reason for kind in kinds}


@parametrize_with_checks(  # type: ignore[untyped-decorator]
    [EVCLUS(random_state=0), FuzzyCMeans(random_state=0)],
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
