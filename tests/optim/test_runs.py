"""The loop: methods, stages, batches, branches and replay."""

import re
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import numpy as np
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from gdtui.optim import InputError, blocks, load, minimize
from gdtui.optim.methods.rules import METHODS
from gdtui.optim.methods.stages import WARM_START, parse_plan, plan_text
from gdtui.optim.problems.catalog import BUILT_IN
from gdtui.optim.runs.branching import branch
from gdtui.optim.runs.explain import Explainer
from gdtui.optim.runs.run import Run
from gdtui.optim.studies.local import model_ellipse, profile
from tests.support.command import gdtui, refusal


def ran(problem, optimizer, steps, **settings):
    run = Run(load(problem) if isinstance(problem, str) else problem, parse_plan(optimizer), **settings)
    run.advance(steps)
    return run


@pytest.mark.parametrize("name", BUILT_IN)
def test_every_pairing_makes_progress_on_its_defaults_or_says_why_not(name):
    problem = load(name)
    for optimizer in [*METHODS, WARM_START]:
        if optimizer == "sgd" and not problem.rows:
            with pytest.raises(InputError, match="data"):
                minimize(problem, optimizer)
        elif optimizer != "newton":  # pure Newton climbs where H is not positive, as the lecture says
            loss = minimize(problem, optimizer, steps=50).loss
            assert loss[-1] < 0.9 * loss[0], optimizer


@pytest.mark.parametrize(
    "optimizer", [*METHODS, "adam:batch=8,sampling=replace", "gd:search=exact", "momentum:steps=30 then adam"]
)
def test_a_replayed_step_is_the_step_that_was_taken(optimizer):
    run = ran("iris", optimizer, 600, tol=0)
    explain, w = Explainer(run), run.history.w
    for k in (599, 0, 1, 29, 30, 31, 256, 255, 300, 299):
        move = explain(k)
        assert np.array_equal(w[k] + move.s, w[k + 1])
        assert np.array_equal(move.lines[-1].value, move.s)


@pytest.mark.parametrize(
    "optimizer", ["adam:batch=5", "lbfgs", "sgd:until=0.3 then momentum:steps=9 then newton"]
)
def test_a_run_is_the_same_however_it_is_cut_into_slices(optimizer):
    whole, sliced = ran("iris", optimizer, 300), ran("iris", optimizer, 0)
    for k in range(301):
        sliced.advance(k)
    assert np.array_equal(whole.history.w[: whole.last + 1], sliced.history.w[: sliced.last + 1])


@pytest.mark.parametrize(
    ("first", "then"),
    [("adam", "adam:lr=0.01"), ("sgd", "newton"), ("gd:steps=9 then nesterov:batch=7", "nesterov")],
)
@pytest.mark.parametrize("step", [1, 9, 256, 700])
def test_a_branch_equals_the_same_stages_run_afresh(first, then, step):
    parent = ran("iris", first, 800)
    child = Run(parent.problem, branch(parent, step, parse_plan(then)))
    child.borrow(parent, step)
    child.advance(800)
    fresh = minimize("iris", plan_text(child.plan), steps=800)
    assert np.array_equal(child.history.w[: child.last + 1], fresh.w)
    assert np.array_equal(child.measured(fresh.step)[0], fresh.loss)
    assert np.array_equal(fresh.w[: step + 1], parent.history.w[: step + 1])


def test_a_stage_hands_over_on_its_own_terms_whatever_tol_is():
    assert ran("valley", "gd:lr=1e-12,steps=7 then newton", 20).legs[1].first == 7
    assert ran("valley", "gd:steps=0 then newton", 20).legs[1].first == 0
    assert ran("valley", "gd:lr=1e-12 then newton", 20).legs[1].first == 1
    assert ran("valley", "gd:lr=1 then newton", 20, start=[1, 0]).legs[1].first == 2
    # ‖g‖ = 2 × 0.6^k × ‖(1.5, 1)‖ first falls below 0.1 at k = 8.
    assert ran("bowl", "gd:lr=0.2,until=0.1 then newton", 20, tol=10).legs[1].first == 8


def test_another_name_starts_t_afresh_and_the_same_name_keeps_it():
    slow = "gd:lr=0.1,schedule=1/t"
    assert minimize("valley", f"{slow},steps=4 then {slow}", steps=5).eta[5] == pytest.approx(0.1 / 5)
    assert minimize("valley", f"adam:steps=4 then {slow}", steps=5).eta[5] == 0.1


def test_shuffled_passes_use_each_row_once_and_end_in_a_short_batch():
    explain = Explainer(ran("challenger", "sgd:batch=10", 6))
    batches = [explain(k).rows.tolist() for k in range(6)]
    assert list(map(len, batches)) == [10, 10, 3] * 2
    assert sorted(np.concatenate(batches[:3])) == sorted(np.concatenate(batches[3:])) == list(range(23))
    assert batches[:3] != batches[3:]


def test_sampling_with_replacement_repeats_rows_and_follows_the_seed():
    rows = [
        Explainer(ran("challenger", "sgd:batch=20,sampling=replace", 1, seed=seed))(0).rows.tolist()
        for seed in (0, 0, 1)
    ]
    assert rows[0] == rows[1] != rows[2]
    assert len(set(rows[0])) < 20


