"""A scene: everything that decides the numbers on the screen, and how they are shown."""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple

from gdtui.optim.data.dataset import DataOptions
from gdtui.optim.methods.parameters import DEFAULT_TOL
from gdtui.optim.problems.catalog import ProblemSpec
from gdtui.optim.problems.options import LossOptions

MAX_RUNS = 8


class Scene(NamedTuple):
    """Its settings are the fields after the first, with those of `shape`. Each is an option in options.py."""

    problem: str = "valley"
    optimizer: tuple[str, ...] = ("gd",)
    start: tuple[float, ...] | None = None
    tol: float = DEFAULT_TOL
    seed: int = 0
    passes: float = math.inf
    at: int = 0

    label: str = ""
    positive: str = ""
    features: str = ""
    drop: str = ""
    as_text: str = ""
    encoding: str = ""
    decimal: str = ""
    header: str = ""
    rows: int | None = None
    dims: int | None = None
    test: str = ""
    shape: LossOptions = LossOptions()

    select: int = 1
    view: tuple[str, ...] = ("path", "loss")
    y_axis: str = "auto"
    x_axis: str = "steps"
    pair: tuple[str, ...] = ()
    show: tuple[str, ...] = ()
    vary: tuple[str, ...] = ()
    target: float | None = None
    steps: int | None = None
    full: bool = False

    @property
    def spec(self) -> ProblemSpec:
        data = DataOptions(**{field: getattr(self, field) for field in DataOptions._fields})
        return ProblemSpec(self.problem, data, self.shape)

    @property
    def usual_x_axis(self) -> str:
        """Runs that have the same passes take different numbers of steps, so passes compare them."""
        return "passes" if self.passes < math.inf else "steps"

    @property
    def settings(self) -> dict[str, Any]:
        found: dict[str, Any] = {}
        for field, value in self._asdict().items():
            found |= value._asdict() if field == "shape" else {field: value}
        del found["problem"]
        return found

    def changed(self, settings: Mapping[str, Any]) -> "Scene":
        own = {field: value for field, value in settings.items() if field not in LossOptions._fields}
        shape = {field: value for field, value in settings.items() if field in LossOptions._fields}
        return self._replace(shape=self.shape._replace(**shape), **own)


DEFAULT_SETTINGS = Scene().settings
