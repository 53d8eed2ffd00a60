"""A verdict claims no more than it knows, whatever the units."""

import json
import math
import re

import numpy as np
import pytest
from scipy import sparse
from scipy.optimize import linprog

from gdtui.optim import FunctionLoss, linear_model, load, logistic, minimize
from gdtui.optim.verdicts.separation import separation
from tests.support.command import REFERENCE


@pytest.mark.parametrize(
    ("problem", "optimizer", "settings", "verdict"),
    [
        ("x^3", "newton", {"start": -1}, "flat"),
        ("x^3 + 1000", "newton", {"start": 1}, "flat"),
        ("-x^4", "newton", {}, "flat"),
        ("x^2 - y^4", "newton", {}, "flat"),
        ("x^2 + y^4 + 5", "newton", {}, "converged"),
        ("x^2 + 2xy + y^2", "newton", {"start": [3, 1]}, "converged"),
        ("x^4 - 4x^3 + 6x^2 - 4x + 1", "newton", {"start": 2, "tol": 1e-4}, "converged"),
        ("(y - x^2)^2", "newton", {"start": [0, 0]}, "converged"),
        ("exp(x)", "newton", {}, "flat"),
        ("exp(-x^2)", "newton", {}, "flat"),
        ("(y - x^2)(y - 2x^2)", "newton", {}, "flat"),
        ("(y - x^2)(y - 2x^2)", "gd", {"start": [0, 0]}, "flat"),
        ("x^4 + 0.001x^3", "gd", {"start": 0}, "flat"),
        ("log(x^2)", "bfgs", {}, "stalled"),
        ("tan(x)", "bfgs", {}, "stalled"),
        ("(x - 1e6)^2", "gd", {}, "converged"),
        ("x y", "newton", {}, "saddle"),
        ("x + y^2", "newton", {}, "stalled"),
        ("abs(x - 0.3)", "gd:search=exact", {}, "converged"),
        ("abs(x)", "gd:lr=0.3", {}, "oscillating"),
        ("bowl", "gd", {"start": [0, 0]}, "converged"),
        ("plateau", "gd", {"start": [40, 40]}, "flat"),
        ("(x - 1e12)^2", "gd:lr=0.9", {"steps": 5000}, "converged"),
        ("exp(x^2)", "gd:lr=1", {"start": 2}, "diverged"),
        ("(x y)^2 - x^2", "gd:lr=1e99", {"start": [1, 2]}, "diverged"),
        ("sqrt(x)", "gd:lr=4", {}, "undefined"),
        ("saddle", "gd", {}, "diverged"),
        ("valley", "gd:lr=20,schedule=1/t", {"steps": 25}, "max-steps"),
        ("valley", "gd:lr=0.1,schedule=1.5-t", {}, "undefined"),
        ("valley", "gd", {"tol": 0}, "max-steps"),
        ("valley", "gd:lr=1", {"tol": 0, "start": [1, 0]}, "max-steps"),
        ("challenger", "sgd:lr=1e-12", {}, "stalled"),
        ("plateau", "newton", {}, "flat"),
        ("(sigmoid(x) - 1)^2", "newton", {}, "flat"),
        ("(tanh(x + y) - 1)^2 + (x - y)^2", "newton", {}, "flat"),
        ("exp(-1/x^2)", "damped-newton", {}, "flat"),
        ("1/exp(x)", "gd:search=wolfe", {"start": 700}, "flat"),
        ("1e9 + 1/(1 + x^2) + y^2", "gd:lr=0.5", {"start": [1e4, 1]}, "flat"),
        ("x^2 y^2", "bfgs", {}, "converged"),
        ("sqrt(abs(x))", "bfgs", {"start": 0.7}, "converged"),
        ("x^1.5", "bfgs", {}, "converged"),
        ("1e9 + x^4", "newton", {}, "converged"),
        ("x^4 - y^2", "newton", {}, "saddle"),
        ("1/(1 + x^2)", "newton", {"start": 0.1}, "maximum"),
        ("1000 abs(x - y) + (x - 3)^2", "cg", {"start": [0, 0.5]}, "stalled"),
        ("abs(x - y) + abs(y - z) + 0.01 (z - 5)^2", "bfgs", {}, "stalled"),
        ("1e8 (x + y - 1000)^2 + (x - y - 5)^2", "gd", {"start": [0, 0]}, "flat"),
        ("himmelblau", "gd", {"start": [-2.805118, 3.131312]}, "flat"),
        ("sin(x)", "gd:lr=2.01", {"start": -1.5707963, "tol": 0}, "max-steps"),
        ("valley", "gd:lr=1.01", {}, "diverged"),
        ("x^3 + y^3 - 3xy", "newton", {"start": [-2, 2]}, "saddle"),
        ("x y + 1e-40 y^2", "newton", {}, "saddle"),
        ("x y + y^3 + z^2", "newton", {"start": [0, 1e-30, 1]}, "saddle"),
        ("cancer", "lbfgs", {}, "separable"),
        ("cancer", "sgd", {"steps": 5}, "separable"),
    ],
)
def test_a_run_claims_no_more_than_it_knows(problem, optimizer, settings, verdict):
    assert minimize(problem, optimizer, **settings).verdict == verdict


