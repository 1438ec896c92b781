"""Fuzzy c-means."""

from typing import Any, Literal, Protocol, Self

import numpy as np
import numpy.typing as npt

from . import _core, _frames, _inputs, _preparation
from ._base import Named, Problem, RandomState, SoftClusterer, Standardize
from ._inputs import Floats, Integers
from ._preparation import Preparation
from ._progress import Observer

_OF_THE_MODEL = ("cluster_centers_", "covariances_", "m_", "beta_")
# The memberships, labels, noise, objective and typicality.
_Prediction = tuple[Floats, Integers, Floats, float, Floats]


class Weight(Protocol):
    """A weighting function g: strictly increasing and convex, from g(0) = 0 to g(1) = 1.

    It is sampled before a fit, so the fit itself runs no Python.
    """

    def value(self, u: float, /) -> float:
        """g(u), for 0 < u < 1."""

    def derivative(self, u: float, /) -> float:
        """g'(u), for 0 < u < 1."""


class FuzzyCMeans(SoftClusterer):
    """Fuzzy c-means: minimises the sum of g(membership) times distance, for a weight g.

    A table of float32 is fitted in float32, and any other in float64. Under "euclidean" and
    "cosine", a wide table that is mostly zeros takes time and memory for its other entries alone.

    Parameters
    ----------
    n_clusters : int
    weight : {"g1", ..., "g7"} or `Weight`
        "g1" is the classical u**m. Without `m` or `beta`, a named weight gets crisper where
        centres would merge. With one, or with your own weight, nothing is adapted.
    m : float, optional
        The exponent of "g1" or "g3", above 1.
    beta : float, optional
        The parameter of "g6", between 0 and 1, or of "g7", above 0.
    metric : {"euclidean", "cosine", "correlation", "elliptic"}
        "elliptic" gives each cluster its own shape (Gustafson and Kessel).
    ridge : float, optional
        For "elliptic": the share of each column's variance that is added to a covariance.
    max_iter : int
        For the final run.
    n_init : int
        How long the search for a start keeps trying.
    tol : float
        A run ends when the objective falls by less than this fraction.
    random_state : int or NumPy generator, optional
        By default the seed is drawn from `numpy.random`.
    init_centers : array of shape (K, d), optional
        In the input's units. One run, from exactly there, and the clusters keep this order.
    noise_distance : float, optional
        Adds a noise cluster at this distance from every row.
    set_aside_outliers : bool, optional
        Whether wild rows are kept from taking a centre. By default they are, unless the weight
        is fixed or `init_centers` or `noise_distance` is given.
    order : {"first_row", "centers"}
        Whether clusters are numbered as they first appear, or by their centres.
    standardize : bool or "auto", optional
        Whether each column gets mean 0 and variance 1; "auto" if a few would decide everything.
        The default is "auto" for a data frame with more than numbers, and otherwise False.
    standardize_rows : bool
        Whether each row does, so that only its shape counts.
    allow_missing : bool
        Whether NaN marks a missing cell, as it always does in a data frame.
    n_threads : int
        0 is OpenMP's default, and -1 is all cores. The result does not depend on it.
    observer : callable, optional
        Is given a `Progress` after each iteration. If it returns False, the fit stops and
        keeps its best state.
    verbose : bool
        Whether to print progress to standard error.

    Attributes
    ----------
    cluster_centers_ : array of shape (K, d)
        In the input's units, with a category as its number. To set them, use `from_centers`.
    covariances_ : list of K arrays of shape (d, d), or None unless "elliptic"
    memberships_ : array of shape (n, K)
        Each row sums to 1.
    labels_ : array of shape (n,)
    noise_ : array of shape (n,), or None without a noise cluster
        The membership in it. `memberships_` is the rest, scaled to sum to 1.
    typicality_ : array of shape (n,)
        From 1 in the dense half of a cluster towards 0 far from all clusters.
    outliers_ : array
        The rows whose typicality is below 1/2. They have memberships too.
    set_aside_ : array
        The rows that lay so far out that they moved no centre, and are not in `objective_`.
    objective_ : float
    m_, beta_ : float or None
        The parameter of the weight that the fit used.
    collapsed_ : bool
        Whether two centres have merged, or a cluster is empty.
    n_iter_ : int
    stop_reason_ : {"converged", "max_iter", "cancelled"}
    converged_ : bool
    seed_ : int
        Repeats the fit as `random_state`.
    columns_used_ : list
    standardized_ : bool
    n_features_in_ : int
    feature_names_in_ : array of str
        After a fit on a data frame.
    """

    cluster_centers_: Floats
    covariances_: list[Floats] | None
    noise_: Floats | None
    typicality_: Floats
    set_aside_: Integers
    objective_: float
    m_: float | None
    beta_: float | None

    _own_weight: Weight | None = None  # that of the last fit

    def __init__(
        self,
        n_clusters: int = 3,
        *,
        weight: str | Weight = "g1",
        m: float | None = None,
        beta: float | None = None,
        metric: str = "euclidean",
        ridge: float | None = None,
        max_iter: int = 300,
        n_init: int = 2,
        tol: float = 1e-8,
        random_state: RandomState = None,
        init_centers: npt.ArrayLike | None = None,
        noise_distance: float | None = None,
        set_aside_outliers: bool | None = None,
        order: Literal["first_row", "centers"] = "first_row",
        allow_missing: bool = False,
        n_threads: int | None = 0,
        observer: Observer | None = None,
        verbose: bool = False,
        standardize: Standardize = None,
        standardize_rows: bool = False,
    ) -> None:
        self.n_clusters = n_clusters
        self.weight = weight
        self.m = m
        self.beta = beta
        self.metric = metric
        self.ridge = ridge
        self.max_iter = max_iter
        self.n_init = n_init
        self.tol = tol
        self.random_state = random_state
        self.init_centers = init_centers
        self.noise_distance = noise_distance
        self.set_aside_outliers = set_aside_outliers
        self.order = order
        self.allow_missing = allow_missing
        self.n_threads = n_threads
        self.observer = observer
        self.verbose = verbose
        self.standardize = standardize
        self.standardize_rows = standardize_rows

    @classmethod
    def from_centers(cls, centers: Any, **parameters: Any) -> Self:
        """A model that places new rows around the given (K, d) `centers`, which no fit moves.

        The `parameters` are the constructor's, such as `m`, which is 2 by default. The columns of
        a data frame give the model its names.
        """
        values = _inputs.matrix(centers, "centers")
        model = cls(**{"n_clusters": len(values), **parameters, "init_centers": values})
        if model.standardize:
            raise ValueError("centres do not tell how to standardize: scale them and the rows")
        preparation, rows = _preparation.plan(centers, False, model.standardize_rows, True)
        problem = Problem(_inputs.table(rows), preparation)
        native = _core.c_means_from_centers(model._parameters(problem) | {"init_centers": rows})
        return model._store({"_model": native}, preparation)

    def fit(self, X: Any, y: Any = None, sample_weight: npt.ArrayLike | None = None) -> Self:
        """Cluster the rows of X: an array, a data frame or a sparse matrix.

        `y` is ignored. A row with `sample_weight` 3 counts as three rows.
        """
        return self._fit_rows(X, sample_weight, in_blocks=False)

    def fit_in_blocks(self, X: Any, sample_weight: npt.ArrayLike | None = None) -> Self:
        """The same fit for a memory-mapped X that is larger than memory.

        X is read again in each iteration, and nothing of size n is kept. `predict_proba` on
        slices of it gives the memberships.
        """
        if self.standardize or self.standardize_rows:
            raise ValueError("fit_in_blocks makes no copy of X, and so cannot standardize it")
        return self._fit_rows(X, sample_weight, in_blocks=True)

    def predict_noise(self, X: Any) -> Floats:
        """(n,): the membership of new rows in the noise cluster."""
        noise = self._predict(X)[2]
        if noise.size == 0:
            raise ValueError("the fit has no noise cluster: set noise_distance")
        return noise

    def score_samples(self, X: Any) -> Floats:
        """(n,): the typicality of new rows, which is below 1/2 for an outlier."""
        typicality = self._predict(X)[4]
        if typicality.size == 0:
            raise ValueError(
                "the model does not know how wide its clusters are, because it was made from"
                " centres or saved by an earlier version: fit it"
            )
        return typicality

    def distances(self, X: Any) -> Floats:
        """(n, K): from each row to each cluster; squared, or 1 - cos for the angular metrics."""
        rows = _inputs.table(self._prepared(X))
        distances: Floats = self._model.distances(rows, _inputs.threads(self.n_threads))
        return distances

    def objective(self, X: Any) -> float:
        """The objective of the rows of X. It compares only between fits with the same weight."""
        return self._predict(X)[3]

    def fit_transform(
        self, X: Any, y: Any = None, sample_weight: npt.ArrayLike | None = None
    ) -> Any:
        """Fit, and return the (n, K) memberships."""
        return self.fit(X, sample_weight=sample_weight).memberships_.copy()

    def _fit_rows(self, X: Any, sample_weight: npt.ArrayLike | None, in_blocks: bool) -> Self:
        weights = None if sample_weight is None else _inputs.vector(sample_weight, "sample_weight")
        self._fit(X, lambda given, rows: _core.fit_c_means(given, rows, weights, in_blocks))
        return self

    def _scan(self, X: Any, limits: dict[str, int | None]) -> Named:
        return self._fit(X, lambda given, rows: _core.scan_c_means(given, rows, limits))

    def _pose(self, X: Any) -> Problem:
        keeps_units = self.metric in ("cosine", "correlation") or self.noise_distance is not None
        preparation, rows = _preparation.plan(
            X, self.standardize, self.standardize_rows, keeps_units
        )
        return Problem.of_features(X, preparation, rows)

    def _parameters(self, problem: Problem) -> Named:
        parameters = super()._parameters(problem)
        centers: Any = self.init_centers
        if centers is not None:
            preparation = problem.preparation
            if _frames.is_frame(centers):
                places = preparation.find_columns(centers)
                centers = preparation.numbers(
                    centers if places is None else centers.iloc[:, places]
                )
            centers = _inputs.matrix(centers, "init_centers")
            # The centres of standardised rows are profiles already.
            are_ready = preparation.columns.standardizes_rows
            parameters["init_centers"] = centers if are_ready else preparation.prepared(centers)
        return parameters

    def _store(self, results: Named, preparation: Preparation) -> Self:
        self._own_weight = None if isinstance(self.weight, str) else self.weight
        super()._store(results, preparation)
        columns = preparation.columns
        state: Named = self.__dict__
        if columns.changes_values:
            state["cluster_centers_"] = columns.restore(self.cluster_centers_)
            if self.covariances_ is not None:
                state["covariances_"] = list(map(columns.restore_covariance, self.covariances_))
        self.cluster_centers_.flags.writeable = False
        return self

    def _advice_on_collapse(self) -> str:
        if self.m is None and self.beta is None:
            return "Two centres have merged, or a cluster is empty. Try fewer clusters."
        return (
            "Two centres have merged, or a cluster is empty, so the memberships say little. Leave"
            " m and beta unset, which lets the fit choose a crisper weight, or try fewer clusters."
        )

    def _advice_on_memory(self) -> str:
        return (
            "A fit keeps a copy of X, and 8 bytes for each row and cluster. Pass float32 or fewer"
            " columns, or call fit_in_blocks, which keeps neither."
        )

    def _predict(self, X: Any) -> _Prediction:
        rows = _inputs.table(self._prepared(X))
        found: _Prediction = self._model.predict(rows, _inputs.threads(self.n_threads))
        return found

    def _distances_and_memberships(self, X: Any) -> tuple[Floats, Floats]:
        rows, n_threads = _inputs.table(self._prepared(X)), _inputs.threads(self.n_threads)
        squares = self._model.distances(rows, n_threads)
        return np.sqrt(squares, out=squares), self._model.predict(rows, n_threads)[0]

    def _typical_rows(self, rows: _core.Input | None, count: int) -> list[list[int]]:
        distances = self._model.distances(rows, _inputs.threads(self.n_threads))
        return _core.nearest_members(distances, self.labels_, count)

    def _assign(self, X: Any) -> tuple[Floats, Integers]:
        return self._predict(X)[:2]

    def __setattr__(self, name: str, value: Any) -> None:
        if name in _OF_THE_MODEL:
            raise AttributeError(
                f"{name} cannot be set. FuzzyCMeans.from_centers(centers, m=...) makes a model"
            )
        super().__setattr__(name, value)

    # A model file cannot hold a Python weight, so in a pickle that travels beside the model.
    def _model_to_pickle(self) -> Any:
        return self._model if self._own_weight is None else self._model.with_weight("g1")

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        if "cluster_centers_" in state:
            self.cluster_centers_.flags.writeable = False
        if self._own_weight is not None:
            self._model = self._model.with_weight(self._own_weight)
