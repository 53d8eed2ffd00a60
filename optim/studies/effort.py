"""How many runs a map can afford."""

import math

from gdtui.optim.methods.method import Method
from gdtui.optim.runs.ensemble import can_run_together
from gdtui.optim.runs.run import Run

# In microseconds: a whole map, a verdict, and starting a user's file.
_BUDGET, _VERDICT, _PROCESS = 8_000_000, 1500, 100_000
# One run's step in an ensemble: the rule's part, and each row's.
_SHARED_STEP, _SHARED_ROW = 0.1, 0.02
# A method that reads or learns the curvature is usually done in so many steps.
_FEW_STEPS = 15
_FEWEST_RUNS = 48


def affordable_runs(model: Run, steps: int) -> int:
    problem, method = model.problem, model.plan[-1].method
    steps = math.ceil(min(steps, model.most_passes * max(1, problem.rows)))
    if isinstance(method, Method) and (method.curved or method.learns_scale):
        steps = min(steps, _FEW_STEPS)
    if can_run_together(model):
        cost = steps * (_SHARED_STEP + _SHARED_ROW * problem.rows)
    elif problem.is_users_code or not model.replays:
        cost = _PROCESS
    else:
        cost = _VERDICT + steps * model.plain_step_cost
    return max(_FEWEST_RUNS, int(_BUDGET / max(1.0, cost)))
