"""The credal partition."""

from collections.abc import Iterable, Sequence
from typing import Any, Self

import numpy.typing as npt

from . import _core
from ._inputs import Floats, Integers, matrix, vector


class CredalPartition:
    """A mass function for each of n objects, and what follows from those.

    `EVCLUS.partition` and `EVCLUS.extend` return one.

    Parameters
    ----------
    masses : array of shape (n, number of focal sets)
        Each row sums to 1.
    n_clusters : int
    focal_sets : list of tuples of clusters, optional
        The set of each column: the K singletons, the set of all clusters, and then any of
        the empty set, pairs and larger sets. By default there are none of these.
    typicality : array of shape (n,), optional
        The outlier scores. By default they are the mass that is not on the empty set.
    """

    def __init__(
        self,
        masses: npt.ArrayLike,
        n_clusters: int,
        focal_sets: Sequence[Sequence[int]] | None = None,
        typicality: npt.ArrayLike | None = None,
    ) -> None:
        scores = None if typicality is None else vector(typicality, "typicality")
        self._native = _core.CredalPartition(
            matrix(masses, "masses"), n_clusters, focal_sets, scores
        )

    @classmethod
    def _of(cls, native: _core.CredalPartition) -> Self:
        partition = cls.__new__(cls)
        partition._native = native
        return partition

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.masses, self.n_clusters, self.focal_sets, self.typicality())

    @property
    def masses(self) -> Floats:
        """(n, number of focal sets)."""
        return self._native.masses()

    @property
    def n_clusters(self) -> int:
        """K."""
        return self._native.n_clusters()

    @property
    def focal_sets(self) -> list[tuple[int, ...]]:
        """The clusters that each column of `masses` stands for."""
        return [tuple(clusters) for clusters in self._native.focal_sets()]

    def ignorance(self) -> Floats:
        """(n,): the mass on the set of all clusters, which says "I do not know"."""
        return self._native.ignorance()

    def empty_mass(self) -> Floats:
        """(n,): the mass on the empty set, which says "none of these"."""
        return self._native.empty_mass()

    def nonspecificity(self) -> Floats:
        """(n,): from 0 for a precise mass function to 1 for one that says nothing."""
        return self._native.nonspecificity()

    def belief(self, clusters: Iterable[int] | None = None) -> Floats:
        """(n,): the mass that puts an object in one of `clusters`; (n, K) for the single ones."""
        return self._native.belief() if clusters is None else self._native.belief(sorted(clusters))

    def plausibility(self, clusters: Iterable[int] | None = None) -> Floats:
        """(n,): the mass that does not rule `clusters` out; (n, K) for the single ones."""
        if clusters is None:
            return self._native.plausibility()
        return self._native.plausibility(sorted(clusters))

    def pignistic(self) -> Floats:
        """(n, K): the memberships, in which each set's mass is shared among its clusters."""
        return self._native.pignistic()

    def labels(self) -> Integers:
        """(n,): the cluster with the largest membership."""
        return self._native.labels()

    def lower_approximations(self) -> list[Integers]:
        """For each cluster, the objects whose heaviest focal set is that cluster alone."""
        return self._native.lower_approximations()

    def upper_approximations(self) -> list[Integers]:
        """For each cluster, the objects whose heaviest focal set contains it."""
        return self._native.upper_approximations()

    def typicality(self) -> Floats:
        """(n,): from 1 in the dense part of a cluster to 0 far from all."""
        return self._native.typicality()

    def outliers(self) -> Integers:
        """The objects whose typicality is below 1/2."""
        return self._native.outliers()

    def conflict(self, i: int, j: int) -> float:
        """The mass that puts objects `i` and `j` in different clusters."""
        return self._native.conflict(i, j)
