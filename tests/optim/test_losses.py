"""Row losses, held-out rows, and a Python file as the problem."""

import numpy as np
import pytest

from gdtui.optim import InputError, linear_model, load, minimize
from gdtui.optim.hosting import process
from gdtui.optim.methods.method import METHODS
from gdtui.tui.lessons.reading import read_lesson
from tests.support.command import gdtui, refusal

X = np.random.default_rng(1).normal(size=(40, 2)) * [1, 30] + [0, 5]
Y = 2 + X @ [1, -0.1] + np.random.default_rng(2).normal(size=40)
WITH_ONES = np.column_stack([np.ones(40), X])
BOWL = "start = [1, 2]\ndef loss(w): return w @ w\n"


def write_table(path, rows, order=(0, 1, 2)):
    names, cells = np.array(["a", "b", "y"]), np.column_stack([X, Y])[rows]
    np.savetxt(path, cells[:, order], delimiter=",", header=",".join(names[list(order)]), comments="")


@pytest.mark.parametrize("loss", ["squared", "(y - z)^2"])
def test_squared_loss_gives_least_squares(loss):
    fit = minimize(linear_model(X, Y, loss), "newton")
    assert fit.verdict == "converged"
    assert list(fit.coefficients.values()) == pytest.approx(np.linalg.lstsq(WITH_ONES, Y, rcond=None)[0])


def test_hinge_loss_has_the_gradient_of_the_rows_inside_the_margin():
    y, w = np.where(Y > 1.5, 1, -1), np.array([0.3, 0.5, -0.02])
    loss, g = linear_model(X, y, "hinge", standardize=False).evaluate(w)
    margins = y * (WITH_ONES @ w)
    assert loss == pytest.approx(np.maximum(0, 1 - margins).mean())
    assert g == pytest.approx(-(y * (margins < 1)) @ WITH_ONES / 40)


@pytest.mark.parametrize("optimizer", METHODS)
@pytest.mark.parametrize(
    ("name", "loss"), [("engel", "squared"), ("iris", "hinge"), ("iris", "1/(1 + exp(y z))")]
)
def test_every_optimizer_lowers_every_loss_or_says_why_not(optimizer, name, loss):
    fit = minimize(load(name, loss=loss, l2=0.01), optimizer, steps=60)
    assert fit.loss.min() < fit.loss[0] or fit.verdict not in ("converged", "max-steps"), fit.reason


def test_a_numeric_label_gets_a_pointer_to_squared_loss(folder):
    write_table("fit.csv", slice(None))
    assert "--loss squared" in refusal("run fit.csv")


def test_a_formula_for_labels_of_0_and_1_is_pointed_out():
    done = gdtui(["run", "iris", "--loss", "-y log(σ(z)) - (1 - y) log(1 - σ(z))", "--format", "json"])
    assert "y is ±1 here" in done.runs[0]["reason"]


def test_a_test_file_is_matched_by_name_and_scored_without_the_penalty(folder):
    write_table("fit.csv", slice(30))
    write_table("held.csv", slice(30, None), order=(2, 1, 0))
    fit = minimize(load("fit.csv", loss="squared", test="held.csv", l2=0.5), "newton")
    residuals = WITH_ONES[30:] @ list(fit.coefficients.values()) - Y[30:]
    assert fit.test_loss[-1] == pytest.approx((residuals**2).mean() / 2)


def test_a_share_is_held_out_of_the_fit_and_follows_the_seed():
    first, again, other = (linear_model(X, Y, test=0.25, seed=seed).model.data for seed in (0, 0, 1))
    assert len(first.held_out.y) == 10
    assert sorted([*first.y, *first.held_out.y]) == sorted(Y)
    assert first.y.tolist() == again.y.tolist() != other.y.tolist()


def test_batches_in_order_take_the_rows_as_they_stand_and_so_does_a_users_optimizer(folder):
    (folder / "mine.py").write_text("def step(w, g, state, lr=1): return w - lr * g\n")
    w = np.zeros(3)
    for first in (0, 10, 20, 30, 0):
        rows = slice(first, first + 10)
        w = w - 1e-4 * (WITH_ONES[rows] @ w - Y[rows]) @ WITH_ONES[rows] / 10
    for name in ("gd", "mine.py"):
        fit = minimize(
            linear_model(X, Y, standardize=False), f"{name}:lr=1e-4,batch=10,sampling=order", steps=5
        )
        assert fit.w[-1] == pytest.approx(w)


def test_a_sweep_varies_l2_and_the_seed():
    runs = gdtui("sweep iris -o newton --vary l2=0.1,1 --format json").runs
    wanted = [minimize(load("iris", l2=l2), "newton").loss[-1] for l2 in (0.1, 1)]
    assert np.ravel([run["loss"] for run in runs]) == pytest.approx(wanted)
    runs = gdtui("sweep iris --test 0.3 -o sgd --vary seed=3,4 --steps 5 --format json").runs
    wanted = [
        minimize(load("iris", test=0.3, seed=seed), "sgd", steps=5, seed=seed).loss[-1] for seed in (3, 4)
    ]
    assert np.ravel([run["loss"] for run in runs]) == pytest.approx(wanted)


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        (f"{BOWL}def gradient(w): return w * [2, 1]\n", "in w2 (it gives 2, but the slope is 4)"),
        (f"{BOWL}def hessian(w): return [[2, 0], [0, 1]]\n", "the Hessian disagrees"),
        ("import random\nstart = [1]\ndef loss(w): return random.random()\n", "at the same w"),
        ("def loss(w): return 1\n", "needs a list named start"),
        ("start = [1]\ndef loss(w):\n    return w[5]\n", "line 3"),
    ],
)
def test_a_faulty_problem_file_is_refused_with_its_cause(folder, source, cause):
    (folder / "mine.py").write_text(source)
    assert cause in refusal("run mine.py")


def test_a_problem_file_that_never_answers_is_stopped(folder, monkeypatch):
    monkeypatch.setattr(process, "LOAD_SECONDS", 1)
    (folder / "mine.py").write_text("while True: pass\n")
    with pytest.raises(InputError, match="timed out after 1 s"):
        load("mine.py")


def test_a_problem_file_that_fails_on_the_way_keeps_its_steps(folder):
    source = (
        "start = [4]\ndef loss(w):\n    if w[0] < 0.75: raise ValueError('too low')\n    return w[0] ** 2\n"
    )
    (folder / "mine.py").write_text(source)
    done = gdtui("run mine.py -o gd:lr=0.25 --format json")
    (run,) = done.runs
    assert done.status == 1
    assert np.ravel(run["w"]) == pytest.approx([4, 2, 1])
    assert "too low" in run["reason"]


def test_a_lesson_cannot_run_a_problem_file(folder):
    (folder / "mine.py").write_text(f"open('ran', 'w').close()\n{BOWL}")
    (folder / "week.md").write_text("# Week\n\n## Page\n\n```\ngdtui mine.py -o gd\n```\n")
    with pytest.raises(InputError, match=r"Python|\.py"):
        read_lesson(folder / "week.md")
    assert not (folder / "ran").exists()
