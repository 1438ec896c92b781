from typing import Any

import numpy as np
import pandas as pd
import pytest

from soft_cluster import EVCLUS, FuzzyCMeans


@pytest.fixture
def truth() -> Any:
    return np.repeat([0, 1, 2], 40)


@pytest.fixture
def X(truth: Any) -> Any:
    centers = np.array([[9.0, 0, 0, 3], [0, 9, 0, 3], [0, 0, 9, 3]])
    return centers[truth] + np.random.default_rng(0).normal(size=(len(truth), 4))


@pytest.fixture(params=[EVCLUS, FuzzyCMeans])
def model(request: pytest.FixtureRequest) -> Any:
    return request.param(3, random_state=0)


@pytest.fixture
def mixed(X: Any, truth: Any) -> Any:
    random = np.random.default_rng(1)
    columns = {
        "plant_id": random.permutation(len(X)) * 3,
        "name": [f"plant {i}" for i in range(len(X))],
        "site": random.choice(["hill", "marsh", "shore"], len(X)),
        "height": np.where(np.arange(len(X)) % 17 == 5, np.nan, X[:, 0]),
        "mass": 1000 * X[:, 1],
        "colour": pd.Categorical(np.array(["red", "green", "blue"])[truth]),
        "ripe": np.where(truth == 1, "yes", "no"),
        "wild": truth == 2,
    }
    return pd.DataFrame(columns, index=1000 + np.arange(len(X)))
