"""Pickles, and the model files that the tool shares."""

import json
import pickle
import shutil
import subprocess
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist

from soft_cluster import EVCLUS, FuzzyCMeans, load

PUBLIC_TABLES = Path(__file__).resolve().parents[3] / "shared" / "data" / "tables"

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


@needs_tool
def test_the_tool_reads_a_fit_of_float32(X: Any, tmp_path: Path) -> None:
    table = pd.DataFrame(X.astype(np.float32), columns=list("abcd"))
    table.to_csv(tmp_path / "new.csv", index=False)
    for metric in ("euclidean", "cosine", "correlation", "elliptic"):
        fcm = FuzzyCMeans(metric=metric, random_state=0).fit(table)
        fcm.save(tmp_path / "model.json")
        tool("predict", tmp_path / "model.json", tmp_path / "new.csv", "-o", tmp_path / "out.csv")
        assert_allclose(memberships_in(tmp_path / "out.csv"), fcm.memberships_, atol=1e-5)


@needs_tool
@pytest.mark.filterwarnings("ignore:These columns are not clustered")
@pytest.mark.parametrize(
    "spellings", [["0.50", "1.25", "10"], ["01", "02", "10"], ["Red", "GREEN.", "1e3"]]
)
def test_a_mixed_table_gives_the_tool_s_fit_and_models_go_both_ways(
    model: Any, mixed: Any, truth: Any, spellings: list[str], tmp_path: Path
) -> None:
    rows, saved, out = (tmp_path / name for name in ("rows.csv", "model.json", "out.csv"))
    mixed.assign(colour=np.array(spellings)[truth]).to_csv(rows, index=False)
    method = "evclus" if isinstance(model, EVCLUS) else "fcm"
    tool(method, rows, "-k3", "--seed=0", "--categorical=colour", "--save", saved, "-o", out)
    table = pd.read_csv(rows)
    model.fit(table.astype({"colour": "category"}))
    assert_allclose(model.memberships_, memberships_in(out), atol=1e-5)
    expected = model.predict_proba(table)
    for form in (table, pd.read_csv(rows, dtype=str)):
        assert_allclose(load(saved).predict_proba(form), expected, atol=1e-5)
    model.save(saved)
    tool("predict", saved, rows, "-o", out)
    assert_allclose(memberships_in(out), expected, atol=1e-5)


@needs_tool
def test_a_model_of_named_dissimilarities_goes_both_ways(X: Any, tmp_path: Path) -> None:
    rows, saved, out = (tmp_path / name for name in ("rows.csv", "model.json", "out.csv"))
    names = [f"s{i}" for i in range(len(X))]
    D = pd.DataFrame(cdist(X, X), names, names)
    D.to_csv(rows)
    ev = EVCLUS(metric="precomputed", random_state=0).fit(D)
    tool("evclus", rows, "--precomputed", "-k3", "--seed=0", "--save", saved)
    assert_allclose(load(saved).predict_proba(D.iloc[:, ::-1]), ev.predict_proba(D), atol=1e-5)
    ev.save(saved)
    D.iloc[:9, ::-1].to_csv(rows)
    tool("predict", saved, rows, "-o", out)
    assert_allclose(memberships_in(out), ev.predict_proba(D[:9]), atol=1e-5)


@needs_tool
@pytest.mark.filterwarnings("ignore:These columns are not clustered")
@pytest.mark.parametrize("name", ["credit.csv", "penguins.csv", "votes.csv"])
def test_public_tables_give_the_tool_s_fit(model: Any, name: str, tmp_path: Path) -> None:
    if not (path := PUBLIC_TABLES / name).exists():
        pytest.skip(f"no {path}")
    method = "evclus" if isinstance(model, EVCLUS) else "fcm"
    tool(method, path, "-k3", "--seed=0", "-o", tmp_path / "out.csv")
    described = model.fit(pd.read_csv(path)).describe()
    assert_allclose(model.memberships_, memberships_in(tmp_path / "out.csv"), atol=1e-5)
    assert_array_equal(described["size"], np.bincount(pd.read_csv(tmp_path / "out.csv")["cluster"]))


def test_a_model_that_lacks_a_key(model: Any, X: Any, tmp_path: Path) -> None:
    path = tmp_path / "model.json"
    model.fit(X).save(path)
    whole = json.loads(path.read_text())
    for key in whole["model"]:
        rest = {other: value for other, value in whole["model"].items() if other != key}
        path.write_text(json.dumps(whole | {"model": rest}))
        with pytest.raises(ValueError, match=key):
            load(path)


def test_a_pickle_is_not_bound_by_the_limit_for_files() -> None:
    """The text of this model would be over a gigabyte."""
    X = np.random.default_rng(0).normal(size=(125, 450_000)) / 7e3
    X[:60] += 1e-4
    ev = EVCLUS(2, scaling="max", random_state=0).fit(X)
    assert_array_equal(pickle.loads(pickle.dumps(ev)).predict_proba(X[:2]), ev.predict_proba(X[:2]))


@pytest.mark.parametrize("kind", [EVCLUS, FuzzyCMeans])
def test_a_pickle_with_its_model_as_text_opens(X: Any, kind: Any, tmp_path: Path) -> None:
    """The state that 0.2.0 pickled."""
    fitted = kind(random_state=0).fit(X)
    fitted.save(tmp_path / "model.json")
    state = vars(fitted) | {"_model": (tmp_path / "model.json").read_bytes()}
    later = "standardize standardize_rows metric_params standardized_ typicality_ _borrowed"
    for name in [*later.split(), "_preparation", "_table"]:
        state.pop(name, None)
    opened = kind.__new__(kind)
    opened.__setstate__(state)
    opened = pickle.loads(pickle.dumps(opened))
    assert opened.get_params() == fitted.get_params()
    assert np.array_equal(opened.memberships_, fitted.memberships_)
    assert np.array_equal(opened.predict_proba(X + 0.1), fitted.predict_proba(X + 0.1))
    if kind is EVCLUS:
        assert np.array_equal(opened.partition().masses, fitted.masses_)
