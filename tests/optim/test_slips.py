"""Each slip is recognised, in code and in a typed answer. Here they are written afresh, as students do."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gdtui.optim import InputError, load
from gdtui.optim.methods.script import load_script
from gdtui.optim.methods.stage import Stage
from gdtui.optim.methods.stages import parse_plan
from gdtui.optim.runs.explain import Explainer
from gdtui.optim.runs.run import Run
from gdtui.optim.teaching.answers import Expected
from gdtui.optim.teaching.check import check, read_reference
from gdtui.optim.teaching.exercises import exercise
from gdtui.optim.teaching.quiz import quiz_on
from gdtui.optim.teaching.slips import SLIPS

RIGHT = {
    "gd:schedule=1/t": ("", "return w - lr / t * g"),
    "momentum": ("beta=0.9", "b = state['b'] = beta * state.get('b', 0) + g; return w - lr * b"),
    "adagrad": (
        "eps=1e-8",
        "z = state['z'] = state.get('z', 0) + g * g; return w - lr * g / np.sqrt(z + eps)",
    ),
    "rmsprop": (
        "beta=0.99, eps=1e-8",
        "v = state['v'] = beta * state.get('v', 0) + (1 - beta) * g * g; "
        "return w - lr * g / (np.sqrt(v) + eps)",
    ),
    "adam": (
        "beta1=0.9, beta2=0.999, eps=1e-8",
        "m = state['m'] = beta1 * state.get('m', 0) + (1 - beta1) * g; "
        "v = state['v'] = beta2 * state.get('v', 0) + (1 - beta2) * g * g; "
        "m = m / (1 - beta1**t); v = v / (1 - beta2**t); return w - lr * m / (np.sqrt(v) + eps)",
    ),
    "newton": ("hessian=None", "H = hessian(w); return w - lr * np.linalg.solve(H, g)"),
}
EDITS = [
    *(("wrong-sign", rule, "w - lr", "w + lr") for rule in RIGHT),
    *(("step-as-point", rule, "w - lr", "-lr") for rule in RIGHT),
    ("eta-left-out", "adagrad", "lr * ", ""),
    ("eta-left-out", "adam", "lr * ", ""),
    ("eta-fixed", "gd:schedule=1/t", " / t", ""),
    ("sum-for-mean", "rmsprop", "(1 - beta) * ", ""),
    ("sum-for-mean", "adam", "(1 - beta1) * ", ""),
    ("mean-for-sum", "momentum", "+ g", "+ (1 - beta) * g"),
    ("eps-outside-root", "adagrad", "np.sqrt(z + eps)", "(np.sqrt(z) + eps)"),
    ("eps-inside-root", "rmsprop", "(np.sqrt(v) + eps)", "np.sqrt(v + eps)"),
    ("eps-inside-root", "adam", "(np.sqrt(v) + eps)", "np.sqrt(v + eps)"),
    ("eps-left-out", "adagrad", " + eps", ""),
    ("eps-left-out", "adam", " + eps", ""),
    ("not-accumulated", "adagrad", "state.get('z', 0) + ", ""),
    ("not-accumulated", "momentum", "state.get('b', 0)", "0"),
    ("dot-for-square", "adagrad", "g * g", "g @ g"),
    ("dot-for-square", "adam", "g * g", "(g @ g)"),
    (
        "stale-sum",
        "adagrad",
        "z = state['z'] = state.get('z', 0) + g",
        "z = state.get('z', 0); state['z'] = z + g",
    ),
    ("no-root", "adagrad", "np.sqrt", ""),
    ("t-off-by-one", "gd:schedule=1/t", "/ t", "/ (t + 1)"),
    ("t-off-by-one", "adam", "**t", "**(t + 1)"),
    ("no-bias-correction", "adam", "m = m / (1 - beta1**t); v = v / (1 - beta2**t); ", ""),
    ("no-bias-correction", "adam", "v = v / (1 - beta2**t); ", ""),
    ("diagonal-only", "newton", "np.linalg.solve(H, g)", "g / np.diag(H)"),
    ("elementwise-inverse", "newton", "np.linalg.solve(H, g)", "(1 / H) @ g"),
    ("hessian-times-gradient", "newton", "np.linalg.solve(H, g)", "H @ g"),
]
# These show only over several steps, or only against another setting.
EDITS_TO_CODE = [
    ("eta-fixed", "adagrad", "lr * ", "0.1 * "),
    ("eta-fixed", "momentum", "lr * ", "0.003 * "),
    ("t-off-by-one", "adam", "**t", "**(t - 1)"),
    ("corrected-stored", "adam", "m = m /", "m = state['m'] = m /"),
    ("corrected-stored", "adam", "; return", "; state.update(m=m, v=v); return"),
]


def source(rule, old="", new="", lr=0.1):
    parameters, body = RIGHT[rule]
    assert old in body
    head = f"def step(w, g, state, t, lr={lr}, {parameters}):"
    return f"import numpy as np\n{head}\n    {body.replace(old, new)}\n"


def test_every_slip_of_the_catalogue_is_tried_here():
    assert {name for name, *_ in EDITS + EDITS_TO_CODE} == {slip.name for slip in SLIPS}


@pytest.mark.parametrize(
    ("name", "rule", "old", "new"), EDITS + EDITS_TO_CODE + [("", rule, "", "") for rule in RIGHT]
)
def test_a_slip_in_code_is_named_and_right_code_agrees(folder, name, rule, old, new):
    (folder / "mine.py").write_text(source(rule, old, new, lr=1.0 if rule == "newton" else 0.1))
    outcome = check(Stage(load_script("mine.py")), read_reference(rule))
    assert (outcome.result, outcome.slip.name if outcome.slip else "") == (
        "differs" if name else "agrees",
        name,
    )


def typed(numbers):
    return ", ".join(f"{number:.3g}" for number in numbers)


def function(text):
    exec(text, scope := {})
    return scope["step"]


SIZES = st.floats(0.2, 3).map(lambda value: round(value, 2))


@pytest.mark.parametrize(("name", "rule", "old", "new"), EDITS)
@settings(max_examples=8)
@given(SIZES, SIZES, SIZES, st.sampled_from([0.03, 0.2, 0.7]), st.sampled_from([1e-8, 0.5]))
def test_a_typed_slip_is_named_wherever_it_changes_three_digits(name, rule, old, new, a, x, y, lr, eps):
    problem, has_eps = load(f"{a} x^2 + x y + 2 y^2 + x^4/7 - y"), "eps" in RIGHT[rule][0]
    (stage,) = parse_plan(rule)
    run = Run(
        problem, (stage.changed({"lr": str(lr), **({"eps": str(eps)} if has_eps else {})}),), [x, -y], tol=0
    )
    run.advance(2)
    extras = {"eps": eps} if has_eps else {"hessian": problem.hessian} if rule == "newton" else {}
    right, slipped, state = function(source(rule, lr=lr)), function(source(rule, old, new, lr)), {}
    w = right(run.start, problem.gradient_at(run.start), state, 1, **extras)
    truth, slip = (step(w, problem.gradient_at(w), dict(state), 2, **extras) for step in (right, slipped))

    expected = quiz_on(Explainer(run)(1), [0, 1]).asks[-1].expected
    for text in (typed(truth), ", ".join(map(repr, truth.tolist()))):
        assert expected.mark(text) == (True, "", "", expected.mark(text).numbers)
    marking = expected.mark(typed(slip))
    if not np.allclose(slip, truth, rtol=0.02, atol=0):
        assert not marking.is_right
    # Where an earlier slip gives the same three digits, that one is named.
    alike = {
        each.slip
        for each in expected.foreseen
        if expected.agrees(np.array(marking.numbers), each.numbers).all()
    }
    assert marking.is_right or (name in alike and marking.slip in alike)


def first_ask(problem, optimizer, step=0):
    run = Run(problem, parse_plan(optimizer))
    run.advance(step + 1)
    return quiz_on(Explainer(run)(step), [0, 1]).asks


def test_a_typed_sum_for_a_mean_and_a_corrected_memory_are_named():
    g, *_ = first_ask(load("challenger"), "sgd:batch=3")
    assert g.expected.mark(typed(3 * g.expected.truth)).slip == "sum-for-mean"
    g, *_ = first_ask(load("challenger", summed=True), "sgd:batch=3")
    assert g.expected.mark(typed(g.expected.truth / 3)).slip == "mean-for-sum"
    _, m, *_ = first_ask(load("bowl"), "adam:lr=0.5", step=1)
    assert (m.name, m.expected.mark("0.47/0.19, 0.28/0.19").slip, m.expected.mark("0.47, 0.28").is_right) == (
        "m",
        "corrected-stored",
        True,
    )


@pytest.mark.parametrize(
    ("text", "is_right"),
    [
        ("2/3", True),
        ("0.667", True),
        (".666", True),
        ("w = 66.7%", True),
        ("1 -0.3333", True),
        ("0.67", False),
        ("0.668", False),
    ],
)
def test_three_right_digits_are_enough(text, is_right):
    assert Expected(np.array([2 / 3])).mark(text).is_right == is_right


@pytest.mark.parametrize("text", ["0,667", "x", "1/0", "nan", "", "(" * 300, "__import__('os')"])
def test_what_is_no_answer_is_refused(text):
    with pytest.raises(InputError):
        Expected(np.array([2 / 3])).mark(text)


@pytest.mark.parametrize("optimizer", ["gd", "adagrad", "newton", "sgd"])
def test_exercises_are_seeded_have_short_numbers_and_tell_the_slips_apart(optimizer):
    made = [exercise(optimizer, 3, number) for number in range(25)]
    assert made[7] == exercise(optimizer, 3, 7) != exercise(optimizer, 4, 7)
    assert len(set(made)) > 20
    for each in made:
        move = each.move()
        assert move.w == pytest.approx(move.w.round(2))
        expected = quiz_on(move, [0, 1]).asks[-1].expected
        slips = [
            slip
            for slip in expected.foreseen
            if np.isfinite(slip.numbers).all() and (slip.numbers != expected.truth).any()
        ]
        assert len({slip.slip for slip in slips}) >= 3
        assert [expected.mark(typed(slip.numbers)).slip for slip in slips] == [slip.slip for slip in slips]
