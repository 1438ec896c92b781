"""Pictures of a fit."""

from typing import Any, Literal

import numpy as np
from scipy import sparse
from sklearn.decomposition import PCA
from sklearn.impute import SimpleImputer

from . import _core, _description, _inputs
from ._base import SoftClusterer
from ._description import Description
from ._inputs import Floats

_MOST_CURVES = 500  # in one panel
_MOST_TICKS = 20
_PANELS_ACROSS = 4


def plot(
    model: SoftClusterer,
    X: Any = None,
    ax: Any = None,
    *,
    kind: Literal["scatter", "profiles"] = "scatter",
) -> Any:
    """Draw the fitted rows X, which are by default the table of the fit. It needs matplotlib.

    A "scatter" has the rows in their clusters' colours, fading to grey as they get less sure.
    More than two columns are shown by their first two principal components, and one column
    against the largest membership. After a fit on dissimilarities, X is any coordinates of the
    objects. It returns the axes `ax`, which are new by default.

    "profiles" draws each row as a curve over the columns, as they were clustered, with a panel for
    each cluster. The colour is the membership, and the black curve the mean. `ax` and the result
    are then K axes.
    """
    if kind not in ("scatter", "profiles"):
        raise ValueError(f"kind is {kind!r}, but must be 'scatter' or 'profiles'")
    labels = model.predict()
    if X is None:
        X = model._table
        if X is None or isinstance(X, Description) or not model._has_features():
            raise ValueError("this estimator has no table of features to draw: pass X")
    values, names = _values_and_names(model, X, in_own_units=kind == "scatter")
    if values.shape[0] != len(labels):
        raise ValueError(f"X has {values.shape[0]} rows, but the fit has {len(labels)}")
    return (_scatter if kind == "scatter" else _profiles)(model, values, names, ax)


def _values_and_names(model: SoftClusterer, X: Any, in_own_units: bool) -> tuple[Any, list[str]]:
    """X as the fit saw it, if it is the fit's table. One or two columns may keep their units."""
    preparation = model._preparation
    is_prepared = preparation.columns.changes_values or preparation.used is not None
    if not is_prepared or np.shape(X)[1] not in (preparation.width, len(preparation.used_labels)):
        values = _inputs.array(X)
        return values, _description.column_names(X, values.shape[1])
    used = model._used_columns(X)
    names = _description.column_names(used, len(preparation.used_labels))
    if in_own_units and len(names) <= 2 and not preparation.columns.has_categories:
        return _inputs.array(preparation.numbers(used)), names
    titles = []
    for name, own in zip(names, preparation.columns.categories or [[]] * len(names), strict=True):
        titles += [f"{name}: {c}" for c in (own[1:] if len(own) == 2 else own)] or [name]
    return model._prepared(X), titles


def _as_text(name: str) -> str:
    return name.replace("$", r"\$")  # matplotlib reads what stands between two as a formula


def _principal_components(values: Any, names: list[str]) -> tuple[Floats, list[str]]:
    pca = PCA(2, random_state=0)
    points = pca.fit_transform(SimpleImputer(keep_empty_features=True).fit_transform(values))
    titles = []
    for axis, loadings in enumerate(pca.components_, start=1):
        heaviest = ", ".join(names[j] for j in np.argsort(-np.abs(loadings))[:2])
        titles.append(f"principal component {axis} (most of all {heaviest})")
    return points, titles


def _scatter(model: SoftClusterer, points: Any, names: list[str], ax: Any) -> Any:
    from matplotlib import colormaps, pyplot
    from matplotlib.lines import Line2D

    k = model.memberships_.shape[1]
    top = model.memberships_.max(axis=1)
    if points.shape[1] > 2:
        points, names = _principal_components(points, names)
    elif sparse.issparse(points):
        points = points.toarray()
    if points.shape[1] == 1:
        points, names = np.column_stack([points, top]), [names[0], "largest membership"]

    few = colormaps["tab10"]
    palette = (few(range(k)) if k <= few.N else colormaps["turbo"](np.linspace(0, 1, k)))[:, :3]
    sureness = np.clip((k * top - 1) / max(k - 1, 1) + (k == 1), 0, 1)[:, None]
    grey = 0.8
    colours = sureness * palette[model.labels_] + (1 - sureness) * grey
    ax = ax or pyplot.subplots()[1]
    ax.scatter(*points.T, c=colours, s=14, linewidths=0)
    ax.set(xlabel=_as_text(names[0]), ylabel=_as_text(names[1]))
    if k <= few.N:
        keys = [Line2D([], [], color=colour, marker="o", linestyle="") for colour in palette]
        ax.legend(keys, map(str, range(k)), title="cluster")
    return ax


def _new_panels(k: int) -> Any:
    from matplotlib import pyplot

    across = min(k, _PANELS_ACROSS)
    down = -(-k // across)
    size = (3.2 * across + 1, 3 * down)
    grid = pyplot.subplots(down, across, sharey=True, figsize=size, layout="constrained")[1]
    panels = np.ravel(grid)
    for unused in panels[k:]:
        unused.remove()
    return panels[:k]


def _profiles(model: SoftClusterer, values: Any, names: list[str], ax: Any) -> Any:
    from matplotlib.collections import LineCollection

    labels, k = model.labels_, model.memberships_.shape[1]
    panels = _new_panels(k) if ax is None else np.ravel(ax)
    if len(panels) < k:
        raise ValueError(f"ax has {len(panels)} axes, but the profiles need {k}")
    if model.get_params()["metric"] == "correlation":
        table = _inputs.table(values)
        values = _core.Columns.plan(table, False, True, [], []).prepare(table)
    inliers = _description.without_outliers(labels, model.outliers_)
    means = _core.cluster_means(_inputs.table(values), inliers, k)
    places = np.arange(len(names))
    ticks = places[:: -(-len(names) // _MOST_TICKS)]
    for cluster, panel in enumerate(panels[:k]):
        rows = np.flatnonzero(inliers == cluster)
        rows = rows[np.argsort(model.memberships_[rows, cluster])]  # the surest on top
        rows = rows[:: len(rows) // _MOST_CURVES + 1]
        heights = values[rows].toarray() if sparse.issparse(values) else values[rows]
        curves = LineCollection(
            [np.column_stack([places, row]) for row in heights], linewidths=0.6, cmap="plasma_r"
        )
        curves.set(array=model.memberships_[rows, cluster], clim=(0, 1))
        panel.add_collection(curves)
        panel.plot(places, means[cluster], color="white", linewidth=4)
        panel.plot(places, means[cluster], color="black", linewidth=2)
        panel.set_xticks(ticks, [_as_text(names[j]) for j in ticks], rotation=90, fontsize="small")
        panel.set_title(f"cluster {cluster}: {np.count_nonzero(labels == cluster)} rows")
    panels[0].figure.colorbar(curves, ax=list(panels), label="membership")
    return panels
