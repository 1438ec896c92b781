from typing import Any

import numpy as np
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
