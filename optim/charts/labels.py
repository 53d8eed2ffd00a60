"""Names for runs, which keep what tells one from another."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from gdtui.optim.methods.method import Method
from gdtui.optim.methods.stepper import Stepper
from gdtui.optim.runs.run import Run
from gdtui.optim.wording import brief


class _Word(NamedTuple):
    stage: int
    text: str
    is_setting: bool = False


def method_name(stepper: Stepper) -> str:
    return stepper.stage.method.name.rpartition("/")[2]


def run_label(run: Run) -> str:
    """Each method with its η, given or not, its other settings and the step at which it takes over."""
    return " ".join(word.text for word in _words(run))


def short_label(run: Run, race: Sequence[Run]) -> str:
    """`run_label`, with only the settings in which the run differs from another of the same methods."""
    alike = [set(_words(other)) for other in race if _methods(other) == _methods(run)]
    shared = set.intersection(*alike)
    return " ".join(word.text for word in _words(run) if not (word.is_setting and word in shared))


def _methods(run: Run) -> list[str]:
    return list(map(method_name, run.steppers))


def _words(run: Run) -> list[_Word]:
    words = []
    due: int | None = 0  # the step at which the stage is to take over, or None if that is open
    for index, stepper in enumerate(run.steppers):
        if index:
            words.append(_Word(index, "→"))
        words.append(_Word(index, method_name(stepper)))
        words += [_Word(index, text, True) for text in _settings(stepper, stepper is run.steppers[-1])]
        if index < len(run.legs):
            due = run.legs[index].first
        if index and due is not None:
            words.append(_Word(index, f"at {due}"))
        length = stepper.values["steps"]
        due = None if length is None or due is None else due + length
    return words


def _settings(stepper: Stepper, is_last: bool) -> list[str]:
    stage, texts = stepper.stage, []
    is_tuned = isinstance(stage.method, Method) and stage.method.rate is not None and stepper.search == "none"
    if not math.isnan(stepper.lr) and (is_tuned or stepper.lr != 1):
        was_typed_in_digits = stage.text("lr").replace(".", "").isdigit()
        texts.append(f"η={brief(stepper.lr, 6 if was_typed_in_digits else 3)}")
    for name, text in stage.given:
        if name in ("schedule", "search"):  # plain from their values
            texts.append(text)
        elif name not in ("lr", "eta", "steps") or (name == "steps" and is_last):
            texts.append(f"{name}={text}")
    return texts
