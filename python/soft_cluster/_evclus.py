"""Evidential clustering."""

from collections.abc import Sequence
from typing import Any, Literal, NamedTuple, Self

import numpy.typing as npt
from scipy import sparse

from . import _core, _inputs
from ._base import RandomState, SoftClusterer
from ._credal import CredalPartition
from ._inputs import Floats, Integers, Metric
from ._progress import Observer


class ShepardDiagram(NamedTuple):
    """Pairs of fitted objects, one in each entry. In a perfect fit, `conflict` equals `scaled`."""

    i: Integers
    j: Integers
    dissimilarity: Floats
    scaled: Floats
    conflict: Floats


class EVCLUS(SoftClusterer):
    """Evidential clustering (Denœux and Masson 2004).

    Each object gets a mass function over sets of clusters, such that the conflict between two
    objects matches their dissimilarity. Mass on the set of all clusters says "I do not know".

    Parameters
    ----------
    n_clusters : int
    max_iter : int
        For each run.
    n_init : int
        Runs from different starts. The lowest stress is kept.
    tol : float
        A run ends when the stress falls by less than this fraction.
    metric : {"euclidean", "manhattan", "cosine", "precomputed"} or callable
        With "precomputed", X holds dissimilarities. A callable is given two members of X,
        which is then any sequence, and returns their dissimilarity.
    random_state : int or NumPy generator, optional
    scaling : {"automatic", "walks", "max", "gaussian"}
        How dissimilarities become the conflicts that the masses should show.
    d0 : float, optional
        For "gaussian": objects this far apart are almost surely in different clusters.
    focal_sets : {"simple", "pairs", "neighbouring_pairs", "full"} or list of pairs of clusters
        The sets that may carry mass besides the single clusters and the set of all.
    empty_set : bool
        Whether the empty set may carry mass too, for outliers.
    must_link, cannot_link : list of pairs of rows, optional
        Objects that are known to belong together, or apart.
    init_masses : array of shape (n, number of focal sets), optional
        One run, from there, and the clusters keep this order.
    allow_missing : bool
        Whether NaN marks an unknown pair or a missing cell. Otherwise it is an error.
    coverage : {"automatic", "dense", "landmarks"}
        Whether to fit all pairs, or a sample against which the other objects are placed.
    n_landmarks : int
        The size of that sample.
    n_threads : int
        0 is OpenMP's default. The result does not depend on it.
    observer : callable, optional
        Is given a `Progress` after each iteration. If it returns False, the fit stops and
        keeps its best state.
    verbose : bool
        Whether to print progress to standard error.

    Attributes
    ----------
    masses_ : array of shape (n, number of focal sets)
        The K single clusters, the set of all, and then any others.
    memberships_ : array of shape (n, K)
        The pignistic probabilities. Each row sums to 1.
    labels_ : array of shape (n,)
    stress_ : float
    stress_is_estimate_ : bool
        True after a fit on landmarks.
    scaling_ : str
    d0_ : float or None
        The `scaling` and `d0` that the fit used.
    outliers_ : array
        The objects that are far from all clusters.
    collapsed_ : bool
        Whether some cluster is the label of no object.
    n_broken_links_ : int
        How many of `must_link` and `cannot_link` the labels break.
    n_iter_ : int
    stop_reason_ : {"converged", "max_iter", "cancelled"}
    converged_ : bool
    seed_ : int
        Repeats the fit as `random_state`.
    n_features_in_ : int
        The number of objects, after a fit on dissimilarities.
    feature_names_in_ : array of str
        After a fit on a data frame.
    """

    masses_: Floats
    stress_: float
    stress_is_estimate_: bool
    scaling_: str
    d0_: float | None
    n_broken_links_: int

    centers_ = None  # EVCLUS has none

    _model: _core.EVCLUSModel
    _typical_: list[list[int]]  # each cluster's objects, the most typical first
    _items: list[Any] | None = None  # the fitted objects, which a callable metric needs again

    def __init__(
        self,
        n_clusters: int = 3,
        max_iter: int = 200,
        n_init: int = 1,
        tol: float = 1e-6,
        metric: Metric = "euclidean",
        random_state: RandomState = None,
        *,
        scaling: str = "automatic",
        d0: float | None = None,
        focal_sets: str | Sequence[tuple[int, int]] = "simple",
        empty_set: bool = False,
        must_link: npt.ArrayLike | None = None,
        cannot_link: npt.ArrayLike | None = None,
        init_masses: npt.ArrayLike | None = None,
        allow_missing: bool = False,
        coverage: Literal["automatic", "dense", "landmarks"] = "automatic",
        n_landmarks: int = 1000,
        n_threads: int = 0,
        observer: Observer | None = None,
        verbose: bool = False,
    ) -> None:
        # Code that was written for the package soft-clustering expects these errors here.
        _core.check_early(n_clusters, max_iter, n_init, metric)
        self.n_clusters = n_clusters
        self.max_iter = max_iter
        self.n_init = n_init
        self.tol = tol
        self.metric = metric
        self.random_state = random_state
        self.scaling = scaling
        self.d0 = d0
        self.focal_sets = focal_sets
        self.empty_set = empty_set
        self.must_link = must_link
        self.cannot_link = cannot_link
        self.init_masses = init_masses
        self.allow_missing = allow_missing
        self.coverage = coverage
        self.n_landmarks = n_landmarks
        self.n_threads = n_threads
        self.observer = observer
        self.verbose = verbose

    def fit(self, X: Any, y: Any = None) -> Self:
        """Cluster the objects that X describes. `y` is ignored.

        X is a table of features: an array, a data frame or a sparse matrix. With
        ``metric="precomputed"`` it is a square matrix, SciPy's condensed triangle, or a sparse
        matrix whose absent entries are unknown. A `Pairwise` or `PairList` needs no metric.
        """
        objects, items = _inputs.objects(X, self.metric)
        self._store(_core.fit_evclus(self._parameters(), objects), objects.cols, X)
        self._items = items
        return self

    def betp(self) -> Floats:
        """(n, K): the pignistic probabilities, which are `memberships_`."""
        return self._fitted_rows().memberships_

    def ignorance(self) -> Floats:
        """(n,): the mass on the set of all clusters."""
        return self._fitted_rows().masses_[:, self.memberships_.shape[1]]

    def partition(self) -> CredalPartition:
        """The fitted masses with their belief, plausibility, approximations and outliers."""
        masses = self._fitted_rows().masses_
        return CredalPartition(masses, self.memberships_.shape[1], self._model.focal_sets)

    def representatives(self, count: int = 1) -> list[list[int]]:
        """For each cluster, the rows of up to `count` objects, the most typical first."""
        if count < 0:
            raise ValueError(f"count is {count}, but must be at least 0")
        return [rows[:count] for rows in self._fitted_rows()._typical_]

    def shepard(self, X: Any, most: int = 5000) -> ShepardDiagram:
        """How well the fit matches about `most` pairs of X, which is the input that was fitted."""
        partition, objects = self.partition()._native, _inputs.objects(X, self.metric)[0]
        return ShepardDiagram(*self._model.shepard(partition, objects, most, self.n_threads))

    def extend(self, X: Any) -> CredalPartition:
        """The masses of new objects, with the fitted ones held fixed.

        X is what the fit took, or after a fit on dissimilarities, those from each new object
        (rows) to each fitted one (columns).
        """
        model, metric, fitted = self._fitted_model(), self.metric, self._items
        if fitted is not None and callable(metric):
            new = _inputs.items_of(X)
            rows = _core.Input.function(
                lambda i, j: metric(new[i], fitted[j]), len(new), len(fitted)
            )
        elif model.is_precomputed:
            rows = self._new_rows(_dense(X))
        else:
            rows = self._new_rows(X)
        return CredalPartition._of(model.extend(rows, False, self.n_threads))

    def extend_dissimilarities(self, D: Any) -> CredalPartition:
        """The same from the dissimilarities of each new object (rows) to each fitted one."""
        native = self._fitted_model().extend(_inputs.table(_dense(D)), True, self.n_threads)
        return CredalPartition._of(native)

    def _assign(self, X: Any) -> tuple[Floats, Integers]:
        placed = self.extend(X)
        return placed.pignistic(), placed.labels()

    def _scan(self, X: Any, limits: dict[str, int | None]) -> dict[str, Any]:
        objects, items = _inputs.objects(X, self.metric)
        found = _core.scan_evclus(self._parameters(), objects, limits)
        self._store(found.pop("best"), objects.cols, X)
        self._items = items
        return found

    def _parameters(self) -> dict[str, Any]:
        parameters = super()._parameters()
        if callable(self.metric):
            parameters["metric"] = "precomputed"
        if self.init_masses is not None:
            parameters["init_masses"] = _inputs.matrix(self.init_masses, "init_masses")
        return parameters

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = tags.input_tags.positive_only = self.metric == "precomputed"
        return tags


def _dense(D: Any) -> Any:
    if sparse.issparse(D):
        raise ValueError("the dissimilarities of new objects must be dense, with NaN for unknown")
    return D
