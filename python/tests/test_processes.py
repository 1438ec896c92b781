"""Threads, signals and other processes."""

import multiprocessing
import signal
import threading
from typing import Any

import joblib
import numpy as np
import pytest
from numpy.testing import assert_array_equal

from soft_cluster import EVCLUS, FuzzyCMeans, Pairwise, Progress


def fitted(model: Any, X: Any) -> Any:
    return model.fit(X)


@pytest.fixture
def large() -> Any:
    return np.random.default_rng(0).normal(size=(2000, 8)) + 9 * (np.arange(2000) % 3)[:, None]


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
@pytest.mark.parametrize("start", {"fork", "spawn"} & {*multiprocessing.get_all_start_methods()})
def test_in_a_child_after_a_threaded_fit(model: Any, large: Any, start: str) -> None:
    here = model.set_params(n_threads=2).fit(large).memberships_
    with multiprocessing.get_context(start).Pool(1) as pool:
        assert_array_equal(pool.apply_async(fitted, (model, large)).get(120).memberships_, here)


@pytest.mark.parametrize("backend", ["loky", "threading"])
def test_under_joblib(large: Any, backend: str) -> None:
    models = [EVCLUS(random_state=0), FuzzyCMeans(random_state=0)]
    run = joblib.Parallel(2, backend=backend, max_nbytes=1000)  # so the input is a memory map
    there = [each.memberships_ for each in run(joblib.delayed(fitted)(m, large) for m in models)]
    assert_array_equal(there, [model.fit(large).memberships_ for model in models])


def press_ctrl_c_soon() -> None:
    """From another thread, which runs only if the fit has released the GIL."""
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job starts without it
    threading.Timer(0.2, signal.raise_signal, [signal.SIGINT]).start()


def test_ctrl_c_stops_a_fit_that_would_not_end(model: Any, large: Any) -> None:
    model.set_params(tol=0, max_iter=10**12)
    with pytest.raises(KeyboardInterrupt):
        press_ctrl_c_soon()
        model.fit(large)
    assert not hasattr(model, "labels_")


def test_ctrl_c_stops_a_callable() -> None:
    def slow(i: int, j: int) -> float:
        threading.Event().wait(0.01)
        return j - i

    with pytest.raises(KeyboardInterrupt):
        press_ctrl_c_soon()
        EVCLUS(n_threads=2).fit(Pairwise(2000, slow))


def test_an_observer_watches_and_cancels(model: Any, X: Any) -> None:
    seen: list[Progress] = []
    assert model.set_params(observer=seen.append).fit(X).converged_
    assert seen[0][:2] == (0, 1) and len(seen) >= model.n_iter_
    assert model.set_params(observer=lambda now: False).fit(X).stop_reason_ == "cancelled"
    with pytest.raises(ZeroDivisionError):
        model.set_params(observer=lambda now: 1 / 0).fit(X)


def test_progress_is_shown_only_when_asked(model: Any, X: Any, capfd: Any) -> None:
    model.fit(X)
    assert capfd.readouterr() == ("", "")
    model.set_params(verbose=True).fit(X)
    assert capfd.readouterr().err.startswith("run 0, iteration 1: ")
