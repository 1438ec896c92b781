"""`EVCLUS` for code that was written for the package ``soft-clustering``.

`soft_cluster.EVCLUS` already has that package's arguments and results. This class also
follows it where scikit-learn's rules say otherwise.
"""

from typing import Any

import numpy as np

from . import _evclus, _metrics
from ._inputs import Floats

_NAMES_OF_K = (
    "c", "k", "K", "n_topics", "n_components", "n_communities", "n_blocks", "c_clusters"
)  # fmt: skip


class EVCLUS(_evclus.EVCLUS):
    """Its `fit_predict` gives memberships, its results are None before a fit, and K has aliases.

    Its constructor refuses a count below 1 and an unknown metric.
    """

    masses_: Any = None
    memberships_: Any = None
    labels_: Any = None
    stress_: Any = None

    def __init__(self, *args: Any, **options: Any) -> None:
        for name in _NAMES_OF_K:
            if name in options:
                options.setdefault("n_clusters", options.pop(name))
        super().__init__(*args, **options)
        for name in ("n_clusters", "max_iter", "n_init"):
            if isinstance(count := getattr(self, name), int | np.integer) and count < 1:
                raise ValueError(f"{name} is {count}, but must be at least 1")
        if isinstance(self.metric, str):
            _metrics.check_name(self.metric)

    @classmethod
    def _get_param_names(cls) -> Any:
        return _evclus.EVCLUS._get_param_names()

    def fit_predict(self, X: Any, y: Any = None) -> Floats:
        """Fit, and return the (n, K) memberships."""
        return self.fit(X).betp()
