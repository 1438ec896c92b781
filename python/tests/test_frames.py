"""Data frames: their preparation, their names, and the description of their clusters."""

import pickle
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from pandas.testing import assert_frame_equal
from scipy.spatial.distance import cdist
from sklearn.base import clone
from sklearn.preprocessing import scale

from soft_cluster import EVCLUS, FuzzyCMeans, load

pytestmark = pytest.mark.filterwarnings("ignore:These columns are not clustered")


def test_numbers_are_used_as_given(model: Any, X: Any) -> None:
    X = X * [1, 1000, 1, 1]
    table = pd.DataFrame(X, columns=["a", "b", "c", "d"]).assign(id=range(len(X)))
    expected = clone(model).fit(table.to_numpy()).memberships_
    for form in (table, table.astype(object), table.astype(str)):
        assert_array_equal(model.fit(form).memberships_, expected)
        assert_array_equal(model.predict_proba(form), model.predict_proba(table))
        assert not model.standardized_


@pytest.mark.parametrize("standardize", [True, "auto"])
def test_standardized_columns(model: Any, X: Any, standardize: Any) -> None:
    X = X * [1, 1000, 1, 1]
    by_hand = clone(model).fit(scale(X))
    model.set_params(standardize=standardize).fit(X)
    assert model.standardized_
    assert_allclose(model.predict_proba(X[:9]), by_hand.predict_proba(scale(X)[:9]), atol=1e-4)


def test_auto_keeps_equal_units_and_those_of_a_given_distance(X: Any) -> None:
    assert not FuzzyCMeans(standardize="auto").fit(X).standardized_
    wide = X * [1, 1, 1, 1000]
    assert FuzzyCMeans(standardize="auto").fit(wide).standardized_
    assert not FuzzyCMeans(standardize="auto", noise_distance=900).fit(wide).standardized_
    with pytest.raises(ValueError, match="standardize is 'yes'"):
        FuzzyCMeans(standardize="yes").fit(X)  # type: ignore[arg-type]
    with pytest.raises(ValueError, match="only features"):
        EVCLUS(metric="precomputed", standardize=True).fit(cdist(X, X))


def test_standardized_rows(model: Any, X: Any) -> None:
    by_hand = clone(model).fit(scale(X, axis=1))
    model.set_params(standardize_rows=True).fit(X)
    assert_allclose(model.memberships_, by_hand.memberships_, atol=1e-4)
    assert_allclose(model.predict_proba(7 * X + 3), model.predict_proba(X), atol=1e-4)


def test_centres_and_covariances_have_the_input_s_units(X: Any, truth: Any, tmp_path: Path) -> None:
    X = X * [1, 1000, 1, 0.01]
    fcm = FuzzyCMeans(metric="elliptic", ridge=0, m=1.1, standardize=True, random_state=0).fit(X)
    fcm.save(tmp_path / "model.json")
    copies: list[Any] = [fcm, load(tmp_path / "model.json"), pickle.loads(pickle.dumps(fcm))]
    for copy in copies:
        for k in range(3):
            assert_allclose(copy.cluster_centers_[k], X[truth == k].mean(axis=0), rtol=1e-3)
            assert_allclose(copy.covariances_[k], np.cov(X[truth == k].T, ddof=0), rtol=1e-3)
    again = FuzzyCMeans(init_centers=fcm.cluster_centers_[::-1], standardize=True).fit(X)
    assert_array_equal(again.labels_, 2 - truth)


def test_which_columns_are_clustered(model: Any, mixed: Any) -> None:
    mixed = mixed.assign(when=pd.Timestamp(2024, 1, 5), label=mixed.index % 2, nothing=np.nan)
    with pytest.warns(UserWarning, match=r"plant_id \(identifiers\), name \(names\), site \(text"):
        model.fit(mixed)
    assert model.columns_used_ == ["height", "mass", "colour", "ripe", "wild"]
    assert model.feature_names_in_.tolist() == list(mixed) and model.standardized_
    assert model.fit(mixed[["name", "site", "ripe"]]).columns_used_ == ["site", "ripe"]
    with pytest.raises(ValueError, match="no column of features"):
        model.fit(mixed[["name", "when"]])
    with pytest.raises(ValueError, match="'site' has 240 categories"):
        model.fit(pd.concat([mixed, mixed]).assign(site=pd.Categorical(range(240))))


def test_any_spelling_gives_the_same_fit(model: Any, mixed: Any) -> None:
    expected = clone(model).fit(mixed).memberships_
    colours = mixed["colour"].astype(str)
    other = mixed.assign(
        height=mixed["height"].astype(object).fillna("?"),
        colour=colours.where(mixed.index % 2 == 0, colours + " ").astype("category"),
        ripe=(mixed["ripe"] == "yes").astype("boolean"),
        wild=mixed["wild"].map({True: "T", False: "F"}),
    )
    assert_array_equal(model.fit(other).memberships_, expected)
    assert_array_equal(model.predict_proba(other), model.predict_proba(mixed))
    other.loc[1004, "height"] = "tall"
    for call in (model.fit, model.predict):
        with pytest.raises(ValueError, match="'height' must hold numbers.*'tall' in row 1004"):
            call(other)


