"""The command line and the Python interface."""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from tests.benchmarks.rows import beside, better, under, within
from tests.support.pty_terminal import GDTUI

WORKLOADS = str(Path(__file__).with_name("workloads.py"))


def workload(python, *words):
    return json.loads(
        subprocess.run([python, WORKLOADS, *map(str, words)], stdout=subprocess.PIPE, check=True).stdout
    )


def process(command, repeats):
    """The median seconds and the peak megabytes of a whole process."""
    times = []
    for _ in range(repeats):
        began = time.perf_counter()
        child = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        _, child.returncode, usage = os.wait4(child.pid, 0)
        assert child.returncode == 0, command
        times.append(time.perf_counter() - began)
    return median(times), usage.ru_maxrss / 1024


def rows(peers):
    python = sys.executable
    bare = 1e3 * process([python, "-c", "import numpy"], 15)[0]
    for words in ("valley", "challenger -o newton"):
        took = 1e3 * process([GDTUI, "run", *words.split()], 15)[0]
        yield within(f"`gdtui run {words}`", took, "`import numpy`", bare, "ms", 2)

    step = workload(python, "adam_gdtui", 20_000)
    yield better("A recorded Adam step", step, "jitted optax", workload(peers, "adam_optax"), "µs", 2)
    yield better(
        "A recorded Adam step", step, "optax that records too", workload(peers, "adam_optax", "yes"), "µs", 2
    )
    yield beside("A recorded Adam step", step, "a bare numpy loop", workload(python, "adam_numpy"), "µs")
    yield better("A recorded Adam step", step, "torch", workload(peers, "adam_torch"), "µs", 10)
    yield within(
        "The same over 1,000,000 steps", workload(python, "adam_gdtui", 10**6), "over 20,000", step, "µs", 1.3
    )
    small, large = (workload(python, "sgd_gdtui", rows) for rows in (1000, 10**6))
    yield within("An SGD step, batch 32, n = 1,000,000", large, "n = 1,000", small, "µs", 2)

    for shape in ((100_000, 50), (1_000_000, 20)):
        ours, loss = workload(python, "fit_gdtui", *shape)
        work, solvers = "Newton fit, {:,}×{}".format(*shape), workload(peers, "fit_sklearn", *shape, loss)
        yield better(work, ours, f"scikit-learn {solvers[0][1]}", solvers[0][0], "s", 2)
        for theirs, solver in solvers[1:]:
            if solver == "newton-cholesky":
                yield beside(work, ours, f"scikit-learn {solver}", theirs, "s")

    with tempfile.TemporaryDirectory() as folder:
        path = os.path.join(folder, "table.csv")
        fit = [GDTUI, "run", path, "-o", "newton"]
        workload(python, "write_csv", path, 100_000, 50)
        theirs = process([peers, WORKLOADS, "csv_pandas", path], 3)[0]
        yield better(
            "CSV to coefficients, 100,000×50", process(fit, 3)[0], "pandas and scikit-learn", theirs, "s", 1
        )
        workload(python, "write_csv", path, 1_000_000, 20)
        yield within("Memory, CSV of 1,000,000×20", process(fit, 1)[1], "its matrix", 160e6 / 2**20, "MB", 3)
    long_run = [GDTUI, "run", "rosenbrock", "-o", "gd:lr=1e-6", "--steps", "1000000", "--format", "json"]
    yield under("Memory of `gdtui run`, 1,000,000 steps", process(long_run, 1)[1], "MB", 150)
