"""A scene: everything that decides the numbers on the screen, and how they are shown."""

from typing import NamedTuple

from gdtui.optim.data.dataset import DataOptions
from gdtui.optim.methods.parameters import DEFAULT_TOL
from gdtui.optim.problems.catalog import ProblemSpec

MAX_RUNS = 8


class Scene(NamedTuple):
    """Each field but the first is an option of the command line, declared in options.py."""

    problem: str = "valley"
    optimizer: tuple[str, ...] = ("gd",)
    start: tuple[float, ...] | None = None
    tol: float = DEFAULT_TOL
    seed: int = 0
    at: int = 0

    label: str = ""
    positive: str = ""
    features: str = ""
    drop: str = ""
    encoding: str = ""
    decimal: str = ""
    header: str = ""
    rows: int | None = None
    dims: int | None = None
    l2: float = 0.0
    sum: bool = False
    no_intercept: bool = False
    no_standardize: bool = False

    select: int = 1
    view: tuple[str, ...] = ("path", "loss")
    y_axis: str = "auto"
    x_axis: str = "steps"
    pair: tuple[str, ...] = ()
    show: tuple[str, ...] = ()
    vary: tuple[str, ...] = ()
    target: float | None = None
    steps: int | None = None

    @property
    def spec(self) -> ProblemSpec:
        data = DataOptions(**{field: getattr(self, field) for field in DataOptions._fields})
        return ProblemSpec(
            self.problem, data, self.l2, self.sum, not self.no_intercept, not self.no_standardize
        )
