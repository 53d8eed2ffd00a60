"""The verdicts on an ensemble. Runs whose ends are alike share one, and only the first of them is judged."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gdtui.optim.linalg import Indices, Matrix, Vector
from gdtui.optim.methods.stage import Plan
from gdtui.optim.progress import Progress
from gdtui.optim.runs.ensemble import Ensemble
from gdtui.optim.runs.scanning import BLOWN, CYCLED, GOES_ON, STEPS, STOPPED, UNTIL
from gdtui.optim.runs.stopping import HUGE
from gdtui.optim.verdicts.coverage import AT_SHARE, LITTLE_SHARE
from gdtui.optim.verdicts.trend import RUNAWAY
from gdtui.optim.verdicts.verdict import judge


class Ends(NamedTuple):
    verdicts: list[str]
    points: Matrix  # a row for each run: the level point that it is at or, with none, its last w


@np.errstate(all="ignore")
def ends_of(ensemble: Ensemble, plan_of: Callable[[int], Plan], progress: Progress) -> Ends:
    """`plan_of` gives the plan of a run, by its index. One that cannot start is `undefined`."""
    verdicts = np.full(len(ensemble.last), "undefined", object)
    points, is_open = ensemble.ends.w[0].T.copy(), ensemble.can_start.copy()
    kinds, stopped = _plain_kinds(ensemble), _Stopped(ensemble)
    for index in np.flatnonzero(is_open).tolist():
        if not is_open[index]:
            continue
        progress(index / len(verdicts))
        verdict = judge(ensemble.run(index, plan_of(index)))
        alike = next((kind for kind in kinds if kind[index]), None)
        sharing = np.array([index]) if alike is None else np.flatnonzero(alike)
        if verdict.point is not None:
            sharing = np.append(sharing, stopped.at(verdict.point, is_open))
            points[sharing] = verdict.point
        verdicts[sharing], is_open[sharing] = verdict.name, False
    return Ends(verdicts.tolist(), points)


def _plain_kinds(ensemble: Ensemble) -> list[NDArray[np.bool_]]:
    """The runs that overflowed, that cycle, and that were cut off, where nothing else can matter."""
    endings, loss = ensemble.endings, ensemble.ends.loss[0]
    largest = np.abs(ensemble.ends.w[0]).max(axis=0)
    is_vast = (largest > HUGE) | (np.isfinite(largest + loss) & (np.abs(loss) > HUGE))
    uses_hessian = any(stage.is_curved for stage in ensemble.model.plan)
    may_be_thrown = uses_hessian & (loss > ensemble.first_loss)
    is_bounded = all(stage.adapts and not stage.text("schedule") for stage in ensemble.model.plan)
    may_run_away = (not is_bounded) & (ensemble.longest_step > RUNAWAY * ensemble.first_step)
    is_cut_off = ensemble.can_start & np.isin(endings, (GOES_ON, STEPS))
    return [
        (endings == BLOWN) & is_vast,
        (endings >= CYCLED) & ~may_be_thrown,
        is_cut_off & ~may_be_thrown & ~may_run_away,
    ]


class _Stopped:
    """The runs that came to rest, and how near each must be to a level point to count as at it.

    A run's range is at least the way from its start to its end, so this asks no less than a verdict does.
    """

    def __init__(self, ensemble: Ensemble) -> None:
        self._problem = ensemble.model.problem
        self._runs = np.flatnonzero(np.isin(ensemble.endings, (STOPPED, UNTIL)))
        self._w, self._loss = ensemble.ends.w[0][:, self._runs], ensemble.ends.loss[0, self._runs]
        self._near = AT_SHARE * np.abs(self._w - ensemble.starts[:, self._runs])
        self._little = LITTLE_SHARE * np.abs(self._loss - ensemble.first_loss[self._runs])

    def at(self, point: Vector, is_open: NDArray[np.bool_]) -> Indices:
        is_near = (np.abs(self._w - point[:, None]) <= self._near).all(axis=0)
        is_level = np.abs(self._loss - self._problem.loss_at(point)) <= self._little
        runs: Indices = self._runs[is_near & is_level & is_open[self._runs]]
        return runs
