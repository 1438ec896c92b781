"""Each feature through Python and through the tool, over a plain fit and over each other.

Run as `interfaces.py TOOL`. The tool's time is that of its whole process, on a .npy file.
"""

import contextlib
import pickle
import shlex
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from scipy import sparse
from scipy.spatial.distance import pdist, squareform

import soft_cluster
from contenders import Array, Labels
from soft_cluster import EVCLUS, FuzzyCMeans, PairList, scan_clusters

Work = Callable[[], object]


def seconds(work: Work) -> float:
    """The best of as many runs as fit in a third of a second, and at least one."""
    best, begin = np.inf, time.perf_counter()
    while (start := time.perf_counter()) < begin + 0.3:
        work()
        best = min(best, time.perf_counter() - start)
    return best


class Table:
    """Its first line is the plain fit."""

    def __init__(self, tool: Path, method: str, n: int, d: int, k: int) -> None:
        self.tool = tool
        self.plain: tuple[float, float] | None = None
        title = f"{method} {n} x {d}, K = {k}"
        print(f"\n{title:34}Python, ms    fits  tool, ms    fits  tool/Python")

    def run(self, arguments: str) -> None:
        subprocess.run([self.tool, *shlex.split(arguments)], check=True, stdout=subprocess.DEVNULL)

    def line(self, name: str, work: Work | None, arguments: str = "") -> None:
        python = seconds(work) if work else np.nan
        tool = seconds(partial(self.run, arguments)) if arguments else np.nan
        self.plain = self.plain or (python, tool)
        figures = (
            f"{1e3 * python:10.2f}{python / self.plain[0]:8.2f}"
            f"{1e3 * tool:10.1f}{tool / self.plain[1]:8.2f}{tool / python:13.2f}"
        )
        print(f"  {name:32}{figures.replace('nan', '   ')}".rstrip())


def blobs(n: int, d: int, k: int) -> tuple[Array, Labels]:
    random = np.random.default_rng(n)
    labels = random.integers(k, size=n)
    return 10 / d**0.5 * random.normal(size=(k, d))[labels] + random.normal(size=(n, d)), labels


def saved(name: str, x: Array) -> Array:
    np.save(name, x)
    return x


def with_gaps(x: Array) -> Array:
    gapped = x.copy()
    gapped[::7, 1] = np.nan
    return gapped


def model_lines(table: Table, fitted: EVCLUS | FuzzyCMeans, x: Array, fit: str) -> None:
    """What both methods do with a result."""
    table.line("fit, and write the result", None, f"{fit} -o result.csv")
    table.line("fit, and write a report", None, f"{fit} --report report.html")
    table.line("fit, and save", lambda: fitted.fit(x).save("model.json"), f"{fit} --save tool.json")
    table.line(
        "load, and predict",
        lambda: soft_cluster.load("model.json").predict_proba(x),
        "predict tool.json x.npy",
    )
    table.line("predict one row", lambda: fitted.predict_proba(x[:1]))
    table.line("pickle, and unpickle", lambda: pickle.loads(pickle.dumps(fitted)))


def sweep_c_means(tool: Path, n: int, d: int, k: int) -> None:
    table = Table(tool, "C-means", n, d, k)
    x, labels = blobs(n, d, k)
    model = partial(FuzzyCMeans, k, random_state=0)
    fit = f"fcm -k {k} {{}}.npy".format
    table.line("fit", partial(model().fit, saved("x", x)), fit("x"))
    for metric in ("cosine", "correlation", "elliptic"):
        table.line(metric, partial(model(metric=metric).fit, x), f"{fit('x')} --metric {metric}")
    table.line("weight g4", partial(model(weight="g4").fit, x), f"{fit('x')} --weight g4")
    wild = saved("wild", x * np.where(np.arange(n) % 100 == 0, 50, 1)[:, None])
    table.line("1% of wild rows", partial(model().fit, wild), fit("wild"))
    gapped = saved("gaps", with_gaps(x))
    table.line("missing cells", partial(model(allow_missing=True).fit, gapped), fit("gaps"))
    table.line("sparse rows", partial(model().fit, sparse.csr_array(x)))
    table.line("sparse columns", partial(model().fit, sparse.csc_array(x)))
    table.line(
        "standardised",
        lambda: model().fit((x - x.mean(axis=0)) / x.std(axis=0)),
        f"{fit('x')} --standardize",
    )
    table.line("standardised rows", None, f"{fit('x')} --standardize-rows")
    np.savetxt("x.csv", np.column_stack([x, labels]), fmt="%.4f," * d + "%d")
    csv = f"fcm -k {k} x.csv"
    table.line(
        "from CSV",
        lambda: model().fit(np.loadtxt("x.csv", delimiter=",")[:, :d]),
        f"{csv} --ignore {d + 1}",
    )
    table.line("from CSV, with categories", None, f"{csv} --categorical {d + 1}")
    table.line("from CSV, with true labels", None, f"{csv} --labels {d + 1}")
    table.line("scan of 2 to 8", lambda: scan_clusters(model(), x, 2, 8), "fcm -k 2..8 x.npy")
    model_lines(table, model(), x, fit("x"))


