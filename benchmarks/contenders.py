"""Each tool behind one call: a task in; its time and its centres or masses out.

R is run as `contenders.R TASK FOLDER ROWS COLS K D0`. It reads column-major doubles from FOLDER/x
and FOLDER/start, writes them to FOLDER/result, and prints the seconds.
"""

import importlib.util
import subprocess
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import numpy.typing as npt
from scipy.spatial.distance import cdist
from sklearn.cluster import KMeans
from threadpoolctl import threadpool_limits

from soft_cluster import EVCLUS, FuzzyCMeans, Progress

Array = npt.NDArray[np.floating[Any]]
Labels = npt.NDArray[np.integer[Any]]


@dataclass
class Task:
    """`name` is iteration or fcm for c-means, and evaluation, evclus or kevclus for EVCLUS."""

    name: str
    x: Array
    k: int
    d0: float = 0  # if positive, EVCLUS uses this Gaussian scaling and the empty set
    start: Array = field(default_factory=lambda: np.zeros(0))


Outcome = tuple[float, Array]  # the seconds, and the result flattened by columns
Contender = Callable[[Task], Outcome]


def best_time(work: Callable[[], Any]) -> tuple[float, Any]:
    """The best of up to 20 runs within a second, under the better of one BLAS thread and all."""
    best, result = np.inf, None
    for blas_threads in (None, 1):
        with threadpool_limits(blas_threads, user_api="blas"):
            begin = time.perf_counter()
            for _ in range(20):
                start = time.perf_counter()
                result = work()
                best = min(best, time.perf_counter() - start)
                if time.perf_counter() - begin > 1:
                    break
        if best > 20:  # too slow to repeat
            break
    return best, result


def in_turns(task: Task, *contenders: Contender) -> list[float]:
    """Each one's median over five turns, so that a slow spell of the machine hits all alike."""
    times = [[run(task)[0] for run in contenders] for _ in range(5)]
    return [float(median) for median in np.median(times, axis=0)]


def per_iteration(run: Callable[[int], Any], extra: int = 3) -> Outcome:
    """The set-up cancels between a short run and a longer one."""
    longer, shorter = best_time(lambda: run(1 + extra))[0], best_time(lambda: run(1))[0]
    return (longer - shorter) / extra, np.zeros(0)


class IterationTimer:
    """An observer that times the iterations of a fit's last run."""

    def __init__(self) -> None:
        self.times: list[float] = []

    def __call__(self, now: Progress) -> None:
        if now.iteration == 1:
            self.times.clear()
        self.times.append(time.perf_counter())

    def seconds(self, in_a_row: int = 5) -> float:
        """The mean over the best few in a row."""
        return (
            min(b - a for a, b in zip(self.times, self.times[in_a_row:], strict=False)) / in_a_row
        )


def ours(task: Task) -> Outcome:
    timer = IterationTimer()
    if task.name == "iteration":
        FuzzyCMeans(task.k, init_centers=task.start, max_iter=41, tol=0, observer=timer).fit(task.x)
        return timer.seconds(), np.zeros(0)
    if task.name == "fcm":
        seconds, fitted = best_time(lambda: FuzzyCMeans(task.k, random_state=0).fit(task.x))
        return seconds, fitted.cluster_centers_.ravel("F")

    model = EVCLUS(task.k, random_state=0)
    if task.name == "evaluation":  # an iteration, which has at least one
        start = np.random.default_rng(0).dirichlet(np.ones(task.k + 1), len(task.x))
        model.set_params(scaling="max", init_masses=start, max_iter=12, tol=0, observer=timer)
        model.fit(task.x)
        return timer.seconds(), np.zeros(0)
    if task.x.shape[0] == task.x.shape[1]:
        model.set_params(metric="precomputed")
    if task.d0 > 0:
        model.set_params(scaling="gaussian", d0=task.d0, empty_set=True)
    return best_time(lambda: model.fit(task.x))[0], model.masses_.ravel("F")


def memberships(x: Array, centers: Array) -> Array:
    inverse: Array = 1 / np.maximum(cdist(x, centers, "sqeuclidean"), 1e-100)
    inverse /= inverse.sum(axis=1, keepdims=True)
    return inverse


def r_package(task: Task) -> Outcome:
    script = str(Path(__file__).with_name("contenders.R"))
    with tempfile.TemporaryDirectory() as folder:
        task.x.T.tofile(f"{folder}/x")
        task.start.T.tofile(f"{folder}/start")
        arguments = [task.name, folder, *map(str, (*task.x.shape, task.k, task.d0))]
        seconds = float(subprocess.check_output(["Rscript", script, *arguments]))
        return seconds, np.fromfile(f"{folder}/result")


def hard_k_means(task: Task) -> Outcome:
    def run(iterations: int) -> Any:
        return KMeans(task.k, init=task.start, n_init=1, max_iter=iterations, tol=0).fit(task.x)

    # It stops when no label changes, whatever the tolerance.
    return per_iteration(run, run(31).n_iter_ - 2)


def scikit_fuzzy(task: Task) -> Outcome:
    import skfuzzy

    data = np.ascontiguousarray(task.x.T)
    if task.name == "iteration":
        start = memberships(task.x, task.start).T.copy()
        return per_iteration(
            lambda count: skfuzzy.cmeans(data, task.k, 2, 0, count + 1, init=start)
        )
    # It has no default stop rule, so it gets a loose one.
    seconds, result = best_time(lambda: skfuzzy.cmeans(data, task.k, 2, 0.005, 1000, seed=0))
    return seconds, result[0].ravel("F")


def python_package(task: Task) -> Outcome:
    import soft_clustering as package

    if task.name == "evaluation":
        model = package.EVCLUS(task.k)
        delta = model._dissimilarities(task.x)
        point = np.random.default_rng(0).normal(size=len(delta) * (task.k + 1))
        return best_time(lambda: model._objective(point, delta, 1.0))[0], np.zeros(0)

    if task.name == "evclus":
        seconds, fitted = best_time(lambda: package.EVCLUS(task.k, random_state=0).fit(task.x))
        return seconds, fitted.masses_.ravel("F")

    def fit(**options: Any) -> Any:
        model = package.FCM(random_state=0, **options)
        model.fit_predict(task.x, task.k)
        return model.centers_

    if task.name == "iteration":
        return per_iteration(lambda count: fit(max_iter=count, tol=1e-300, init="random"))
    seconds, centers = best_time(fit)
    return seconds, centers.ravel("F")


def has_r_package(name: str) -> bool:
    check = f"Rscript -e 'library({name})'"
    return subprocess.run(check, shell=True, capture_output=True, check=False).returncode == 0


HAS_PYTHON_PACKAGE = importlib.util.find_spec("soft_clustering") is not None


def fuzzy_peers() -> dict[str, Contender]:
    peers: dict[str, Contender] = {}
    if importlib.util.find_spec("skfuzzy") is not None:
        peers["scikit-fuzzy"] = scikit_fuzzy
    if has_r_package("e1071"):
        peers["R e1071"] = r_package
    if HAS_PYTHON_PACKAGE:
        peers["soft-clustering"] = python_package
    return peers
