"""What the two estimators share."""

import inspect
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any, Literal, NamedTuple, Self, TypeAlias

import numpy as np
import numpy.typing as npt
from sklearn import exceptions
from sklearn.base import (
    BaseEstimator,
    ClassNamePrefixFeaturesOutMixin,
    ClusterMixin,
    TransformerMixin,
)
from sklearn.utils.validation import validate_data

from . import _core, _description, _frames, _inputs
from ._description import Description, Profiles
from ._inputs import Floats, Integers
from ._preparation import Preparation, take_columns
from ._progress import Observer, watcher
from ._warnings import warn

RandomState: TypeAlias = int | np.random.RandomState | np.random.Generator | None
Standardize: TypeAlias = bool | Literal["auto"] | None
FilePath: TypeAlias = str | os.PathLike[str]
Named: TypeAlias = dict[str, Any]


class NotFittedError(exceptions.NotFittedError, RuntimeError):
    """A result was asked of an estimator that has none."""


class Problem(NamedTuple):
    """What an estimator makes of the X of a fit."""

    objects: _core.Input
    preparation: Preparation
    takes_gaps: bool = False
    """Whether it is a data frame of features, whose missing cells need no `allow_missing`."""
    has_gaps: bool = False
    kept: Named = {}
    """Private attributes that the fitted estimator needs."""

    @classmethod
    def of_features(cls, X: Any, preparation: Preparation, rows: Any) -> Self:
        """`rows` are those of X, prepared."""
        return cls(_inputs.table(rows), preparation, _frames.is_frame(X), _inputs.has_gaps(X, rows))


