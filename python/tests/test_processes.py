"""Threads, signals and other processes."""

import multiprocessing
import signal
import subprocess
import sys
import textwrap
import threading
from typing import Any

import joblib
import numpy as np
import pytest
from numpy.testing import assert_array_equal

from soft_cluster import EVCLUS, FuzzyCMeans, Pairwise, Progress, scan_clusters, silhouette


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


def run(program: str) -> subprocess.CompletedProcess[str]:
    command = [sys.executable, "-c", textwrap.dedent(program)]
    return subprocess.run(command, capture_output=True, text=True, timeout=120)


@pytest.mark.parametrize(
    "work",
    [
        "FuzzyCMeans(20, tol=0, max_iter=10**12).fit(X)",
        "FuzzyCMeans(20, tol=0, max_iter=10**12, observer=lambda now: time.sleep(0.001)).fit(X)",
        "EVCLUS().fit(Pairwise(2000, lambda i, j: time.sleep(0.001) or 1))",
        "[FuzzyCMeans().fit(X[:200]) for _ in iter(int, 1)]",
    ],
)
def test_the_exit_is_clean_while_a_daemon_thread_fits(work: str) -> None:
    done = run(f"""
        import sys, threading, time, warnings, numpy as np
        from soft_cluster import *
        class SlowToGo:  # gives the thread time to want the GIL while the interpreter exits
            def __del__(self, sleep=time.sleep):
                sleep(0.3)
        sys.slow = SlowToGo()
        warnings.simplefilter("ignore")
        X = np.random.default_rng(0).normal(size=(5000, 8))
        threading.Thread(target=lambda: {work}, daemon=True).start()
        time.sleep(0.2)
    """)
    assert (done.returncode, done.stderr) == (0, "")


@pytest.mark.skipif(sys.platform != "linux", reason="only there can a child tell that it is one")
def test_the_first_import_is_in_a_child_of_a_parent_with_threads() -> None:
    """The parent starts the threads of the OpenMP library that the package will use."""
    done = run("""
        import ctypes, os, signal, sys, numpy as np
        from sklearn.cluster import KMeans
        X = np.random.default_rng(0).normal(size=(20000, 8))
        KMeans(3).fit(X)
        nothing = ctypes.CDLL(None).getpid
        ctypes.CDLL("libgomp.so.1").GOMP_parallel(nothing, None, 2, 0)
        if os.fork() == 0:
            signal.alarm(60)
            import soft_cluster
            soft_cluster.FuzzyCMeans(n_threads=2).fit(X)
            os._exit(0)
        sys.exit(os.wait()[1] != 0)
    """)
    assert done.returncode == 0, done.stderr


def test_a_function_is_called_only_from_the_caller_s_thread(large: Any) -> None:
    callers = set()

    def measure(a: float, b: float) -> float:
        callers.add(threading.get_ident())
        return abs(a - b)

    items = large[:400, 0].tolist()
    ev = EVCLUS(metric=measure, n_threads=2).fit(items)
    ev.score(items)
    ev.shepard(items)
    scan_clusters(ev, items, 2, 3)
    silhouette(items, ev.labels_, metric=measure, n_threads=2)
    assert callers == {threading.get_ident()}


@pytest.mark.skipif(sys.platform != "linux", reason="other systems do not keep to the limit")
@pytest.mark.parametrize(
    ("kind", "advice"), [("FuzzyCMeans", "fit_in_blocks"), ("EVCLUS", "landmarks")]
)
def test_a_lack_of_memory_is_explained(kind: str, advice: str) -> None:
    done = run(f"""
        import resource, numpy as np, soft_cluster
        X = np.broadcast_to(np.arange(1000.0)[:, None], (1000, 2_000_000))
        resource.setrlimit(resource.RLIMIT_AS, (8 << 30, 8 << 30))
        soft_cluster.{kind}(3, n_threads=1).fit(X)
    """)
    message = done.stderr.splitlines()[-1]
    assert message.startswith("MemoryError") and advice in message
    assert "1,000 x 2,000,000, which takes 16 GB" in message
