"""The command line and the Python interface."""

import json
import os
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

from tests.benchmarks.rows import beside, better, under, within
from tests.support.pty_terminal import GDTUI

WORKLOADS = str(Path(__file__).with_name("workloads.py"))


def workload(python, *words):
    return json.loads(
        subprocess.run([python, WORKLOADS, *map(str, words)], stdout=subprocess.PIPE, check=True).stdout
    )


def process(*command):
    """The seconds and the peak megabytes of a whole process."""
    began = time.perf_counter()
    child = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, child.returncode, usage = os.wait4(child.pid, 0)
    assert child.returncode == 0, command
    return time.perf_counter() - began, usage.ru_maxrss / 1024


def in_turn(rounds, *measures):
    """The best of each measure. They take turns, so that a busy spell of the machine hits them alike."""
    return map(min, zip(*([measure() for measure in measures] for _ in range(rounds)), strict=True))


def rows(peers):
    ours, theirs = (partial(partial, workload, python) for python in (sys.executable, peers))
    runs = ("valley", "challenger -o newton")
    commands = [(sys.executable, "-c", "import numpy"), *((GDTUI, "run", *words.split()) for words in runs)]
    bare, *times = (
        1e3 * seconds for seconds, _ in in_turn(15, *(partial(process, *each) for each in commands))
    )
    for words, took in zip(runs, times, strict=True):
        yield within(f"`gdtui run {words}`", took, "`import numpy`", bare, "ms", 2)

    ((seconds, scene),) = in_turn(3, ours("slowest_verdict"))
    yield under(f"The slowest verdict with its reason, `{scene}`", seconds, "s", 0.3)

    steps = [
        ours("adam_gdtui", 20_000),
        theirs("adam_optax"),
        theirs("adam_optax", "yes"),
        theirs("adam_torch"),
    ]
    step, optax, recording, torch, numpy, long = in_turn(
        3, *steps, ours("adam_numpy"), ours("adam_gdtui", 10**6)
    )
    yield better("A recorded Adam step", step, "jitted optax", optax, "µs", 2)
    yield beside("A recorded Adam step", step, "optax that records too", recording, "µs")
    yield beside("A recorded Adam step", step, "a bare numpy loop", numpy, "µs")
    yield better("A recorded Adam step", step, "torch", torch, "µs", 10)
    yield beside("The same over 1,000,000 steps", long, "over 20,000", step, "µs")
    small, large = in_turn(3, ours("sgd_gdtui", 1000), ours("sgd_gdtui", 10**6))
    yield within("An SGD step, batch 32, n = 1,000,000", large, "n = 1,000", small, "µs", 2)

    grid = "rosenbrock -o adam --vary lr=1e-3..1:40 --vary beta1=0..0.99:40"
    sweeps = [partial(process, GDTUI, "sweep", *grid.split(), "--format", kind) for kind in ("table", "json")]
    (table, _), (as_json, _), (script, _) = in_turn(
        7, *sweeps, partial(process, peers, WORKLOADS, "sweep_optax", "40")
    )
    yield better("`gdtui sweep`, 40×40 Adam runs", table, "optax with vmap and scan", script, "s", 2)
    yield better(
        "The same as JSON, with each run's reason", as_json, "optax with vmap and scan", script, "s", 2
    )

    def fits(work, shape):
        solvers = [theirs("fit_sklearn", *shape, name) for name in ("newton-cholesky", "lbfgs", "newton-cg")]
        fit, *results = in_turn(3, ours("fit_gdtui", *shape), *solvers)
        seconds, solver = min(results)
        return work, fit, f"scikit-learn {solver}", seconds, "s"

    yield better(*fits("Newton fit, 150,000×40", (150_000, 40)), 2)
    yield better(*fits("Newton fit, 1,000,000×20", (1_000_000, 20)), 2)
    with subprocess.Popen([sys.executable, WORKLOADS, "keep_busy"]) as busy:
        try:
            yield better(*fits("Newton fit, 150,000×40, beside a busy process", (150_000, 40)), 1)
            yield better(*fits("Newton fit, 20,000×400, beside a busy process", (20_000, 400)), 1)
        finally:
            busy.kill()
    fit, lstsq = in_turn(3, ours("squares_gdtui", 150_000, 40), ours("squares_numpy", 150_000, 40))
    yield better("Least squares, 150,000×40", fit, "`numpy.linalg.lstsq`", lstsq, "s", 1)

    large = partial(partial, process, GDTUI, "run", "blobs", "--rows", "1000000", "--dims", "20", "-o", "sgd")
    (whole, _), (loading, _) = in_turn(5, large(), large("--steps", "0"))
    yield within("`gdtui run` with SGD, 1,000,000×20", whole, "`--steps 0`", loading, "s", 3)

    with tempfile.TemporaryDirectory() as folder:
        path = os.path.join(folder, "table.csv")
        from_file = partial(process, GDTUI, "run", path, "-o", "newton")
        ours("write_csv", path, 100_000, 50)()
        (fit, _), (script, _) = in_turn(5, from_file, partial(process, peers, WORKLOADS, "csv_pandas", path))
        yield better("CSV to coefficients, 100,000×50", fit, "pandas and scikit-learn", script, "s", 1)
        ours("write_csv", path, 1_000_000, 20)()
        yield within("Memory, CSV of 1,000,000×20", from_file()[1], "its matrix", 160e6 / 2**20, "MB", 3)
    peak = process(GDTUI, "run", "rosenbrock", "-o", "gd:lr=1e-6", "--steps", "1000000", "--format", "json")[
        1
    ]
    yield under("Memory of `gdtui run`, 1,000,000 steps", peak, "MB", 150)
