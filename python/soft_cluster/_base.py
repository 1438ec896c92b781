"""What the two estimators share."""

import os
from pathlib import Path
from typing import Any, Literal, Self, TypeAlias

import numpy as np
import numpy.typing as npt
from sklearn import exceptions
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.utils.validation import validate_data

from . import _core, _inputs
from ._inputs import Floats, Integers
from ._progress import Observer, watcher

RandomState: TypeAlias = int | np.random.RandomState | np.random.Generator | None
FilePath: TypeAlias = str | os.PathLike[str]


class NotFittedError(exceptions.NotFittedError, RuntimeError):
    """A result was asked of an estimator that has none."""


class SoftClusterer(ClusterMixin, BaseEstimator):
    """The base of `EVCLUS` and `FuzzyCMeans`."""

    n_clusters: int
    random_state: RandomState
    allow_missing: bool
    n_threads: int
    observer: Observer | None
    verbose: bool

    memberships_: Floats
    labels_: Integers
    n_iter_: int
    stop_reason_: Literal["converged", "max_iter", "cancelled"]
    converged_: bool
    collapsed_: bool
    outliers_: Integers
    seed_: int
    n_features_in_: int
    feature_names_in_: npt.NDArray[np.object_]

    _model: Any
    _columns: _core.Columns | None = None  # how a model from a file prepares its rows

    def predict(self, X: Any = None) -> Integers:
        """The cluster of each new row of X, or without X, of each fitted one."""
        return self._fitted_rows().labels_ if X is None else self._assign(X)[1]

    def predict_proba(self, X: Any = None) -> Floats:
        """The (n, K) memberships of the new rows of X, or without X, of the fitted ones."""
        return self._fitted_rows().memberships_ if X is None else self._assign(X)[0]

    def save(self, path: FilePath) -> None:
        """Write what prediction needs, for `soft_cluster.load` or ``soft-cluster predict``."""
        Path(path).write_bytes(self._text(self._fitted_model()))

    def _assign(self, X: Any) -> tuple[Floats, Integers]:
        raise NotImplementedError

    def _scan(self, X: Any, limits: dict[str, int | None]) -> dict[str, Any]:
        """Become the best fit of a scan, and return the rest of what it found."""
        raise NotImplementedError

    def _parameters(self) -> dict[str, Any]:
        """As the library takes them."""
        parameters = vars(self).copy()
        if isinstance(self.random_state, np.random.RandomState | np.random.Generator):
            parameters["random_state"] = int.from_bytes(self.random_state.bytes(4))
        if self.observer is not None or self.verbose:
            parameters["observer"] = watcher(self.observer, self.verbose)
        return parameters

    def _store(self, results: dict[str, Any], n_features: int, X: Any = None) -> Self:
        """Replace the last fit. Only now, so that a fit that raises leaves it whole."""
        state: dict[str, Any] = self.__dict__
        if "_model" in state:
            for name in [name for name in state if name.endswith("_") or name == "_columns"]:
                del state[name]
        state.update(results, **results["_model"].attributes(), n_features_in_=n_features)
        if hasattr(X, "columns") and all(isinstance(name, str) for name in X.columns):
            self.feature_names_in_ = np.array(list(X.columns), dtype=object)
        return self

    def _fitted_model(self) -> Any:
        if not self.__sklearn_is_fitted__():
            raise NotFittedError(f"This {type(self).__name__} is not fitted: call fit first")
        return self._model

    def _fitted_rows(self) -> Self:
        self._fitted_model()
        if "labels_" not in vars(self):
            raise NotFittedError("A model that was loaded, or fitted in blocks, keeps no rows")
        return self

    def _new_rows(self, X: Any) -> _core.Input:
        """X, checked against the fitted columns, and prepared as the fitted rows were."""
        self._fitted_model()
        if hasattr(X, "columns") and not self._has_fitted_names(X):
            validate_data(self, X, reset=False, skip_check_array=True)
        columns = self._columns
        if columns is not None and columns.categorical:
            X = _inputs.with_codes(X, columns)
        rows = _inputs.table(X)
        if rows.cols != self.n_features_in_:
            raise ValueError(
                f"X has {rows.cols} features, but {type(self).__name__} is expecting"
                f" {self.n_features_in_} features as input"
            )
        if columns is not None and columns.changes_values:
            return _inputs.table(columns.prepare(rows))
        return rows

    def _has_fitted_names(self, frame: Any) -> bool:
        """scikit-learn takes ten times longer to say so, but explains what differs."""
        fitted = getattr(self, "feature_names_in_", None)
        return fitted is not None and np.array_equal(np.asarray(frame.columns, object), fitted)

    def _text(self, model: Any) -> bytes:
        names = list(getattr(self, "feature_names_in_", []))
        return _core.model_to_text(model, self._columns or _core.Columns(names))

    def _model_to_pickle(self) -> Any:
        return self._model

    def __getstate__(self) -> dict[str, Any]:
        state = dict(super().__getstate__())
        if "_model" in state:
            state["_model"] = self._text(self._model_to_pickle())
            state.pop("_columns", None)
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        if "_model" in state:
            self._model, self._columns, _ = _core.model_from_text(state["_model"])

    def __sklearn_is_fitted__(self) -> bool:
        return "_model" in vars(self)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.input_tags.allow_nan = bool(self.allow_missing)
        return tags
