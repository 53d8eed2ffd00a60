"""A scene brought to life: its problem and its runs."""

from typing import NamedTuple

from gdtui.optim.data.dataset import BLOB_DIMS, BLOB_ROWS
from gdtui.optim.errors import InputError, unknown
from gdtui.optim.methods.stages import parse_plan, script_names, scripts_of
from gdtui.optim.problems.catalog import is_file, load_problem
from gdtui.optim.problems.objective import Objective
from gdtui.optim.progress import Progress, unwatched
from gdtui.optim.runs.run import Run
from gdtui.tui.state.scene import Scene

# A race builds quickly below these: the microseconds of one evaluation, the cells of a generated table, and
# the characters of a formula.
_QUICK_COST, _QUICK_CELLS, _QUICK_FORMULA = 1000, 200_000, 300


class Race(NamedTuple):
    scene: Scene
    problem: Objective
    runs: tuple[Run, ...]
    pair: tuple[int, ...]  # the two weights that are drawn, or the only one

    @property
    def chosen_pair(self) -> tuple[int, ...]:
        """The pair, if the user chose it."""
        return self.pair if self.scene.pair else ()

    def shown_weights(self, room: int) -> list[int]:
        """The weights to show where only so many fit: the pair, and then the first of the rest."""
        return sorted(list(dict.fromkeys([*self.pair, *range(min(self.problem.dimension, room))]))[:room])


class Fork(NamedTuple):
    """Where the selected run, if it is new, leaves an old one."""

    parent: Run
    step: int


def build_race(
    scene: Scene, before: Race | None = None, fork: Fork | None = None, progress: Progress = unwatched
) -> Race:
    """Raises InputError, and changes nothing, if the scene is bad. What `before` computed is used again."""
    problem = _problem(scene, before, progress)
    spare = list(zip(before.scene.optimizer, before.runs, strict=True)) if before else []
    # A file in use is not read again, so that a branch runs the same code as its parent.
    scripts = scripts_of(run.plan for _, run in spare)
    if not before or before.problem is not problem or _settings(before.scene) != _settings(scene):
        spare, fork = [], None
    runs: list[Run] = []
    for number, text in enumerate(scene.optimizer, 1):
        run = next((run for old, run in spare if old == text and run not in runs), None)
        if run is None:
            run = Run(problem, parse_plan(text, scripts), *_settings(scene))
            if fork and number == scene.select:
                run.borrow(*fork)
        runs.append(run)
    if scene.select > len(runs):
        raise InputError(f"--select must be from 1 to {len(runs)}, the number of runs")
    if scene.x_axis == "passes" and not problem.rows:
        raise InputError(f"passes count trips over data, and {problem.name} has none; use steps or time")
    return Race(scene, problem, tuple(runs), _pair(scene, problem))


def _settings(scene: Scene) -> tuple[tuple[float, ...] | None, float, int, float]:
    return scene.start, scene.tol, scene.seed, scene.passes


def builds_quickly(scene: Scene, before: Race | None) -> bool:
    """Whether `build_race` will be done before anyone could notice."""
    loaded = scripts_of(run.plan for run in before.runs) if before else {}
    if any(script_names(text) - set(loaded) for text in scene.optimizer):
        return False
    if before and _same_table(scene, before.scene):
        return before.problem.cost < _QUICK_COST and not before.problem.is_users_code
    if is_file(scene.problem) or scene.test:  # even a small one may unpack to a large table
        return False
    cells = (scene.rows or BLOB_ROWS) * (scene.dims or BLOB_DIMS)
    return cells < _QUICK_CELLS and len(scene.problem) < _QUICK_FORMULA


def _same_table(a: Scene, b: Scene) -> bool:
    return a.spec.table_key(a.seed) == b.spec.table_key(b.seed)


def _problem(scene: Scene, before: Race | None, progress: Progress) -> Objective:
    if not before or not _same_table(scene, before.scene):
        return load_problem(scene.spec, scene.seed, progress)
    if scene.spec.options == before.scene.spec.options:
        return before.problem
    return before.problem.reshaped(scene.spec.options)


def _pair(scene: Scene, problem: Objective) -> tuple[int, ...]:
    names = list(problem.weights)
    if not scene.pair:
        has_intercept = problem.model is not None and problem.model.scaling.intercept
        first = 1 if has_intercept and len(names) > 2 else 0
        return tuple(range(first, min(first + 2, len(names))))
    numbers = [str(i + 1) for i in range(len(names))]
    pair = []
    for word in scene.pair:
        if word not in names and word not in numbers:
            raise unknown("weight", word, names)
        pair.append(numbers.index(word) if word in numbers else names.index(word))
    if pair[0] == pair[1]:
        raise InputError(f"--pair needs two different weights, not {names[pair[0]]} twice")
    return tuple(pair)