def test_the_preparation_is_kept(model: Any, mixed: Any, truth: Any, tmp_path: Path) -> None:
    expected = model.fit(mixed).predict_proba(mixed)
    assert_array_equal(model.labels_, truth)
    model.save(tmp_path / "model.json")
    used = mixed[model.columns_used_]
    for copy in (model, pickle.loads(pickle.dumps(model)), load(tmp_path / "model.json")):
        for form in (mixed, used, used.to_numpy(), mixed.assign(more=1).iloc[:, ::-1]):
            assert_array_equal(copy.predict_proba(form), expected)
        assert_array_equal(copy.predict_proba(mixed.iloc[50:51]), expected[50:51])
        with pytest.raises(ValueError, match="mass"):
            copy.predict(mixed.drop(columns="mass"))
        with pytest.warns(UserWarning, match=r"'colour' that the model has not seen.*\['pink'\]"):
            unseen = copy.predict_proba(mixed.assign(colour="pink"))
        assert_array_equal(unseen, copy.predict_proba(mixed.assign(colour=None)))


def test_gaps_need_no_option(model: Any, X: Any, truth: Any) -> None:
    whole = pd.DataFrame(X)
    gapped = whole.copy()
    gapped.iloc[7, 3] = gapped.iloc[9] = np.nan
    expected = np.where(np.arange(len(X)) == 9, -1, truth)
    assert_array_equal(model.fit(whole).predict(gapped), expected)
    assert_array_equal(model.fit(gapped).labels_, expected)
    assert model.describe()["size"].tolist() == [39, 40, 40]


@pytest.mark.parametrize("names", [np.arange(120), np.arange(120)[::-1] * 7, np.arange(120) + 0.5])
def test_dissimilarities_are_matched_by_name(X: Any, truth: Any, names: Any) -> None:
    for labels in (names, [f"object {name}" for name in names]):
        D = pd.DataFrame(cdist(X, X), labels, labels)
        ev = EVCLUS(metric="precomputed", random_state=0).fit(D)
        shuffled = D.sample(frac=1, axis=1, random_state=0)
        for copy in (ev, pickle.loads(pickle.dumps(ev))):
            assert_array_equal(copy.predict(shuffled), truth)
            assert_array_equal(copy.predict(D.sort_index(axis=1)), truth)
            assert_array_equal(copy.extend_dissimilarities(shuffled).labels(), truth)
        with pytest.raises(ValueError, match="fitted|expecting"):
            ev.predict(D.iloc[:, 1:])
        with pytest.raises(ValueError, match="set allow_missing"):
            ev.predict(D.mask(D > 15))


def test_features_with_numbers_for_names(model: Any, X: Any, truth: Any, tmp_path: Path) -> None:
    table = pd.DataFrame(X, columns=[2020, 1990, 2010, 2000])
    model.fit(table).save(tmp_path / "model.json")
    for copy in (model, load(tmp_path / "model.json")):
        assert_array_equal(copy.predict(table.sort_index(axis=1)), truth)
        with pytest.raises(ValueError, match="1990"):
            copy.predict(table.rename(columns={1990: 1980}))


def test_the_description(model: Any, mixed: Any, truth: Any) -> None:
    described = model.fit(mixed.rename(columns={"mass": "size"})).describe()
    groups = mixed.groupby(truth)
    assert described["size"].tolist() == [40, 40, 40]
    assert_allclose(described[["height", "size (mean)"]], groups[["height", "mass"]].mean())
    shares = pd.crosstab(truth, mixed["site"], normalize="index")
    assert_allclose(described[[f"site: {site}" for site in shares]], shares)
    assert described["ripe: yes"].tolist() == [0, 1, 0] and "ripe: no" not in described
    assert not described.columns.str.contains("name|plant_id").any()
    for k, rows in enumerate(described["typical_rows"]):
        assert len(rows) == 5 and set(rows) <= set(mixed.dropna().index) & set(groups.groups[k])
    assert_frame_equal(pickle.loads(pickle.dumps(model)).describe(), described)


def test_the_description_of_arrays_and_of_another_table(X: Any, truth: Any) -> None:
    fcm = FuzzyCMeans(random_state=0).fit(X)
    nearest = cdist(X, fcm.cluster_centers_).argsort(axis=0)[:5].T
    assert fcm.describe()["typical_rows"].tolist() == nearest.tolist()
    X[5, 0] = 9999
    assert_allclose(fcm.fit(X).describe().loc[0, "x0"], np.delete(X[:40, 0], 5).mean())

    ev = EVCLUS(metric="precomputed", random_state=0).fit(cdist(X, X))
    assert list(ev.describe()) == ["size", "typical_rows"]
    assert_allclose(ev.describe(pd.DataFrame({"age": 10 * truth}))["age"], [0, 10, 20])
    with pytest.raises(ValueError, match="120 labels for 7 rows"):
        ev.describe(X[:7])


def test_changing_the_table_later_does_no_harm(model: Any, mixed: Any, X: Any) -> None:
    described = model.fit(mixed).describe()
    mixed["cluster"] = model.labels_
    del mixed["mass"]
    assert_frame_equal(model.describe(), described)
    model.fit(rows := X.tolist())
    rows.pop()
    assert_array_equal(pickle.loads(pickle.dumps(model)).predict(X), model.labels_)
