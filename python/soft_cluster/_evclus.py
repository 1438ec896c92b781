"""Evidential clustering."""

from collections.abc import Iterator, Sequence
from typing import Any, Literal, NamedTuple, Self

import numpy as np
import numpy.typing as npt
from scipy import sparse

from . import _core, _inputs, _metrics, _pairs, _preparation
from ._base import Named, Problem, RandomState, SoftClusterer, Standardize
from ._credal import CredalPartition
from ._inputs import Floats, Integers, Metric, PairList, Pairwise, Partitions
from ._metrics import BorrowedMetric
from ._preparation import Preparation
from ._progress import Observer
from ._warnings import warn

_FEW_CUT_OFF = 0.1  # of a graph's objects; fewer are ordinary outliers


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

    That stress and its optimiser are Denœux and Masson's. The default dissimilarity is this
    library's own: how often ten different clusterings part two objects. The published method is
    ``EVCLUS(k, scaling="max")``.

    Parameters
    ----------
    n_clusters : int
    max_iter : int
        For each run.
    n_init : int
        Runs from different starts. The lowest stress is kept.
    tol : float
        A run ends when the stress falls by less than this fraction.
    metric : str or callable
        "euclidean", "manhattan" and "cosine" are the library's own. For any other name of
        scikit-learn or SciPy, their code measures all pairs. With "precomputed", X holds
        dissimilarities, and is refused if they behave like similarities; "dissimilarity" skips
        that check. With "similarity", X holds similarities or affinities, and each is taken from
        the largest. A callable is given two members of X, which is then any sequence.
    random_state : int or NumPy generator, optional
        By default the seed is drawn from `numpy.random`.
    scaling : {"automatic", "ensemble", "walks", "max", "gaussian"}
        How dissimilarities become the conflicts that the masses should show.
    d0 : float, optional
        For "gaussian": objects this far apart are almost surely in different clusters. The default
        is that of R's evclust, the 0.9 quantile of the dissimilarities.
    focal_sets : {"simple", "pairs", "neighbouring_pairs", "full"} or list of pairs of clusters
        The sets that may carry mass besides the single clusters and the set of all.
    empty_set : bool
        Whether the empty set may carry mass too, for outliers.
    must_link, cannot_link : list of pairs of rows, optional
        Objects that are known to belong together, or apart.
    init_masses : array of shape (n, number of focal sets), optional
        One run, from there, and the clusters keep this order.
    allow_missing : bool
        Whether NaN marks an unknown pair or a missing cell, as it does in a frame of features.
    coverage : {"automatic", "dense", "landmarks"}
        Whether to fit all pairs, or a sample against which the other objects are placed.
    n_landmarks : int
        The size of that sample.
    n_threads : int
        0 is OpenMP's default, and -1 is all cores. The result does not depend on it.
    observer : callable, optional
        Is given a `Progress` after each iteration. If it returns False, the fit stops and
        keeps its best state.
    verbose : bool
        Whether to print progress to standard error.
    standardize : bool or "auto", optional
        Whether each column gets mean 0 and variance 1; "auto" if a few would decide everything.
        The default is "auto" for a data frame with more than numbers, and otherwise False.
    standardize_rows : bool
        Whether each row does, so that only its shape counts.
    metric_params : dict, optional
        For a metric of scikit-learn or SciPy, such as ``{"p": 3}`` for "minkowski".
    absent : {"far", "unknown"}
        What a sparse matrix of pairs leaves out. "far" makes it a graph of near neighbours, as in
        scikit-learn. "unknown" makes it a sample of the pairs, as a `PairList` is.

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
    typicality_ : array of shape (n,)
        From 1 in the dense part of a cluster to 0 far from all.
    outliers_ : array
        The objects whose typicality is below 1/2.
    collapsed_ : bool
        Whether some cluster is the label of no object.
    n_broken_links_ : int
        How many of `must_link` and `cannot_link` the labels break.
    n_iter_ : int
    stop_reason_ : {"converged", "max_iter", "cancelled"}
    converged_ : bool
    seed_ : int
        Repeats the fit as `random_state`.
    columns_used_ : list
    standardized_ : bool
    n_features_in_ : int
        The number of objects, after a fit on dissimilarities.
    feature_names_in_ : array of str
        After a fit on a data frame.
    """

    masses_: Floats
    typicality_: Floats
    stress_: float
    stress_is_estimate_: bool
    scaling_: str
    d0_: float | None
    n_broken_links_: int

    centers_ = None  # EVCLUS has none

    _model: _core.EVCLUSModel
    _typical_: list[list[int]]  # each cluster's objects, the most typical first
    _items: list[Any] | None = None  # the fitted objects, which a callable metric needs again
    _borrowed: BorrowedMetric | None = None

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
        n_threads: int | None = 0,
        observer: Observer | None = None,
        verbose: bool = False,
        standardize: Standardize = None,
        standardize_rows: bool = False,
        metric_params: dict[str, Any] | None = None,
        absent: Literal["far", "unknown"] = "far",
    ) -> None:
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
        self.standardize = standardize
        self.standardize_rows = standardize_rows
        self.metric_params = metric_params
        self.absent = absent

    def fit(self, X: Any, y: Any = None, *, known_labels: npt.ArrayLike | None = None) -> Self:
        """Cluster the objects that X describes. `y` is ignored.

        X is a table of features: an array, a data frame or a sparse matrix. With
        ``metric="precomputed"`` or ``"similarity"`` it is a square matrix, SciPy's condensed
        triangle, or a sparse graph of near neighbours, which need not be symmetric. A `Pairwise`,
        `PairList` or `Partitions` needs no metric.

        `known_labels` has each object's class from 0, or -1 where that is unknown. Class c is then
        cluster c, and clusters without a labelled object are still found.
        """
        known = {}
        if known_labels is not None:
            known["known_labels"] = _inputs.labels(known_labels, "known_labels")
        self._fit(X, lambda given, objects: _core.fit_evclus(given | known, objects))
        if sparse.issparse(X) and (cut_off := np.mean(self.typicality_ == 0)) > _FEW_CUT_OFF:
            warn(
                f"{cut_off:.0%} of the objects have no path to any cluster, and are left ignorant."
                " Ask for more clusters, or build the graph with more neighbours or fewer copies."
            )
        return self

    def fit_transform(
        self, X: Any, y: Any = None, *, known_labels: npt.ArrayLike | None = None
    ) -> Any:
        """Fit, and return the (n, K) memberships that `transform` gives the same objects."""
        self.fit(X, known_labels=known_labels)
        if self._has_features():
            return self._assign(X)[0]
        return self.memberships_.copy()  # some forms of dissimilarities are only for a fit

    def betp(self) -> Floats:
        """(n, K): the pignistic probabilities, which are `memberships_`."""
        return self._fitted_rows().memberships_

    def ignorance(self) -> Floats:
        """(n,): the mass on the set of all clusters."""
        return self._fitted_rows().masses_[:, self.memberships_.shape[1]]

    def partition(self) -> CredalPartition:
        """The fitted masses with their belief, plausibility, approximations and outliers."""
        k = self._fitted_rows().memberships_.shape[1]
        typicality = getattr(self, "typicality_", None)  # a pickle of 0.2.0 has none
        return CredalPartition(self.masses_, k, self._model.focal_sets, typicality)

    def score_samples(self, X: Any) -> Floats:
        """(n,): the typicality of new objects, which is below 1/2 for an outlier."""
        return self.extend(X).typicality()

    def representatives(self, count: int = 1) -> list[list[int]]:
        """For each cluster, the rows of up to `count` objects, the most typical first."""
        if count < 0:
            raise ValueError(f"count is {count}, but must be at least 0")
        return [rows[:count] for rows in self._fitted_rows()._typical_]

    def shepard(self, X: Any, most: int = 5000) -> ShepardDiagram:
        """How well the fit matches about `most` pairs of X, which is the input that was fitted."""
        partition = self.partition()._native
        if self._borrowed is not None:
            objects = self._borrowed.among_own(allow_missing=True)
        elif self._model.is_precomputed:
            objects = _pairs.objects(X, self.metric, self.absent)[0]
        else:
            objects = _inputs.table(self._prepared(X))
        n_threads = _inputs.threads(self.n_threads, objects)
        return ShepardDiagram(*self._model.shepard(partition, objects, most, n_threads))

    def extend(self, X: Any) -> CredalPartition:
        """The masses of new objects, with the fitted ones held fixed.

        X is what the fit took, or after a fit on dissimilarities, those from each new object
        (rows) to each fitted one (columns). After a fit on a graph they may be sparse.
        """
        placed = [self._placed(block) for block in self._new_objects(X)]
        if len(placed) == 1:
            return placed[0]
        masses = np.vstack([block.masses for block in placed])
        typicality = np.concatenate([block.typicality() for block in placed])
        return CredalPartition(masses, placed[0].n_clusters, placed[0].focal_sets, typicality)

    def extend_dissimilarities(self, D: Any) -> CredalPartition:
        """The same from the dissimilarities of each new object (rows) to each fitted one."""
        model, rows = self._fitted_model(), _inputs.table(self._in_fitted_order(D))
        return CredalPartition._of(model.extend(rows, True, _inputs.threads(self.n_threads)))

    def _in_fitted_order(self, D: Any) -> Any:
        return D if self._has_features() or self._items is not None else self._used_columns(D)

    def _new_objects(self, X: Any) -> Iterator[_core.Input]:
        """X as the model reads it, in one block or more."""
        self._fitted_model()
        metric, fitted = self.metric, self._items
        if fitted is not None and callable(metric):
            new = _inputs.items_of(self._used_columns(X))
            yield _core.Input.function(
                lambda i, j: metric(new[i], fitted[j]), len(new), len(fitted)
            )
        elif self._borrowed is not None:
            yield from self._borrowed.from_new(self._prepared(X))
        else:
            yield _inputs.table(self._prepared(X))

    def _placed(self, objects: _core.Input) -> CredalPartition:
        n_threads = _inputs.threads(self.n_threads, objects)
        return CredalPartition._of(self._model.extend(objects, False, n_threads))

    def _assign(self, X: Any) -> tuple[Floats, Integers]:
        placed = self.extend(X)
        return placed.pignistic(), placed.labels()

    def _distances_and_memberships(self, X: Any) -> tuple[Floats, Floats]:
        distances, memberships = [], []
        for block in self._new_objects(X):
            memberships.append(self._placed(block).pignistic())
            n_threads = _inputs.threads(self.n_threads, block)
            distances.append(self._model.mean_dissimilarities(block, n_threads))
        return np.vstack(distances), np.vstack(memberships)

    def _typical_rows(self, rows: _core.Input | None, count: int) -> list[list[int]]:
        return self.representatives(count)

    def _has_features(self) -> bool:
        return not self._model.is_precomputed or self._borrowed is not None

    def _scan(self, X: Any, limits: dict[str, int | None]) -> Named:
        return self._fit(X, lambda given, objects: _core.scan_evclus(given, objects, limits))

    def _pose(self, X: Any) -> Problem:
        metric, kept = self.metric, dict[str, Any](_items=None, _borrowed=None)
        is_listed = isinstance(X, Pairwise | PairList | Partitions)
        if self.metric_params and not _metrics.is_borrowed(metric):
            raise ValueError("metric_params is only for a metric of scikit-learn or SciPy")
        if is_listed or callable(metric) or metric in _pairs.METRICS:
            if self.standardize in (True,) or self.standardize_rows:
                raise ValueError("only features under a named metric can be standardized")
            objects, kept["_items"], top = _pairs.objects(X, metric, self.absent)
            width = len(X.columns) if hasattr(X, "columns") else objects.cols
            return Problem(objects, Preparation.as_given(X, width, top), kept=kept)
        if _metrics.is_borrowed(metric):
            preparation, rows = _preparation.plan_for_numbers(
                X, self.standardize, self.standardize_rows
            )
            kept["_borrowed"] = borrowed = BorrowedMetric(metric, rows, self.metric_params)
            return Problem(borrowed.among_own(self.allow_missing), preparation, kept=kept)
        keeps_units = metric == "cosine" or self.d0 is not None
        preparation, rows = _preparation.plan(
            X, self.standardize, self.standardize_rows, keeps_units
        )
        return Problem.of_features(X, preparation, rows)._replace(kept=kept)

    def _advice_on_collapse(self) -> str:
        return "A cluster is empty: no object has it as its best. Try fewer clusters."

    def _advice_on_memory(self) -> str:
        if _metrics.is_borrowed(self.metric):
            return (
                f"The metric {self.metric!r} keeps all pairs. Fit a sample, and predict the rest."
            )
        return "Pass fewer columns, or set coverage='landmarks' and a smaller n_landmarks."

    def _columns_to_save(self) -> _core.Columns:
        """A file holds no metric but the library's, so its model then takes dissimilarities."""
        is_measured = self._items is not None or self._borrowed is not None
        return _core.Columns([]) if is_measured else super()._columns_to_save()

    def _parameters(self, problem: Problem) -> Named:
        parameters = super()._parameters(problem)
        parameters["metric"] = _metrics.library_name(self.metric)
        if self.init_masses is not None:
            parameters["init_masses"] = _inputs.matrix(self.init_masses, "init_masses")
        return parameters

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = self.metric in _pairs.METRICS
        tags.input_tags.positive_only = tags.input_tags.pairwise and self.metric != "similarity"
        return tags
