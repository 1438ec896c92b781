"""Reading a saved model."""

from pathlib import Path

import numpy as np

from . import _core
from ._base import FilePath
from ._c_means import FuzzyCMeans
from ._evclus import EVCLUS
from ._preparation import Preparation


def load(path: FilePath) -> EVCLUS | FuzzyCMeans:
    """The estimator in a file from `save`, the tool's ``--save`` or C++'s ``SavedModel``.

    It places new rows, and first prepares them as the fitted table was prepared. The file has no
    results for the fitted rows, and only the parameters that prediction needs.
    """
    if (size := Path(path).stat().st_size) > _core.max_model_bytes:
        raise ValueError(f"{path} has {size} bytes, which is more than any saved model")
    model, columns, n_features = _core.model_from_text(Path(path).read_bytes())
    kind = EVCLUS if isinstance(model, _core.EVCLUSModel) else FuzzyCMeans
    labels = np.array(columns.names, dtype=object) if columns.names else None
    estimator = kind(**model.parameters())
    estimator.set_params(
        standardize=columns.standardizes, standardize_rows=columns.standardizes_rows
    )
    if columns.similarity_top is not None:
        estimator.set_params(metric="similarity")
    return estimator._store({"_model": model}, Preparation(columns, n_features, labels))