class SoftClusterer(ClassNamePrefixFeaturesOutMixin, TransformerMixin, ClusterMixin, BaseEstimator):
    """The base of `EVCLUS` and `FuzzyCMeans`."""

    n_clusters: int
    max_iter: int
    random_state: RandomState
    standardize: Standardize
    standardize_rows: bool
    allow_missing: bool
    n_threads: int | None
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
    standardized_: bool
    n_features_in_: int
    feature_names_in_: npt.NDArray[np.object_]

    _model: Any
    _preparation: Preparation
    _table: Any  # the X of the fit, or after a pickle its Description

    @property
    def columns_used_(self) -> list[Any]:
        """The labels or numbers of the columns that were clustered."""
        self._fitted_model()
        return self._preparation.used_labels

    def predict(self, X: Any = None) -> Integers:
        """The cluster of each new row of X, or without X, of each fitted one.

        It is -1 for a row of a data frame that has no values.
        """
        return self._fitted_rows().labels_ if X is None else self._labelled(X, *self._assign(X))

    def predict_proba(self, X: Any = None) -> Floats:
        """The (n, K) memberships of the new rows of X, or without X, of the fitted ones."""
        return self._fitted_rows().memberships_ if X is None else self._assign(X)[0]

    def transform(self, X: Any) -> Any:
        """The (n, K) memberships of the rows of X, as features for a later step."""
        return self._assign(X)[0]

    def get_feature_names_out(self, input_features: Any = None) -> npt.NDArray[np.object_]:
        """The names of the columns of `transform`, as in the tool's results."""
        count = len(super().get_feature_names_out(input_features))
        return np.array([f"membership_{k}" for k in range(count)], dtype=object)

    def score(self, X: Any, y: Any = None, sample_weight: npt.ArrayLike | None = None) -> float:
        """How clearly the rows of X fall into the fitted clusters, from -1 to 1.

        It is the mean of each row's silhouette against those clusters, times the gap between its
        two largest memberships. Higher is better, and a collapsed fit has 0. `y` is ignored.
        """
        weights = None if sample_weight is None else _inputs.vector(sample_weight, "sample_weight")
        return _core.margin_silhouette(*self._distances_and_memberships(X), weights)

    def describe(self, X: Any = None) -> Any:
        """A pandas data frame with each cluster's size, most typical rows and profile.

        The profile has the mean of each column of numbers, in the input's units and without
        outliers, and the share of each frequent category, also of text that was not clustered.
        It is that of the fitted table, which the estimator refers to and does not copy. X is any
        other table with a row for each fitted object.
        """
        return _description.as_frame(self._fitted_rows()._described(X), self.labels_)

    def save(self, path: FilePath) -> None:
        """Write what prediction needs, for `soft_cluster.load` or ``soft-cluster predict``."""
        Path(path).write_bytes(_core.model_to_text(self._fitted_model(), self._columns_to_save()))

    # What each method supplies.

    def _pose(self, X: Any) -> Problem:
        raise NotImplementedError

    def _scan(self, X: Any, limits: dict[str, int | None]) -> Named:
        """Become the best fit of a scan, and return the rest of what it found."""
        raise NotImplementedError

    def _assign(self, X: Any) -> tuple[Floats, Integers]:
        raise NotImplementedError

    def _distances_and_memberships(self, X: Any) -> tuple[Floats, Floats]:
        raise NotImplementedError

    def _typical_rows(self, rows: _core.Input | None, count: int) -> list[list[int]]:
        """`rows` are the fitted ones as they were prepared, if they are features."""
        raise NotImplementedError

    def _advice_on_collapse(self) -> str:
        raise NotImplementedError

    def _advice_on_memory(self) -> str:
        raise NotImplementedError

    def _has_features(self) -> bool:
        """Whether the fit's X was a table of features, and not of dissimilarities."""
        return True

    # Fitting.

    def _fit(self, X: Any, run: Callable[[Named, _core.Input], Named]) -> Named:
        """Become the fit that `run` returns, or the best of its scan, and return what it did."""
        try:
            problem = self._pose(X)
            found = run(self._parameters(problem), problem.objects)
        except MemoryError as error:
            raise MemoryError(
                f"there is not enough memory to fit {self.n_clusters} clusters to"
                f" {_inputs.size_in_words(X)}. {self._advice_on_memory()}"
            ) from error
        results = found.get("best", found) | problem.kept
        if problem.takes_gaps:  # new rows may have gaps where the fitted ones had none
            results["_model"] = _core.allowing_missing(results["_model"])
        self._store(results, problem.preparation)
        self._table = None
        if "labels_" in results:
            self._table = X.copy(deep=False) if _frames.is_frame(X) else X
            self.labels_ = self._labelled(X, self.memberships_, self.labels_)
        if self.collapsed_ and self.stop_reason_ != "cancelled":
            warn(self._advice_on_collapse(), exceptions.ConvergenceWarning)
        if self.stop_reason_ == "max_iter":
            warn(
                f"The fit did not converge in {self.max_iter} iterations. Raise max_iter or tol.",
                exceptions.ConvergenceWarning,
            )
        return found

    def _parameters(self, problem: Problem) -> Named:
        """As the library takes them."""
        parameters = vars(self).copy()
        parameters["n_threads"] = _inputs.threads(self.n_threads, problem.objects)
        parameters["allow_missing"] = self.allow_missing or problem.has_gaps
        if self.random_state is None:
            parameters["random_state"] = int.from_bytes(np.random.bytes(4))
        elif isinstance(self.random_state, np.random.RandomState | np.random.Generator):
            parameters["random_state"] = int.from_bytes(self.random_state.bytes(4))
        if self.observer is not None or self.verbose:
            parameters["observer"] = watcher(self.observer, self.verbose)
        return parameters

    def _store(self, results: Named, preparation: Preparation) -> Self:
        """Replace the last fit. Only now, so that a fit that raises leaves it whole."""
        state: Named = self.__dict__
        if "_model" in state:
            for name in [name for name in state if name.endswith("_")]:
                del state[name]
        state.update(results, **results["_model"].attributes(), _preparation=preparation)
        self.n_features_in_ = preparation.width
        self.standardized_ = preparation.columns.standardizes
        labels = preparation.labels
        if labels is not None and all(isinstance(label, str) for label in labels):
            self.feature_names_in_ = labels.copy()
        return self

    # Using a fit.

    def _fitted_model(self) -> Any:
        if not self.__sklearn_is_fitted__():
            raise NotFittedError(f"This {type(self).__name__} is not fitted: call fit first")
        return self._model

    def _fitted_rows(self) -> Self:
        self._fitted_model()
        if "labels_" not in vars(self):
            raise NotFittedError("A model that was loaded, or fitted in blocks, keeps no rows")
        return self

    @property
    def _n_features_out(self) -> int:
        return int(self._fitted_model().parameters()["n_clusters"])

    def _used_columns(self, X: Any) -> Any:
        """Those of X that the fit used, in its order: by their names if both have some."""
        self._fitted_model()
        preparation = self._preparation
        if not hasattr(X, "columns") or preparation.has_same_labels(X):
            return preparation.by_position(X)
        if self._is_for_scikit_learn_to_refuse(X):
            validate_data(self, X, reset=False, skip_check_array=True)
        if (places := preparation.find_columns(X)) is not None:
            return take_columns(X, places)
        validate_data(self, X, reset=False, skip_check_array=True)  # warns of the lack of names
        return preparation.by_position(X)

    def _is_for_scikit_learn_to_refuse(self, frame: Any) -> bool:
        """Its checks want an error for the features in another order, or with some missing."""
        fitted = getattr(self, "feature_names_in_", None)
        if fitted is None or not self._has_features() or len(frame.columns) > len(fitted):
            return False
        if set(frame.columns) == set(fitted):
            return True
        used = list(map(str, self._preparation.used_labels))
        return bool(_core.find_names(used, list(map(str, frame.columns))).min() < 0) and all(
            isinstance(label, str) for label in frame.columns
        )

    def _prepared(self, X: Any) -> Any:
        """X, checked against the fitted columns, and prepared as the fitted rows were."""
        used = self._used_columns(X)
        preparation = self._preparation
        numbers = _inputs.array(preparation.numbers(used))
        if numbers.shape[1] != len(preparation.used or range(preparation.width)):
            raise ValueError(
                f"X has {numbers.shape[1]} features, but {type(self).__name__} is expecting"
                f" {self.n_features_in_} features as input"
            )
        return preparation.prepared(numbers)

    def _labelled(self, X: Any, memberships: Floats, labels: Integers) -> Integers:
        """The labels, with -1 for the blank rows of a data frame, whose memberships are equal."""
        if not _frames.is_frame(X) or not (memberships[:, 0] == memberships[:, -1]).any():
            return labels
        if not self._has_features() or not _inputs.has_gaps(X, rows := self._prepared(X)):
            return labels
        return np.where(np.isnan(rows).all(axis=1), -1, labels)

    def _described(self, X: Any = None) -> Description:
        kept, k = self._table, self.memberships_.shape[1]
        if kept is None:
            raise ValueError("the fitted table had changed, or was not kept, when this was pickled")
        if isinstance(kept, Description) and X is None:
            return kept
        if isinstance(kept, Description):
            typical = kept.typical_rows
        elif self._has_features():
            fitted = _inputs.table(self._prepared(kept))
            candidates = self._typical_rows(fitted, _core.n_typical_candidates)
            typical = _core.fewest_gaps_first(fitted, candidates, _description.N_TYPICAL)
        else:
            typical = self._typical_rows(None, _description.N_TYPICAL)
        table = kept if X is None else X
        if X is not None or self._has_features():
            profiles = _description.profiles_of(table, self.labels_, self.outliers_, k)
        else:
            profiles = Profiles([], np.empty((k, 0)))
        if not hasattr(table, "iloc"):
            return Description(typical, typical, profiles)
        return Description(typical, [table.index[rows].tolist() for rows in typical], profiles)

    # Saving.

    def _columns_to_save(self) -> _core.Columns:
        return self._preparation.columns

    def _model_to_pickle(self) -> Any:
        return self._model

    def __getstate__(self) -> Named:
        state = dict(super().__getstate__())
        if "_model" in state:
            state["_model"] = _core.model_to_bytes(self._model_to_pickle())
        if state.get("_table") is not None:
            try:
                state["_table"] = self._described()
            except ValueError:  # the caller has changed the table since the fit
                state["_table"] = None
        return state

    def __setstate__(self, state: Named) -> None:
        super().__setstate__(state)
        if "standardize" not in state:
            self._upgrade_pickle(state)
        elif "_model" in state:
            self._model = _core.model_from_bytes(state["_model"])[0]

    def _upgrade_pickle(self, state: Named) -> None:
        """One of 0.2.0 has fewer parameters, and its model and columns as a file's text."""
        own: Named = self.__dict__
        for name, parameter in inspect.signature(type(self)).parameters.items():
            own.setdefault(name, parameter.default)
        if "_model" in state:
            self._model, columns, width = _core.model_from_text(state["_model"])
            labels = np.array(columns.names, dtype=object) if columns.names else None
            self._preparation = Preparation(columns, width, labels)
            self.standardized_, self._table = columns.standardizes, None

    def __sklearn_is_fitted__(self) -> bool:
        return "_model" in vars(self)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.input_tags.allow_nan = bool(self.allow_missing)
        return tags
