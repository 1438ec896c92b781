"""Fuzzy c-means."""

from typing import Any, Literal, Protocol, Self

import numpy.typing as npt

from . import _core, _inputs
from ._base import RandomState, SoftClusterer
from ._inputs import Floats, Integers
from ._progress import Observer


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

    A table of float32 is fitted in float32, and any other in float64.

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
        Starts, each improved by moving centres.
    tol : float
        A run ends when the objective falls by less than this fraction.
    random_state : int or NumPy generator, optional
    init_centers : array of shape (K, d), optional
        One run, from exactly there, and the clusters keep this order.
    noise_distance : float, optional
        Adds a noise cluster at this distance from every row.
    set_aside_outliers : bool, optional
        Whether wild rows are kept from taking a centre. By default they are, unless the weight
        is fixed or `init_centers` or `noise_distance` is given.
    order : {"first_row", "centers"}
        Whether clusters are numbered as they first appear, or by their centres.
    allow_missing : bool
        Whether NaN marks a missing cell. Otherwise it is an error.
    n_threads : int
        0 is OpenMP's default. The result does not depend on it.
    observer : callable, optional
        Is given a `Progress` after each iteration. If it returns False, the fit stops and
        keeps its best state.
    verbose : bool
        Whether to print progress to standard error.

    Attributes
    ----------
    cluster_centers_ : array of shape (K, d)
    covariances_ : list of K arrays of shape (d, d), or None unless "elliptic"
    memberships_ : array of shape (n, K)
        Each row sums to 1.
    labels_ : array of shape (n,)
    noise_ : array of shape (n,), or None without a noise cluster
        The membership in it. `memberships_` is the rest, scaled to sum to 1.
    outliers_ : array
        The rows that were set aside. They have memberships too.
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
    n_features_in_ : int
    feature_names_in_ : array of str
        After a fit on a data frame.
    """

    cluster_centers_: Floats
    covariances_: list[Floats] | None
    noise_: Floats | None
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
        n_threads: int = 0,
        observer: Observer | None = None,
        verbose: bool = False,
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

    def fit(self, X: Any, y: Any = None, sample_weight: npt.ArrayLike | None = None) -> Self:
        """Cluster the rows of X: an array, a data frame or a sparse matrix.

        `y` is ignored. A row with `sample_weight` 3 counts as three rows.
        """
        return self._fit(X, sample_weight, in_blocks=False)

    def fit_in_blocks(self, X: Any, sample_weight: npt.ArrayLike | None = None) -> Self:
        """The same fit for a memory-mapped X that is larger than memory.

        X is read again in each iteration, and nothing of size n is kept. `predict_proba` on
        slices of it gives the memberships.
        """
        return self._fit(X, sample_weight, in_blocks=True)

    def predict_noise(self, X: Any) -> Floats:
        """(n,): the membership of new rows in the noise cluster."""
        noise = self._predict(X)[2]
        if noise.size == 0:
            raise ValueError("the fit has no noise cluster: set noise_distance")
        return noise

    def distances(self, X: Any) -> Floats:
        """(n, K): from each row to each cluster; squared, or 1 - cos for the angular metrics."""
        distances: Floats = self._fitted_model().distances(self._new_rows(X), self.n_threads)
        return distances

    def score(self, X: Any, y: Any = None) -> float:
        """Minus the objective of the rows of X, so that higher is better."""
        return -self._predict(X)[3]

    def _fit(self, X: Any, sample_weight: npt.ArrayLike | None, in_blocks: bool) -> Self:
        rows = _inputs.table(X)
        weights = None if sample_weight is None else _inputs.vector(sample_weight, "sample_weight")
        results = _core.fit_c_means(self._parameters(), rows, weights, in_blocks)
        return self._store(results, rows.cols, X)

    def _scan(self, X: Any, limits: dict[str, int | None]) -> dict[str, Any]:
        rows = _inputs.table(X)
        found = _core.scan_c_means(self._parameters(), rows, limits)
        self._store(found.pop("best"), rows.cols, X)
        return found

    def _parameters(self) -> dict[str, Any]:
        parameters = super()._parameters()
        if self.init_centers is not None:
            parameters["init_centers"] = _inputs.matrix(self.init_centers, "init_centers")
        return parameters

    def _store(self, results: dict[str, Any], n_features: int, X: Any = None) -> Self:
        self._own_weight = None if isinstance(self.weight, str) else self.weight
        return super()._store(results, n_features, X)

    def _predict(self, X: Any) -> tuple[Floats, Integers, Floats, float]:
        model: _core.CMeansModel = self._fitted_model()
        return model.predict(self._new_rows(X), self.n_threads)

    def _assign(self, X: Any) -> tuple[Floats, Integers]:
        return self._predict(X)[:2]

    # A model file cannot hold a Python weight, so in a pickle that travels beside the model.
    def _model_to_pickle(self) -> Any:
        return self._model if self._own_weight is None else self._model.with_weight("g1")

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        if self._own_weight is not None:
            self._model = self._model.with_weight(self._own_weight)
