"""A picture of a fit."""

from typing import Any

import numpy as np
from sklearn.decomposition import PCA
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.utils import check_array

from ._base import SoftClusterer


def plot(model: SoftClusterer, X: Any, ax: Any = None) -> Any:
    """Draw the fitted rows X in their clusters' colours, fading to grey as they get less sure.

    More than two columns are shown by their first two principal components, and one column
    against the largest membership. After a fit on dissimilarities, X is any coordinates of the
    objects. It needs matplotlib, and returns the axes `ax`, which are new by default.
    """
    from matplotlib import colormaps, pyplot
    from matplotlib.lines import Line2D

    memberships, labels = model.predict_proba(), model.predict()
    points = check_array(X, accept_sparse=["csr", "csc"], ensure_all_finite="allow-nan")
    if points.shape[0] != len(labels):
        raise ValueError(f"X has {points.shape[0]} rows, but the fit has {len(labels)}")
    k = memberships.shape[1]
    top = memberships.max(axis=1)
    names = [str(name) for name in getattr(X, "columns", ["column 0", "column 1"])]
    if points.shape[1] > 2:
        points = make_pipeline(SimpleImputer(), PCA(2, random_state=0)).fit_transform(points)
        names = ["principal component 1", "principal component 2"]
    elif hasattr(points, "toarray"):
        points = points.toarray()
    if points.shape[1] == 1:
        points, names = np.column_stack([points, top]), [names[0], "largest membership"]

    few = colormaps["tab10"]
    palette = (few(range(k)) if k <= few.N else colormaps["turbo"](np.linspace(0, 1, k)))[:, :3]
    sureness = np.clip((k * top - 1) / max(k - 1, 1) + (k == 1), 0, 1)[:, None]
    grey = 0.8
    ax = ax or pyplot.subplots()[1]
    ax.scatter(*points.T, c=sureness * palette[labels] + (1 - sureness) * grey, s=14, linewidths=0)
    ax.set(xlabel=names[0], ylabel=names[1])
    if k <= few.N:
        keys = [Line2D([], [], color=colour, marker="o", linestyle="") for colour in palette]
        ax.legend(keys, map(str, range(k)), title="cluster")
    return ax
