"""Reading a saved model."""

from pathlib import Path

import numpy as np

from . import _core
from ._base import FilePath
from ._c_means import FuzzyCMeans
from ._evclus import EVCLUS


def load(path: FilePath) -> EVCLUS | FuzzyCMeans:
    """The estimator in a file from `save`, the tool's ``--save`` or C++'s ``SavedModel``.

    It places new rows, and first prepares them as the tool prepared its table. The file has no
    results for the fitted rows, and only the parameters that prediction needs.
    """
    if (size := Path(path).stat().st_size) > _core.max_model_bytes:
        raise ValueError(f"{path} has {size} bytes, which is more than any saved model")
    model, columns, n_features = _core.model_from_text(Path(path).read_bytes())
    kind = EVCLUS if isinstance(model, _core.EVCLUSModel) else FuzzyCMeans
    estimator = kind(**model.parameters())._store({"_model": model}, n_features)
    estimator._columns = columns
    if columns.names:
        estimator.feature_names_in_ = np.array(columns.names, dtype=object)
    if isinstance(estimator, FuzzyCMeans) and columns.changes_values:
        estimator.cluster_centers_ = columns.restore(estimator.cluster_centers_)
    return estimator
