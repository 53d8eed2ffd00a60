"""The built-in surfaces. A row in SURFACES is all that a new one needs."""

import math
from typing import NamedTuple

import numpy as np

from gdtui.optim.linalg import Vector
from gdtui.optim.problems.formula import FormulaLoss
from gdtui.optim.problems.objective import Scale


class Surface(NamedTuple):
    about: str
    formula: str
    start: tuple[float, float]
    rate: float  # gradient descent's default η
    window: tuple[float, float, float, float]  # left, right, bottom, top
    minima: tuple[tuple[float, float], ...] = ((0, 0),)  # near enough for Newton's method to finish
    reach: float = 1.0


SURFACES = {
    "valley": Surface(
        "steep across, nearly flat along", "w1² + 0.01 w2²", (1, 1), 0.9, (-1.2, 1.2, -0.3, 1.2)
    ),
    "tilted-valley": Surface(
        "the valley, turned by 45°",
        "(w1 + w2)²/2 + 0.01 (w2 - w1)²/2",
        (0, math.sqrt(2)),
        0.9,
        (-1.5, 0.7, -0.3, 1.6),
    ),
    "bowl": Surface("the same curvature in every direction", "w1² + w2²", (1.5, 1), 0.2, (-2, 2, -1.3, 1.3)),
    "saddle": Surface(
        "level at the origin, with no minimum", "w1² - w2²", (1.5, 0.01), 0.1, (-2, 2, -1.5, 1.5), ()
    ),
    "plateau": Surface(
        "a dip in a plain, where gradients are tiny",
        "1 - exp(-w1² - w2²)",
        (1.5, 1),
        0.5,
        (-2.4, 2.4, -1.8, 1.8),
    ),
    "two-wells": Surface(
        "a local minimum beside the global one",
        "(w1² - 1)² + 0.3 w1 + w2²",
        (0.3, 1),
        0.1,
        (-1.7, 1.7, -1.2, 1.2),
        ((-1, 0), (1, 0)),
        reach=0.5,
    ),
    "rosenbrock": Surface(
        "a narrow, curved valley",
        "(1 - w1)² + 100 (w2 - w1²)²",
        (-1.2, 1),
        0.001,
        (-1.7, 1.7, -0.5, 1.7),
        ((1, 1),),
    ),
    "himmelblau": Surface(
        "four minima around a maximum",
        "(w1² + w2 - 11)² + (w1 + w2² - 7)²",
        (0, 0),
        0.01,
        (-5, 5, -4.2, 4.2),
        ((3, 2), (-2.8, 3.1), (-3.8, -3.3), (3.6, -1.8)),
        reach=2,
    ),
    "beale": Surface(
        "flat floors between steep walls",
        "(1.5 - w1 + w1 w2)² + (2.25 - w1 + w1 w2²)² + (2.625 - w1 + w1 w2³)²",
        (1, 1),
        0.02,
        (-0.5, 4, -1.2, 1.8),
        ((3, 0.5),),
    ),
    "rastrigin": Surface(
        "a local minimum near every whole point",
        "20 + w1² + w2² - 10 cos(2π w1) - 10 cos(2π w2)",
        (1.4, 0.6),
        0.001,
        (-2.2, 2.2, -1.6, 1.6),
        reach=0.2,
    ),
}


class SurfaceLoss(FormulaLoss):
    def __init__(self, name: str) -> None:
        self.surface = SURFACES[name]
        super().__init__(self.surface.formula, np.array(self.surface.start, float))
        self.name, self.description = name, self.surface.formula
        self.window = np.reshape(np.array(self.surface.window, float), (2, 2)).T

    @property
    def title(self) -> str:
        return self.name

    def search_starts(self) -> list[Vector]:
        return [np.array(guess, float) for guess in self.surface.minima]

    def scale(self, start: Vector, batch: int | None = None) -> Scale:
        usual = np.array_equal(start, self.start)
        return Scale(self.steady(self.surface.rate, start), self.surface.reach, trusted=usual)
