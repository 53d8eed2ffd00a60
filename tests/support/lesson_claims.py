"""Each number that a lesson's prose quotes, computed by the core. Those in its own commands need no entry."""

import numpy as np

from gdtui.optim import load, minimize
from gdtui.optim.methods.stages import parse_plan
from gdtui.optim.runs.explain import Explainer
from gdtui.optim.runs.run import Run


def move(problem, optimizer, step=0, start=None):
    run = Run(load(problem), parse_plan(optimizer), start)
    run.advance(step + 1)
    return Explainer(run)(step)


def kept(eta):
    first = move("bowl", f"gd:lr={eta}")
    return 100 * (first.loss - first.next_loss) / first.promised


def first_below(problem, optimizer, bound=1e-6, column="loss"):
    return np.flatnonzero(getattr(minimize(problem, optimizer), column) < bound)[0]


def curvatures(name):
    return np.linalg.eigvalsh(load(name).hessian(np.zeros(2)))


def descent():
    first = move("bowl", "gd:lr=0.2")
    return [
        *(
            minimize("bowl", "gd:lr=0.2", tol=1e-3).step[-1],
            first.w[0],
            first.g[0],
            first.s[0],
            first.w[0] + first.s[0],
        ),
        *(
            first.promised,
            kept(0.2),
            kept(0.1),
            first_below("bowl", "gd:lr=0.01"),
            *(1 / curvatures("bowl")),
            *(2 / curvatures("bowl")),
        ),
    ]


def logistic():
    challenger, cancer = load("challenger"), load("cancer")
    fit = minimize(challenger, "gd")
    return [
        *(100 * np.exp(-fit.loss[0]), *np.abs(list(fit.coefficients.values())), challenger.rows, fit.eta[1]),
        *(np.ceil(minimize(challenger, "gd:lr=100").loss.max()), cancer.rows, cancer.dimension - 1),
        minimize(load("cancer", l2=0.01), "newton").step[-1],
    ]


def schedules():
    stopped = minimize("valley", "gd:lr=1,schedule=1/t", tol=1e-4)
    # w2 shrinks by 1 - 0.02/t at step t. The core is held to that for 1000 steps.
    shrunk = np.cumprod(1 - 0.02 / np.arange(1, 1_000_001))
    assert np.allclose(minimize("valley", "gd:lr=1,schedule=1/t", tol=0).w[1:, 1], shrunk[:1000])
    plain = minimize("plateau", "gd:lr=0.2").loss
    return [
        stopped.step[-1],
        stopped.w[-1, 1],
        shrunk[99_999],
        shrunk[-1],
        *[10] * (plain[10] > 0.8 and plain[20] < 0.01).item(),
    ]


def valley():
    g, (flat, steep) = move("valley", "gd").g, curvatures("valley")
    return [
        *(*g, g[1] / g[0], minimize("valley", "gd:lr=0.4").w[20, 1], minimize("valley", "gd:lr=10").w[3, 0]),
        *(flat, steep, steep / flat, 100 * flat * 2 / steep, 1 - steep),
        *(first_below("valley", f"gd:lr={eta}") for eta in (0.5, 0.9, 0.98, 0.99)),
    ]


def adagrad():
    first, tiny = move("valley", "adagrad:lr=0.1"), move("valley", "adagrad:lr=0.1", start=[1e-5, 0])
    return [
        *(
            *first.g,
            *first.rates,
            first.rates[1] / first.rates[0],
            tiny.g[0],
            -tiny.s[0],
            first.stepper.values["eps"],
        ),
        *(
            first_below(name, each)
            for name in ("valley", "tilted-valley")
            for each in ("gd:lr=0.9", "adagrad:lr=0.5")
        ),
        np.degrees(np.arctan2(*load("tilted-valley").start[::-1])) - 45,
    ]


def newton():
    return [
        first_below("challenger", "newton", 1e-9, "grad_norm"),
        *minimize("rosenbrock", "newton").loss[1:3],
        *minimize("himmelblau", "newton").loss[[0, -1]],
    ]


def warm_start():
    weights = load("blobs", dims=300).dimension
    return [*minimize("log(1 + e^-w) + log(1 + e^w)", "newton", start=3).w[1:3, 0], weights, weights**2]


def sgd():
    blobs = load("blobs", rows=2000)
    assert first_below(blobs, "sgd:lr=0.5,batch=10", 0.36) * 10 < blobs.rows
    tiny = move("blobs", "sgd:lr=1", step=58)
    assert np.linalg.norm(tiny.s) < 0.001 < np.linalg.norm(tiny.g) / 50
    calmer = minimize("blobs", "sgd:lr=1,batch=32", steps=500).loss[-1]
    return [
        *(load("challenger").rows, first_below(blobs, "gd", 0.36), minimize("blobs", "newton").loss[-1]),
        *[32] * (calmer < 0.35).item(),
    ]
