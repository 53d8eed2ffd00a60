"""Each fast path goes as the plain loop does: to the same bits for one run, and to rounding for many."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gdtui.optim import InputError, load, minimize
from gdtui.optim.formula import program
from gdtui.optim.linalg import Stack, solve
from gdtui.optim.methods.method import Method
from gdtui.optim.methods.rules import METHODS
from gdtui.optim.methods.stage import Stage
from gdtui.optim.methods.stages import parse_plan
from gdtui.optim.problems.catalog import ProblemSpec
from gdtui.optim.progress import unwatched
from gdtui.optim.runs.ensemble import Ensemble, can_run_together
from gdtui.optim.runs.explain import Explainer
from gdtui.optim.runs.run import Run
from gdtui.optim.studies.basins import find_ends, pinned
from gdtui.optim.studies.sweep import Sweep, grid_of, read_axes
from gdtui.optim.verdicts.verdict import judge

RULES = [name for name in METHODS if name != "sgd"]
TRACED = ["gd", "adagrad", "momentum", "nesterov", "rmsprop", "adam"]
# Among them are kinks, poles, edges of the domain, overflow and many minima.
FORMULAS = [
    *("valley", "rosenbrock", "himmelblau", "saddle", "plateau", "rastrigin", "beale", "bowl"),
    *("x - log(x) + y^2", "sqrt(x) + (y - 1)^2", "exp(x^2) + y^4", "abs(x) + 2 abs(y)", "1/x + x + y^2"),
    *("x^1.5 + tanh(y)^2", "log(1 + e^-x) + max(y, 0)^3", "x^2 + 3"),
]
SCHEDULES = ["", "", "1/t", "1/sqrt(t)", "0.9^t", "1 - t/70", "1/(50 - t)"]
COLUMNS = ("w", "loss", "grad_norm", "eta", "step_norm", "counts", "rows")


def plain(problem, plan, start, steps, tol=1e-8):
    """A step at a time, which never takes a fast path."""
    run = Run(problem, plan, start, tol)
    for step in range(steps):
        run.advance(step + 1)
    return run


@st.composite
def plans(draw, last):
    def stage(name, ending):
        lr = draw(st.sampled_from(["1e-3", "0.02", "0.3", "0.5", "1", "1.1", "30"]))
        return Stage(METHODS[name]).changed(
            {"lr": lr, "schedule": draw(st.sampled_from(SCHEDULES)), **ending}
        )

    endings = st.sampled_from([{}, {"steps": "0"}, {"steps": "37"}, {"until": "0.1"}])
    before = [stage(name, draw(endings)) for name in draw(st.lists(st.sampled_from(TRACED), max_size=2))]
    return (*before, stage(last, draw(st.sampled_from([{}, {}, {"steps": "90"}, {"until": "1e-3"}]))))


@pytest.mark.parametrize("rule", RULES)
@settings(max_examples=40)
@given(st.data(), st.sampled_from(FORMULAS), st.sampled_from([0, 1e-8, 1e-3]), st.integers(0, 2**32))
def test_one_run_has_the_bits_and_the_verdict_of_the_plain_loop(rule, data, formula, tol, seed):
    problem, plan, steps = load(formula), data.draw(plans(rule)), 300 if rule in TRACED else 60
    start = np.random.default_rng(seed).uniform(0.1, 2, problem.dimension)
    slow, fast = plain(problem, plan, start, steps, tol), Run(problem, plan, start, tol)
    for stop in (33, 34, steps):  # so that each loop takes over from the other
        fast.advance(stop)
    assert (fast.last, fast.ending) == (slow.last, slow.ending)
    for name in COLUMNS:
        mine, theirs = (getattr(run.history, name)[: run.last + 1] for run in (fast, slow))
        np.testing.assert_array_equal(mine, theirs, name)
    assert judge(fast).finding == judge(slow).finding
    if fast.last:  # the checkpoints replay to the same step
        np.testing.assert_array_equal(Explainer(fast)(fast.last - 1).s, Explainer(slow)(slow.last - 1).s)


def is_steady(problem, plan, start, steps, run):
    """Whether a change in the start's last digits leaves the path alone, so that rounding decides nothing."""
    others = [plain(problem, plan, start * (1 + nudge), steps) for nudge in (1e-13, -3e-13)]
    return all(
        (other.last, other.ending) == (run.last, run.ending)
        and np.allclose(other.history.w[: run.last + 1], run.history.w[: run.last + 1], 1e-8, 1e-10, True)
        for other in others
    )


