"""The timed Python programs, ours and the peers'. Each runs in a process of its own and prints JSON.

Usage: workloads.py NAME [ARGUMENT...]
"""

import itertools
import json
import sys
import time

import numpy as np


def best(work, repeats=5):
    """The least seconds that `work` took, and its result."""
    times = []
    for _ in range(repeats):
        began = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - began)
    return min(times), result


def rosenbrock(w):
    return (1 - w[0]) ** 2 + 100 * (w[1] - w[0] ** 2) ** 2


def table(rows, columns):
    """Features of which each two neighbours have a correlation of 0.8, two classes, and a quantity."""
    random, places = np.random.default_rng(7), np.arange(int(columns))
    mixing = np.linalg.cholesky(0.8 ** np.abs(places - places[:, None]))
    X = random.standard_normal((int(rows), len(places))) @ mixing.T
    quantity = X @ random.standard_normal(len(places)) * 2 / len(places) ** 0.5 + random.logistic(size=len(X))
    return X, quantity > 0.3, quantity


def adam_gdtui(steps):
    from gdtui.optim import minimize

    seconds, result = best(
        lambda: minimize("rosenbrock", "adam:lr=1e-6", steps=int(steps)), 1 if int(steps) > 1e5 else 5
    )
    assert result.step[-1] == int(steps)
    return 1e6 * seconds / int(steps)


def adam_optax(watched=""):
    """If `watched`, it keeps the path and reads the loss and the step's length back, as a stop check must."""
    import jax
    import optax

    jax.config.update("jax_enable_x64", True)
    adam = optax.adam(1e-6)

    @jax.jit
    def step(w, state):
        loss, g = jax.value_and_grad(rosenbrock)(w)
        updates, state = adam.update(g, state)
        seen = [jax.numpy.array([loss, jax.numpy.linalg.norm(updates)])] if watched else []
        return optax.apply_updates(w, updates), state, *seen

    def run():
        w = jax.numpy.array([-1.2, 1.0])
        state, path = adam.init(w), []
        for _ in range(5000):
            w, state, *seen = step(w, state)
            if watched:
                path.append((w, np.asarray(seen[0])))
        w.block_until_ready()

    return 1e6 * best(run)[0] / 5000


def sweep_optax(count):
    """What a user would write instead, for each run's last loss and its steps to a target."""
    import jax
    import optax

    jax.config.update("jax_enable_x64", True)

    def run(lr, beta1):
        adam, start = optax.adam(lr, beta1), jax.numpy.array([-1.2, 1.0])

        def step(carried, _):
            w, state = carried
            loss, g = jax.value_and_grad(rosenbrock)(w)
            updates, state = adam.update(g, state)
            return (optax.apply_updates(w, updates), state), loss

        _, losses = jax.lax.scan(step, (start, adam.init(start)), length=1000)
        return losses[-1], (losses < 1e-6).argmax()

    grid = np.meshgrid(np.geomspace(1e-3, 1, int(count)), np.linspace(0, 0.99, int(count)))
    return [each.tolist() for each in jax.jit(jax.vmap(run))(*map(np.ravel, grid))]


def adam_numpy():
    """The floor for numpy: the bare rule, with a gradient written by hand and nothing kept or checked."""

    def run():
        w, m, v = np.array([-1.2, 1.0]), 0.0, 0.0
        for t in range(1, 5001):
            x, y = w.tolist()
            g = np.array([-2 * (1 - x) - 400 * x * (y - x * x), 200 * (y - x * x)])
            m, v = 0.9 * m + 0.1 * g, 0.999 * v + 0.001 * g * g
            w = w - 1e-6 / (1 - 0.9**t) * m / (np.sqrt(v / (1 - 0.999**t)) + 1e-8)

    return 1e6 * best(run)[0] / 5000


def adam_torch():
    import torch

    w = torch.tensor([-1.2, 1.0], dtype=torch.float64, requires_grad=True)
    adam = torch.optim.Adam([w], 1e-6)

    def run():
        for _ in range(1000):
            adam.zero_grad()
            rosenbrock(w).backward()
            adam.step()

    return 1e6 * best(run)[0] / 1000


