"""Every form of the same data gives the same fit."""

import subprocess
import sys
from typing import Any

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.spatial.distance import cdist, pdist, squareform
from sklearn.base import clone

from soft_cluster import EVCLUS, FuzzyCMeans, PairList, Pairwise, random_partners


def read_only(x: Any) -> Any:
    return np.frombuffer(x.tobytes()).reshape(x.shape)


def unaligned(x: Any) -> Any:
    return np.frombuffer(b"\0" + x.tobytes(), offset=1).reshape(x.shape)


def with_repeats(x: Any) -> Any:
    half = sparse.csr_array(x / 2)
    return sparse.csr_array((half.data.repeat(2), half.indices.repeat(2), 2 * half.indptr), x.shape)


def wide_indices(x: Any) -> Any:
    matrix = sparse.csr_array(x)
    matrix.indices, matrix.indptr = matrix.indices.astype(np.int64), matrix.indptr.astype(np.int64)
    return matrix


FORMS = {
    "columns": np.asfortranarray,
    "strided": lambda x: x.repeat(2, axis=1)[:, ::2],
    "backwards": lambda x: x[::-1, ::-1].copy()[::-1, ::-1],
    "read-only": read_only,
    "unaligned": unaligned,
    "big-endian": lambda x: x.astype(">f8"),
    "integers": lambda x: x.astype(np.int16),
    "matrix": lambda x: sparse.csr_matrix(x).todense(),
    "lists": lambda x: x.tolist(),
    "frame": pd.DataFrame,
    "nullable frame": lambda x: pd.DataFrame(x).astype("Int64"),
    "csr": sparse.csr_array,
    "csc": sparse.csc_matrix,
    "coo": sparse.coo_array,
    "repeated entries": with_repeats,
    "64-bit indices": wide_indices,
}


@pytest.mark.parametrize("form", FORMS)
def test_any_storage_gives_the_same_bits(model: Any, X: Any, form: str) -> None:
    X = X.round()
    expected = clone(model).fit(X)
    assert_array_equal(model.fit(FORMS[form](X)).memberships_, expected.memberships_)
    assert_array_equal(model.predict_proba(FORMS[form](X)), expected.predict_proba(X))


def test_float32(X: Any) -> None:
    narrow = X.astype(np.float32)
    fcm = FuzzyCMeans(random_state=0).fit(narrow)
    assert fcm.memberships_.dtype == fcm.cluster_centers_.dtype == np.float32
    assert_allclose(fcm.memberships_, FuzzyCMeans(random_state=0).fit(X).memberships_, atol=1e-3)
    assert_array_equal(fcm.predict_proba(X), fcm.memberships_)
    ev = EVCLUS(random_state=0)
    assert_array_equal(ev.fit(narrow).masses_, ev.fit(narrow.astype(np.float64)).masses_)


@pytest.mark.skipif(sys.platform != "linux", reason="it reads the peak of memory from /proc")
@pytest.mark.parametrize(("dtype", "order"), [("f4", "C"), ("f8", "F")])
def test_the_input_is_not_copied(dtype: str, order: str) -> None:
    """A fit in blocks keeps nothing of size n, so any copy would show."""
    program = f"""
import re, numpy as np, soft_cluster
peak = lambda: 1024 * int(re.findall(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[0])
x = np.empty((10**6, 24), "{dtype}", "{order}")
np.random.default_rng(0).random(out=x, dtype=x.dtype)
before = peak()
soft_cluster.FuzzyCMeans(2, init_centers=x[:2], max_iter=1).fit_in_blocks(x)
print((peak() - before) / x.nbytes)
"""
    assert float(subprocess.check_output([sys.executable, "-c", program])) < 0.2


def test_missing_cells(model: Any, X: Any, truth: Any) -> None:
    hidden = np.ma.masked_array(X, np.zeros_like(X, dtype=bool))
    hidden[7, 3] = np.ma.masked
    with pytest.raises(ValueError, match="row 7, column 3 is NaN; set allow_missing"):
        model.fit(hidden)
    assert_array_equal(model.set_params(allow_missing=True).fit(hidden).labels_, truth)


def test_every_form_of_dissimilarities(X: Any, truth: Any) -> None:
    D = squareform(pdist(X))
    ev = EVCLUS(metric="precomputed", random_state=0)
    expected = ev.fit(D).masses_
    placed = ev.predict_proba(cdist(X[:5] + 0.1, X))
    assert_allclose(ev.fit(pdist(X)).masses_, expected, atol=1e-6)
    assert_allclose(ev.fit(Pairwise(len(X), lambda i, j: D[i, j])).masses_, expected, atol=1e-6)

    ev.set_params(metric=lambda a, b: np.linalg.norm(a - b))
    assert_allclose(ev.fit(X).masses_, expected, atol=1e-4)
    assert_allclose(ev.predict_proba(X[:5] + 0.1), placed, atol=1e-4)


def test_lists_of_pairs(X: Any, truth: Any) -> None:
    D = squareform(pdist(X))
    listed = random_partners(len(X), 40, lambda i, j: D[i, j])
    assert_array_equal(listed.d, D[np.asarray(listed.i), np.asarray(listed.j)])
    ev = EVCLUS(metric="precomputed", random_state=0)
    assert_array_equal(ev.fit(listed).labels_, truth)
    stored = sparse.coo_array((listed.d, (listed.i, listed.j)), D.shape)
    assert_array_equal(ev.set_params(absent="unknown").fit(stored).labels_, truth)
    with pytest.raises(ValueError, match="2 and 1 indices for 1"):
        ev.fit(PairList(5, [0, 1], [2], [1.0]))
    with pytest.raises(ValueError, match="table of features"):
        FuzzyCMeans().fit(listed)


def test_objects_that_are_not_numbers() -> None:
    words = ["cart", "card", "care", "cars", "moon", "mood", "moor", "moot"]
    ev = EVCLUS(2, metric=lambda a, b: len(set(a) ^ set(b)), random_state=0).fit(words)
    assert ev.labels_.tolist() == [0, 0, 0, 0, 1, 1, 1, 1]
    assert ev.predict(["moos", "carp"]).tolist() == [1, 0]


def test_a_callable_s_own_error_arrives() -> None:
    with pytest.raises(ZeroDivisionError):
        EVCLUS(n_threads=2).fit(Pairwise(300, lambda i, j: 1 / (i + j - 200) ** 2))


def test_a_failed_fit_names_the_cause_and_keeps_the_last(model: Any, X: Any) -> None:
    before = model.fit(pd.DataFrame(X, columns=list("abcd"))).predict_proba(X)
    with pytest.raises(ValueError, match="row 0, column 1 is infinite"):
        model.fit([[0, np.inf], [1, 1], [2, 2]])
    for name, value, message in [
        ("n_clusters", 2.5, "n_clusters is 2.5, but must be an integer"),
        ("tol", -1, "tol is -1, but must be at least 0"),
        ("random_state", -1, "random_state is -1"),
        ("metric", "straight", "straight.*euclidean"),
    ]:
        with pytest.raises(ValueError, match=message):
            clone(model).set_params(**{name: value}).fit(X)
    assert model.feature_names_in_.tolist() == list("abcd")
    assert_array_equal(model.predict_proba(X), before)
    assert not hasattr(model.fit(X), "feature_names_in_")