@pytest.mark.parametrize("rule", [*TRACED, "newton"])
@settings(max_examples=25)
@given(st.data(), st.sampled_from([*FORMULAS, "challenger", "engel"]), st.integers(0, 2**32))
def test_many_runs_have_the_iterates_and_the_verdicts_of_the_plain_loop(rule, data, name, seed):
    problem, plan, steps = load(name), data.draw(plans(rule)), 48
    model = Run(problem, plan)
    starts = np.random.default_rng(seed).uniform(-1, 3, (16, problem.dimension))
    verdicts = find_ends(model, starts, steps, unwatched).verdicts
    ensemble = Ensemble(model, starts.T, {}, steps, unwatched) if can_run_together(model) else None
    for index in range(0, len(starts), 3):
        try:
            run = plain(problem, plan, starts[index], steps)
        except InputError:
            assert verdicts[index] == "undefined"
            continue
        if is_steady(problem, plan, starts[index], steps, run):
            assert verdicts[index] == judge(run).name
            if ensemble:
                twin = ensemble.run(index, plan)
                assert (twin.last, twin.ending) == (run.last, run.ending)
                assert [leg.first for leg in twin.legs] == [leg.first for leg in run.legs]
                np.testing.assert_allclose(twin.history.w, run.history.w[: run.last + 1], 1e-6, 1e-9)


@pytest.mark.parametrize(
    ("name", "optimizer"),
    [
        ("himmelblau", "newton"),
        ("himmelblau", "gd:steps=10 then newton"),
        ("challenger", "newton"),
        ("two-wells", "momentum"),
        ("x^4 - 3 x^2 + y^2", "gd:lr=0.2"),
        ("valley", "gd:lr=1"),
        ("saddle", "gd"),
        ("(x + y)^2", "newton"),
        ("beale", "bfgs"),
    ],
)
def test_a_verdict_that_runs_share_is_that_of_each(name, optimizer):
    model = Run(load(name), parse_plan(optimizer))
    starts = np.random.default_rng(1).uniform(-3, 3, (60, 2))
    for start, verdict, point in zip(starts, *find_ends(model, starts, 400, unwatched), strict=True):
        run = Run(model.problem, pinned(model), start)
        run.advance(400)
        assert judge(run).name == verdict
        if verdict in ("converged", "saddle", "maximum"):
            assert point == pytest.approx(run.history.w[run.last], abs=1e-3)


@pytest.mark.parametrize(
    ("name", "optimizer", "vary"),
    [
        ("valley", "momentum", ["lr=0.1..3:6", "beta=0..0.9:4"]),
        ("bowl", "gd:steps=3,lr=0.1 then adam:schedule=1/sqrt(t)", ["beta1=0..0.9:5", "eps=1e-8..1:4"]),
        ("challenger", "gd", ["lr=0.1..12:20"]),
        ("x - log(x)", "gd", ["lr=0.1..0.95:20"]),
    ],
)
def test_a_sweep_gives_what_each_run_gives_alone(name, optimizer, vary):
    model = Run(load(name), parse_plan(optimizer))
    axes = read_axes(model, vary)
    for outcome in Sweep(model, ProblemSpec(name), axes, None, 200).outcomes(grid_of(axes)):
        run = plain(model.problem, outcome.run().plan, None, 200)
        losses = run.history.loss[: run.last + 1]
        stays = [step for step in range(len(losses)) if (losses[step:] < outcome.target).all()]
        assert (outcome.verdict, outcome.steps_to_target) == (judge(run).name, min(stays, default=None))
        assert outcome.loss == pytest.approx(run.loss(run.last), rel=1e-6, abs=1e-12)


