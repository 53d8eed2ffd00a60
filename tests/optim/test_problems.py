"""Derivatives against finite differences, and fits against scipy and scikit-learn."""

import numpy as np
import pytest
from scipy.optimize import linprog, rosen, rosen_der, rosen_hess
from sklearn.linear_model import LogisticRegression

from gdtui.optim import FunctionLoss, InputError, load, logistic, minimize
from gdtui.optim.problems.catalog import BUILT_IN
from gdtui.optim.studies.minima import known_minima
from gdtui.optim.verdicts.separation import separation
from tests.support.calculus import assert_exact_derivatives

DATA_OPTIONS = [{"l2": 0.3}, {"summed": True, "l2": 2}, {"intercept": False}, {"standardize": False}]


@pytest.mark.parametrize(
    ("name", "options"), [(name, {}) for name in BUILT_IN] + [("iris", each) for each in DATA_OPTIONS]
)
def test_derivatives_match_finite_differences(name, options):
    problem = load(name, **options)
    for w in 0.4 * np.random.default_rng(0).standard_normal((3, problem.dimension)):
        assert_exact_derivatives(problem, w)


def test_rosenbrock_is_scipys():
    problem, w = load("rosenbrock"), np.array([0.3, -1.7])
    assert problem.evaluate(w)[0] == pytest.approx(rosen(w))
    assert problem.evaluate(w)[1] == pytest.approx(rosen_der(w))
    assert problem.hessian(w) == pytest.approx(rosen_hess(w))


def test_the_tilted_valley_is_the_valley_turned_with_its_start():
    assert minimize("tilted-valley", steps=30).loss == pytest.approx(minimize("valley", steps=30).loss)


@pytest.mark.parametrize(
    ("name", "count"), [("himmelblau", 4), ("two-wells", 2), ("beale", 1), ("saddle", 0), ("cancer", 0)]
)
def test_the_known_minima_are_all_found_and_level(name, count):
    problem = load(name)
    points = known_minima(problem).points
    assert len(points) == count
    assert all(np.abs(problem.evaluate(w)[1]).max() < 1e-7 for w in points)


@pytest.mark.parametrize(("rows", "l2"), [(300, 0), (300, 0.1), (250_000, 0)])
def test_newton_fits_as_scikit_learn_does(rows, l2):
    random = np.random.default_rng(1)
    X = random.standard_normal((rows, 5)) * [1, 3, 0.2, 1, 1] + [0, 2, 0, -1, 0]
    y = X @ [1, -0.3, 2, 0, 0.5] + random.logistic(size=rows) > 0
    peer = LogisticRegression(C=1 / (l2 * rows) if l2 else 1e30, solver="newton-cholesky", tol=1e-12).fit(
        X, y
    )
    fit = minimize(logistic(X, y, l2=l2, standardize=not l2), "newton")
    assert fit.verdict == "converged"
    assert list(fit.coefficients.values()) == pytest.approx([*peer.intercept_, *peer.coef_[0]], rel=1e-6)


def test_standardizing_survives_a_huge_offset():
    X, y = np.array([1.0, 2, 3, 4, 5, 6]), [0, 1, 0, 0, 1, 1]
    slopes = [minimize(logistic(X + offset, y), "newton").coefficients["x1"] for offset in (0, 1e12)]
    assert slopes[1] == pytest.approx(slopes[0], rel=1e-9)


@pytest.mark.parametrize("summed", [False, True])
def test_batch_gradients_average_to_the_full_one(summed):
    problem, w = load("challenger", summed=summed, l2=0.5), np.array([0.3, -0.8])
    estimates = [problem.batch_gradient(w, np.array([row])) for row in range(23)]
    assert np.mean(estimates, axis=0) == pytest.approx(problem.evaluate(w)[1])


