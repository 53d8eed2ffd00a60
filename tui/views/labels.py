"""Short names for runs and verdicts."""

import math

from gdtui.optim.methods.method import Method
from gdtui.optim.methods.stepper import Stepper
from gdtui.optim.runs.run import Run
from gdtui.optim.wording import brief
from gdtui.tui.drawing.palettes import Ink


def method_name(stepper: Stepper) -> str:
    return stepper.stage.method.name.rpartition("/")[2]


def stage_label(stepper: Stepper, full: bool) -> str:
    """The method with its η, given or not, and if `full` its other settings."""
    stage = stepper.stage
    chosen = isinstance(stage.method, Method) and stage.method.rate is not None and stepper.search == "none"
    shows_rate = not math.isnan(stepper.lr) and (chosen or stepper.lr != 1)
    settings = [(name, text) for name, text in stage.given if name not in ("lr", "eta", "steps")]
    # A schedule or a search is plain from its value.
    others = [text if name in ("schedule", "search") else f"{name}={text}" for name, text in settings]
    return " ".join([method_name(stepper), *[f"η={brief(stepper.lr)}"] * shows_rate, *others * full])


def run_labels(run: Run) -> list[str]:
    """Ways to name a run, from the longest to the shortest."""
    stages, last = run.steppers, run.steppers[-1]
    labels = [" → ".join(stage_label(stage, full=True) for stage in stages)]
    first = method_name(stages[0]) * (method_name(stages[0]) != method_name(last))
    for lead in (f"{first}→", "→") if len(stages) > 1 else ("",):
        labels += [lead + stage_label(last, full) for full in (True, False)]
    return [*labels, labels[-1].replace("η=", ""), "→" * (len(stages) > 1) + method_name(last)]


def verdict_ink(name: str) -> int:
    return Ink.GOOD if name == "converged" else Ink.TEXT if name in ("max-steps", "separable") else Ink.BAD
