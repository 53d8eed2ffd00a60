"""A map of ends, as papers with their key."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gdtui.optim.linalg import Matrix, Vector
from gdtui.optim.verdicts.verdict import VERDICTS
from gdtui.tui.drawing import shading
from gdtui.tui.drawing.grid import Grid
from gdtui.tui.drawing.palettes import MINIMA, Paper
from gdtui.tui.views.refining import Map

# Ends are at the same minimum, or still moving but near it, within these shares of the window.
_SAME, _NEAR = 0.01, 0.05
_NEARLY = "nearly there"
_MOST_MINIMA = 300  # that are told apart

# The paper and the words for each verdict but converged. Those of a run that is near a minimum are apart.
_KINDS = {
    "saddle": (Paper.SADDLE, "saddle"),
    "maximum": (Paper.MAXIMUM, "maximum"),
    "oscillating": (Paper.CYCLE, "cycle"),
    "diverged": (Paper.DIVERGED, "diverges"),
    "max-steps": (Paper.UNFINISHED, "still moving"),
    "separable": (Paper.UNFINISHED, "‖w‖ grows"),
    "stalled": (Paper.STUCK, "stops short"),
    "flat": (Paper.STUCK, "stops short"),
    "undefined": (Paper.PLAIN, "undefined"),
    "failed": (Paper.PLAIN, "fails"),
}


class Painting(NamedTuple):
    found: Map
    ground: Grid
    swatches: list[shading.Swatch]
    papers: NDArray[Any]  # of each answer
    kinds: dict[str, NDArray[Any]]  # which answers each name in the key stands for
    minima: list[Vector]  # those that were known, and then those that the map found


def split_answers(answers: Matrix) -> tuple[NDArray[Any], Matrix, Matrix]:
    """The verdicts' codes, the starts and the ends."""
    starts, ends = np.split(answers[..., 1:], 2, axis=-1)
    return answers[..., 0].astype(int), starts, ends


def painted(found: Map, cells: Grid, size: float, known: list[Vector]) -> Painting:
    """For a canvas like `cells`, and a window of this size."""
    minima = list(known)
    verdicts, _, ends = split_answers(found.answers)
    has_converged, is_moving = (verdicts == VERDICTS.index(name) for name in ("converged", "max-steps"))
    _add_new_minima(minima, ends[has_converged], _SAME * size)
    paper_of = {verdict: paper for verdict, (paper, _) in _KINDS.items()}
    papers = np.array([paper_of.get(verdict, Paper.MINIMUM) for verdict in VERDICTS])[verdicts]
    is_near, reached = np.zeros_like(is_moving), 0
    for number, minimum in enumerate(minima):
        distances = np.abs(ends - minimum).max(axis=-1)
        nearby = is_moving & ~is_near & (distances <= _NEAR * size)
        its_own = nearby | (has_converged & (distances <= _SAME * size))
        papers[its_own] = Paper.MINIMUM + number % MINIMA
        is_near |= nearby
        reached += int(its_own.any())

    ground = Grid.blank(cells.width, cells.height, cells.look)
    shading.paint(ground, found.spread(papers, 2 * cells.height, 2 * cells.width))
    shading.hatch_plain(ground)
    shading.veil(ground, found.spread(is_near, cells.height, cells.width) & (ground.papers >= Paper.MINIMUM))
    kinds = _kinds(verdicts, is_near, reached)
    swatches = [_swatch(name, chosen, papers) for name, chosen in kinds.items()]
    return Painting(found, ground, swatches, papers, kinds, minima)


def _add_new_minima(minima: list[Vector], ends: Matrix, apart: float) -> None:
    def elsewhere(points: Matrix, minimum: Vector) -> Matrix:
        others: Matrix = points[np.abs(points - minimum).max(axis=1) > apart]
        return others

    for minimum in minima:
        ends = elsewhere(ends, minimum)
    while len(ends) and len(minima) < _MOST_MINIMA:
        minima.append(ends[0])
        ends = elsewhere(ends, ends[0])


def _kinds(verdicts: NDArray[Any], is_near: NDArray[Any], minima: int) -> dict[str, NDArray[Any]]:
    if minima == 1:
        name = "minimum"
    elif minima <= MINIMA:
        name = "a minimum"
    else:
        name = "one of many minima"
    kinds = {name: verdicts == VERDICTS.index("converged"), _NEARLY: is_near}
    for verdict, (_, words) in _KINDS.items():
        kinds[words] = kinds.get(words, False) | ((verdicts == VERDICTS.index(verdict)) & ~is_near)
    return {words: chosen for words, chosen in kinds.items() if chosen.any()}


def _swatch(name: str, chosen: NDArray[Any], papers: NDArray[Any]) -> shading.Swatch:
    """With the share of the starts that it stands for."""
    percent = _percent(float(chosen.mean()))
    return shading.Swatch(sorted(set(papers[chosen].tolist())), f"{name} {percent}", name == _NEARLY)


def _percent(share: float) -> str:
    """Rounding never makes it read as none, or as all."""
    if share < 0.005:
        return "<1%"
    if 0.995 <= share < 1:
        return ">99%"
    return f"{share:.0%}"


def deepest(region: NDArray[Any]) -> tuple[int, int]:
    """A place that is as far as any from the region's edge, where rounding could decide."""
    while True:
        padded = np.pad(region, 1, mode="edge")
        padded[:, [0, -1]] = False
        inner = region & padded[:-2, 1:-1] & padded[2:, 1:-1] & padded[1:-1, :-2] & padded[1:-1, 2:]
        if not inner.any():
            places = np.argwhere(region)
            row, column = places[len(places) // 2]
            return int(row), int(column)
        region = inner
