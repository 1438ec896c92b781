"""Pickles, and the model files that the tool shares."""

import pickle
import shutil
import subprocess
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from soft_cluster import EVCLUS, FuzzyCMeans, load

needs_tool = pytest.mark.skipif(not shutil.which("soft-cluster"), reason="no tool on the path")


def tool(*arguments: object) -> None:
    subprocess.run(["soft-cluster", *map(str, arguments)], check=True)


def memberships_in(path: Path) -> Any:
    return pd.read_csv(path).filter(regex=r"^membership_?\d").to_numpy()


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize(
    "model",
    [
        EVCLUS(random_state=0),
        EVCLUS(metric="manhattan", focal_sets="pairs", scaling="max", random_state=0),
        FuzzyCMeans(weight="g4", noise_distance=5, random_state=0),
        FuzzyCMeans(weight="g6", beta=0.3, metric="elliptic", random_state=0),
    ],
)
def test_a_copy_predicts_the_same_bits(model: Any, X: Any, dtype: Any, tmp_path: Path) -> None:
    table = pd.DataFrame(X.astype(dtype), columns=["a", "b", "größe", "d"])
    model.fit(table).save(tmp_path / "model.json")
    pickled = pickle.loads(pickle.dumps(model))
    assert_array_equal(pickled.memberships_, model.memberships_)
    for copy in (pickled, load(tmp_path / "model.json")):
        assert type(copy) is type(model) and copy.metric == model.metric
        assert_array_equal(copy.predict_proba(table + 1), model.predict_proba(table + 1))
        alone = copy.predict_proba((table + 1).iloc[7:8])
        assert_array_equal(alone, model.predict_proba(table + 1)[7:8])
        with pytest.raises(ValueError, match="same order"):
            copy.predict(table.iloc[:, ::-1])


def test_a_file_that_is_no_model(tmp_path: Path) -> None:
    for text in (b"", b"{}", b"\xff\xfe{\0"):
        (tmp_path / "model.json").write_bytes(text)
        with pytest.raises(ValueError, match="saved model"):
            load(tmp_path / "model.json")


@needs_tool
def test_the_tool_reads_ours(model: Any, X: Any, tmp_path: Path) -> None:
    table = pd.DataFrame(X, columns=list("abcd"))
    model.fit(table).save(tmp_path / "model.json")
    table.iloc[:, ::-1].to_csv(tmp_path / "new.csv", index=False)
    tool("predict", tmp_path / "model.json", tmp_path / "new.csv", "-o", tmp_path / "out.csv")
    assert_allclose(memberships_in(tmp_path / "out.csv"), model.predict_proba(table), atol=1e-5)


@needs_tool
@pytest.mark.parametrize("method", ["evclus", "fcm"])
def test_we_read_the_tool_s_and_prepare_rows_as_it_does(
    method: str, X: Any, truth: Any, tmp_path: Path
) -> None:
    table = pd.DataFrame(X * [1, 1000, 1, 1], columns=list("abcd"))
    table["colour"] = np.array(["red", "green", "blue"])[truth]
    table["ripe"] = np.where(truth == 1, "yes", "no")
    rows, saved, out = (tmp_path / name for name in ("rows.csv", "model.json", "out.csv"))
    table.to_csv(rows, index=False)
    tool(method, rows, "-k3", "--seed=0", "--standardize", "--categorical=colour", "--save", saved)
    tool("predict", saved, rows, "-o", out)
    loaded = load(saved)
    for copy in (loaded, pickle.loads(pickle.dumps(loaded))):
        assert_allclose(copy.predict_proba(table), memberships_in(out), atol=1e-5)
    if isinstance(loaded, FuzzyCMeans):
        assert_allclose(loaded.cluster_centers_[:, 1].max(), 9000, rtol=0.1)