def test_the_sentence_at_the_limit_says_whether_the_loss_was_falling():
    assert "still falling" in minimize("rosenbrock", "gd", steps=100).reason
    assert "no longer falling" in minimize("challenger", "sgd:lr=1").reason


def test_a_wide_problem_gets_its_verdict_without_a_hessian():
    problem = load("blobs", rows=30, dims=2500, l2=1)
    assert minimize(problem, "lbfgs").verdict == "converged"
    assert minimize(problem, "gd:lr=1e-12").verdict == "stalled"


# Each has its one minimum at X = Y = 0.
SHAPES = [
    "X^2 + 10 Y^2",
    "X^4 + (X - Y)^2",
    "cosh(X) + (Y - X)^2",
    "exp(X) - X + exp(-Y) + Y",
    "log(1 + X^2 + Y^2)",
    "abs(X) + 3 abs(Y)",
    "30 abs(X - Y) + (X + Y)^2",
    "sqrt(X^2 + 4 Y^2)",
]


def disguised(seed):
    """A shape in other units and about another origin, for its variables and its loss."""
    random = np.random.default_rng(seed)
    units = 10.0 ** random.integers(-6, 7, 2)
    minimum = units * random.choice([0, 3.7, -1e3, 1e6], 2)
    text = SHAPES[seed % len(SHAPES)]
    for name, unit, place in zip("XY", units.tolist(), minimum.tolist(), strict=True):
        text = text.replace(name, f"(({name.lower()} - {place!r})/{unit!r})")
    size = 10.0 ** int(random.integers(-9, 10))
    problem = load(f"{size!r} ({text}) + {size * float(random.choice([0, -1, 1e4, 1e8]))!r}")
    start = minimum + units * random.uniform(0.5, 1.5, 2) * random.choice([-1, 1], 2)
    return problem, start, minimum


def ending_at(folder, problem, start, end):
    """The verdict on a run that goes straight to `end` and stays there."""
    (folder / "jump.py").write_text(
        f"def step(w, g, state):\n    state['end'] = {end.tolist()!r}\n    return state['end']"
    )
    return minimize(problem, "jump.py", start=start, tol=1e99).verdict


@pytest.mark.parametrize("seed", range(64))
def test_in_any_units_halfway_is_not_converged_and_the_minimum_is_not_stalled(folder, seed):
    problem, start, minimum = disguised(seed)
    halfway = (start + minimum) / 2
    for end in (halfway, np.array([minimum[0], halfway[1]]), np.array([halfway[0], minimum[1]])):
        assert ending_at(folder, problem, start, end) in ("stalled", "flat")
    assert ending_at(folder, problem, start, minimum) == "converged"
    assert ending_at(folder, problem, start, np.nextafter(minimum, np.inf)) in ("converged", "flat")


@pytest.mark.parametrize("seed", range(150))
def test_the_separable_rows_are_those_that_a_linear_program_finds(seed):
    random = np.random.default_rng(seed)
    rows, columns = random.choice([12, 40, 150]), random.integers(1, 5)
    X = random.standard_normal((rows, columns)).round(random.choice([0, 1, 3]))
    y = X[:, 0] * random.choice([0.5, 3]) + random.logistic(size=rows) > 0
    y[:2] = True, False
    for _ in range(random.choice([0, 1, 4])):  # rare indicators
        X = np.column_stack([X, np.isin(np.arange(rows), random.choice(rows, random.integers(1, 6)))])
    for _ in range(random.choice([0, 1, 2])):  # outliers
        X[random.integers(rows), random.integers(columns)] = random.choice([-1e4, 1e2, 1e5])
    A = np.column_stack([np.ones(rows), X]) * np.where(y, 1, -1)[:, None]
    # The most rows whose margins one direction can raise to 1 while it lowers none.
    most = linprog(
        np.append(np.zeros(A.shape[1]), -np.ones(rows)),
        A_ub=sparse.hstack([-A, sparse.eye(rows)]),
        b_ub=np.zeros(rows),
        bounds=[(None, None)] * A.shape[1] + [(0, 1)] * rows,
    )
    found = separation(logistic(X * 10.0 ** random.integers(-6, 7, X.shape[1]), y))
    assert (found.is_known, found.rows) == (True, round(-most.fun))