def test_passes_limit_a_run():
    result = minimize("challenger", "sgd:batch=10", passes=2)
    assert (result.step[-1], result.passes[-1]) == (6, 2)


def test_the_promise_of_descent_is_eta_times_the_squared_gradient():
    move = Explainer(ran("valley", "gd:lr=0.5", 1))(0)
    assert move.promised == pytest.approx(0.5 * (2**2 + 0.02**2))


def test_on_a_quadratic_the_second_order_model_is_the_loss():
    problem = load("tilted-valley")
    w, s = np.array([0.3, 1.0]), np.array([-0.5, 0.2])
    along = profile(problem, w, s, np.linspace(-1, 2, 9))
    assert along.second_order == pytest.approx(along.loss, rel=1e-12)
    loss, g = problem.evaluate(w)
    assert problem.losses(w + model_ellipse(g, problem.hessian(w))) == pytest.approx(loss)


def test_wolfe_steps_meet_both_conditions():
    run = ran("rosenbrock", "bfgs", 20)
    for move in map(Explainer(run), range(20)):
        after = run.problem.evaluate(move.w + move.s)[1]
        assert move.next_loss <= move.loss + 1e-4 * move.g @ move.s
        assert abs(after @ move.s) <= 0.9 * abs(move.g @ move.s)


@pytest.mark.parametrize("search", ["backtracking", "wolfe", "exact"])
def test_a_search_stays_in_the_domain_and_gives_zero_uphill(search):
    assert minimize("x - log(x)", f"newton:search={search}", start=3).w[-1] == pytest.approx([1])
    assert minimize("-x^2", f"newton:search={search}", start=1).step_norm[1:].tolist() == [0]


def test_a_fit_limits_blas_to_one_thread_and_puts_the_limit_back(monkeypatch):
    problem, seen = load("challenger"), set()
    hessian = problem.hessian
    monkeypatch.setattr(problem, "hessian", lambda w: seen.update(blas_threads()) or hessian(w))
    with threadpool_limits(2, "blas"):
        before = blas_threads()
        minimize(problem, "newton")
        assert blas_threads() == before
    assert min(seen, default=1) == 1


def blas_threads():
    return [each["num_threads"] for each in threadpool_info() if each["user_api"] == "blas"]


def test_fits_that_overlap_put_the_limit_back_though_the_first_to_begin_ends_first():
    inside, may_go = [threading.Event() for _ in "ab"], [threading.Event() for _ in "ab"]

    def fit(which):
        problem = load("challenger")
        hessian = problem.hessian
        problem.hessian = lambda w: (inside[which].set(), may_go[which].wait(30), hessian(w))[-1]
        minimize(problem, "newton")

    def set_limit(count):
        # On a thread that then ends, since a limit's owner keeps others from changing it.
        setter = threading.Thread(target=threadpool_limits, args=(count, "blas"))
        setter.start()
        setter.join()

    usual = blas_threads()
    set_limit(2)
    try:
        before, fits = blas_threads(), []
        with ThreadPoolExecutor(2) as pool:  # whose threads outlive their fits
            for which in (0, 1):
                fits.append(pool.submit(fit, which))
                assert inside[which].wait(30)
            for which in (0, 1):
                may_go[which].set()
                fits[which].result()
        assert blas_threads() == before
    finally:
        set_limit(max(usual, default=1))


def test_each_worker_on_a_large_table_sets_its_own_limit_as_openmp_needs(monkeypatch):
    class PerThread(threading.local):
        """Libraries whose limit holds only for the thread that set it."""

        filepath, num_threads = "blas", 8
        lib_controllers = property(lambda self: [self])

        def select(self, filepath):
            return self

        @contextmanager
        def limit(self, limits):
            self.num_threads = limits
            yield
            self.num_threads = 8

    libraries = PerThread()
    monkeypatch.setattr(blocks, "_libraries", lambda: libraries)
    with blocks.one_blas_thread():
        (seen,) = blocks.sum_blocks(lambda rows: [[libraries.num_threads]], np.empty((4000, 1000)))
    assert seen == [1] * 8


@pytest.mark.parametrize(
    ("name", "bad", "good"),
    [
        ("passes", 0, 0.5),
        ("rows", 1, 2),
        ("dims", 5001, 1),
        ("steps", 10**7 + 1, 0),
        ("seed", 2**54, 2**53),
        ("tol", -1, 0),
        ("l2", -1, 0),
    ],
)
def test_python_and_the_command_line_take_and_refuse_the_same_values(name, bad, good):
    def from_python(value):
        if name in ("rows", "dims", "l2"):
            return minimize(load("blobs", **{name: value}), steps=1)
        return minimize("blobs", **{"steps": 1, name: value})

    valid = re.search("must be (.*), not", refusal(f"run blobs --{name}={bad}"))[1]
    with pytest.raises(InputError, match=f"{name} must be {valid}, not"):
        from_python(bad)
    assert from_python(good).step[0] == gdtui(f"run blobs --steps 1 --{name}={good}").status == 0