def sgd_gdtui(rows):
    from gdtui.optim import load
    from gdtui.optim.methods.stages import parse_plan
    from gdtui.optim.runs.run import Run

    run = Run(load("blobs", rows=int(rows), dims=20), parse_plan("sgd:batch=32"))
    return 1e6 * best(lambda: run.advance(run.last + 40_000), 3)[0] / 40_000


def loosest(tolerances, loss_with):
    """The first tolerance that reaches the least loss to nine digits. The last one finds that loss."""
    least = loss_with(tolerances[-1])
    return next(tol for tol in tolerances if loss_with(tol) < least * (1 + 1e-9))


def fit_gdtui(rows, columns):
    """From arrays to coefficients and the verdict."""
    from gdtui.optim import logistic, minimize

    X, y, _ = table(rows, columns)

    def fit(tol):
        return minimize(logistic(X, y), "newton", tol=tol)

    tol = loosest(10.0 ** -np.arange(11), lambda tol: fit(tol).loss[-1])
    seconds, result = best(lambda: fit(tol))
    assert result.verdict == "converged"
    return seconds


def fit_sklearn(rows, columns, solver):
    from sklearn.linear_model import LogisticRegression
    from sklearn.metrics import log_loss

    X, y, _ = table(rows, columns)

    def fit(tol):
        return LogisticRegression(C=np.inf, solver=solver, tol=tol, max_iter=1000).fit(X, y)

    tol = loosest(10.0 ** -np.arange(2, 11), lambda tol: log_loss(y, fit(tol).predict_proba(X)))
    return best(lambda: fit(tol), 3)[0], solver


def squares_gdtui(rows, columns):
    from gdtui.optim import linear_model, minimize

    X, _, y = table(rows, columns)
    return best(lambda: minimize(linear_model(X, y), "newton").coefficients)[0]


def squares_numpy(rows, columns):
    X, _, y = table(rows, columns)
    with_intercept = np.column_stack([np.ones(len(X)), X])
    return best(lambda: np.linalg.lstsq(with_intercept, y))[0]


def slowest_verdict():
    """The seconds and the scene of the slowest reason, on any built-in, loss and optimizer."""
    from gdtui.optim import InputError, load
    from gdtui.optim.data.builtin import DATA_SETS
    from gdtui.optim.methods.rules import METHODS
    from gdtui.optim.methods.stages import parse_plan
    from gdtui.optim.problems.row_losses import ROW_LOSSES
    from gdtui.optim.problems.surfaces import SURFACES
    from gdtui.optim.runs.run import Run
    from gdtui.optim.verdicts.verdict import judge

    on_data = itertools.product(DATA_SETS, ROW_LOSSES, (0, 0.01))
    problems = [(name, {}) for name in SURFACES] + [
        (name, {"loss": loss, "l2": l2}) for name, loss, l2 in on_data
    ]
    times = []
    for (name, options), method in itertools.product(problems, METHODS):
        try:
            run = Run(load(name, **options), parse_plan(method))
        except InputError:  # a batch with no data, or classes where there are none
            continue
        run.advance(1000)
        flags = "".join(f" --{option} {value}" for option, value in options.items())
        times.append((best(lambda run=run: judge(run).reason, 1)[0], f"{name}{flags} -o {method}"))
    return max(times)


def keep_busy():
    while True:
        pass


def write_csv(path, rows, columns):
    X, y, _ = table(rows, columns)
    header = ",".join([*(f"x{j}" for j in range(X.shape[1])), "y"])
    np.savetxt(path, np.column_stack([X, y]), "%.6g", ",", header=header, comments="")


def csv_pandas(path):
    import pandas
    from sklearn.linear_model import LogisticRegression

    frame = pandas.read_csv(path)
    return LogisticRegression(C=np.inf).fit(frame.iloc[:, :-1], frame.iloc[:, -1]).coef_.tolist()


if __name__ == "__main__":
    print(json.dumps(globals()[sys.argv[1]](*sys.argv[2:])))
