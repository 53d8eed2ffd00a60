"""Where one optimizer ends, from each of many starts."""

import numpy as np

from gdtui.optim.errors import InputError
from gdtui.optim.linalg import Matrix
from gdtui.optim.methods.method import Method
from gdtui.optim.methods.stage import Plan
from gdtui.optim.progress import Progress, part_of
from gdtui.optim.runs.ensemble import Ensemble, shares_of
from gdtui.optim.runs.run import Run
from gdtui.optim.studies.ends import Ends, ends_of
from gdtui.optim.verdicts.verdict import judge
from gdtui.optim.wording import exact


def pinned(run: Run) -> Plan:
    """Its plan with each default η written out, since another start might have another default."""
    plan = []
    for stage, stepper in zip(run.plan, run.steppers, strict=True):
        has_default = isinstance(stage.method, Method) and stage.method.rate and not stage.text("lr")
        is_loose = has_default and stepper.search == "none"
        plan.append(stage.changed({"lr": exact(stepper.lr)}) if is_loose else stage)
    return tuple(plan)


def find_ends(model: Run, starts: Matrix, steps: int, progress: Progress) -> Ends:
    """Of runs like `model`, from each row of `starts`. Raises InputError if a user's file times out."""
    plan, found = pinned(model), []
    shares = shares_of(model, len(starts), steps, {})
    if shares is None:
        for place, start in enumerate(starts):
            found.append(_end_of_one(model, plan, start, steps, part_of(progress, place, len(starts))))
    else:
        for place, share in enumerate(shares):
            report = part_of(progress, place, len(shares))
            ensemble = Ensemble(model, starts[share].T, {}, steps, part_of(report, 0, 2))
            found.append(ends_of(ensemble, lambda _: plan, part_of(report, 1, 2)))
            del ensemble  # before the next takes as much memory again
    return Ends(
        [name for each in found for name in each.verdicts], np.vstack([each.points for each in found])
    )


def _end_of_one(model: Run, plan: Plan, start: Matrix, steps: int, progress: Progress) -> Ends:
    progress(0.0)
    try:
        run = Run(model.problem, plan, start, model.tol, model.seed, model.most_passes)
    except InputError:
        return Ends(["undefined"], start[None])
    run.complete(steps, progress)
    if run.ending and run.ending.timed_out:  # each further run could take as long
        raise InputError(run.ending.reason)
    verdict = judge(run)
    point = run.history.w[run.last] if verdict.point is None else verdict.point
    return Ends([verdict.name], np.array([point]))