def sweep_evclus(tool: Path, n: int, d: int, k: int) -> None:
    table = Table(tool, "EVCLUS", n, d, k)
    x, labels = blobs(n, d, k)
    model = partial(EVCLUS, k, random_state=0)
    fit = f"evclus -k {k} {{}}.npy".format
    fitted = model()
    table.line("fit", partial(fitted.fit, saved("x", x)), fit("x"))
    table.line("scaling max", partial(model(scaling="max").fit, x), f"{fit('x')} --scaling max")
    table.line(
        "neighbouring pairs",
        partial(model(focal_sets="neighbouring_pairs").fit, x),
        f"{fit('x')} --focal-sets neighbours",
    )
    gapped = saved("gaps", with_gaps(x))
    table.line("missing cells", partial(model(allow_missing=True).fit, gapped), fit("gaps"))
    table.line("sparse rows", partial(model().fit, sparse.csr_array(x)))
    pairs = np.random.default_rng(0).permutation(n)[: min(n // 2, 400) // 2 * 2].reshape(-1, 2)
    alike = labels[pairs[:, 0]] == labels[pairs[:, 1]]
    np.savetxt("must.csv", pairs[alike] + 1, fmt="%d", delimiter=",")
    np.savetxt("cannot.csv", pairs[~alike] + 1, fmt="%d", delimiter=",")
    table.line(
        "links",
        partial(model(must_link=pairs[alike], cannot_link=pairs[~alike]).fit, x),
        f"{fit('x')} --must-link must.csv --cannot-link cannot.csv",
    )
    if n <= 5000:
        matrix_lines(table, x, k)
    table.line("scan of 2 to 8", lambda: scan_clusters(model(), x, 2, 8), "evclus -k 2..8 x.npy")
    table.line(
        "credal Rand index", lambda: soft_cluster.credal_rand_index(fitted.partition(), labels)
    )
    model_lines(table, model(), x, fit("x"))


def matrix_lines(table: Table, x: Array, k: int) -> None:
    n = len(x)
    model = partial(EVCLUS, k, metric="precomputed", random_state=0)
    fit = f"evclus -k {k} --precomputed {{}}".format
    condensed = saved("condensed", pdist(x))
    square = saved("square", squareform(condensed))
    table.line("condensed", partial(model().fit, condensed), fit("condensed.npy"))
    table.line("square", partial(model().fit, square), fit("square.npy"))
    np.save("alike", square.max() - square)
    table.line("similarities", None, f"evclus -k {k} --similarity alike.npy")
    condensed[::100] = np.nan
    unknown = saved("unknown", squareform(condensed))
    table.line("unknown pairs", partial(model(allow_missing=True).fit, unknown), fit("unknown.npy"))
    i, j = np.nonzero(np.triu(np.random.default_rng(0).random((n, n)) < 40 / n, 1))
    np.savetxt("pairs.csv", np.column_stack([i + 1, j + 1, square[i, j]]), fmt="%d,%d,%.6f")
    table.line(
        "a list of 20 n pairs",
        lambda: model().fit(PairList(n, i, j, square[i, j])),
        fit("pairs.csv --absent unknown"),
    )


def main(tool: Path) -> None:
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        for shape in [(203, 5, 3), (400009, 7, 6), (20011, 40, 12)]:
            sweep_c_means(tool, *shape)
        for shape in [(203, 5, 3), (3001, 9, 5), (100003, 7, 6)]:
            sweep_evclus(tool, *shape)


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
