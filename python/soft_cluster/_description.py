"""What a fit's clusters are like, in the words and units of its table."""

from typing import Any, NamedTuple

import numpy as np

from . import _core, _frames, _inputs
from ._inputs import Floats, Integers

N_TYPICAL = 5
_MOST_CATEGORIES = 8  # of a column, as in the tool's report


class Profiles(NamedTuple):
    """A row for each cluster, with the means of numbers and the shares of categories."""

    titles: list[str]
    values: Floats


class Description(NamedTuple):
    """All that `describe` needs of the fitted table, which a pickle does not hold."""

    typical_rows: list[list[int]]
    typical_names: list[list[Any]]
    profiles: Profiles


def without_outliers(labels: Integers, outliers: Integers) -> Integers:
    kept = labels.copy()
    kept[outliers] = -1
    return kept


def column_names(X: Any, width: int) -> list[str]:
    """As scikit-learn names them."""
    return list(map(str, X.columns)) if hasattr(X, "columns") else [f"x{j}" for j in range(width)]


def profiles_of(X: Any, labels: Integers, outliers: Integers, k: int) -> Profiles:
    """Outliers count for the shares, but not for the means."""
    inliers = without_outliers(labels, outliers)
    if not _frames.is_frame(X) or _frames.has_only_numbers(X):
        means = _core.cluster_means(_inputs.table(X), inliers, k)
        return Profiles(column_names(X, means.shape[1]), means)
    titles: list[str] = []
    blocks: list[Floats] = [np.empty((k, 0))]
    for name, kind, values, categories, _ in _frames.read_columns(X):
        if kind == "numbers":
            titles.append(name)
            blocks.append(_core.cluster_means(_inputs.table(values[:, None]), inliers, k))
        elif categories and kind != "names":
            codes = np.nan_to_num(values, nan=-1).astype(np.intc)
            shown, shares = _core.category_shares(codes, labels, k, _MOST_CATEGORIES)
            first = int(len(categories) == len(shown) == 2)  # of two, the second says it all
            titles += [f"{name}: {categories[c]}" for c in shown[first:]]
            blocks.append(shares[:, first:])
    return Profiles(titles, np.hstack(blocks))


def as_frame(description: Description, labels: Integers) -> Any:
    import pandas as pd

    titles, values = description.profiles
    own = ("size", "typical_rows")
    titles = [f"{title} (mean)" if title in own else title for title in titles]
    frame = pd.DataFrame(values, columns=titles, copy=True).rename_axis("cluster")
    frame.insert(0, "size", np.bincount(labels[labels >= 0], minlength=len(frame)))
    frame.insert(1, "typical_rows", pd.Series(map(list, description.typical_names)))
    return frame
