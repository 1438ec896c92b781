"""How long a file that fits one estimator takes to build, against one that multiplies matrices."""

import json
import shlex
import subprocess
import sys
import tempfile
import time
from pathlib import Path

PROGRAMS = {
    "Eigen product": ("Eigen/Dense", "x * x"),
    "c-means": (
        "soft_clustering/cmwf_fuzzy_c_means.hpp",
        "soft_clustering::CMWFFuzzyCMeans().fit(x).memberships()",
    ),
    "EVCLUS": ("soft_clustering/evclus.hpp", "soft_clustering::EVCLUS().fit(x).memberships()"),
}


def seconds_to_compile(command: list[str], header: str, expression: str) -> float:
    source = (
        f"#include <{header}>\n"
        f"Eigen::MatrixXd f(const Eigen::MatrixXd& x) {{ return {expression}; }}\n"
    )
    with tempfile.TemporaryDirectory() as folder:
        start = time.perf_counter()
        subprocess.run(
            [*command, "-x", "c++", "-c", "-", "-o", f"{folder}/out.o"],
            input=source.encode(),
            check=True,
        )
        return time.perf_counter() - start


def main(database: str) -> None:
    entries = json.loads(Path(database).read_text())
    command = shlex.split(next(e["command"] for e in entries if "unity" in e["file"]))
    compiled = command[: command.index("-o")]
    command = [word for word in compiled if word != "-DSOFT_CLUSTERING_COMPILED"]
    print(f"{'':14} headers alone  compiled")
    for name, program in PROGRAMS.items():
        alone, declared = (
            min(seconds_to_compile(each, *program) for _ in range(2))
            for each in (command, compiled)
        )
        print(f"{name:14} {alone:11.1f} s {declared:7.1f} s {declared / alone:5.0%}")


if __name__ == "__main__":
    main(sys.argv[1])
