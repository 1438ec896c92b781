"""Each feature through C++, Python and the tool, on a small, a tall and a wide real table.

    interfaces.py BENCHMARK TOOL FOLDER

The tool's time is that of its whole process, on a .npy file unless the line names another kind.
"""

import contextlib
import pickle
import shlex
import subprocess
import sys
import tempfile
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import io, sparse
from sklearn.neighbors import kneighbors_graph

import soft_cluster
from contenders import Array, Labels, best_time
from real_c_means import load
from real_evclus import show
from soft_cluster import EVCLUS, FuzzyCMeans, Partitions, scan_clusters

SETS = ["tables-dermatology", "tables-drybean", "images-mnist"]
KNOWN_EVERY, GAP_EVERY, NEIGHBOURS, WIDEST_ELLIPSES = 20, 7, 15, 100  # as in features.cpp

# For each feature, the work in Python and the tool's arguments, if there is such a thing.
Features = dict[str, tuple[Callable[[], object] | None, str]]


def shared_features(new: Callable[[], EVCLUS | FuzzyCMeans], command: str, x: Array) -> Features:
    fitted = new().fit(x)
    fitted.save("model.json")
    fit = f"{command} -k {fitted.n_clusters}"
    frame = pd.DataFrame(x).add_prefix("x").assign(flag=x[:, 0] > np.median(x[:, 0]))
    frame.to_csv("x.csv.gz", index=False, float_format="%.6g")
    io.mmwrite("x.mtx", sparse.coo_array(x))
    return {
        "fit": (partial(new().fit, x), f"{fit} x.npy"),
        "sparse rows": (partial(new().fit, sparse.csr_array(x)), f"{fit} x.mtx"),
        "scan": (partial(scan_clusters, new(), x), f"{command} x.npy"),
        "predict": (partial(fitted.predict_proba, x), "predict model.json x.npy"),
        "predict one row": (partial(fitted.predict_proba, x[:1]), ""),
        "score_samples": (partial(fitted.score_samples, x), ""),
        "score": (partial(fitted.score, x), ""),
        "describe": (fitted.describe, ""),
        "from a gzipped CSV": (lambda: new().fit(pd.read_csv("x.csv.gz")), f"{fit} x.csv.gz"),
        "fit and write": (None, f"{fit} x.npy -o result.csv"),
        "fit and report": (None, f"{fit} x.npy --report report.html"),
        "fit and save": (lambda: new().fit(x).save("saved.json"), f"{fit} x.npy --save saved.json"),
        "load": (partial(soft_cluster.load, "model.json"), ""),
        "pickle and unpickle": (lambda: pickle.loads(pickle.dumps(fitted)), ""),
    }


def c_means_features(x: Array, truth: Labels, k: int) -> Features:
    new, fit = partial(FuzzyCMeans, k, random_state=0), f"fcm -k {k} --metric"
    gapped = x.copy()
    gapped[::GAP_EVERY, 1] = np.nan
    np.save("gaps", gapped)
    features = shared_features(new, "fcm", x)
    if x.shape[1] <= WIDEST_ELLIPSES:
        features["elliptic"] = partial(new(metric="elliptic").fit, x), f"{fit} elliptic x.npy"
    return features | {
        "correlation with gaps": (
            partial(new(metric="correlation", allow_missing=True).fit, gapped),
            f"{fit} correlation gaps.npy",
        ),
    }


def evclus_features(x: Array, truth: Labels, k: int) -> Features:
    new, fit = partial(EVCLUS, k, random_state=0), f"evclus -k {k}"
    known = np.where(np.arange(len(x)) % KNOWN_EVERY == 0, truth, -1)
    np.savetxt("known.csv", known, fmt="%d")
    votes = [truth, new().fit_predict(x), FuzzyCMeans(k, random_state=0).fit_predict(x)]
    graph = kneighbors_graph(x, NEIGHBOURS, mode="distance")
    io.mmwrite("graph.mtx", graph)
    return shared_features(new, "evclus", x) | {
        "graph of neighbours": (
            partial(new(metric="precomputed").fit, graph),
            f"{fit} graph.mtx --precomputed --absent far",
        ),
        "partitions": (lambda: new().fit(Partitions(votes)), ""),
        "known labels": (
            partial(new().fit, x, known_labels=known),
            f"{fit} x.npy --known-labels-file known.csv",
        ),
    }


def measure(benchmark: Path, tool: Path, path: Path) -> None:
    x, truth, k = load(path)
    np.save("x", x)
    np.savetxt("table.csv", np.column_stack([x, truth]), delimiter=",")
    lines = subprocess.check_output([benchmark, "features", "table.csv"], text=True).splitlines()
    native = {name: float(seconds) for name, seconds in (line.rsplit("\t", 1) for line in lines)}
    for method, features in {"FuzzyCMeans": c_means_features, "EVCLUS": evclus_features}.items():
        print(f"\n{method}, {path.stem} {x.shape[0]} x {x.shape[1]}, K = {k}")
        print(f"{'':30}{'C++, ms':>14}{'Python, ms':>14}{'tool, ms':>14}")
        for name, (work, arguments) in features(x, truth, k).items():
            run = partial(subprocess.check_output, [tool, *shlex.split(arguments)])
            times = [best_time(each)[0] if each else np.nan for each in (work, arguments and run)]
            show(name, 1e3 * np.array([native.get(f"{method}\t{name}", np.nan), *times]))


def main(benchmark: Path, tool: Path, folder: Path) -> None:
    warnings.simplefilter("ignore")
    with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
        for name in SETS:
            measure(benchmark, tool, folder / f"{name}.npz")


if __name__ == "__main__":
    main(*(Path(argument).resolve() for argument in sys.argv[1:]))
