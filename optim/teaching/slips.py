"""The mistakes that students make, each as a small variant of a rule.

Typed answers, lessons, exercises and gdtui check all use this one catalogue. Where two slips give the same
numbers, the earlier is named.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from gdtui.optim.methods.stepper import Stepper
from gdtui.optim.teaching.working import Values, Variant


class Slip(NamedTuple):
    name: str
    sentence: str
    variants: tuple[Variant, ...]  # the forms that it takes
    methods: tuple[str, ...] = ()  # those that it applies to, if not all
    loss_is_summed: bool | None = None  # what the loss must be for it to apply, if that matters


def _either_or_both(one: Variant, other: Variant) -> tuple[Variant, ...]:
    return {**one, **other}, one, other


def _decay(at: Values, name: str) -> float:
    """Adam has beta1 and beta2, where the other rules have one beta."""
    return float(at.parameters.get(name, at.parameters.get("beta")))


def _old(at: Values, place: int) -> Any:
    return at.memory[place] if isinstance(at.memory, tuple) else at.memory


def _corrected(at: Values, name: str) -> Any:
    """Adam's m or v without its bias. RMSProp does not correct its v."""
    beta = at.parameters.get("beta1" if name == "m" else "beta2", 0.0)
    return getattr(at, name) / np.float64(1 - beta**at.t)


def _eps(at: Values) -> float:
    return float(at.parameters["eps"])


SLIPS = (
    Slip(
        "wrong-sign",
        "The sign is wrong: g points uphill, and a step goes against it.",
        ({"s": lambda at: -at.s},),
    ),
    Slip("wrong-sign", "The sign is wrong: g points uphill.", ({"g": lambda at: -at.g},)),
    Slip(
        "step-as-point",
        "That is the step s alone. The next point is w + s.",
        ({"next": lambda at: at.s}, {"next": lambda at: -at.s}),
    ),
    Slip("eta-left-out", "That leaves out η, which scales the step.", ({"eta": lambda at: 1.0},)),
    Slip(
        "eta-fixed",
        "That keeps η fixed. Use its setting, times the schedule's factor at this t if there is one.",
        ({"eta": lambda at: at.lr}, {"eta": lambda at: at.fixed}),
    ),
    Slip(
        "sum-for-mean",
        "That sums over the rows. This loss is their mean, so divide by their number.",
        ({"g": lambda at: at.g * at.terms},),
        loss_is_summed=False,
    ),
    Slip(
        "mean-for-sum",
        "That takes the mean of the rows. This loss is their sum.",
        ({"g": lambda at: at.g / at.terms},),
        loss_is_summed=True,
    ),
    Slip(
        "sum-for-mean",
        "That is a running sum. A running mean gives the new term the weight 1 - β.",
        _either_or_both(
            {"m": lambda at: _decay(at, "beta1") * _old(at, 0) + at.g},
            {"v": lambda at: _decay(at, "beta2") * _old(at, 1) + at.g**2},
        ),
        ("rmsprop", "adam"),
    ),
    Slip(
        "mean-for-sum",
        "That is a running mean. Here b is a running sum, and g has the weight 1.",
        ({"b": lambda at: at.b - _decay(at, "beta") * at.g},),
        ("momentum", "nesterov"),
    ),
    Slip(
        "eps-outside-root",
        "That has ε outside the root. AdaGrad divides by √(z + ε).",
        ({"rate": lambda at: at.eta / (np.sqrt(at.z) + _eps(at))},),
        ("adagrad",),
    ),
    Slip(
        "eps-inside-root",
        "That has ε inside the root. This rule adds it to the root.",
        ({"rate": lambda at: at.eta / np.sqrt(_corrected(at, "v") + _eps(at))},),
        ("rmsprop", "adam"),
    ),
    Slip(
        "eps-left-out",
        "That leaves out ε, which keeps the divisor above 0.",
        ({"rate": lambda at: at.eta / np.sqrt(at.z if hasattr(at, "z") else _corrected(at, "v"))},),
        ("adagrad", "rmsprop", "adam"),
    ),
    Slip(
        "not-accumulated",
        "That forgets the earlier steps. The memory carries over, and this gradient is added to it.",
        ({"memory": lambda at: (0.0, 0.0) if isinstance(at.memory, tuple) else 0.0},),
        ("adagrad", "momentum", "nesterov", "rmsprop", "adam"),
    ),
    Slip(
        "dot-for-square",
        "That uses gᵀg, one number for all weights. g² squares each weight's own gradient.",
        (
            {
                "z": lambda at: at.z - at.g**2 + at.g @ at.g,
                "v": lambda at: at.v + (1 - _decay(at, "beta2")) * (at.g @ at.g - at.g**2),
            },
        ),
        ("adagrad", "rmsprop", "adam"),
    ),
    Slip(
        "stale-sum",
        "That divides by the old z. Add g² to z first, and then take the step.",
        ({"rate": lambda at: at.eta / np.sqrt(at.memory + _eps(at))},),
        ("adagrad",),
    ),
    Slip(
        "no-root",
        "That divides by z + ε. AdaGrad divides by its square root.",
        ({"rate": lambda at: at.eta / (at.z + _eps(at))},),
        ("adagrad",),
    ),
    Slip(
        "t-off-by-one",
        "That has t off by one. It counts from 1, so the move from step 0 has t = 1.",
        ({"t": lambda at: at.t + 1}, {"t": lambda at: at.t - 1}),
    ),
    Slip(
        "no-bias-correction",
        "That skips a bias correction. m and v start at 0, so each is divided by its 1 - β^t.",
        _either_or_both(
            {"s": lambda at: -at.rate * at.m}, {"rate": lambda at: at.eta / (np.sqrt(at.v) + _eps(at))}
        ),
        ("adam",),
    ),
    Slip(
        "corrected-stored",
        "That keeps a corrected value. The correction is for this step only, and m and v stay as they were.",
        (
            {"kept": lambda at: (_corrected(at, "m"), _corrected(at, "v"))},
            {"kept": lambda at: (_corrected(at, "m"), at.v)},
            {"kept": lambda at: (at.m, _corrected(at, "v"))},
        ),
        ("adam",),
    ),
    Slip(
        "diagonal-only",
        "That uses only the diagonal of H. Its other entries tie the weights together.",
        ({"H": lambda at: np.diag(np.diag(at.H))}, {"s": lambda at: -at.eta * at.g / np.diag(at.H)}),
        ("newton",),
    ),
    Slip(
        "elementwise-inverse",
        "That takes 1/H entry by entry, which is no inverse. Solve H s = -g.",
        ({"s": lambda at: -at.eta * (1 / at.H) @ at.g},),
        ("newton",),
    ),
    Slip(
        "hessian-times-gradient",
        "That multiplies g by H. The step must undo H: solve H s = -g.",
        ({"s": lambda at: -at.eta * at.H @ at.g},),
        ("newton",),
    ),
)


def variants_for(stepper: Stepper) -> Iterator[tuple[Slip, Variant]]:
    """Each form of each slip that could be made with this rule, on this problem."""
    for slip in SLIPS:
        fits_the_rule = not slip.methods or stepper.stage.method.name in slip.methods
        if fits_the_rule and slip.loss_is_summed in (None, stepper.problem.options.sum):
            yield from ((slip, variant) for variant in slip.variants)
