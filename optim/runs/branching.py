"""An edit at step k is a plan whose stages are cut at k, with a new one after them."""

from gdtui.optim.methods.stage import Plan, Stage
from gdtui.optim.runs.run import Run


def branch(run: Run, step: int, following: Plan) -> Plan:
    """The plan that does what `run` did up to `step`, and then `following`."""
    legs = [leg for leg in run.legs if leg.first < step]
    kept = [leg.stepper.stage for leg in legs]
    if legs:
        kept[-1] = kept[-1].changed({"steps": str(step - legs[-1].first)})
    return (*kept, *following)


def remaining(run: Run, step: int) -> Plan:
    """What `run` has left to do at `step`, beginning with the stage in force."""
    leg = run.leg_from(step)
    stage: Stage = leg.stepper.stage
    if (steps := leg.stepper.values["steps"]) is not None and step > leg.first:
        left = steps - (step - leg.first)
        stage = stage.changed({"steps": str(left) if left else ""})
    return (stage, *run.plan[run.steppers.index(leg.stepper) + 1 :])