def test_without_proof_of_overlap_a_fit_is_not_converged():
    random = np.random.default_rng(0)
    X = np.repeat(random.standard_normal((10, 2100)), 3, axis=0)
    result = minimize(logistic(X, [0, 1, 1] * 10), "lbfgs")
    assert result.verdict == "flat"
    assert "could not be shown that the classes overlap" in result.reason


def test_collinear_columns_are_named():
    random = np.random.default_rng(0)
    X = random.standard_normal((200, 2)).round(1)
    y = X.sum(axis=1) + random.logistic(size=200) > 0
    result = minimize(logistic(np.column_stack([X, 1e6 + 1.8 * X[:, 1]]), y), "newton")
    assert result.verdict == "converged"
    assert "columns x2, x3 are collinear" in result.reason
    assert "collinear" not in minimize(logistic(X, y), "newton").reason


def test_a_callers_own_functions_are_judged_by_the_same_evidence():
    plateau = FunctionLoss(lambda w: 1 - np.exp(-(w[0] ** 2)) + w[1] ** 2, start=[30, 1])
    floor = FunctionLoss(lambda w: (w[0] + w[1] - 1) ** 2, lambda w: [2 * (w.sum() - 1)] * 2, start=[3, 1])
    assert [minimize(each, "bfgs").verdict for each in (plateau, floor)] == ["flat", "converged"]


STANDARD = json.loads((REFERENCE / "standard" / "problems.json").read_text())


@pytest.mark.parametrize("case", STANDARD, ids=lambda case: case["name"])
def test_no_default_rate_ends_uphill_on_a_standard_problem(case):
    problem = load(case["formula"])
    for optimizer in ("gd", "momentum", "nesterov", "adagrad", "rmsprop", "adam"):
        loss = minimize(problem, optimizer, start=case["start"]).loss
        assert loss[-1] <= loss[0], optimizer


@pytest.mark.parametrize(("optimizer", "solved_by_scipy"), [("bfgs", 32), ("lbfgs", 29), ("cg", 27)])
def test_as_many_standard_problems_are_solved_as_scipy_solves(optimizer, solved_by_scipy):
    ends = [minimize(case["formula"], optimizer, start=case["start"]).loss[-1] for case in STANDARD]
    solved = [end <= 1.00001 * case["least"] + 1e-10 for end, case in zip(ends, STANDARD, strict=True)]
    assert sum(solved) >= solved_by_scipy


def test_the_default_rate_does_not_leap_over_a_pole():
    assert minimize("x + 1/x", "gd", start=5).w[-1] == pytest.approx([1])


def test_a_run_that_is_only_near_a_minimum_gives_the_minimum():
    result = minimize("(x-1)^2 + (y-2)^2", "gd:lr=0.25", start=[1e5, 1e5], tol=10)
    assert "at (7.1, 8.1), near a local minimum at (1, 2), where the loss is 74.5 lower" in result.reason


def test_a_loss_that_halves_at_every_step_is_still_falling():
    assert "still falling" in minimize("exp(-x) + y^2", "bfgs").reason


def test_a_rare_base_category_is_named_by_its_column(folder):
    rows = [f"{city},{y}" for city in ("north", "south", "west") for y in (0, 1)]
    (folder / "t.csv").write_text("\n".join(["city,y", "aachen,1", *rows]))
    assert "1 of the 7 rows can be separated from the other class, using city," in minimize("t.csv").reason


def test_a_probe_outside_the_domain_does_not_raise():
    problem = FunctionLoss(lambda w: w[0] - math.log(w[0]), start=[3])
    assert minimize(problem, "gd").w[-1] == pytest.approx([1])
    assert "Set lr=" in minimize(problem, "gd:lr=1e-5").reason
    near_the_edge = FunctionLoss(lambda w: w[0] - math.log(w[0]), start=[1e-7])
    assert minimize(near_the_edge, "bfgs").w[-1] == pytest.approx([1])


def test_a_weight_that_is_zero_but_for_rounding_is_at_the_minimum():
    fit = minimize(logistic([[1], [2], [3], [4], [5], [6]], [0, 0, 1, 0, 1, 1]), "newton")
    assert " at a local minimum" in fit.reason