@pytest.mark.parametrize("seed", range(120))
def test_separability_agrees_with_a_linear_program(seed):
    random = np.random.default_rng(seed)
    rows, columns = random.integers(4, 40), random.integers(1, 5)
    # Whole numbers make ties, and so classes that only touch.
    X = random.integers(-2, 3, (rows, columns)) if seed % 2 else random.standard_normal((rows, columns))
    y = X[:, 0] + random.choice([0.01, 0.3, 1]) * random.standard_normal(rows) > 0
    y[:2] = True, False
    Z = np.column_stack([np.ones(rows), X]) * np.where(y, 1, -1)[:, None]
    gain = -linprog(-Z.sum(axis=0), A_ub=-Z, b_ub=np.zeros(rows), bounds=(-1, 1)).fun
    assert (separation(logistic(X, y)).rows > 0) == (gain > 1e-7)


def test_one_rare_indicator_makes_a_large_table_separable():
    random = np.random.default_rng(0)
    X, y = np.column_stack([random.standard_normal(20_000), np.zeros(20_000)]), random.random(20_000) < 0.5
    assert separation(logistic(X, y)) == (True, 0, ())
    X[12_345, 1] = 1
    assert separation(logistic(X, y)) == (True, 1, (2,))


def test_callables_need_no_derivatives_and_may_work_in_place():
    def loss(w):
        w -= [1, -2]
        return w @ w

    assert minimize(FunctionLoss(loss, start=[0, 0]), "newton").w[-1] == pytest.approx([1, -2])


@pytest.mark.parametrize(
    ("X", "y", "cause"),
    [
        ([[1], [np.nan]], [0, 1], r"X\[1, 0\]"),
        ([[1], [2], [3]], [0, 1, 2], "two values"),
        ([[1], [2]], [0, np.nan], "two values"),
        ([[1], [2]], [0], "shapes"),
        ([["a"], ["b"]], [0, 1], "numbers"),
    ],
)
def test_bad_arrays_are_refused_with_the_cause(X, y, cause):
    with pytest.raises(InputError, match=cause):
        logistic(X, y)


class Missing:
    """Like pandas' NA, which is neither true nor false."""

    def __repr__(self):
        return "<NA>"

    def __eq__(self, other):
        return self

    def __bool__(self):
        raise TypeError("boolean value of NA is ambiguous")


@pytest.mark.parametrize("classes", [("2", "10"), ("no", "Yes"), ("-1", "+1"), (False, True), (2, 10)])
def test_arrays_order_their_classes_as_a_file_does(folder, classes):
    labels = [classes[i] for i in (0, 0, 1, 0, 1, 1)]
    (folder / "t.csv").write_text("x1,y\n" + "".join(f"{x},{y}\n" for x, y in enumerate(labels)))
    from_arrays = minimize(logistic(range(6), labels), "newton").coefficients
    assert from_arrays == minimize("t.csv", "newton").coefficients
    assert from_arrays["x1"] > 0


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: minimize("bowl", steps=np.inf), "steps"),
        (lambda: minimize("bowl", steps=2.5), "steps"),
        (lambda: minimize("bowl", seed=None), "seed"),
        (lambda: minimize("bowl", tol="1e-3"), "tol"),
        (lambda: minimize("iris", passes=Missing()), "passes"),
        (lambda: minimize("bowl", start=[1, Missing()]), "start"),
        (lambda: minimize("bowl", start=[1, 2j]), "start"),
        (lambda: minimize("bowl", None), "optimizer"),
        (lambda: load(3), "problem"),
        (lambda: load("blobs", rows=2.5), "rows"),
        (lambda: load("iris", l2=None), "l2"),
        (lambda: load("iris", header="no"), "header"),
        (lambda: load("iris", features=None), "features"),
        (lambda: logistic([1, 2, 3], [0, 1, Missing()]), "<NA>"),
        (lambda: logistic([1, 2, 3], ["a", "a", None]), "None"),
        (lambda: logistic([1, 2, Missing()], [0, 1, 0]), "X"),
        (lambda: logistic(np.ma.masked_equal([1, 2, 9], 9), [0, 1, 0]), "X"),
        (lambda: logistic([1, 2], [0, 1], summed=Missing()), "summed"),
        (lambda: FunctionLoss("x^2", start=[1]), "loss"),
    ],
)
def test_an_odd_argument_is_an_input_error_that_names_it(call, cause):
    with pytest.raises(InputError, match=cause):
        call()