@pytest.mark.parametrize("count", [2, 40], ids=["one by one", "together"])
def test_a_sweep_credits_no_run_that_flies_through_the_target_or_diverges(count):
    def steps(name, optimizer, vary, target, limit):
        model = Run(load(name), parse_plan(optimizer))
        axes = read_axes(model, [f"{vary}:{count}"])
        return next(
            Sweep(model, ProblemSpec(name), axes, target, limit).outcomes(grid_of(axes))
        ).steps_to_target

    # From 1, the first step lands on 0 and the second overshoots to -0.5.
    assert steps("x^2", "momentum:beta=0.5", "lr=0.5..0.6", 1e-3, 2) is None
    losses = minimize("x^2", "momentum:beta=0.5,lr=0.5", steps=100).loss
    assert losses[1] == 0
    assert (
        steps("x^2", "momentum:beta=0.5", "lr=0.5..0.6", 1e-3, 100) == np.flatnonzero(losses > 1e-3)[-1] + 1
    )
    assert steps("saddle", "gd", "lr=0.1..0.2", -1, 2000) is None


def test_a_stack_of_systems_is_solved_as_each_is_alone():
    matrices = np.array([[[2, 1], [1, -3]], [[1, 2], [2, 4]], [[0, 0], [0, 0]], [[1e-9, 0], [0, 1e9]]], float)
    sides = np.array([[1, 2], [3, -1], [1, 1], [2, 5]], float)
    expected = [[5 / 7, -3 / 7], np.linalg.pinv(matrices[1]) @ sides[1], [0, 0], [2e9, 5e-9]]
    np.testing.assert_allclose(solve(Stack(matrices), sides.T).x.T, expected)


def run_of(rule, memory=None):
    return Run(load("rosenbrock"), (Stage(Method("new", "", rule, memory=memory)).changed({"lr": "1e-3"}),))


@pytest.mark.parametrize(
    ("step", "is_compiled"),
    [
        (lambda at: -at.eta * np.sign(at.g) / at.t**0.5, True),
        (lambda at: -at.eta * np.minimum(np.tanh(at.g) ** 2, abs(at.w)), True),
        (lambda at: -at.eta * at.g / np.linalg.norm(at.g), False),
        (lambda at: -at.eta * at.g * (0.5 if at.t > 40 else 1), False),
        (lambda at: -at.eta * np.where(at.g > 0, 1.0, -1.0), False),
        (lambda at: -at.eta * at.g[::-1], False),
        (lambda at: -at.eta * at.g * np.array([1, 0.5]), False),
        (lambda at: -at.eta * abs(at.g) ** 0.3, False),
    ],
)
def test_a_new_rule_is_compiled_if_it_can_be_and_runs_either_way(step, is_compiled):
    fast = run_of(lambda at, memory, note: (step(at), None))
    fast.advance(100)
    assert (fast.steppers[0].loop is not None) == is_compiled == can_run_together(fast)
    slow = plain(fast.problem, fast.plan, None, 100)
    np.testing.assert_array_equal(fast.history.w[: fast.last + 1], slow.history.w[: slow.last + 1])


def test_the_rules_that_treat_each_weight_alike_take_the_fast_paths():
    runs = {name: Run(load("bowl"), parse_plan(name)) for name in RULES}
    assert [name for name, run in runs.items() if run.steppers[0].loop] == TRACED
    assert {name for name, run in runs.items() if can_run_together(run)} == {*TRACED, "newton"}


def test_no_text_or_number_of_a_users_reaches_the_generated_code(monkeypatch):
    sources, compile_source = [], program._compiled
    monkeypatch.setattr(program, "_compiled", lambda source: sources.append(source) or compile_source(source))
    minimize("f(alpha, q7) = 1.2345 alpha^2 + cosh(q7)", "adam:lr=0.0678,beta1=0.789", steps=50)
    assert sources
    assert not any(word in "".join(sources) for word in ("alpha", "α", "q7", "2345", "678", "789", "cosh"))


@pytest.mark.parametrize("optimizer", ["adam:lr=0.187,beta1=0.242", "adam:lr=3.92,beta1=0.0202"])
def test_a_burst_of_adams_is_no_divergence(optimizer):
    assert minimize("rosenbrock", optimizer, steps=20_000).loss.max() < 1e12
    assert minimize("rosenbrock", optimizer).verdict == "max-steps"


def test_newton_on_log_loss_converges_or_diverges_and_is_never_undefined():
    starts = np.random.default_rng(0).uniform(-4, 4, (6000, 2))
    ends = find_ends(Run(load("challenger"), parse_plan("newton")), starts, 100, unwatched)
    assert np.isnan(ends.points).any()  # where H had all but vanished
    assert set(ends.verdicts) == {"converged", "diverged"}