@pytest.mark.parametrize("seed", range(80))
def test_an_exact_or_nearly_exact_fit_converges(seed):
    random = np.random.default_rng(seed)
    rows, columns = random.choice([6, 20, 300]), random.integers(1, 4)
    X = random.integers(-50, 50, (rows, columns)) * 10.0 ** random.integers(-3, 4, columns)
    X -= X.mean(axis=0) * random.integers(2)  # so that the intercept may belong at 0
    slopes = random.choice([0, 1.8, -3, 1e3], columns) + (np.arange(columns) == 0)
    y = X @ slopes + random.choice([0, 32]) + random.choice([0, 0, 1e-12, 1e-8]) * random.normal(size=rows)
    problem = linear_model(X, y, random.choice(["squared", "squared", "(z - y)^2"]))
    for optimizer in ("newton", "damped-newton", "bfgs", "lbfgs", "gd"):
        fit = minimize(problem, optimizer, steps=20_000)
        assert fit.verdict == "converged", (optimizer, fit.reason)


def powers_of_years(seed):
    """A polynomial's columns, y, and the least loss by QR on a basis that is well conditioned."""
    random = np.random.default_rng(seed)
    years = random.choice([0, 100, 1990]) + np.arange(random.choice([12, 30, 60]))
    degree, centred = random.integers(2, 6), (years - years.mean()) / years.std()
    basis = np.vander(centred, degree + 1)
    y = basis @ random.normal(0, 10, degree + 1) + random.normal(size=len(years))
    Q, _ = np.linalg.qr(basis)
    least = np.mean((y - Q @ (Q.T @ y)) ** 2) / 2
    return years[:, None] ** np.arange(1.0, degree + 1), y, least, years[0] == 1990 and degree > 3


@pytest.mark.parametrize("seed", range(60))
def test_converged_under_squared_loss_is_at_the_loss_that_a_qr_solve_finds(seed):
    X, y, least, is_beyond_h = powers_of_years(seed)
    for optimizer in ("newton", "damped-newton", "bfgs", "cg"):
        fit = minimize(linear_model(X, y), optimizer)
        if fit.verdict == "converged":
            assert fit.loss[-1] == pytest.approx(least, rel=1e-4), optimizer
        if fall := re.search(r"can fall from \S+ to (\S+) or less", fit.reason):
            assert float(fall[1]) >= 0.9999 * least or X.shape[1] == 5
            assert float(fall[1]) <= 1.02 * least or X.shape[1] == 5  # beyond the digits of X itself
        assert "undetermined" not in fit.reason
        assert "nearly collinear" in fit.reason or not is_beyond_h
        if optimizer == "newton" and "nearly collinear" not in fit.reason:
            assert (fit.verdict, fit.step[-1] < 30) == ("converged", True)


@pytest.mark.parametrize("seed", range(30))
def test_newton_stays_on_the_floor_of_partly_separable_indicators(seed):
    random = np.random.default_rng(seed)
    columns, scores = [], random.logistic(size=150) - 2
    for kinds in random.integers(3, 12, 4):
        values = random.choice(kinds, 150, p=random.dirichlet(np.full(kinds, 0.7)))
        scores += random.normal(0, 2, kinds)[values]
        columns += [values == kind for kind in np.unique(values)[1:]]
    problem = logistic(np.transpose(columns), scores > np.median(scores), standardize=seed % 2)
    w = problem.start
    for _ in range(60):
        w = w - np.linalg.lstsq(problem.hessian(w), problem.gradient_at(w))[0]
    fit = minimize(problem, "newton", steps=200)
    assert fit.loss[-1] == pytest.approx(problem.loss_at(w), abs=1e-8)


def test_newtons_step_on_a_singular_h_with_a_slope_is_that_of_least_squares():
    problem = load("(x + 3y)^2 + x")
    step = np.linalg.lstsq(problem.hessian(problem.start), problem.gradient_at(problem.start))[0]
    assert minimize(problem, "newton", steps=1).w[1] == pytest.approx(problem.start - step)


def test_newton_solves_collinear_columns_in_very_unlike_units():
    random = np.random.default_rng(0)
    X, y = random.normal(size=(40, 2)), random.normal(size=40)
    table = np.column_stack([X[:, 0] * 1e8, X[:, 1], 2 * X[:, 1]])
    fit, plain = (minimize(linear_model(each, y, standardize=False), "newton") for each in (table, X))
    assert (fit.verdict, fit.loss[-1]) == ("converged", pytest.approx(plain.loss[-1]))
